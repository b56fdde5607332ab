"""Replicates are found and kept together, and rows that only look like them are not."""

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame, spectra

from plsflow import calibrate, cross_validate

QUICK = {"methods": "pls", "max_components": 5, "validation": {"permutations": 0, "nested": False}}
SAMPLE = np.arange(20).repeat(3)


def scans(classes=False, seed=0, noise=0.15):
    """Twenty samples, each measured three times, with a response of pure noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 15))[SAMPLE] + noise * rng.normal(size=(60, 15))
    y = np.array(["case", "control"] * 10) if classes else rng.normal(size=20).round(3)
    table = frame(X, np.zeros((60, 1))).assign(y0=y[SAMPLE])
    return table.rename(columns={f"x{k}": f"m{chr(97 + k)}" for k in range(15)})


def run(table, folder, **keys):
    return calibrate(**dataset(table, folder) | QUICK | keys)


def same_sets(units, truth):
    return np.array_equal(pd.factorize(units)[0], pd.factorize(truth)[0])


def attention(result):
    return " ".join(result.summary["responses"]["y0"]["attention"])


@pytest.mark.parametrize(
    "spelling",
    [
        "S{0}_{2}",
        "3{0:02}_{1}",
        "Lot{0}-rep{1}",
        "rep{1} S{0}",
        "soil {0}{2}.spc",
        "soil{0}_2024-01-1{1}",
    ],
)
def test_ids_with_one_stem_are_one_sample(tmp_path, spelling):
    ids = [spelling.format(k, row % 3, "abc"[row % 3]) for row, k in enumerate(SAMPLE)]
    # So noisy that only the ids can tell.
    result = run(scans(classes=True, noise=1.5).assign(sample=ids), tmp_path)
    assert same_sets(result.splits.units, SAMPLE)
    assert "replicates of 20 samples: their ids have one stem" in attention(result)


def test_a_label_within_which_the_response_is_the_same_is_one_sample(tmp_path):
    table = scans(noise=1.5).assign(animal=[f"p{k}" for k in SAMPLE], operator=["an", "bo"] * 30)
    table.loc[4, "y0"] += 0.01
    result = run(table, tmp_path)
    assert same_sets(result.splits.units, SAMPLE)
    assert 'they share their "animal"' in attention(result)


@pytest.mark.parametrize("classes", [False, True])
def test_unlabelled_replicates_of_noise_are_not_predictive_in_any_row_order(tmp_path, classes):
    order = np.random.default_rng(1).permutation(60)
    result = run(scans(classes).iloc[order], tmp_path, validation={"permutations": 19})
    assert same_sets(result.splits.units, SAMPLE[order])
    assert result.summary["responses"]["y0"]["verdict"] == "no predictive model"
    assert "their responses are equal and their predictors nearly so" in attention(result)
    in_order = run(scans(classes), tmp_path)
    assert np.array_equal(result.splits.outer_fold, in_order.splits.outer_fold[order])


def test_samples_whose_rounded_values_coincide_stay_apart(tmp_path):
    table = scans()
    table["y0"] = (2 * table["y0"]).round()
    assert same_sets(run(table, tmp_path).splits.units, SAMPLE)
    assert run(table.iloc[::3], tmp_path).splits.units.max() == 19


def test_scans_that_differ_in_baseline_are_found():
    rng, axis = np.random.default_rng(0), np.arange(1000, 1120, 2)
    shapes = np.exp(-(((axis - rng.uniform(1000, 1120, (8, 1))) / 6) ** 2))
    X = (rng.normal(size=(20, 8)) @ shapes)[SAMPLE] + rng.normal(0, 3, (60, 1))
    X = pd.DataFrame(X + rng.normal(0, 0.02, X.shape), columns=axis)
    result = calibrate(X, np.array(["a", "b"])[SAMPLE % 2], recipes={"plain": []}, **QUICK)
    assert same_sets(result.splits.units, SAMPLE)


@pytest.mark.parametrize("noise", [0.01, 1])
@pytest.mark.parametrize("levels", [3, 5, 10])
def test_a_designs_levels_are_not_replicates(tmp_path, levels, noise):
    rng, dose = np.random.default_rng(0), np.arange(levels).repeat(30 // levels)
    X = np.outer(dose, rng.normal(size=8)) + noise * rng.normal(size=(30, 8))
    table = frame(X, dose[:, None], level=[f"L{k}" for k in dose])
    table["sample"] = [f"dose{k}_{row}" for row, k in enumerate(dose)]
    assert run(table, tmp_path).splits.units.max() == 29


def test_equal_values_that_are_left_apart_get_a_note(tmp_path):
    table = scans(noise=100)
    result = run(table, tmp_path)
    assert result.splits.units.max() == 59
    assert "20 sets of about 3 equal rows" in " ".join(result.summary["notes"])


@pytest.mark.parametrize("doses", [[1, 2, 3, 4], [0, 5, 25, 100]])
def test_set_doses_are_not_replicates_however_the_predictors_respond(tmp_path, doses):
    rng, level = np.random.default_rng(0), np.arange(4).repeat(6)
    X = rng.normal(size=(4, 10))[level] + 0.1 * rng.normal(size=(24, 10))
    assert run(frame(X, np.array(doses)[level, None]), tmp_path).splits.units.max() == 23


def test_ids_that_spell_the_class_are_not_replicates(tmp_path):
    table = scans(classes=True).iloc[::3]
    table = table.assign(sample=[f"{kind}_{row}" for row, kind in enumerate(table["y0"])])
    assert run(table, tmp_path).splits.units.max() == 19


def test_related_rows_with_their_own_responses_are_pointed_out(tmp_path):
    table = scans().assign(sample=[f"P{k}S{row % 3}" for row, k in enumerate(SAMPLE)])
    table["y0"] += np.random.default_rng(2).normal(0, 0.5, 60)
    result = run(table, tmp_path)
    assert result.splits.units.max() == 59
    assert "20 sets that resemble each other" in attention(result)


def test_group_false_overrules_the_search(tmp_path):
    result = run(scans(), tmp_path, group=False)
    assert result.splits.units.max() == 59
    assert "replicates" not in attention(result)


def test_a_drawn_test_set_takes_whole_samples(tmp_path):
    test = run(scans(), tmp_path, test={"random": 0.25}).results.test
    assert test.sum() == 15
    assert not set(SAMPLE[test]) & set(SAMPLE[~test])


def test_a_given_test_set_is_told_of_its_replicates(tmp_path):
    table = scans().assign(set=["test"] * 7 + ["train"] * 53)
    result = run(table, tmp_path, test={"column": "set", "value": "test"})
    assert result.response("y0").performance.test_without_repeats.samples == 6


@pytest.mark.parametrize("classes", [False, True])
def test_cross_validate_makes_the_folds_of_a_run(tmp_path, classes):
    table = scans(classes)
    X = table.set_index("sample")
    folds = cross_validate(X.drop(columns="y0"), X["y0"], components=2).fold.values
    assert np.array_equal(folds, run(table, tmp_path).splits.outer_fold)
    assert (folds.reshape(20, 3) == folds[::3, None]).all()


def test_ordinary_spectra_in_two_classes_are_left_apart():
    X, y = spectra(np.arange(1000, 1100, 2), samples=60)
    kinds = pd.Series(np.where(y > 1, "high", "low"), y.index)
    assert calibrate(X, kinds, recipes={"plain": []}, **QUICK).splits.units.max() == 59


def test_the_p_of_classes_that_are_noise_is_spread_evenly():
    kinds, keys = np.array(["a", "b"] * 10), {"validation": {"permutations": 19, "nested": False}}
    tables = np.random.default_rng(0).normal(size=(20, 20, 6))
    found = [calibrate(X, kinds, average=False, **keys).response("y") for X in tables]
    # The mean of 20 uniform draws is 0.5, with a standard deviation of 0.065.
    assert 0.35 < np.mean([own.significance.permutation_p for own in found]) < 0.7
