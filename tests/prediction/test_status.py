"""No false comfort: what is doubtful says so, and one bad sample costs only itself."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from made_up import linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow.cli import main

QUICK = {"validation": {"permutations": 19}, "max_components": 5, "recipes": {"plain": []}}
X, y = spectra(np.arange(1000.0, 1060, 2), 30)


def command(*words, status=0):
    done = CliRunner().invoke(main, ["predict", *map(str, words)])
    assert done.exit_code == status, done.output
    return done


def table_of(done):
    return pd.read_csv(io.StringIO(done.stdout))


def test_tecators_samples_beyond_the_calibration_are_flagged(tecator, reference):
    train = tecator.sel(sample=~tecator.test)
    model = plsflow.calibrate(train.X, train.Y.sel(response="fat"), validation={"permutations": 0})
    beyond = plsflow.read(reference / "tables" / "tecator_extrapolation.csv").X[:8]
    found = plsflow.predict(model.model, beyond)
    assert (found.status != "ok").sum() >= 7
    assert np.array_equal(found.status == "ok", found.in_domain)


def test_each_way_out_of_the_domain_is_named():
    rng = np.random.default_rng(0)
    scores = rng.uniform(-1, 1, (200, 2))
    X = scores @ np.eye(2, 6) + 0.01 * rng.normal(size=(200, 6))
    model = plsflow.fit(X, scores[:, 0] + 0.01 * rng.normal(size=200), "pcr", 2)
    new = [[0] * 6, [0, 9, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [1.3, *[0] * 5], [-1.3, *[0] * 5]]
    assert plsflow.predict(model, new).status.values[:, 0].tolist() == [
        "ok",
        "more extreme than the training samples (T2)",
        "unlike the training samples (Q)",
        "above the calibrated range",
        "below the calibrated range",
    ]


def test_faulty_rows_get_a_cause_and_the_others_their_predictions():
    model, new = plsflow.fit(X, y, components=2, recipe=["snv"]), X.copy()
    new.iloc[4, 7], new.iloc[21] = np.nan, 1.0
    found, clean = (plsflow.predict(model, own).squeeze() for own in (new, X))
    sound = ~np.isin(np.arange(30), [4, 21])
    assert_allclose(found.predicted[sound], clean.predicted[sound])
    assert np.isnan(found.upper[~sound]).all() and not found.in_domain[~sound].any()
    assert 'no value for variable "1014.0"' in found.status.values[4]
    assert 'snv cannot treat sample "s021"' in found.status.values[21]


@pytest.fixture
def saved(tmp_path):
    noise = np.random.default_rng(1).normal(size=30)
    for name, Y in {"half": pd.DataFrame({"y": y, "noise": noise}), "none": noise}.items():
        plsflow.save(plsflow.calibrate(X, Y, **QUICK).model, tmp_path / f"{name}.nc")
    X.to_csv(tmp_path / "new.csv", index_label="sample")
    return tmp_path


def test_a_rejected_model_is_refused_unless_forced(saved):
    assert "--force" in command(saved / "none.nc", saved / "new.csv", status=2).stderr
    forced = table_of(command(saved / "none.nc", saved / "new.csv", "--force"))
    assert forced.predicted.notna().all()
    assert set(forced.status) == {"the model was rejected: no predictive model"}


def test_a_rejected_response_stays_empty_beside_a_good_one(saved):
    done = command(saved / "half.nc", saved / "new.csv")
    found = table_of(done)
    assert found.columns[-1] == "status"
    assert np.array_equal(found.predicted.isna(), found.response == "noise")
    assert 'noise: the verdict on this model is "no predictive model"' in done.stderr


def test_a_truncated_file_among_scans_costs_only_itself_and_no_scan_is_overwritten(saved):
    (scans := saved / "scans").mkdir()
    for name, row in X[:4].iterrows():
        row[: 9 if name == "s001" else None].to_csv(scans / f"{name}.csv", header=False)
    found = table_of(command(saved / "half.nc", scans)).query("response == 'y'")
    assert found.predicted.isna().tolist() == [False, True, False, False]
    assert found.status.iloc[1] != "ok"
    before = (scans / "s002.csv").read_bytes()
    assert (
        "already uses"
        in command(saved / "half.nc", scans, "-o", scans / "s002.csv", status=2).stderr
    )
    assert (scans / "s002.csv").read_bytes() == before


def verdict_on(X, Y, **keys):
    return plsflow.calibrate(X, Y, **QUICK | keys).summary["responses"]["y"]


def test_a_test_set_that_belies_the_estimate_changes_verdict_and_headline(tmp_path):
    X, Y = linear(60, responses=1, noise=0.004)
    test = np.arange(60) >= 45
    Y[test] += 1.6 * np.random.default_rng(0).normal(size=(15, 1))
    result = plsflow.calibrate(X, Y, test=test, **QUICK)
    found = result.summary["responses"]["y"]
    assert found["verdict"] == "fails on the test set"
    result.write(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"<b>{found['rmsep']:.2f}</b> is the error (RMSE) on the test samples" in page
    assert "to expect on new samples." not in page.partition('id="data"')[0]


def test_one_stray_test_sample_is_a_warning_and_no_verdict():
    X, Y = linear(60, responses=1, noise=0.1)
    Y[59] += 2
    found = verdict_on(X, Y, test=np.arange(60) >= 45)
    assert found["verdict"] == "predictive"
    assert any("times what validation expects" in sentence for sentence in found["attention"])


def test_a_weak_model_and_one_of_five_samples_get_no_good_badge():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    # The signal is a third of the variance: an RPD of 1.22.
    assert verdict_on(X, X[:, 0] + np.sqrt(2) * rng.normal(size=300))["verdict"] == "weak"
    few = verdict_on(X[:5, :1], X[:5, 0] + 0.01 * X[:5, 1], validation={"permutations": 199})
    assert few["verdict"] == "too few samples"


def test_mlr_without_residual_freedom_is_tried_only_when_named():
    X, Y = linear(15, 40, responses=1)
    by_default = plsflow.calibrate(X, Y, **QUICK).candidates.set_index("method")
    assert "mlr" not in by_default.index and "pcr" in by_default.index
    named = plsflow.calibrate(X, Y, methods="mlr", **QUICK).candidates.set_index("method")
    assert named.eligible["mlr"]


def test_warnings_and_notes_are_printed_below_the_table():
    X = linear(8)[0]
    text = repr(plsflow.calibrate(X[:, :2], X[:, 0], validation={"nested": False}))
    assert "- y: Nested validation is off" in text
    assert "- The data have only 8 samples" in text
