"""`auto` tries the logarithm of a positive, skewed response."""

import numpy as np
import pandas as pd
import pytest
from made_up import least_squares
from numpy.testing import assert_allclose

import plsflow

rng = np.random.default_rng(0)
X, NEW = np.split(rng.normal(size=(2200, 3)), [200])
y, NEW_Y = (np.exp(own @ [0.8, 0.5, 0] + 0.2 * rng.normal(size=len(own))) for own in (X, NEW))
QUICK = {"validation": {"permutations": 0}, "average": False}


@pytest.fixture(scope="module")
def result():
    return plsflow.calibrate(X, pd.DataFrame({"y": y, "plain": X[:, 0] + 9}), **QUICK)


def test_it_wins_in_the_responses_own_units_and_is_not_offered_to_the_others(result):
    found = result.summary["responses"]["y"]
    assert found["log"]
    assert found["rmse_nested"] == pytest.approx(
        np.sqrt(np.mean((y - result.predictions.nested[:200]) ** 2))
    )
    assert found["rmsecv"] == pytest.approx(found["figures"]["cross_validated"]["rmse"])
    assert set(result.candidates.query("response == 'plain'").options) == {""}


def test_predictions_are_positive_and_intervals_cover_the_top_tenth(result):
    found = plsflow.predict(result.model, NEW).sel(response="y")
    covered = (found.lower <= NEW_Y) & (found.upper >= NEW_Y)
    assert found.lower.min() > 0
    assert covered[np.quantile(NEW_Y, 0.9) < NEW_Y].mean() > 0.9


def test_the_equation_is_that_of_the_logarithm(result, tmp_path):
    result.write(tmp_path)
    terms = (
        pd.read_csv(tmp_path / "coefficients.csv").query("response == 'ln(y)'").coefficient.values
    )
    assert_allclose(terms[1:], least_squares(X, np.log(y))[0], atol=0.02)
    found = plsflow.predict(tmp_path / "model.nc", X[:5]).predicted[:, 0]
    assert_allclose(found, np.exp(terms[0] + X[:5] @ terms[1:]))


def test_beyond_the_largest_training_value_it_does_not_explode(result):
    far = plsflow.predict(result.model, np.outer([10, 20, 30], [1, 1, 0])).predicted[:, 0]
    assert_allclose(np.diff(far, 2), 0, atol=1e-9)
