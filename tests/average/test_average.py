"""The average: honest errors, a safe file, and more accuracy where a relation is curved."""

import numpy as np
import pandas as pd
import pytest
from made_up import linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow.validation.weights import weights_for

QUICK = {"validation": {"permutations": 0}, "max_components": 6}
INTERLEAVED = {"scheme": "interleaved", "folds": 6, "permutations": 0}
X, y = spectra(np.arange(1000.0, 1100), 48)
CURVED = np.sin(4 * y).rename("y")


def nested(result, response="y"):
    return result.response(response).average.predictions.nested


@pytest.fixture(scope="module")
def result():
    Y = pd.DataFrame({"y": CURVED, "gappy": y.mask(np.arange(48) % 5 == 0)})
    Y["kind"] = np.where(y > 1, "high", "low")
    return plsflow.calibrate(X, Y, test=np.arange(48) >= 40, **QUICK)


def test_weights_follow_their_formula_and_drop_the_negligible():
    found = weights_for(np.array([1.0, 1.1, 2.0, 50.0]), 25)
    expected = np.array([1, 1.1**-2, 2.0**-2, 0])
    assert_allclose(found, expected / expected.sum())
    assert_allclose(*(weights_for(np.array([1.0, 1.1]), samples) for samples in (300, 30_000)))


@pytest.mark.parametrize("kind", ["spectra", "table", "classes"])
def test_a_nested_prediction_equals_a_whole_average_without_that_fold(kind):
    data, Y = (
        (pd.DataFrame(linear(48)[0]), CURVED.values) if kind == "table" else (X, CURVED.values)
    )
    data, last = data.reset_index(drop=True), np.arange(48) % 6 == 5
    Y = np.array(["a", "b", "c"])[np.digitize(Y, [-0.7, 0])] if kind == "classes" else Y
    whole = plsflow.calibrate(data, Y, validation=INTERLEAVED, max_components=5)
    inner = INTERLEAVED | {"folds": 5, "nested": False}
    without = plsflow.calibrate(data[~last], Y[~last], validation=inner, max_components=5)
    expected = plsflow.predict(without.average, data[last]).predicted[:, 0]
    assert_allclose(nested(whole)[last], expected, atol=1e-6)


def test_no_held_out_row_changes_the_model_or_the_weights_of_its_fold():
    fold, changed = np.arange(48) % 6 == 2, np.arange(48) == 8
    keys = {"validation": INTERLEAVED, "max_components": 5, "screen": False}
    before = nested(plsflow.calibrate(X, CURVED, **keys))
    after = nested(plsflow.calibrate(X * (1 + 2 * changed[:, None]), CURVED - 3 * fold, **keys))
    assert_allclose(after[fold & ~changed], before[fold & ~changed], atol=1e-6)
    assert np.abs(after - before)[~fold].min() > 1e-3


def test_on_a_large_table_it_has_twelve_members_and_one_linear_one_for_each_recipe():
    X, y = spectra(np.arange(4200.0), 48)
    noisy = y + np.random.default_rng(0).normal(0, 0.2, len(y))
    found = plsflow.calibrate(X, noisy, methods=["pls", "pcr"], **QUICK).response("y").average
    linear_steps = [s for m, s in zip(found.methods, found.steps, strict=True) if m != "kernel"]
    assert len(found.methods) == 12
    assert len(set(linear_steps)) == len(linear_steps) > 1


def test_an_average_of_classes_claims_no_accuracy_on_its_training_rows(result):
    assert result.response("kind").average.performance.calibration is None


def test_saved_and_loaded_it_predicts_the_same_alone_and_in_a_batch(result, tmp_path):
    plsflow.save(result.average, tmp_path / "average.nc")
    loaded = plsflow.load(tmp_path / "average.nc")
    together, alone = plsflow.predict(loaded, X[40:]), plsflow.predict(loaded, X[47:])
    for place, name in enumerate(["y", "gappy", "kind"]):
        reported = result.response(name).average.predictions
        assert_allclose(together.predicted[:, place], reported.predicted[40:], rtol=1e-9)
        assert_allclose(together.upper[:, place], reported.upper[40:], rtol=1e-9)
    assert_allclose(alone.predicted[0], together.predicted[-1], rtol=1e-9)
    assert np.array_equal(together.status, plsflow.predict(result.average, X[40:]).status)


def test_its_file_holds_the_training_rows_once_and_the_single_models_none(result):
    assert_allclose(result.average["training_samples"]["X"], X[:40])
    assert all("sample" not in node.dims for node in result.model.subtree)


def test_the_summary_has_both_errors_and_says_when_to_prefer_the_average(result):
    curved, kind = (result.summary["responses"][name] for name in ("y", "kind"))
    errors = (CURVED[40:] - plsflow.predict(result.average, X[40:]).predicted[:, 0].values) ** 2
    assert curved["average"]["rmsep"] == pytest.approx(np.sqrt(errors.mean()))
    assert curved["average"]["rmse_nested"] < 0.95 * curved["rmse_nested"]
    assert curved["average"]["clearly_better"]
    assert any("average.nc" in sentence for sentence in curved["attention"])
    assert kind["average"]["accuracy_nested"] > 0.8
    assert "average: nested CV" in repr(result)


def test_the_report_shows_its_members_and_figures(result, tmp_path):
    result.write(tmp_path)
    page, found = (tmp_path / "report.html").read_text("utf-8"), result.response("y").average
    assert sum(found.weights) == pytest.approx(1)
    assert f"{found.weights[0]:.1%}" in page and "kernel ridge" in page
    for key in ("average-predicted", "average-variables"):
        assert (tmp_path / "figures" / f"response-1-{key}.svg").exists()
    assert_allclose(
        pd.read_csv(tmp_path / "predictions.csv").average[:40].astype(float),
        found.predictions.nested[:40],
    )


def test_it_depends_on_the_variables_that_made_the_response():
    X = np.random.default_rng(0).uniform(-2, 2, (150, 6))
    result = plsflow.calibrate(X, X[:, 4] + X[:, 1] ** 2, **QUICK)
    assert set(result.response("y").average.dependence.argsort()[-2:]) == {1, 4}


def test_far_from_the_training_rows_it_goes_on_as_a_straight_line():
    X = np.random.default_rng(0).uniform(-1, 1, (120, 3))
    result = plsflow.calibrate(X, 3 * X[:, 0] + 0.3 * X[:, 1] ** 2, **QUICK)
    far = plsflow.predict(result.average, np.outer([100, 200, 300], [1, 0, 0])).squeeze()
    assert_allclose(np.diff(far.predicted, 2), 0, atol=1e-6)
    assert not far.in_domain.any()


def test_noise_has_no_nested_q2():
    draws = (np.random.default_rng(seed).normal(size=(30, 21)) for seed in range(6))
    found = [plsflow.calibrate(own[:, 1:], own[:, 0], **QUICK).summary for own in draws]
    assert np.mean([own["responses"]["y"]["average"]["q2_nested"] for own in found]) <= 0


def test_two_samples_get_the_single_model_as_their_average():
    result = plsflow.calibrate(X[:2], y[:2])
    assert result.summary["responses"]["y"]["average"]["members"] == 1
    assert_allclose(plsflow.predict(result.average, X[:2]).predicted[:, 0], y[:2])


def test_tecators_fat_is_within_0_45(tecator):
    fat = tecator.Y.sel(response="fat")
    result = plsflow.calibrate(tecator.X, fat, test=tecator.test, validation={"permutations": 0})
    assert result.summary["responses"]["fat"]["average"]["rmsep"] <= 0.45
