import numpy as np
import pytest
from made_up import dataset, frame, linear

from plsflow import calibrate

FOLDS = {"scheme": "interleaved", "folds": 7, "permutations": 0}


def ratios_by_loop(X, y, count):
    X, y, ratios = X - X.mean(axis=0), y - y.mean(), []
    for _ in range(count):
        press = 0
        for out in (np.arange(len(y)) % 7 == fold for fold in range(7)):
            t = X @ (X[~out].T @ y[~out])
            press += np.sum((y - t * (t[~out] @ y[~out]) / (t[~out] @ t[~out]))[out] ** 2)
        ratios.append(press / (y @ y))
        t = X @ (X.T @ y)
        X, y = X - np.outer(t, t @ X) / (t @ t), y - t * (t @ y) / (t @ t)
    return np.array(ratios)


@pytest.fixture
def data(tmp_path):
    X, Y = linear(samples=35, variables=12, responses=1)
    return X, Y[:, 0], dataset(frame(X, Y), tmp_path)


def test_each_component_is_cross_validated_on_what_the_earlier_ones_leave(data):
    X, y, entry = data
    summary = calibrate(
        **entry, recipes={"plain": []}, validation=FOLDS, methods="pls", components=4
    ).summary["responses"]["y0"]
    assert summary["q2_cumulative"] == pytest.approx(1 - ratios_by_loop(X, y, 4).prod())


def test_wold_s_rule_stops_before_the_first_of_those_ratios_above_nine_tenths(data):
    X, y, entry = data
    summary = calibrate(
        **entry, recipes={"plain": []}, validation=FOLDS, choice="wold_q2", methods="pls"
    ).summary["responses"]["y0"]
    assert summary["components"] == np.argmax(ratios_by_loop(X, y, 12) >= 0.9) > 1


@pytest.mark.parametrize(
    ("method", "recipe", "scheme"),
    [
        ("mlr", [], "kfold"),
        ("pcr", [], "kfold"),
        ("opls", [], "kfold"),
        ("pls", ["select_vip"], "kfold"),
        ("pls", [], "forward"),
    ],
)
def test_there_is_none_where_it_has_no_meaning(data, method, recipe, scheme):
    found = calibrate(
        **data[2],
        recipes={"a": recipe},
        validation=FOLDS | {"scheme": scheme},
        methods=method,
        components=2,
    )
    assert found.summary["responses"]["y0"]["q2_cumulative"] is None


def test_sacurine_gender_has_the_figures_that_ropls_publishes(reference):
    file = reference / "tables" / "sacurine.csv"
    entry = {"file": file, "responses": "gender", "ignore": ["age", "bmi"]}
    result = calibrate(
        **entry, recipes={"scaled": ["autoscale"]}, validation=FOLDS, methods="pls", components=3
    )
    summary, r2x = (
        result.summary["responses"]["gender"],
        result.response("gender").components.x_explained.sum().item(),
    )
    found = [r2x, summary["r2"], summary["q2_cumulative"], summary["q2"]]
    assert found == pytest.approx([0.275, 0.73, 0.584, 0.591], abs=5e-4)
