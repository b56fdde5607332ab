"""What the kernel and local methods promise alike."""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np
import pytest

from plsflow.solvers import kernel, local
from plsflow.solvers.arrays import reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets, kernel_paths, local_paths

ROWS, VARIABLES = 90, 12


@dataclass
class Method:
    solver: ModuleType
    paths: ModuleType
    grid: list

    def fit(self, X, Y, weights, setting, rescale=None):
        return self.solver.fit(Training.of(X, Y, weights, rescale, True), setting)

    def blend(self, X, Y, weights):
        shares = np.full(len(self.grid), 1 / len(self.grid))
        return self.solver.blend(Training.of(X, Y, weights, None, True), self.grid, shares)


def on_landmarks(grid):
    return [replace(setting, landmarks=25) for setting in grid]


METHODS = {
    "kernel": Method(kernel, kernel_paths, kernel.grid(ROWS)[::2]),
    "landmarks": Method(kernel, kernel_paths, on_landmarks(kernel.grid(ROWS)[1::2])),
    "scores": Method(kernel, kernel_paths, kernel.score_grid(ROWS, VARIABLES)[::5]),
    "score landmarks": Method(
        kernel, kernel_paths, on_landmarks(kernel.score_grid(ROWS, VARIABLES)[::7])
    ),
    "local": Method(
        local, local_paths, [local.Setting(k, a) for k in (60, 20) for a in (1, 4, 12)]
    ),
}


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param]


def curved(rows=ROWS, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, VARIABLES)) * 0.7 ** np.arange(VARIABLES)
    Y = np.column_stack([X[:, 0] ** 2 + X[:, 1], 10 * X[:, 0] * X[:, 2]])
    return X + 50, Y + 0.05 * random.normal(size=Y.shape)


def folds_of(scheme, weights):
    rows = np.arange(len(weights))
    if scheme == "forward":
        left_out = [rows[start:] for start in (30, 60, 70)]
        evaluated = [own[:10] for own in left_out]
    elif scheme == "single rows":
        left_out = evaluated = list(rows[:6, None])
    else:
        pairs = [(a, b) for a in range(4) for b in range(a + 1)]
        left_out = evaluated = [rows[np.isin(rows % 4, pair)] for pair in pairs]
    return Folds(weights, RowSets.of(left_out), RowSets.of(evaluated))


def refits(method, batch):
    """Every fold, target and setting fitted alone, on a copy of its training rows."""
    folds, X, Y = batch.folds, batch.x.raw, batch.y.raw
    expected = np.empty((len(method.grid), Y.shape[1], len(folds.evaluated.rows)))
    for fold in range(len(folds)):
        rows = np.flatnonzero(folds.weights_of(fold))
        kept = slice(None) if batch.kept is None else batch.kept[fold] > 0
        for columns in np.split(np.arange(Y.shape[1]), batch.targets):
            data = X[rows][:, kept], Y[rows][:, columns], folds.weights[rows]
            for place, setting in enumerate(method.grid):
                model = method.fit(*data, setting, batch.rescale)
                found = model.predict(X[folds.evaluated[fold]][:, kept])
                expected[place, columns, folds.evaluated.span(fold)] = found.T
    return expected


def batch_of(X, Y, folds, **options):
    return Batch(Columns(X), Columns(Y), folds, 1, scale_y=True, **options)


@pytest.mark.parametrize("scheme", ["pairs", "forward", "single rows"])
@pytest.mark.parametrize("options", [{}, {"rescale": reciprocal, "joint": 2}])
def test_held_out_equals_refitting_each_fold(method, scheme, options):
    weights = np.random.default_rng(1).choice([0, 0.5, 1, 3], ROWS, p=[0.1, 0.2, 0.5, 0.2])
    batch = batch_of(*curved(), folds_of(scheme, weights), **options)
    found = method.paths.held_out(batch, method.grid)
    np.testing.assert_allclose(found, refits(method, batch), atol=1e-6, rtol=0)


def test_folds_of_different_scales_and_constant_columns_equal_their_refits(method):
    X, Y = curved()
    X[0, 0] += 30
    X[:, -1] = np.arange(ROWS) == 1
    batch = batch_of(X, Y, folds_of("pairs", np.ones(ROWS)))
    found = method.paths.held_out(batch, method.grid)
    np.testing.assert_allclose(found, refits(method, batch), atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("name", ["kernel", "scores", "local"])
def test_a_fold_sees_only_the_variables_that_it_kept(name):
    method, folds = METHODS[name], folds_of("pairs", np.ones(ROWS))
    kept = np.ones((len(folds), VARIABLES))
    kept[::2, 1] = 0
    batch = batch_of(*curved(), folds, kept=kept)
    found = method.paths.held_out(batch, method.grid)
    np.testing.assert_allclose(found, refits(method, batch), atol=1e-6, rtol=0)


def test_a_wild_held_out_row_changes_nothing_in_its_fold(method):
    X, Y = curved()
    folds = folds_of("pairs", np.ones(ROWS))
    before = method.paths.held_out(batch_of(X, Y, folds), method.grid)
    X[4], Y[4] = 1e7, -1e12
    after = method.paths.held_out(batch_of(X, Y, folds), method.grid)
    holds_it_out = np.repeat([4 in folds.left_out[f] for f in range(10)], folds.evaluated.sizes)
    others = holds_it_out & (folds.evaluated.rows != 4)
    np.testing.assert_allclose(after[..., others], before[..., others], atol=1e-6, rtol=0)


def test_weights_equal_repeated_rows_in_any_order(method):
    (X, Y), new = curved(), curved(10, seed=5)[0]
    counts = np.random.default_rng(2).integers(0, 4, ROWS)
    rows = np.random.default_rng(3).permutation(np.repeat(np.arange(ROWS), counts))
    weighted = method.blend(X, Y, counts * 1.0).predict(new)
    repeated = method.blend(X[rows], Y[rows], np.ones(len(rows))).predict(new)
    np.testing.assert_allclose(weighted, repeated, atol=1e-6, rtol=0)


def test_a_blend_predicts_the_weighted_sum_of_its_settings(method):
    (X, Y), new, weights = curved(), curved(10, seed=5)[0], np.ones(ROWS)
    shares = np.random.default_rng(4).dirichlet(np.ones(len(method.grid)))
    blend = method.solver.blend(Training.of(X, Y, weights, None, True), method.grid, shares)
    each = [method.fit(X, Y, weights, setting).predict(new) for setting in method.grid]
    np.testing.assert_allclose(blend.predict(new), np.tensordot(shares, each, 1), atol=1e-8)


def test_one_sample_is_predicted_as_in_a_batch_with_a_blank_row(method):
    model, new = method.blend(*curved(), np.ones(ROWS)), curved(10, seed=5)[0]
    new[3, 2] = np.nan
    together = model.predict(new)
    assert np.isnan(together).any(axis=1).tolist() == [row == 3 for row in range(10)]
    alone = np.vstack([model.predict(row[None]) for row in new])
    np.testing.assert_allclose(alone, together, atol=1e-9)
    assert model.predict(new[:0]).shape == (0, 2)


@pytest.mark.parametrize("constant", ["X", "Y"])
def test_constant_data_give_the_mean(method, constant):
    X, Y = curved()
    (X if constant == "X" else Y)[:] = 0.3
    folds = folds_of("forward", np.ones(ROWS))
    found = method.paths.held_out(batch_of(X, Y, folds), method.grid)
    means = np.repeat([Y[:stop].mean(axis=0) for stop in (30, 60, 70)], 10, axis=0)
    np.testing.assert_allclose(found, np.broadcast_to(means.T, found.shape), atol=1e-6)


def test_two_rows_give_finite_predictions(method):
    model = method.blend(*curved(2), np.ones(2))
    assert np.isfinite(model.predict(curved(5, seed=1)[0])).all()


def test_class_indicators_sum_to_one_and_separate_a_ring(method):
    def ring(seed):
        X = np.random.default_rng(seed).normal(size=(300, 2))
        return X, (np.hypot(*X.T) > 1.2).astype(int)

    (X, classes), (new, truth) = ring(0), ring(1)
    found = method.blend(X, np.eye(2)[classes], np.ones(300)).predict(new)
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-6)
    assert (found.argmax(axis=1) == truth).mean() > 0.9
