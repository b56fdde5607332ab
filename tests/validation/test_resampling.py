"""Intervals for the coefficients."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame, least_squares, linear
from numpy.testing import assert_allclose
from scipy import stats

import plsflow
from plsflow import calibrate
from plsflow.readers import ReadOptions
from plsflow.stages.bootstrap import bootstrap
from plsflow.stages.ingest import ingest
from plsflow.stages.intervals import add_intervals

# jack.test of R's pls 2.8-1: fat in Tecator's first 40 rows on every tenth channel, with four
# components and eight interleaved folds.
R_ERRORS = [4.492065, 8.166964, 6.721584, 2.588582, 18.56272]
R_ERRORS += [7.94193, 8.775859, 4.244963, 4.929934, 10.45298]
R_P = [0.0001121321, 9.432087e-05, 0.0003687376, 2.921539e-05, 0.0001115933]
R_P += [0.1610928, 0.9292078, 0.005652726, 0.04547999, 0.8197187]


def test_the_jackknife_equals_rs_from_python_and_in_a_run(tecator_file, tmp_path):
    table = pd.read_csv(tecator_file, index_col=0)[:40]
    X, y = table.loc[:, "850"::10], table["fat"]
    direct = plsflow.jackknife(plsflow.fit(X, y, components=6), 4, folds=np.arange(40) % 8)
    validation = {"scheme": "interleaved", "folds": 8, "together": False, "permutations": 0}
    config = dataset(frame(X.values, y.values[:, None]), tmp_path)
    done = calibrate(
        **config, recipes={"plain": []}, validation=validation, methods=["pls"], components=4
    )
    in_a_run = done.response("y0").equation.jackknife
    assert_allclose([in_a_run.error[:, 0], in_a_run.p[:, 0]], [R_ERRORS, R_P], rtol=1e-6)
    of_its_model = plsflow.jackknife(done.model, folds=np.arange(40) % 8)
    for found in (direct.squeeze(), of_its_model.squeeze()):
        assert_allclose(found.jackknife_error, R_ERRORS, rtol=1e-6)
        assert_allclose(found.jackknife_p, R_P, rtol=1e-6)
        half = stats.t.ppf(0.975, 7) * np.array(R_ERRORS)
        assert_allclose(found.jackknife_upper - found.coefficients, half, rtol=1e-6)
        assert_allclose(found.coefficients - found.jackknife_lower, half, rtol=1e-6)


def test_the_jackknife_passes_over_samples_that_do_not_shape_the_model():
    X, Y = linear(responses=1)
    gappy = np.where(np.arange(24)[:, None] < 12, np.nan, Y)
    found = plsflow.jackknife(plsflow.fit(X, gappy, "mlr"), folds="loo")
    estimates = [least_squares(*(np.delete(a[12:], n, 0) for a in (X, Y)))[0] for n in range(12)]
    error = np.sqrt(11 * np.var(estimates, axis=0))
    assert_allclose(found.jackknife_upper - found.coefficients, stats.t.ppf(0.975, 11) * error)


def test_bootstrap_intervals_approach_the_classical_ones():
    X, Y = linear(400, 3, responses=1)
    model = plsflow.fit(X, Y, "mlr")
    found = plsflow.bootstrap(model, draws=400)
    half = 1.96 * model.standard_error
    # With 400 draws, a 2.5% quantile has a standard error of 7% of this half width.
    assert_allclose((found.bootstrap_upper - found.coefficients) / half, 1, atol=0.25)
    assert_allclose((found.coefficients - found.bootstrap_lower) / half, 1, atol=0.25)


@pytest.mark.parametrize("linked_by", ["groups", "id"])
def test_the_bootstrap_draws_whole_sets_of_replicates(linked_by):
    X, Y = linear(20)
    sets = np.arange(60) // 3
    scans = pd.DataFrame(X[sets] + 1e-9 * np.random.default_rng(0).normal(size=(60, 5)))
    scans = scans.rename_axis("sample").to_xarray().to_dataarray().T
    if linked_by == "id":
        tripled = plsflow.fit(scans.assign_coords(id=("sample", sets + 10)), Y[sets], "mlr")
    else:
        tripled = plsflow.fit(scans, Y[sets], "mlr", groups=sets)
    found, expected = (plsflow.bootstrap(m, draws=20) for m in (tripled, plsflow.fit(X, Y, "mlr")))
    assert_allclose(found.bootstrap_upper, expected.bootstrap_upper, atol=1e-6)


def test_a_runs_bootstrap_does_not_depend_on_its_shards(tmp_path):
    config = dataset(frame(*linear()), tmp_path)
    done = calibrate(
        **config, recipes={"own": ["autoscale"]}, validation={"folds": 3, "permutations": 0}
    )

    def intervals(seed, *shards):
        parts = [
            bootstrap(ingest(ReadOptions.parse(config)), done.splits, done.model, seed, draws)
            for draws in shards
        ]
        return add_intervals(done.results, parts).responses[1].equation

    whole = intervals(0, range(30))
    assert np.array_equal(
        whole.bootstrap.lower, intervals(0, range(7), range(7, 30)).bootstrap.lower
    )
    assert not np.array_equal(whole.bootstrap.lower, intervals(1, range(30)).bootstrap.lower)
    assert (whole.bootstrap.lower < whole.coefficients).all()
    assert (whole.coefficients < whole.bootstrap.upper).all()


@pytest.mark.parametrize("seed", [-1, 0.5, "1"])
def test_a_faulty_seed_is_refused_by_name(seed):
    X, Y = linear()
    model = plsflow.fit(X, Y)
    for call in (
        partial(plsflow.cross_validate, X, Y),
        partial(plsflow.jackknife, model),
        partial(plsflow.bootstrap, model),
    ):
        with pytest.raises(plsflow.InputError, match="seed is"):
            call(seed=seed)
