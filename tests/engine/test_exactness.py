"""Every path of the engine, against a plain refit in extended precision, on hard data."""

from dataclasses import replace
from functools import cache

import numpy as np
import oracle
import pandas as pd
import pytest
from conftest import TECATOR
from made_up import LINEAR
from threadpoolctl import threadpool_limits

import plsflow
from plsflow.solvers.arrays import reciprocal
from plsflow.solvers.engine import Batch, Columns, held_out, pls_paths
from plsflow.solvers.symmetric import leading_eigenpairs
from plsflow.validation.partitions import Schedule

PROMISE = 1e-7
OUTLIER = 7
pytestmark = pytest.mark.skipif(
    np.finfo(np.longdouble).eps > 1e-17, reason="this platform has no extended precision"
)


@cache
def hard(name):
    """X, Y and the count of components."""
    table = pd.read_csv(TECATOR)
    X, Y = table.iloc[:, 5:].to_numpy(copy=True), table[["moisture", "fat", "protein"]].to_numpy()
    if "wide" in name:
        X, Y = X[:40], Y[:40]
    if "outlier" in name:
        X[OUTLIER] *= 1000
    if "offset" in name:
        X += 1e6
    if "tiny" in name:
        X *= 1e-8
    return X, Y, {"deep": 40, "easy": 6, "wide easy": 6}.get(name, 20)


def labels_for(samples, scheme):
    return np.arange(samples) % (10 if scheme == "ten" else samples)


@cache
def expected(name, scheme, method, autoscale, fold):
    X, Y, components = hard(name)
    out = labels_for(len(X), scheme) == fold
    count = min(components, 3) if method == "pls_canonical" else components
    return oracle.refit(method, X, Y, ~out, out, count, autoscale)


def worst_error(predicted, name, scheme, method, autoscale):
    """In the fold that leaves the outlier out, and in one that trains on it."""
    _, Y, _ = hard(name)
    labels = labels_for(len(Y), scheme)
    differences = [
        predicted[:, labels == fold] - expected(name, scheme, method, autoscale, fold)
        for fold in (OUTLIER, 3)
    ]
    return np.abs(np.hstack(differences) / Y.std(axis=0)).max()


CASES = ["easy", "deep", "outlier", "offset", "tiny", "wide easy", "wide outlier", "wide offset"]


@pytest.mark.parametrize("autoscale", [False, True])
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("method", LINEAR)
def test_ten_folds_equal_refitting_without_each_fold(method, name, autoscale):
    X, Y, components = hard(name)
    count = min(components, 3) if method == "pls_canonical" else components
    folds, recipe = labels_for(len(X), "ten"), ["autoscale"] * autoscale
    cv = plsflow.cross_validate(X, Y, method, count, folds, recipe=recipe)
    twin = {"nipals": "pls", "opls": "pls1"}.get(method, method)
    assert worst_error(cv["predicted"].values, name, "ten", twin, autoscale) < PROMISE


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls"])
def test_leave_one_out_equals_refitting_without_each_row(method, name):
    X, Y, components = hard(name)
    cv = plsflow.cross_validate(X, Y, method, components, "loo")
    assert worst_error(cv["predicted"].values, name, "loo", method, False) < PROMISE


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("way", ["centred", "autoscaled", "on scores"])
def test_every_pls_path_keeps_the_promise(way, name):
    X, Y, components = hard(name)
    schedule = Schedule.of(labels_for(len(X), "ten")[None], np.ones(len(X)))
    batch = Batch(Columns(X), Columns(Y), schedule.folds, components)
    paths = ["stable", "shared_gram", "fold_grams", "principal_scores", "row_factor"]
    if way == "autoscaled":
        batch = replace(batch, rescale=reciprocal)
        paths = paths[:3]
    elif way == "on scores":
        batch = replace(batch, scores=plsflow.decompose(X)["scores"].values)
    for path in paths:
        out = np.full((components, 3, len(X)), np.nan)
        pls_paths.predict(batch, out, path=path)
        predicted = out[..., schedule.entries[0]].mT
        assert worst_error(predicted, name, "ten", "pls1", way == "autoscaled") < PROMISE, path


@pytest.mark.parametrize(("path", "autoscale"), [("stable", True), ("row_factor", False)])
def test_products_in_blocks_and_strips_keep_the_promise(path, autoscale):
    """Three folds are few enough for blocks, and 230 rows make three strips."""
    random = np.random.default_rng(0)
    X = random.normal(size=(230, 400)).cumsum(axis=1)
    Y, labels = X[:, [50]] - X[:, [300]] + random.normal(size=(230, 1)), np.arange(230) % 3
    schedule = Schedule.of(labels[None], np.ones(230))
    batch = Batch(Columns(X), Columns(Y), schedule.folds, 12, reciprocal if autoscale else None)
    with threadpool_limits(1):
        pls_paths.predict(batch, out := np.full((12, 1, 230), np.nan), path=path)
    for held in labels == np.arange(3)[:, None]:
        refit = oracle.refit("pls1", X, Y, ~held, held, 12, autoscale)
        assert np.abs(out[..., schedule.entries[0, held]].mT - refit).max() < PROMISE * Y.std()


@pytest.mark.parametrize("autoscale", [False, True])
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls"])
def test_descriptors_with_one_huge_value_keep_the_promise(reference, method, autoscale):
    table = pd.read_csv(reference / "tables" / "qsar_logs.csv")
    X, Y = table.iloc[:, 2:].to_numpy(), table[["logS"]].to_numpy()
    folds = np.arange(len(X)) % 10
    cv = plsflow.cross_validate(X, Y, method, 20, folds, recipe=["autoscale"] * autoscale)
    huge = folds[np.abs(X).max(axis=1).argmax()]
    for out in (folds == huge, folds == (huge + 1) % 10):
        refit = oracle.refit(method, X, Y, ~out, out, 20, autoscale)
        assert np.abs(cv["predicted"].values[:, out] - refit).max() < PROMISE * Y.std()


@pytest.mark.parametrize("seed", range(40))
def test_random_shapes_folds_and_weights_equal_refitting_on_repeated_rows(seed):
    random = np.random.default_rng(seed)
    samples, variables = random.integers(20, 90), random.choice([3, 8, 30, 120])
    X = random.normal(size=(samples, variables)) * 10 ** random.uniform(-1, 1, variables) + 5
    Y = X[:, :3] @ random.normal(size=(3, 2)) + random.normal(size=(samples, 2))
    if seed % 3 == 0:
        X[1], X[:, 2] = X[0], np.arange(samples) == 4
    weights = random.integers(0, 3, samples) if seed % 2 else np.ones(samples, dtype=int)
    folds = np.arange(samples) if seed % 4 < 2 else random.integers(0, 5, samples)
    autoscale, scale_y, count = random.random() < 0.5, random.random() < 0.5, min(variables - 1, 5)
    for method in ("mlr", "pcr", "pls", "pls1", "simpls"):
        options = {"recipe": ["autoscale"] * autoscale, "scale_y": scale_y, "weights": weights}
        cv = plsflow.cross_validate(X, Y, method, count, folds, **options)
        for out in (folds == folds[0], folds == folds[4]):
            train = np.repeat(np.arange(samples), weights * ~out)
            refit = oracle.refit(method, X, Y, train, out, count, autoscale, scale_y)
            error = np.abs(cv["predicted"].values[:, out] - refit) / Y.std(axis=0)
            assert error.max() < PROMISE, method


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("method", ["mlr", "pcr"])
@pytest.mark.parametrize("scheme", ["ten", "loo"])
def test_mlr_and_pcr_keep_the_promise_on_the_svd_stages_scores(scheme, method, name):
    X, Y, components = hard(name)
    schedule = Schedule.of(labels_for(len(X), scheme)[None], np.ones(len(X)))
    scores = plsflow.decompose(X)["scores"].values
    batch = Batch(Columns(X), Columns(Y), schedule.folds, components, scores=scores)
    predicted = held_out(batch, LINEAR[method].solver)[..., schedule.entries[0]].mT
    assert worst_error(predicted, name, scheme, method, False) < PROMISE


@pytest.mark.parametrize("autoscale", [False, True])
@pytest.mark.parametrize("shape", [(260, 300), (330, 220)])
@pytest.mark.parametrize("method", ["mlr", "pcr"])
def test_large_ill_conditioned_folds_keep_the_promise(method, shape, autoscale):
    random = np.random.default_rng(0)
    X = np.cumsum(np.cumsum(random.normal(size=shape), axis=1), axis=1)
    Y = X[:, [20, 150]] / X[:, [20, 150]].std(axis=0) + random.normal(size=(len(X), 2))
    folds = np.arange(len(X)) % 10
    cv = plsflow.cross_validate(X, Y, method, 12, folds, recipe=["autoscale"] * autoscale)
    refit = oracle.refit(method, X, Y, folds != 4, folds == 4, 12, autoscale)
    assert (np.abs(cv["predicted"].values[:, folds == 4] - refit) / Y.std(axis=0)).max() < PROMISE


@pytest.mark.parametrize("method", ["mlr", "pcr", "pls1"])
def test_nested_folds_that_share_training_sets_equal_refitting(method):
    X, Y, _ = hard("easy")
    X, outer = X[:, ::6].copy(), labels_for(len(X), "ten")
    partitions = np.array([outer, *(np.where(outer == k, -1, outer) for k in range(10))])
    schedule = Schedule.of(partitions, np.ones(len(X)))
    assert len(schedule.folds) == 55
    scores = plsflow.decompose(X)["scores"].values
    found = held_out(
        Batch(Columns(X), Columns(Y), schedule.folds, 8, scores=scores), LINEAR[method].solver
    )
    refit = oracle.refit(method, X, Y, ~np.isin(outer, [2, 6]), outer == 6, 8)
    predicted = found[..., schedule.entries[3, outer == 6]].mT
    assert (np.abs(predicted - refit) / Y.std(axis=0)).max() < PROMISE


@pytest.mark.parametrize("copies", [1, 2, 8])
def test_leading_eigenvalues_are_all_found_even_if_they_repeat(copies):
    values = 0.8 ** np.sort([*range(300), *[6] * (copies - 1)])
    found, vectors = leading_eigenpairs(np.diag(values), 12)
    np.testing.assert_allclose(found, values[:12], rtol=1e-12)
    np.testing.assert_allclose(vectors.T * values @ vectors, np.diag(found), atol=1e-12)
