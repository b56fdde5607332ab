import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import plsflow
from plsflow.diagnostics.probabilities import Probabilities
from plsflow.report.tables import write_predictions

LABELS = np.array(["ash", "beech", "cedar"])
QUICK = {"methods": ["pls"], "validation": {"permutations": 0}}


def clouds(sizes, seed, gap=1.5, width=20):
    """Each class is shifted along a variable of its own."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(codes), width))
    X[np.arange(len(codes)), codes] += gap
    return pd.DataFrame(X).add_prefix("x"), pd.Series(LABELS[codes], name="tree")


def right_near_80(model, sizes, seed):
    """For each class that a new sample is given 75-85% for, whether the sample is of it."""
    X, y = clouds(np.multiply(sizes, 20), seed + 100)
    chances = plsflow.predict(model, X).class_probability.values
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    return (y.to_numpy()[:, None] == LABELS[: len(sizes)])[abs(chances - 0.8) < 0.05]


@pytest.mark.parametrize("sizes", [(40, 40), (80, 20), (30, 30, 30), (70, 30, 15)])
def test_of_predictions_near_80_percent_70_to_90_are_right(sizes):
    fits = [plsflow.fit(*clouds(sizes, seed), components=3) for seed in range(5)]
    right = np.concatenate([right_near_80(fit, sizes, seed) for seed, fit in enumerate(fits)])
    assert len(right) > 300
    assert 0.7 < right.mean() < 0.9


@pytest.mark.parametrize("sizes", [(90, 40), (60, 40, 30)])
def test_so_are_those_of_a_run_and_of_its_average(sizes):
    runs = [plsflow.calibrate(*clouds(sizes, seed), **QUICK) for seed in range(2)]
    for kind in ("model", "average"):
        right = [right_near_80(getattr(run, kind), sizes, seed) for seed, run in enumerate(runs)]
        assert 0.7 < np.concatenate(right).mean() < 0.9


def test_for_two_classes_they_are_platts():
    y = np.repeat([0.0, 1.0], [30, 12])
    scores = (0.4 * y + np.random.default_rng(0).normal(0, 0.3, 42))[:, None]
    found = Probabilities.of(scores, y[:, None], np.ones(42), np.array([[0.1], [0.8]]))
    targets = np.where(y, 13 / 14, 1 / 32)
    platt = LogisticRegression(alpha=0, tol=1e-10).fit(
        np.vstack([scores, scores]), np.repeat([1, 0], 42), np.append(targets, 1 - targets)
    )
    np.testing.assert_allclose(found.given(scores), platt.predict_proba(scores), atol=1e-5)


def test_a_model_that_only_fits_noise_is_not_confident():
    model = plsflow.fit(*clouds((30, 30), 0, gap=0, width=200), components=4)
    found = plsflow.predict(model, clouds((200, 200), 1, gap=0, width=200)[0])
    assert found.probability.mean() < 0.6


def test_a_class_without_training_rows_is_impossible(tmp_path):
    X, y = clouds((20, 20, 5), 0)
    run = plsflow.calibrate(X, y, test=(y == "cedar").to_numpy(), average=False, **QUICK)
    plsflow.save(run.model, tmp_path / "model.nc")
    chances = plsflow.predict(tmp_path / "model.nc", X).class_probability.values
    assert (chances[:, 2] == 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_the_file_gives_them_by_the_documented_formula(tmp_path):
    X, y = clouds((20, 15, 15), 0)
    plsflow.save(plsflow.fit(X, y, components=2), tmp_path / "model.nc")
    own = plsflow.load(tmp_path / "model.nc")["model_0"]
    predicted = X.values @ own["coefficients"].values[0] + own["intercept"].values
    expected = softmax(predicted @ own["class_slopes"].values.T + own["class_offsets"].values, 1)
    np.testing.assert_allclose(
        plsflow.predict(tmp_path / "model.nc", X).class_probability, expected
    )


def test_the_tables_give_the_probability_of_the_predicted_class(tmp_path):
    X, y = clouds((20, 20), 0)
    model, new = plsflow.fit(X, y, components=2), X.iloc[[0, 1, 30, 31, 5]].copy()
    new.iloc[4, 0] = np.nan
    new.set_axis([*"aabbc"]).to_csv(tmp_path / "new.csv", index_label="sample")
    for averaged in (False, True):
        found = plsflow.predict_files(model, tmp_path / "new.csv", average_scans=averaged)
        write_predictions(found, tmp_path / "out.csv")
        table, chances = pd.read_csv(tmp_path / "out.csv"), found.class_probability.values
        expected = np.where(table.predicted == "ash", *chances.T)
        assert np.isnan(expected).tolist() == [False] * (len(table) - 1) + [True]
        np.testing.assert_allclose(table.probability, expected, rtol=1e-5)
        wide = plsflow.wide_table(found)
        np.testing.assert_allclose(wide["tree probability"], expected, atol=0.005)


def test_they_stay_calibrated_on_a_noisier_instrument():
    generator = np.random.default_rng(0)

    def remeasured(X):
        return X + 2 + generator.normal(0, 1.2, X.shape)

    (X, y), (new, truth) = clouds((100, 100), 0, gap=2.5), clouds((3000, 3000), 1, gap=2.5)
    standards = X[::5].rename(index="s{}".format)
    moved = plsflow.transfer(
        plsflow.fit(X, y, components=2), remeasured(standards), original=standards
    )
    found = plsflow.predict(moved.model, remeasured(new)).isel(response=0)
    right = (found.predicted_class.values == truth.to_numpy())[abs(found.probability - 0.8) < 0.05]
    assert 0.7 < right.mean() < 0.9
