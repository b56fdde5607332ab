import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import linear
from routine.meat import QUICK, elsewhere, spectra
from scipy import stats

import plsflow
from plsflow.prediction.expectation import ExpectedError
from plsflow.routine.significance import errors_of


def results():
    return json.loads(Path("check.json").read_text())["responses"]


def test_the_figures_and_tests_equal_scipys(command, calibration, meat):
    assert command("check model.nc new.csv").exit_code == 0
    new, found = meat[meat.set == "test"], results()["fat"]
    predicted = plsflow.predict("model.nc", spectra(new)).predicted.sel(response="fat").values
    residuals, line = new.fat - predicted, stats.linregress(predicted, new.fat)
    n, N = len(new), found["expected"]["samples"]
    own = calibration.summary["responses"]["fat"]["figures"]["nested"]["sep"]
    wider = np.sqrt(1 + n / N)
    nested = calibration.predictions.query("response == 'fat' and set == 'train'")
    own_slope = stats.linregress(nested.nested, nested.reference).slope
    excess = max(0, *map(stats.kurtosis, (residuals, nested.reference - nested.nested)))
    # HC3 is the sum of the squared changes that leaving out each sample makes.
    without = (stats.linregress(np.delete(predicted, i), np.delete(new.fat, i)) for i in range(n))
    variance = max(line.stderr**2, sum((one.slope - line.slope) ** 2 for one in without))
    slope_error = np.hypot(np.sqrt(variance) * wider, own_slope - 1)
    degrees = [2 * m / (3 + excess - (m - 3) / (m - 1)) for m in (n, N)]
    expected = {
        "samples": n,
        "rmsep": np.sqrt(np.mean(residuals**2)),
        "bias": residuals.mean(),
        "sep": residuals.std(),
        "slope": line.slope,
        "bias_p": 2 * stats.t.sf(abs(stats.ttest_1samp(residuals, 0).statistic) / wider, n - 1),
        "slope_p": 2 * stats.t.sf(abs(line.slope - 1) / slope_error, n - 2),
        "sep_p": stats.f.sf(residuals.var() / own**2, *degrees),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)
    assert found["accept"]["rmse"]["met"] and found["units"] == "%"
    assert Path("check.html").read_text().count("<svg") == 8


def test_with_no_change_each_test_fails_one_check_in_twenty():
    rng, p = np.random.default_rng(0), []
    for _ in range(1500):
        x = rng.normal(size=60)
        y = 5 * x + rng.normal(size=60)
        line = np.polyfit(x[:40], y[:40], 1)
        sep = np.std(y[:40] - np.polyval(line, x[:40]), ddof=2) * np.sqrt(1 + 1 / 40)
        found = errors_of(y[40:], np.polyval(line, x[40:]), ExpectedError("", 40, sep, sep))
        p.append([found.bias_p, found.slope_p, found.sep_p])
    assert np.mean(np.array(p) < 0.05, axis=0) == pytest.approx([0.05] * 3, abs=0.02)


@pytest.mark.parametrize(
    "change, action",
    [
        (lambda y: y, "nothing"),
        (lambda y: y + 1, "bias correction"),
        (lambda y: 1.4 * y, "transfer"),
        (lambda y: y + np.resize([2, -2], len(y)), "recalibration"),
    ],
)
def test_the_advice_is_the_simplest_remedy(change, action):
    X, Y = linear(110, responses=1)
    model = plsflow.calibrate(X[:80], Y[:80], **QUICK | {"recipes": {"plain": []}}).model
    usual = plsflow.predict(model, X[80:]).predicted.values[:, 0] + np.resize([0.3, 0, -0.3], 30)
    found = plsflow.check(model, X[80:], change(usual))
    [response] = found.summary["responses"].values()
    assert (response["action"], found.passed) == (action, action == "nothing")


def test_a_lab_file_is_joined_by_id_and_a_slip_in_it_is_named(command, meat):
    new = meat[meat.set == "test"]
    spectra(new).to_csv("spectra.csv")
    lab = new[["fat"]].copy()
    lab.iloc[4] += 40
    lab[::-1].to_csv("lab.csv")
    assert command("check model.nc spectra.csv --response-file lab.csv --strict").exit_code == 3
    assert results()["fat"]["outliers"] == [str(new.index[4])]
    assert results()["protein"]["samples"] == 0


@pytest.mark.parametrize(
    "lab, cause",
    [
        (lambda lab: lab.rename(index=lambda name: f"other {name}"), "none of its ids"),
        (lambda lab: lab.rename(columns={"fat": "ash"}), "no reference values"),
    ],
)
def test_a_lab_file_that_does_not_fit_is_refused(command, meat, lab, cause):
    spectra(meat).to_csv("spectra.csv")
    lab(meat[["fat"]]).to_csv("lab.csv")
    done = command("check model.nc spectra.csv --response-file lab.csv")
    assert done.exit_code == 2 and cause in done.stderr


def test_without_lab_values_changed_spectra_fail(calibration, meat):
    X = spectra(meat[meat.set == "test"])
    assert plsflow.check(calibration.model, X).passed
    assert not plsflow.check(calibration.model, elsewhere(X)).passed


def test_a_limit_that_is_missed_fails_the_check(command):
    assert command("check model.nc new.csv --set accept.fat.rmse=0.5 --strict").exit_code == 3
    assert results()["fat"]["action"] == "recalibration"


def test_samples_are_charted_in_time_order_and_scans_count_once(command, meat):
    new = (
        meat.iloc[[0, 1, 2, 3, 3]]
        .copy()
        .assign(date=[f"2026-03-0{day}" for day in (9, 1, 5, 3, 3)])
    )
    new.to_csv("dated.csv")
    found = plsflow.check("model.nc", "dated.csv")
    assert found.samples[0].ids.tolist() == [str(name) for name in meat.index[[1, 3, 2, 0]]]
    assert found.summary["responses"]["fat"]["samples"] == 4


def test_a_model_of_format_1_is_checked_against_its_intervals():
    folder = Path(__file__).parents[1] / "prediction" / "format_1"
    found = plsflow.check(folder / "model.nc", folder / "new.csv").summary["responses"]
    bases = {own["expected"]["basis"] for own in found.values() if own["expected"]}
    assert bases == {"the width of its intervals"}


def test_classes_are_checked_by_their_accuracy(meat, tmp_path):
    X, grade = spectra(meat), pd.Series(np.where(meat.fat > 20, "fat", "lean"), meat.index)
    model = plsflow.calibrate(X[::2], grade[::2], **QUICK).model
    assert plsflow.check(model, X[1::2], grade[1::2]).passed
    swapped = plsflow.check(model, X[1::2], grade[1::2].map({"fat": "lean", "lean": "fat"}))
    assert "fails" in swapped.write(tmp_path).read_text() and not swapped.passed


def test_a_single_lab_value_far_off_fails(calibration, meat):
    usual = spectra(meat).mean().to_frame().T
    outcomes = [plsflow.check(calibration.model, usual, [[fat, 18]]).passed for fat in (18, 40)]
    assert outcomes == [True, False]


def test_a_model_of_noise_never_passes():
    X, y = np.split(np.random.default_rng(0).normal(size=(60, 6)), [5], axis=1)
    model = plsflow.calibrate(X[:40], y[:40], **QUICK).model
    [found] = plsflow.check(model, X[40:], y[40:]).summary["responses"].values()
    assert (found["passed"], found["action"]) == (False, "recalibration")


def test_samples_of_nearly_one_value_say_nothing_of_the_slope():
    rng = np.random.default_rng(0)
    y = np.r_[rng.uniform(0, 100, 100), rng.normal(50, 1, 30)]
    X = y[:, None] + rng.normal(0, 3, (130, 2))
    found = plsflow.check(plsflow.fit(X[:100], y[:100]), X[100:], y[100:])
    [response] = found.summary["responses"].values()
    assert found.passed and response["slope"] < 0.5 and response["slope_p"] is None
    assert "too much alike" in found.summary["notes"][0]


@pytest.mark.parametrize("line", ["check model.nc", "transfer -o b.nc model.nc"])
def test_a_file_of_which_little_can_be_read_is_refused_with_the_cause(command, meat, line):
    spoiled = meat[:10].astype(object)
    spoiled.iloc[2:, 30] = "over"
    spoiled.to_csv("new.csv")
    refused = command(f"{line} new.csv")
    assert refused.exit_code == 2 and '"over"' in refused.stderr


def test_a_lone_spectrum_outside_the_domain_fails(calibration, meat):
    assert not plsflow.check(calibration.model, elsewhere(spectra(meat[:1]))).passed


def test_two_lab_values_are_too_few_to_advise_a_correction(calibration, meat):
    X = spectra(meat[:2])
    lab = plsflow.predict(calibration.model, X).predicted.to_pandas()[["fat"]] + 5
    found = plsflow.check(calibration.model, X, lab).summary["responses"]["fat"]
    assert not found["accept"]["rmse"]["met"] and found["action"] == "lab values"


def test_a_column_of_times_that_is_asked_for_must_exist(command):
    refused = command("check model.nc new.csv --set time=when")
    assert refused.exit_code == 2 and 'no column "when"' in refused.stderr


@pytest.mark.parametrize("verb", ["check model.nc", "transfer -o moved model.nc"])
@pytest.mark.parametrize("rows", [slice(2, 3), slice(None)], ids=["one", "all"])
def test_lab_values_that_are_no_clear_numbers_are_refused_by_place(command, verb, rows):
    new = pd.read_csv("new.csv", dtype=str)
    new.loc[new.index[rows], "fat"] = "12.5 %"
    new.loc[0, "fat"] = "pending"
    new.to_csv("new.csv", index=False)
    refused = command(f"{verb} new.csv")
    assert refused.exit_code == 2
    assert f'new.csv, row {4 if rows.start else 3}, column "fat": "12.5 %"' in refused.output
    predicted = command("predict model.nc new.csv")
    assert predicted.exit_code == 0 and "passed over" in predicted.output
