"""Kernel ridge regression against its textbook equations."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression

from plsflow.solvers import kernel
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets, kernel_paths


def sample(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    return X, (3 * X[:, :1] + np.sin(2 * X[:, 1:2]))


def fit(X, Y, setting, weights=None):
    weights = np.ones(len(X)) if weights is None else weights
    return kernel.fit(Training.of(X, Y, weights, None, False), setting)


def textbook(X, Y, weights, new, gamma, penalty):
    """The bordered system of a least-squares support vector machine."""

    def similarity(A):
        return np.exp(-gamma * cdist(A, X, "sqeuclidean")) + 2 * gamma * A @ X.T

    ones = np.ones((len(X), 1))
    system = np.block([[similarity(X) + np.diag(penalty / weights), ones], [ones.T, 0]])
    solution = np.linalg.solve(system, np.vstack([Y, [0]]))
    return similarity(new) @ solution[:-1] + solution[-1]


@pytest.mark.parametrize("landmarks", [0, 60])
def test_predictions_solve_the_bordered_system(landmarks):
    (X, Y), new = sample(60), sample(10, seed=1)[0]
    weights = np.random.default_rng(2).uniform(0.5, 2, 60)
    found = fit(X, Y, kernel.Setting(2, 0.01, landmarks=landmarks), weights).predict(new)
    # Four variables of unit variance have a scale of 4.
    np.testing.assert_allclose(found, textbook(X, Y, weights, new, 2 / 4, 0.01), atol=1e-5)


def test_a_kernel_on_scores_is_one_on_standardised_pls_scores():
    (X, Y), new = sample(60), sample(10, seed=1)[0]
    pls = PLSRegression(2, scale=False).fit(X, Y)
    T, T_new = (pls.transform(A) / pls.x_scores_.std(axis=0, ddof=1) for A in (X, new))
    found = fit(X, Y, kernel.Setting(0.25, 0.01, components=2)).predict(new)
    np.testing.assert_allclose(found, textbook(T, Y, np.ones(60), T_new, 0.25 / 2, 0.01), atol=1e-8)


@pytest.mark.parametrize("landmarks", [0, 50])
def test_far_from_the_training_rows_the_model_follows_the_linear_trend(landmarks):
    model = fit(*sample(200), kernel.Setting(2, 0.1, landmarks=landmarks))
    along = np.array([20.0, 40.0, 60.0])
    found = model.predict(np.outer(along, [1, 0, 0, 0]))[:, 0]
    np.testing.assert_allclose(np.diff(found, 2), 0, atol=1e-8)
    np.testing.assert_allclose(found, 3 * along, rtol=0.05)


def test_landmarks_are_rows_with_weight():
    X, Y = sample(100)
    model = fit(X, Y, kernel.Setting(1, 0.1, landmarks=20), np.arange(100) % 2 * 1.0)
    distances = cdist(model.rows + model.x_mean, X)
    assert distances.min(axis=1).max() < 1e-12
    assert (distances.argmin(axis=1) % 2).tolist() == [1] * 20


def test_tall_data_need_no_matrix_of_all_rows_by_all_rows():
    rows = 6000
    X, Y = sample(rows)
    sets = RowSets.by_label(np.arange(rows) % 3)
    batch = Batch(Columns(X), Columns(Y), Folds(np.ones(rows), sets, sets), 1)
    tracemalloc.start()
    found = kernel_paths.held_out(batch, kernel.grid(rows, kernel.AVERAGED_GAMMAS))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows**2 / 3
    # The best plane misses the median row by 0.7. The few rows in the tails have no landmarks.
    assert np.median(np.abs(found[:, 0] - Y[sets.rows, 0]), axis=1).min() < 0.1


def test_settings_of_different_kinds_are_not_blended():
    training = Training.of(*sample(20), np.ones(20), None, False)
    with pytest.raises(ValueError, match="must agree"):
        kernel.blend(training, [kernel.Setting(1, 1), kernel.Setting(1, 1, 2)], np.ones(2) / 2)
