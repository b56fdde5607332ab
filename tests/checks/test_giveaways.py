"""The verdict names a column that tells the response by itself."""

import re

import numpy as np
import pytest
from made_up import dataset, frame, linear

from plsflow import calibrate


def summary(table, folder):
    keys = dataset(table, folder, validation={"permutations": 19}, methods="pls")
    return calibrate(**keys).summary["responses"]["y0"]


def noise(samples=40):
    rng = np.random.default_rng(0)
    return frame(rng.normal(size=(samples, 4)), rng.normal(size=(samples, 1)))


def test_a_batch_that_is_the_class_is_named_and_predicts_nothing(tmp_path):
    found = summary(
        noise().assign(y0=np.repeat(["a", "b"], 20), Batch=np.repeat([1, 2], 20)), tmp_path
    )
    assert found["verdict"] == "no predictive model"
    assert found["attention"][0].startswith('"Batch" is confounded with "y0"')


def test_a_run_order_that_follows_the_response_is_named(tmp_path):
    table = noise()
    table["run order"] = (table["y0"] + 0.3 * table["x0"]).rank().astype(int)
    assert '"run order" is confounded' in " ".join(summary(table, tmp_path)["attention"])


def test_batches_that_are_mixed_are_not_mentioned(tmp_path):
    assert summary(noise().assign(Batch=[1, 2, 3, 4] * 10), tmp_path)["attention"] == []


def test_a_column_that_gives_the_response_is_named_with_the_error_without_it(tmp_path):
    table = noise()
    table["x4"] = 10 * table["y0"] + 0.1 * table["x0"]
    [sentence] = [own for own in summary(table, tmp_path)["attention"] if "alone gives" in own]
    assert sentence.startswith('"x4" alone gives "y0"')
    # The other columns are noise, so nothing beats the response's own spread.
    error = float(re.search(r"error of ([\d.]+)", sentence)[1])
    assert error == pytest.approx(table["y0"].std(), rel=0.15)


def test_a_column_that_codes_the_class_is_named(tmp_path):
    table = noise().assign(y0=["a", "b", "c", "a"] * 10, x4=[0.1, 2.1, 1.1, 0.2] * 10)
    assert '"x4" alone gives "y0"' in " ".join(summary(table, tmp_path)["attention"])


def test_a_response_that_needs_several_columns_is_not_given_away(tmp_path):
    found = summary(frame(*linear(samples=40, responses=1, noise=0.01)), tmp_path)
    assert "alone gives" not in " ".join(found["attention"])


def test_a_factor_that_gives_the_response_is_named_as_one_column(tmp_path):
    table = noise().assign(season=["spring", "summer", "autumn", "winter"] * 10)
    table["y0"] = 0.1 * table["y0"] + [3, 9, 5, 0] * 10
    assert '"season" alone gives "y0"' in " ".join(summary(table, tmp_path)["attention"])


def test_a_label_of_replicates_is_not_also_called_confounded(tmp_path):
    table = noise(20).iloc[np.arange(20).repeat(2)].assign(Batch=np.arange(20).repeat(2))
    assert "confounded" not in " ".join(summary(table, tmp_path)["attention"])
