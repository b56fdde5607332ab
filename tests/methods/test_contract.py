"""What every entry of METHODS must do, with an equation or without."""

import numpy as np
import pandas as pd
import pytest
from made_up import linear
from numpy.testing import assert_allclose

import plsflow
from plsflow.methods import METHODS

every_method = pytest.mark.parametrize("method", METHODS)
X, Y = linear(40)
NEW = linear(6, seed=1)[0]


def predicted(X, Y, method, new=NEW, **options):
    model = plsflow.fit(X, Y, method, 2, **options)
    return plsflow.predict(model, new).predicted.values


@every_method
@pytest.mark.parametrize("recipe", [[], ["msc", "autoscale"]], ids=str)
def test_a_fold_equals_a_fit_that_never_saw_its_rows(method, recipe):
    folds, gappy = np.arange(40) % 3, np.where(np.eye(40, 2), np.nan, Y)
    cv = plsflow.cross_validate(X, gappy, method, 2, folds, recipe=recipe)
    for out in np.arange(3)[:, None] == folds:
        expected = predicted(X[~out], gappy[~out], method, X[out], recipe=recipe)
        assert_allclose(cv.predicted[-1, out], expected, atol=1e-6)


@every_method
def test_a_weight_of_two_equals_a_repeated_row(method):
    rows = np.r_[:40, :15]
    weighted = predicted(X, Y, method, weights=np.bincount(rows))
    assert_allclose(weighted, predicted(X[rows], Y[rows], method), atol=1e-6)


@every_method
def test_one_sample_gets_what_it_gets_in_a_batch(method):
    model = plsflow.fit(X, Y, method, 2)
    alone, together = (plsflow.predict(model, own).predicted[0] for own in (NEW[:1], NEW))
    assert_allclose(alone, together)


@every_method
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_constant_response_and_constant_predictors_give_the_mean(method):
    assert_allclose(predicted(X, np.full(40, 0.1), method), 0.1)
    assert_allclose(predicted(0 * X + 3, Y, method), np.tile(Y.mean(axis=0), (6, 1)))


@pytest.mark.parametrize("method", ["kernel", "local"])
def test_a_curved_border_between_classes_is_followed(method):
    old, new = np.split(np.random.default_rng(0).normal(size=(400, 2)), [300])
    kinds = [pd.Series(np.where(np.hypot(*own.T) > 1.1, "ring", "core")) for own in (old, new)]
    found = plsflow.predict(plsflow.fit(old, kinds[0], method), new).predicted_class[:, 0]
    assert (found == kinds[1].values).mean() > 0.85


@pytest.mark.parametrize("method", ["kernel", "kernel_scores", "local"])
def test_a_search_can_be_given_the_method(method):
    X = np.random.default_rng(0).uniform(-2, 2, (90, 3))
    result = plsflow.calibrate(X, X[:, 0] + X[:, 1] ** 2, methods=["pls", method], average=False)
    found = result.summary["responses"]["y"]
    assert (found["method"], found["verdict"]) == (method, "predictive")
