import importlib
import sys

import numpy as np
import pytest
from made_up import linear
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import plsflow
from plsflow.sklearn import MLR, PCR, PLS, PLSDA


@parametrize_with_checks([MLR(), PCR(), PLS(), PLSDA()])
def test_estimators_keep_scikit_learn_s_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (MLR(), LinearRegression()),
        (PCR(3), make_pipeline(PCA(3), LinearRegression())),
        (PLS(3, recipe=["autoscale"], scale_y=True), PLSRegression(3, tol=1e-24, max_iter=5000)),
    ],
)
@pytest.mark.parametrize("columns", [0, slice(None)])
def test_the_stored_equation_gives_scikit_learn_s_predictions(ours, theirs, columns):
    X, Y = linear()
    expected = theirs.fit(X[:18], Y[:18, columns]).predict(X[18:])
    ours.fit(X[:18], Y[:18, columns])
    np.testing.assert_allclose(X[18:] @ ours.coef_.T + ours.intercept_, expected, rtol=1e-8)
    np.testing.assert_allclose(ours.predict(X[18:]), expected, rtol=1e-8)


@pytest.mark.parametrize("cuts", [[12], [8, 13]])
def test_the_classifier_names_the_classes_that_plsflow_predict_does(cuts):
    X, Y = linear(samples=80, noise=2)
    y = np.array(["low", "middle", "high"])[np.digitize(Y[:, 0], cuts)]
    expected = plsflow.predict(plsflow.fit(X, y, components=2), X).predicted_class.values[:, 0]
    assert PLSDA(2).fit(X, y).predict(X).tolist() == expected.tolist()


def test_a_grid_search_over_a_pipeline_scores_as_with_scikit_learn_s_pls():
    X, Y = linear(samples=40)
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), model), {f"{name}__n_components": [1, 2, 4]})
        .fit(X, Y[:, 0])
        .cv_results_["mean_test_score"]
        for name, model in {"pls": PLS(), "plsregression": PLSRegression(scale=False)}.items()
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_step_that_no_equation_in_x_can_hold_is_refused():
    with pytest.raises(ValueError, match="snv changes X"):
        PLS(recipe=["snv"]).fit(*linear())


def test_without_scikit_learn_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "plsflow.sklearn")
    with pytest.raises(ImportError, match=r"plsflow\[sklearn\]"):
        importlib.import_module("plsflow.sklearn")
