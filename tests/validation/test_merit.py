"""Figures of merit, and the shuffles of the permutation test."""

import numpy as np
import pytest
from scipy import stats

from plsflow.validation.merit import regression_merit
from plsflow.validation.shuffling import shuffled_response

rng = np.random.default_rng(0)
y = rng.normal(10, 2, 30)
estimate = 0.8 * y + 1 + rng.normal(size=30)


def test_each_figure_follows_its_definition():
    residuals = y - estimate
    rmse, sep = np.sqrt(np.mean(residuals**2)), residuals.std(ddof=1)
    assert vars(regression_merit(y, estimate, np.ones(30))) == pytest.approx(
        {
            "samples": 30,
            "rmse": rmse,
            "r2": 1 - rmse**2 / y.var(),
            "bias": residuals.mean(),
            "sep": sep,
            "slope": stats.linregress(y, estimate).slope,
            "rpd": y.std(ddof=1) / sep,
            "rpiq": stats.iqr(y) / rmse,
        }
    )


def test_weights_repeat_rows_and_missing_values_drop_them():
    weights = np.resize([2, 0, 1], 30)
    rows = np.repeat(np.arange(1, 30), weights[1:])
    found = vars(regression_merit(np.append(np.nan, y[1:]), estimate, weights * 1.0))
    expected = vars(regression_merit(y[rows], estimate[rows], np.ones(len(rows))))
    assert found == pytest.approx(expected | {"samples": 19})


def test_a_figure_that_one_sample_cannot_give_is_none():
    found = vars(regression_merit(np.array([3.0]), np.array([1.0]), np.ones(1)))
    assert (found["rmse"], found["bias"]) == (2, 2)
    assert [found[name] for name in ("r2", "sep", "slope", "rpd")] == [None] * 4


def test_a_shuffle_permutes_the_known_values_and_depends_on_seed_and_number():
    gappy = np.append(np.nan, y[1:])
    shuffles = [
        shuffled_response(gappy, np.arange(30), seed, number, False)
        for seed, number in [(0, 0), (0, 0), (0, 1), (1, 0)]
    ]
    assert all(np.isnan(own[0]) and sorted(own[1:]) == sorted(y[1:]) for own in shuffles)
    assert np.array_equal(shuffles[0][1:], shuffles[1][1:])
    assert len({own.tobytes() for own in shuffles}) == 3


def test_replicates_trade_their_values_together():
    units = np.arange(30) // 3
    shuffled = shuffled_response(y[units], units, 0, 0, False).reshape(10, 3)
    assert (shuffled == shuffled[:, :1]).all()
    assert sorted(shuffled[:, 0]) == sorted(y[:10])
    assert not np.array_equal(shuffled[:, 0], y[:10])


def test_a_shuffle_keeps_the_spread_between_and_within_groups():
    shuffled = shuffled_response(y, np.arange(30) // 3, 0, 0, False).reshape(10, 3)
    assert sorted(shuffled.mean(axis=1)) == pytest.approx(sorted(y.reshape(10, 3).mean(axis=1)))
    assert shuffled.std(axis=1) == pytest.approx(y.reshape(10, 3).std(axis=1))
