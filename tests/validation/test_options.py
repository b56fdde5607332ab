"""No option of the stages is accepted and then ignored."""

import numpy as np
import pytest
from made_up import dataset, frame, linear
from pipeline import run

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
        summary = run(config, validation=VALIDATION | (validation or {}), **MODELS | others)
        return [summary.summary("y0")[key] for key in ("rmsecv", "rmse_nested", "permutation_p")]

    return figures_with


@pytest.fixture(scope="module")
def usual(figures):
    return figures()


def test_every_option_has_a_change_to_try():
    assert {*ValidationOptions.model_fields} == {*VALIDATION_CHANGES, "bootstrap"}
    assert {*ModelOptions.model_fields} <= {*OTHER_CHANGES}


def test_the_same_options_give_the_same_figures(figures, usual):
    assert figures() == usual


@pytest.mark.parametrize("option", VALIDATION_CHANGES)
def test_a_validation_option_changes_the_figures(figures, usual, option):
    assert figures({option: VALIDATION_CHANGES[option]}) != pytest.approx(usual)


@pytest.mark.parametrize("option", OTHER_CHANGES)
def test_a_model_option_changes_the_figures(figures, usual, option):
    assert figures(**{option: OTHER_CHANGES[option]}) != pytest.approx(usual)
