"""Rows that drift in time are validated in time order, against chance series that drift too."""

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame

from plsflow import calibrate
from plsflow.validation.serial import surrogate

HOURS = pd.date_range("2024-03-01", periods=120, freq="h")


def walks(related=False, seed=0):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(120, 8)).cumsum(axis=0), rng.normal(size=120).cumsum()
    if related:
        y = X[:, 0] - X[:, 1] + X[:, 2] + rng.normal(0, 0.5, 120)
    return frame(X, y[:, None], Timestamp=HOURS)


def run(table, folder, **keys):
    return calibrate(**dataset(table, folder) | {"methods": "pls"} | keys)


def verdict(result):
    return result.summary["responses"]["y0"]["verdict"]


def test_unrelated_walks_are_not_predictive_unless_time_is_ignored(tmp_path):
    result = run(walks(), tmp_path)
    assert verdict(result) == "no predictive model"
    assert "validation is in time order" in result.summary["responses"]["y0"]["attention"][0]
    assert verdict(run(walks(), tmp_path, time=False, ignore="Timestamp")) == "predictive"


def test_a_real_relation_among_walks_is_predictive(tmp_path):
    assert verdict(run(walks(related=True), tmp_path)) == "predictive"


def test_each_fold_follows_those_it_learns_from_whatever_the_files_order(tmp_path):
    order = np.random.default_rng(1).permutation(120)
    mixed, in_order = run(walks().iloc[order], tmp_path), run(walks(), tmp_path)
    assert mixed.splits.forward
    assert (np.diff(mixed.splits.outer_fold[np.argsort(order)]) >= 0).all()
    for key in ("rmse_nested", "permutation_p"):
        found, expected = (own.summary["responses"]["y0"][key] for own in (mixed, in_order))
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("scheme", ["kfold", "forward"])
def test_chosen_folds_are_kept_and_chance_still_drifts(tmp_path, scheme):
    keys = {"validation": {"scheme": scheme, "nested": False}, "average": False}
    results = [run(walks(seed=seed), tmp_path, **keys) for seed in range(8)]
    assert results[0].splits.forward == (scheme == "forward")
    # A test at the 5% level passes three or more of eight less than once in a hundred times.
    assert sum(verdict(own) != "no predictive model" for own in results) <= 2


def test_independent_samples_with_times_get_random_folds(tmp_path):
    table = walks().sample(frac=1, random_state=0).assign(Timestamp=HOURS)
    result = run(table, tmp_path, validation={"permutations": 0})
    assert result.summary["validation"] == "10-fold cross-validation"


def test_classes_measured_one_after_another_can_still_be_told_apart(tmp_path):
    table, second = walks(), np.arange(120) >= 60
    table["y0"] = np.where(second, "b", "a")
    table[["x0", "x1", "x2"]] += 40 * second[:, None]
    result = run(table, tmp_path)
    assert result.summary["validation"].endswith("contiguous blocks, in time order")
    assert verdict(result) == "predictive"


def test_a_response_that_was_measured_only_lately_does_not_stop_the_run(tmp_path):
    table = walks(related=True)
    table.loc[:99, "y0"] = np.nan
    table["y1"] = table["x0"] + table["x3"]
    result = run(table, tmp_path, validation={"permutations": 0})
    assert "makes the error optimistic" in " ".join(result.summary["responses"]["y1"]["attention"])


def test_a_chance_series_keeps_the_level_the_spread_and_the_size_of_the_steps():
    y = np.random.default_rng(0).normal(size=200).cumsum()
    other = surrogate(y, np.random.default_rng(1), is_class=False)
    assert not np.allclose(other, y)
    for measure in (np.mean, np.std, lambda values: np.sum(np.diff(values) ** 2)):
        assert measure(other) == pytest.approx(measure(y))


def test_a_test_set_drawn_from_among_drifting_rows_is_called_flattered(tmp_path):
    table = walks(related=True).assign(set=["train"] * 90 + ["test"] * 30)
    for test, warned in (({"random": 0.25}, True), ({"column": "set", "value": "test"}, False)):
        summary = run(table, tmp_path, test=test, validation={"permutations": 0}).summary
        assert (
            "their error is optimistic" in " ".join(summary["responses"]["y0"]["attention"])
        ) == warned


def test_the_rows_of_one_day_are_no_replicates(tmp_path):
    table = walks().assign(Timestamp=pd.date_range("2024-03-01", periods=120, freq="6h"))
    result = run(table.assign(sample=table.pop("Timestamp")), tmp_path)
    assert result.splits.units.max() == 119
    assert "replicates" not in " ".join(result.summary["notes"])
