"""What a run with the defaults leaves out to save time, and that it stays honest without it."""

import numpy as np
import pandas as pd
import pytest
from made_up import linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow.validation.partitions import Partition, judging_folds

QUICK = {"validation": {"permutations": 0}, "max_components": 4, "average": False}


@pytest.mark.parametrize(("samples", "folds"), [(100, 9), (200, 6), (400, 4), (600, 2), (9000, 2)])
def test_at_least_120_samples_judge_the_choice_inside_an_outer_fold(samples, folds):
    labels = np.arange(samples) % 10
    judged = judging_folds(Partition(labels), samples) & (labels != np.arange(10)[:, None])
    assert (judged.sum(axis=1) == folds * samples // 10).all()


@pytest.mark.parametrize(("samples", "judging"), [(100, 90), (600, 120)])
def test_each_repeat_inside_an_outer_fold_is_judged_by_enough_of_its_folds(samples, judging):
    X, Y = linear(samples, responses=1)
    validation = {"permutations": 0, "repeats": 3}
    splits = plsflow.calibrate(X, Y, **QUICK | {"validation": validation}).splits
    counts = splits.judged.sum(axis=1)
    assert (counts[:3] == samples).all()
    assert judging <= counts[3:].min() and counts[3:].max() <= judging + samples // 10
    assert not splits.judged[3:][(splits.levels[3:, None] - 1) == splits.outer_fold].any()


def test_a_fold_has_no_say_in_its_own_choice_when_only_some_folds_judge():
    X, y = spectra(np.arange(1000.0, 1040), 600)
    y, keys = np.sin(3 * y).rename("y"), QUICK | {"average": True, "screen": False}
    before = plsflow.calibrate(X, y, **keys)
    fold = plsflow.cross_validate(X, y, components=1)["fold"].values.ravel() == 3
    after = plsflow.calibrate(X, y.mask(fold, -y), **keys)
    for part in (lambda own: own, lambda own: own.average):
        old, new = (part(own.response("y")).predictions.nested for own in (before, after))
        assert_allclose(new[fold], old[fold], atol=1e-6)
        assert np.abs(new - old)[~fold].mean() > 0.01


def test_a_logarithm_tried_for_one_response_changes_nothing_for_another():
    X, Y = linear(60)
    Y = pd.DataFrame({"even": Y[:, 0], "skewed": np.exp(Y[:, 1] / 2)})
    keys = QUICK | {"screen": False, "seed": 1}
    both = plsflow.calibrate(X, Y, **keys)
    assert both.response("skewed").model.log
    assert not any("log" in own for own in both.response("even").candidates.options)
    assert np.isfinite(both.response("even").candidates.standings.error).all()


def test_pcr_of_a_large_table_stops_where_the_components_are_noise():
    rng = np.random.default_rng(0)
    amounts = rng.normal(size=(500, 3))
    X = amounts @ rng.normal(size=(3, 450)) + 0.1 * rng.normal(size=(500, 450))
    keys = QUICK | {"max_components": 12, "recipes": {"plain": []}}
    for methods, most in ((None, 3), (["pcr"], 12)):
        asked = {"methods": methods} if methods else {}
        found = plsflow.calibrate(X, amounts[:, 0], **keys, **asked).results.responses[0].candidates
        assert found.components[found.method == "pcr"].max() == most


def test_parts_of_many_spectra_get_half_the_components():
    X, y = spectra(np.arange(2100.0), 100)
    keys = {"validation": {"permutations": 0, "nested": False, "folds": 3}, "max_components": 44}
    found = plsflow.calibrate(X, y, **QUICK | keys).results.responses[0].candidates
    most = pd.Series(found.components[1:]).groupby(found.steps[1:]).max()
    short = most.index.str.contains("crop|autoscale")
    assert (short.sum(), set(most[short]), set(most[~short])) == (11, {22}, {44})


@pytest.mark.parametrize(("responses", "joint"), [(20, True), (21, False)])
def test_a_joint_model_is_tried_for_up_to_twenty_responses(responses, joint):
    X, Y = linear(40, responses=responses)
    keys = QUICK | {"validation": {"permutations": 0, "nested": False, "folds": 3}}
    result = plsflow.calibrate(X, Y, **keys, screen=False)
    assert ("pls" in result.results.responses[0].candidates.method) == joint


def test_a_response_among_very_many_gets_the_equation_of_least_squares():
    X, Y = linear(40, responses=21)
    keys = QUICK | {"validation": {"permutations": 0, "nested": False, "folds": 3}}
    result = plsflow.calibrate(X, Y, **keys, methods="mlr", screen=False)
    design = np.column_stack([np.ones(40), X])
    expected = design @ np.linalg.lstsq(design, Y)[0]
    assert_allclose(plsflow.predict(result.model, X).predicted, expected, atol=1e-8)


@pytest.mark.parametrize(("miss", "warned"), [(0.0, False), (1.4, True)])
def test_flags_are_a_warning_only_if_they_are_many_or_far_out(miss, warned):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(400, 4))
    y = X.sum(axis=1) + 0.3 * rng.normal(size=400) + miss * (np.arange(400) == 7)
    found = plsflow.calibrate(X, y, **QUICK, methods="mlr").results.responses[0]
    assert found.space.diagnostics.flagged.any()
    assert any("99% limit" in own for own in found.verdict.attention) == warned
    assert any('furthest out is "7"' in own for own in found.verdict.attention) == warned
