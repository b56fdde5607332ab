"""Each shortcut is taken where it should be, and its guard lets ordinary data through.

A fallback makes every answer right, so the tests of exactness cannot show this.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import plsflow
from plsflow.methods import METHODS
from plsflow.preprocessing.selection.trial_grams import TrialGrams
from plsflow.preprocessing.selection.trials import Trials
from plsflow.solvers.arrays import reciprocal
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets, held_out, refit, stable_path
from plsflow.solvers.engine.fold_grams import FoldGrams
from plsflow.solvers.engine.mlr_closed import ClosedForm
from plsflow.solvers.engine.normal_equations import Systems
from plsflow.solvers.engine.pcr_secular import Secular
from plsflow.solvers.engine.shared_gram import SharedGram
from plsflow.solvers.symmetric import leading_eigenpairs


def shared_gram_kind(grams, _):
    if grams.gram is None:
        return "diagonal"
    return "square factor" if len(grams.gram) == len(grams.batch.x.raw) else "shared Gram"


def stable_kind(batch, *_):
    return "row factor" if batch.x.inherited else "stable"


# The function, the name of its path, and the place of the argument that holds the folds.
PATHS = [
    (stable_path, "predict", stable_kind, 1),
    (FoldGrams, "products", "fold Grams", 1),
    (SharedGram, "products", shared_gram_kind, 1),
    (Secular, "predict", "secular", 1),
    (Systems, "pcr", "eigenvectors", 1),
    (Systems, "mlr", "normal equations", 1),
    (ClosedForm, "predict", "closed form", 1),
    (refit, "predict", "refit", 2),
]


@pytest.fixture
def taken(monkeypatch):
    """How many folds each path has been given."""
    given = []

    def counting(function, path, place):
        def counted(*arguments):
            given.extend([path(*arguments) if callable(path) else path] * np.size(arguments[place]))
            return function(*arguments)

        return counted

    for owner, name, path, place in PATHS:
        monkeypatch.setattr(owner, name, counting(getattr(owner, name), path, place))
    return lambda: Counter(given)


def mixtures(samples, variables, noise=0.01):
    random = np.random.default_rng(0)
    amounts = random.uniform(size=(samples, 12))
    X = amounts @ random.uniform(size=(12, variables))
    X += noise * random.normal(size=X.shape)
    return X, amounts[:, :1] + 0.02 * random.normal(size=(samples, 1))


def batch_of(X, Y, folds, way):
    sets = RowSets.by_label(np.arange(len(X)) % folds)
    scores = None
    if way == "on scores":
        U, values, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
        scores = U * values
    rescale = reciprocal if way == "autoscaled" else None
    folds = Folds(np.ones(len(X)), sets, sets)
    return Batch(Columns(X), Columns(Y), folds, 10, rescale, scores=scores)


@pytest.mark.parametrize(
    ("method", "shape", "folds", "way", "path"),
    [
        ("pls", (3000, 50), 10, "centred", "fold Grams"),
        ("pls", (3000, 50), 10, "autoscaled", "fold Grams"),
        ("pls", (3000, 50), 10, "on scores", "fold Grams"),
        ("pls", (300, 100), 300, "autoscaled", "shared Gram"),
        ("pls", (300, 100), 300, "centred", "diagonal"),
        ("pls", (200, 600), 200, "centred", "diagonal"),
        ("pls", (100, 600), 10, "on scores", "diagonal"),
        ("pls", (100, 2000), 10, "centred", "square factor"),
        ("pls", (100, 2000), 10, "autoscaled", "stable"),
        ("pcr", (100, 40), 100, "centred", "secular"),
        ("pcr", (60, 300), 60, "on scores", "secular"),
        ("pcr", (400, 40), 10, "autoscaled", "eigenvectors"),
        ("pcr", (60, 300), 10, "centred", "eigenvectors"),
        ("pcr", (500, 250), 10, "on scores", "eigenvectors"),
        ("mlr", (100, 40), 100, "centred", "closed form"),
        ("mlr", (60, 300), 60, "centred", "closed form"),
        ("mlr", (600, 30), 10, "on scores", "closed form"),
        ("mlr", (400, 40), 10, "autoscaled", "normal equations"),
        ("mlr", (60, 300), 10, "centred", "normal equations"),
        ("mlr", (60, 300), 10, "autoscaled", "normal equations"),
    ],
)
def test_ordinary_data_take_one_path_for_every_fold(taken, method, shape, folds, way, path):
    held_out(batch_of(*mixtures(*shape), folds, way), METHODS[method].solver)
    assert taken() == {path: folds}


def test_many_components_of_wide_data_are_found_on_a_factor_of_the_rows(taken):
    X, Y = mixtures(300, 2000)
    batch = replace(batch_of(X.cumsum(axis=1), Y, 10, "centred"), components=40)
    held_out(batch, METHODS["pls"].solver)
    assert taken() == {"row factor": 10}


def test_ill_conditioned_normal_equations_are_refined_and_not_refitted(taken, tecator):
    held_out(batch_of(tecator.X.values, tecator.Y.values, 10, "autoscaled"), METHODS["mlr"].solver)
    assert taken() == {"normal equations": 10}


@pytest.mark.parametrize(("method", "fallback"), [("pls", "stable"), ("pcr", "refit")])
def test_data_that_a_gram_matrix_would_blur_go_to_the_fallback(taken, method, fallback):
    X, Y = mixtures(3000, 50)
    X[:, :2] += 1e7 * np.random.default_rng(1).normal(size=(len(X), 1))
    held_out(batch_of(X, Y, 10, "centred"), METHODS[method].solver)
    assert len(taken()) == 2
    assert taken()[fallback] == 10


@pytest.mark.parametrize("before", [[], ["autoscale"]])
@pytest.mark.parametrize(("shape", "owner"), [((300, 200), TrialGrams), ((60, 400), Trials)])
def test_interval_pls_takes_grams_alone_if_tall_and_rows_if_wide(monkeypatch, shape, owner, before):
    used = set()
    for kind, name in ((TrialGrams, "press"), (Trials, "fit")):

        def noted(self, *arguments, function=getattr(kind, name)):  # noqa: B008
            used.add(type(self))
            return function(self, *arguments)

        monkeypatch.setattr(kind, name, noted)
    plsflow.fit(*mixtures(*shape), recipe=[*before, {"select_intervals": {"max_components": 5}}])
    assert used == {owner}


def test_a_few_eigenvectors_of_a_large_matrix_are_found_without_the_others(monkeypatch):
    X, _ = mixtures(500, 400)
    expected = np.linalg.svd(X, compute_uv=False)[:21] ** 2
    monkeypatch.delattr(np.linalg, "eigh")
    np.testing.assert_allclose(leading_eigenpairs(X.T @ X, 21)[0], expected, rtol=1e-8)
