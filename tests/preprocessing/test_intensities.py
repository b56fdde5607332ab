"""The steps for intensities, and when `auto` tries them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import plsflow
from plsflow.preprocessing.auto_tables import examined_rows, table_variants
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.recipes import one_chain

QUICK = {"permutations": 0}
NAMES = np.array([f"m{a}{b}" for a in "abcdef" for b in "abcdefghij"])


def table(X, **extras):
    X = np.array(X, float)
    axis = Axis(NAMES[: X.shape[1]], {key: np.array(value) for key, value in extras.items()})
    return Table(X, np.arange(len(X)), axis, bool(np.isnan(X).any()))


def treated(step, training, new, **extras):
    chain = one_chain([step])
    _, states = chain.learn(table(training, **extras), np.ones(len(training)))
    return chain.apply(table(new, **extras), states).values


def tried(X, samples=None, **extras):
    return [chain.label() for chain in table_variants(table(X, **extras), samples or len(X))]


def peak_areas(samples=80, seed=0):
    """Log-normal areas of very different sizes, and a y that a third of them follow."""
    random = np.random.default_rng(seed)
    y = random.normal(size=samples)
    logarithms = np.outer(y, np.resize([1, -1, 0, 0, 0, 0], 60)) + random.normal(size=(samples, 60))
    return np.exp(logarithms + random.uniform(5, 10, 60)), y


def saved(folder, X, y, **columns):
    pd.DataFrame(X, columns=NAMES).assign(y=y, **columns).to_csv(folder / "x.csv", index=False)
    return {"file": folder / "x.csv", "responses": "y"}


def test_the_floor_is_half_the_smallest_positive_training_value():
    training = [[0, 200, 0], [20, np.nan, 0], [50, 900, 0]]
    new = [[0, -3, 7], [1000, np.nan, 0]]
    assert_allclose(treated("floored_log", training, new), [[1, 2, 0], [3, np.nan, 0]])
    filled = treated({"impute": {"by": "low"}}, training, [[np.nan, np.nan, np.nan], [0, 5, 1]])
    assert_allclose(filled, [[10, 100, 0], [0, 5, 1]])


def test_pqn_undoes_a_dilution_whatever_one_variable_does():
    training = np.outer([1, 2, 4], [1, 2, 3, 4, 5])
    new = [[6, 12, 18, 24, 3000], [1, 0, np.nan, 4, 5], [0, 0, 0, 0, 0]]
    expected = [[2, 4, 6, 8, 1000], [2, 0, np.nan, 8, 10], [0, 0, 0, 0, 0]]
    assert_allclose(treated("pqn", training, new), expected)


def test_pqn_equals_its_definition():
    X, _ = peak_areas()
    quotients = X[50:] / np.median(X[:50], axis=0)
    assert_allclose(treated("pqn", X[:50], X[50:]), X[50:] / np.median(quotients, axis=1)[:, None])


@pytest.mark.parametrize(("step", "expected"), [("pqn", [10, 100, 1]), ("floored_log", [2, 3, 1])])
def test_the_levels_of_a_factor_are_left_alone(step, expected):
    training = [[10, 100, 0], [10, 100, 1]]
    assert_allclose(treated(step, training, [[100, 1000, 1]], factor=["", "", "sex"]), [expected])


@pytest.mark.parametrize(
    "make",
    [
        lambda random: random.normal(size=(50, 30)),
        lambda random: random.normal(10, 3, (50, 30)),
        lambda random: random.uniform(size=(50, 30)),
        lambda random: random.lognormal(size=(50, 30)) - 1,
        lambda random: random.lognormal(size=(50, 30)) + 100,
        lambda random: random.random((50, 30)) < 0.1,
        lambda random: np.zeros((50, 30)),
    ],
)
def test_ordinary_tables_are_only_autoscaled(make):
    assert tried(make(np.random.default_rng(0))) == ["autoscale"]


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_intensities_get_a_log_pareto_and_pqn_in_any_unit(unit):
    X = unit * peak_areas()[0]
    assert {"autoscale", "floored_log + pareto", "pqn + floored_log + autoscale"} < {*tried(X)}
    assert not any("pqn" in label for label in tried(X[:, :5]))
    assert tried(X, samples=10**6) == ["autoscale", "pareto"]


def test_only_the_blocks_of_intensities_are_logged():
    X, _ = peak_areas()
    X[:, 30:] = np.log(X[:, 30:]) - 7
    X[0, [0, 40]] = np.nan
    blocked = table(X, block=np.repeat(["ms", "clinic"], 30))
    chains = table_variants(blocked, len(X))
    assert any("floored_log(in ms)" in chain.label() for chain in chains)
    for chain in chains:
        assert one_chain(chain.spec()) == chain and "clinic" not in chain.label()
        assert np.isfinite(chain.learn(blocked, np.ones(len(X)))[0].values).all()


def test_gaps_in_weak_variables_are_filled_low_and_random_gaps_either_way():
    X, _ = peak_areas()
    assert all("by low" in label for label in tried(np.where(X < 300, np.nan, X)))
    lost = np.random.default_rng(1).random(X.shape) < 0.1
    labels = " ".join(tried(np.where(lost, np.nan, X)))
    assert "by low" in labels and "by mean" in labels


def test_rows_without_weight_are_not_examined():
    weights = np.resize([0.0, 1, 2], 30_000)
    rows = examined_rows(weights, variables=10)
    assert 500 <= len(rows) <= 1000 and weights[rows].all() and rows[-1] > 29_000


def test_auto_finds_the_signal_in_diluted_areas_with_zeros(tmp_path):
    X, y = peak_areas()
    X *= np.random.default_rng(1).lognormal(size=(len(X), 1))
    X[X < 50] = 0
    dataset = saved(tmp_path, X, y)
    found = plsflow.calibrate(**dataset, validation=QUICK)
    plain = plsflow.calibrate(**dataset, recipes={"plain": ["autoscale"]}, validation=QUICK)
    # Twenty variables with as much noise as signal allow a Q2 of 20 / 21.
    assert found.summary["responses"]["y"]["q2_nested"] > 0.85
    assert plain.summary["responses"]["y"]["q2_nested"] < 0.6
    unseen = pd.DataFrame(X[:2], columns=NAMES).assign(maa=0, mab=-1)
    assert np.isfinite(plsflow.predict(found.model, unseen).predicted).all()


def test_test_rows_change_neither_the_variants_nor_the_model(tmp_path):
    X, y = peak_areas()
    test = {"test": {"column": "set", "value": "test"}}
    marks = np.where(np.arange(len(X)) < 50, "train", "test")

    def summary():
        result = plsflow.calibrate(**saved(tmp_path, X, y, set=marks), **test, validation=QUICK)
        return result.summary["responses"]["y"]

    before = summary()
    X[50:] = -X[50:]
    after = summary()
    assert "floored_log" in before["steps"] and after["steps"] == before["steps"]
    assert after["rmse_nested"] == pytest.approx(before["rmse_nested"], rel=1e-9)


def test_auto_does_as_well_as_a_log_by_hand():
    dataset = {"file": Path(__file__).parent / "faults/lognormal_no_log.csv", "responses": "kind"}
    summary = plsflow.calibrate(**dataset, validation=QUICK).summary["responses"]["kind"]
    assert "floored_log" in summary["steps"] and summary["accuracy_nested"] >= 0.775
