import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import plsflow


@pytest.mark.parametrize("folds", [6, "loo"])
@pytest.mark.parametrize("shape", [(4500, 230), (300, 700)])
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls"])
def test_two_threads_give_the_predictions_of_one_and_leave_blas_as_it_was(method, shape, folds):
    random = np.random.default_rng(0)
    X = random.normal(size=shape)[: 400 if folds == "loo" else None]
    y = X[:, :5].sum(axis=1) + random.normal(size=len(X))
    found = {}
    for threads in (1, 2):
        with threadpool_limits(threads):
            before = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
            found[threads] = plsflow.cross_validate(X, y, method, 8, folds)["predicted"].values
            after = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
            assert before.items() <= after.items()
    np.testing.assert_allclose(found[1], found[2], rtol=0, atol=1e-9)


@pytest.mark.parametrize("shape", [(100, 4000), (600, 400)], ids=["wide", "tall"])
def test_two_threads_select_the_intervals_of_one(shape):
    random = np.random.default_rng(0)
    X, width = random.normal(size=shape), shape[1] // 20
    y = 2 * X[:, 3 * width] + X[:, 15 * width] + X[:, 8 * width]
    found = {}
    for threads in (1, 2):
        with threadpool_limits(threads):
            found[threads] = plsflow.fit(X, y, recipe=[{"select_intervals": {"top": 4}}]).selected
    assert found[1].equals(found[2])
    assert found[1][3 * width]
