"""No option of the stages is accepted and then ignored."""

from operator import attrgetter

import numpy as np
import pytest
from made_up import dataset, frame, linear
from numpy.testing import assert_allclose

from plsflow import calibrate
from plsflow.analysis.options import ModelOptions, ValidationOptions

VALIDATION = {"folds": 4, "permutations": 3}
MODELS = {"methods": ["pls"], "max_components": 3}
# `bootstrap` only sets the number of draws that the workflow asks of the bootstrap stage.
VALIDATION_CHANGES = {
    "scheme": "blocks",
    "folds": 5,
    "repeats": 2,
    "nested": False,
    "together": False,
    "permutations": 0,
}
OTHER_CHANGES = {
    "methods": ["pcr"],
    "max_components": 1,
    "components": 5,
    "scale_y": False,
    "seed": 1,
    "recipes": {"own": ["pareto"]},
}


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    X, Y = linear(30, 8)
    table = frame(X, Y * [1, 100]).assign(sample=np.arange(30) // 2)
    config = dataset(table, tmp_path_factory.mktemp("options"))

    def figures_with(validation=None, **others):
        summary = calibrate(**config, validation=VALIDATION | (validation or {}), **MODELS | others)
        return [
            summary.summary["responses"]["y0"][key]
            for key in ("rmsecv", "rmse_nested", "permutation_p")
        ]

    return figures_with


@pytest.fixture(scope="module")
def usual(figures):
    return figures()


def test_a_runs_weights_repeat_rows_and_equal_shares_change_nothing(tmp_path):
    X, Y = linear(30, responses=1)
    counts, folds = np.resize([2, 0, 1, 1], 30), np.arange(30) % 3

    def found(rows, weights):
        table = frame(X, Y, fold=folds).iloc[rows].assign(weight=weights)
        config = dataset(table, tmp_path, fold="fold", weights="weight")
        return calibrate(**config, validation={"permutations": 0}, components=2).response("y0")

    everything = np.arange(30)
    weighted, repeated = found(everything, counts), found(np.repeat(everything, counts), 1)
    limits = ["space.diagnostics.t2_limit", "space.diagnostics.q_limit"]
    for field in (
        "candidates.standings.error",
        "equation.coefficients",
        "equation.jackknife.error",
        *limits,
    ):
        assert_allclose(attrgetter(field)(weighted), attrgetter(field)(repeated), err_msg=field)
    assert_allclose(
        found(everything, 1 / 30).predictions.upper, found(everything, 1).predictions.upper
    )


def test_every_option_has_a_change_to_try():
    assert {*ValidationOptions.model_fields} == {*VALIDATION_CHANGES, "bootstrap"}
    assert {*ModelOptions.model_fields} <= {*OTHER_CHANGES, "average", "log"}


def test_without_an_average_the_single_model_is_the_same():
    with_one, without = (calibrate(*linear(), average=wanted) for wanted in (True, False))
    assert without.average is None and without.summary["responses"]["y1"]["average"] is None
    assert with_one.average is not None
    assert_allclose(without.predictions.nested, with_one.predictions.nested)


def test_the_same_options_give_the_same_figures(figures, usual):
    assert figures() == usual


@pytest.mark.parametrize("option", VALIDATION_CHANGES)
def test_a_validation_option_changes_the_figures(figures, usual, option):
    assert figures({option: VALIDATION_CHANGES[option]}) != pytest.approx(usual)


@pytest.mark.parametrize("option", OTHER_CHANGES)
def test_a_model_option_changes_the_figures(figures, usual, option):
    assert figures(**{option: OTHER_CHANGES[option]}) != pytest.approx(usual)
