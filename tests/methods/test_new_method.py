"""One new file and one line in the table take a method from `fit` to the report."""

import numpy as np
import pandas as pd
import pytest
from methods.neighbours import NEIGHBOURS
from numpy.testing import assert_allclose
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

import plsflow
from plsflow.methods import METHODS

X, NEW = np.split(np.random.default_rng(0).uniform(-2, 2, (130, 2)), [120])
y = np.hypot(*X.T)


@pytest.fixture(autouse=True)
def the_one_line(monkeypatch):
    monkeypatch.setitem(METHODS, "neighbours", NEIGHBOURS)


def by_sklearn(count):
    return KNeighborsRegressor(count).fit(X, y).predict(NEW)


def test_it_is_fitted_saved_and_loaded(tmp_path):
    model = plsflow.fit(X, y, "neighbours")
    plsflow.save(model, tmp_path / "model.nc")
    for own in (model, tmp_path / "model.nc"):
        found = plsflow.predict(own, NEW).squeeze()
        assert_allclose(found.predicted, by_sklearn(3))
        assert (found.lower < found.upper).all()
    assert not plsflow.predict(tmp_path / "model.nc", [[30, 30]]).in_domain.any()


def test_it_is_cross_validated():
    cv = plsflow.cross_validate(X, y, "neighbours")
    expected = cross_val_predict(KNeighborsRegressor(3), X, y, cv=PredefinedSplit(cv.fold))
    assert_allclose(cv.predicted.squeeze(), expected)


def test_it_has_distances_but_no_coefficients():
    model = plsflow.fit(X, y, "neighbours")
    assert_allclose(plsflow.diagnose(model).t2.sum(), 2 * 119)
    with pytest.raises(plsflow.InputError, match="has no coefficients"):
        plsflow.jackknife(model)


def test_it_wins_a_search_and_gets_a_report(tmp_path):
    keys = {"recipes": {"plain": []}, "validation": {"permutations": 19, "bootstrap": 5}}
    result = plsflow.calibrate(X, y, methods=["pls", "neighbours"], **keys)
    summary = result.summary["responses"]["y"]
    assert (summary["method"], summary["verdict"]) == ("neighbours", "predictive")

    result.write(tmp_path)
    found = plsflow.predict(tmp_path / "model.nc", NEW).predicted[:, 0]
    assert_allclose(found, by_sklearn(summary["options"]["neighbours"]))
    assert "nearest neighbours" in (tmp_path / "report.html").read_text("utf-8")
    assert (tmp_path / "figures" / "response-1-predicted.svg").exists()
    assert pd.read_csv(tmp_path / "coefficients.csv").empty


def test_it_tells_classes_apart():
    result = plsflow.calibrate(X, np.where(y > 1.5, "far", "near"), methods="neighbours")
    assert result.summary["responses"]["y"]["accuracy_nested"] > 0.85
