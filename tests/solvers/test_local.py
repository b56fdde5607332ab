"""Locally weighted PLS against a plain loop over the new samples."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from plsflow.solvers import local
from plsflow.solvers.centring import Training


def sample(rows, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 10)) * 0.8 ** np.arange(10)
    return X, X[:, :1] ** 2 + X[:, 1:2] - X[:, 5:6]


def fit(X, Y, setting):
    return local.fit(Training.of(X, Y, np.ones(len(X)), None, False), setting)


def weighted_pls(X, Y, weights, new, components):
    x_mean, y_mean = np.average(X, 0, weights), np.average(Y, 0, weights)
    X, Y = ((A - mean) * np.sqrt(weights)[:, None] for A, mean in ((X, x_mean), (Y, y_mean)))
    # With both signs, scikit-learn's own centring changes nothing.
    model = PLSRegression(components, scale=False).fit(np.vstack([X, -X]), np.vstack([Y, -Y]))
    return model.predict((new - x_mean)[None])[0] + y_mean


@pytest.mark.parametrize("components", [1, 3, 10])
def test_each_sample_gets_pls_weighted_by_its_distances(components):
    (X, Y), new = sample(80), sample(5, seed=1)[0]
    pls = PLSRegression(local.DISTANCE_COMPONENTS, scale=False).fit(X, Y)
    expected = []
    for x in new:
        offsets = (pls.x_scores_ - pls.transform(x[None])) / pls.x_scores_.std(axis=0)
        squares = np.sum(offsets**2, axis=1)
        weights = np.maximum(1 - squares / np.sort(squares)[30], 0) ** 2
        expected.append(weighted_pls(X, Y, weights + local.BACKGROUND * 30 / 80, x, components))
    found = fit(X, Y, local.Setting(30, components)).predict(new)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_very_far_sample_gets_the_global_model():
    X, Y = sample(80)
    far = np.full((1, 10), 1e5)
    expected = PLSRegression(3, scale=False).fit(X, Y).predict(far)
    np.testing.assert_allclose(fit(X, Y, local.Setting(30, 3)).predict(far), expected, rtol=1e-3)


def test_many_copies_of_a_few_rows_predict_their_own_responses():
    X, Y = (np.repeat(A, 50, axis=0) for A in sample(4))
    found = fit(X, Y, local.Setting(30, 10)).predict(X[::50])
    np.testing.assert_allclose(found, Y[::50], atol=1e-6)


@pytest.mark.parametrize(("samples", "variables"), [(2, 1), (12, 500), (5000, 3)])
def test_the_grid_asks_for_no_more_than_the_data_have(samples, variables):
    grid = local.grid(samples, variables)
    assert max(setting.neighbours for setting in grid) <= samples
    assert max(setting.components for setting in grid) <= min(variables, samples - 1)
