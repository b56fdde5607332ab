import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import spectra as peaks
from routine.meat import QUICK, elsewhere, spectra

import plsflow
from plsflow.prediction.model_file import model_id


@pytest.fixture(scope="module")
def sets(meat):
    """Ten training samples, and the test samples."""
    return meat[meat.set != "test"].sort_values("fat")[5::17], meat[meat.set == "test"]


def fat(model, X):
    return plsflow.predict(model, X).sel(response="fat")


def rmse(found, reference):
    return np.sqrt(np.mean((found.predicted.values - np.asarray(reference)) ** 2))


@pytest.mark.parametrize("kind", ["model", "average"])
def test_a_constant_background_is_undone_exactly(calibration, sets, kind, tmp_path):
    parent, (A, test) = getattr(calibration, kind), map(spectra, sets)
    background = 0.05 * np.cos(A.columns.to_numpy() / 9)
    found = plsflow.transfer(parent, (A + background)[::-1], original=A)
    plsflow.save(found.model, tmp_path / "new.nc")
    moved = fat(tmp_path / "new.nc", test + background)
    assert moved.predicted.values == pytest.approx(fat(parent, test).predicted.values, abs=1e-6)
    assert found.summary["responses"]["fat"]["chosen"] == "spectral offset"
    assert f"from the model {model_id(parent)}" in plsflow.describe_model(tmp_path / "new.nc")


@pytest.mark.parametrize("how", ["", "--response-file lab.csv", "--original first.csv"])
def test_the_command_mends_the_error_the_intervals_and_the_domain(command, sets, how):
    standards, test = sets
    new = elsewhere(spectra(standards))
    (new if how else pd.concat([standards.fat, new], axis=1)).to_csv("standards.csv")
    standards[["fat"]].to_csv("lab.csv")
    spectra(standards).to_csv("first.csv")
    done = command(f"transfer model.nc standards.csv {how} -o new.nc")
    assert done.exit_code == 0 and "Expect an RMSE of" in done.stdout
    X = elsewhere(spectra(test), seed=1)
    before, after = fat("model.nc", X), fat("new.nc", X)
    at_home = rmse(fat("model.nc", spectra(test)), test.fat)
    assert rmse(after, test.fat) < 1.3 * at_home < 0.5 * rmse(before, test.fat)
    assert ((after.lower < test.fat.values) & (test.fat.values < after.upper)).mean() > 0.9
    assert before.in_domain.mean() < 0.1 < 0.9 < after.in_domain.mean()
    spiked = X.copy()
    spiked.iloc[:, 40] += 0.1
    assert not fat("new.nc", spiked).in_domain.any()


def test_an_unchanged_instrument_gets_no_correction(calibration, sets):
    A = spectra(sets[0])
    found = plsflow.transfer(calibration.model, A, original=A).summary["responses"]
    assert {own["chosen"] for own in found.values()} == {"no correction"}


@pytest.mark.parametrize(
    "share, count, corrected", [(0.4, 10, False), (0.8, 10, True), (0.4, 60, True)]
)
def test_a_small_bias_is_corrected_only_from_many_standards(tmp_path, share, count, corrected):
    X, y = peaks(np.arange(1000.0, 1120, 2), samples=60)
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    pd.concat([y, X], axis=1).rename_axis("sample").to_csv(first)
    keys = QUICK | {"responses": ["y"], "recipes": {"plain": []}}
    run = plsflow.calibrate(first, **keys)
    error = run.summary["responses"]["y"]["figures"]["nested"]["rmse"]
    peak = X.std()
    gain = np.ptp(plsflow.predict(run.model, np.array([X.mean(), X.mean() + peak])).predicted.data)
    (X[:count] + share * error / gain * peak).rename_axis("sample").to_csv(second)
    by_command = plsflow.transfer(run.model, second, original=first)
    by_key = plsflow.calibrate(first, transfer={"b": second}, **keys).transfers["b"]
    for found in (by_command, by_key):
        assert (found.summary["responses"]["y"]["chosen"] != "no correction") == corrected


def test_a_bias_that_check_finds_is_corrected_however_small(calibration, sets):
    X = spectra(sets[0])
    predicted = fat(calibration.model, X).predicted.values
    lab = pd.DataFrame({"fat": predicted + 0.3 + np.resize([0.05, -0.05], len(X))}, X.index)
    checked = plsflow.check(calibration.model, X, lab).summary["responses"]["fat"]
    moved = fat(plsflow.transfer(calibration.model, X, lab).model, X).predicted.values
    assert checked["action"] == "bias correction"
    assert moved - predicted == pytest.approx(0.3, abs=0.03)


def test_a_standard_far_outside_the_domain_counts_for_little(calibration, sets):
    X = spectra(sets[0]).copy()
    X.iloc[0, 40] += 0.01
    predicted = fat(calibration.model, X).predicted.values
    lab = pd.DataFrame({"fat": predicted + 5}, X.index)
    lab.iloc[0] += 10
    moved = fat(plsflow.transfer(calibration.model, X, lab).model, X).predicted.values
    assert moved[1:] - predicted[1:] == pytest.approx(5, abs=0.1)


@pytest.mark.parametrize("ends", [0, 1])
def test_standards_of_nearly_one_value_do_not_flatten_the_model(ends):
    rng = np.random.default_rng(0)
    y = np.r_[rng.uniform(0, 100, 200), 5, 95, 50 + rng.normal(0, 0.1, 8)]
    X = y[:, None] + rng.normal(0, 3, (210, 2))
    model, standards = plsflow.fit(X[:100], y[:100]), slice(202 - 2 * ends, None)
    found = plsflow.transfer(model, X[standards] + 10, y[standards])
    moved = plsflow.predict(found.model, X[100:200] + 10).isel(response=0)
    assert rmse(moved, y[100:200]) < 1.3 * 3 / np.sqrt(2) and not found.summary["notes"]


def test_a_lab_value_without_a_logarithm_is_left_out(meat, sets):
    keys = QUICK | {"log": ["fat"]}
    model = plsflow.calibrate(spectra(meat), meat[["fat"]], **keys).model
    X = spectra(sets[0])[:5]
    lab = 2 * fat(model, X).predicted.values
    found = plsflow.transfer(model, X, lab * [0, 1, 1, 1, 1])
    assert fat(found.model, X).predicted.values == pytest.approx(lab)
    assert str(X.index[0]) in found.summary["notes"][0]


def test_the_key_transfers_the_average_too(tecator_file, sets, tmp_path):
    A, test = map(spectra, sets)
    background = 0.05 * np.cos(A.columns.to_numpy() / 9)
    (A + background).to_csv(tmp_path / "b.csv")
    keys = QUICK | {"average": True, "transfer": {"b": tmp_path / "b.csv"}}
    run = plsflow.calibrate(tecator_file, responses=["fat"], **keys)
    run.transfers["b"].write(tmp_path)
    moved = fat(tmp_path / "average.nc", test + background).predicted.values
    assert moved == pytest.approx(fat(run.average, test).predicted.values, abs=1e-6)
    told = json.loads((tmp_path / "transfer.json").read_text())
    assert told["average"]["parent"] == model_id(run.average)


def test_another_axis_is_interpolated_and_a_second_transfer_builds_on_the_first(command, sets):
    def regridded(X):
        axis = np.arange(1052.0, 845, -1.5)
        rows = [np.interp(axis, X.columns, row) for row in elsewhere(X).to_numpy()]
        return pd.DataFrame(rows, X.index, axis)

    A, test = map(spectra, sets)
    regridded(A).to_csv("second.csv")
    A.to_csv("first.csv")
    assert command("transfer model.nc second.csv --original first.csv -o b.nc").exit_code == 0
    on_second = fat("b.nc", regridded(test))
    assert rmse(on_second, sets[1].fat) < 1.2 * rmse(fat("model.nc", test), sets[1].fat)
    slope = regridded(A).columns.to_numpy() ** 2 / 1e6
    third = plsflow.transfer("b.nc", regridded(A) + slope, original=regridded(A)).model
    plsflow.save(third, "c.nc")
    assert rmse(fat("c.nc", regridded(test) + slope), on_second.predicted) < 1e-6


def test_a_mistyped_lab_value_is_left_out(calibration, sets):
    X, lab = elsewhere(spectra(sets[0])), sets[0][["fat"]].copy()
    lab.iloc[7] *= 10
    slipped = plsflow.transfer(calibration.model, X, lab)
    sound = plsflow.transfer(calibration.model, X.drop(X.index[7]), lab.drop(X.index[7]))
    assert fat(slipped.model, X).predicted.values == pytest.approx(fat(sound.model, X).predicted)
    assert any(f'"{X.index[7]}"' in note for note in slipped.summary["notes"])


@pytest.mark.parametrize(
    "change, more, cause",
    [
        (lambda X: X[:2], "--original first.csv -o new.nc", "needs at least 3"),
        (
            lambda X: X.rename(index="b{}".format),
            "--original first.csv -o new.nc",
            "none of its ids",
        ),
        (lambda X: X.rename(columns=lambda nm: nm + 900), "-o new.nc", "overlaps none"),
        (lambda X: X, "-o new.nc", "reference values"),
        (lambda X: X, "--original first.csv -o model.nc", "already uses"),
        (lambda X: X, "--set response_file=first.csv -o first.csv", "already uses"),
        (lambda X: X, "--set response_file.file=first.csv -o first.csv", "already uses"),
    ],
)
def test_bad_input_gets_one_message(command, sets, change, more, cause):
    spectra(sets[0]).to_csv("first.csv")
    change(spectra(sets[0])).to_csv("second.csv")
    done = command(f"transfer model.nc second.csv {more}")
    assert done.exit_code == 2 and cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert not Path("new.nc").exists()


@pytest.mark.parametrize("log", [[], ["y"]])
def test_a_refit_learns_to_ignore_what_varies_between_instruments(tmp_path, log):
    X, y = peaks(np.arange(1000.0, 1120, 2), samples=120)
    y = np.exp(y) if log else y
    # On the analyte's own peak, so that only the far band can give it away.
    band = sum(np.exp(-(((X.columns.to_numpy() - at) / 14.16) ** 2)) for at in (1023.6, 1118))
    second = X + np.random.default_rng(1).normal(0.2, 0.3, (120, 1)) * band
    pd.concat([y, X], axis=1)[:60].rename_axis("sample").to_csv(tmp_path / "first.csv")
    second[:10].rename_axis("sample").to_csv(tmp_path / "standards.csv")
    keys = QUICK | {
        "transfer": {"b": tmp_path / "standards.csv"},
        "log": log,
        "recipes": {"plain": []},
    }
    result = plsflow.calibrate(tmp_path / "first.csv", responses=["y"], **keys)
    result.transfers["b"].write(tmp_path)
    chosen = json.loads((tmp_path / "transfer.json").read_text())["responses"]["y"]["chosen"]
    corrected = plsflow.transfer(result.model, second[:10], y[:10]).model
    home, refit, bias = (
        plsflow.predict(model, data[60:]).sel(response="y")
        for model, data in ((result.model, X), (tmp_path / "model.nc", second), (corrected, second))
    )
    assert chosen.startswith("refit")
    assert rmse(refit, y[60:]) < min(1.5 * rmse(home, y[60:]), 0.6 * rmse(bias, y[60:]))
    assert ((refit.lower < y[60:].values) & (y[60:].values < refit.upper)).mean() >= 0.9
