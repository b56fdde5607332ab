"""Which columns are predictors: factors, and numbers under misleading names."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from plsflow import read
from plsflow.metadata import facts, notes
from plsflow.readers import read_new

FAULTS = Path(__file__).parent / "faults"
SEASONS = ["season=autumn", "season=spring", "season=summer", "season=winter"]


@pytest.fixture
def table(write):
    def with_columns(**columns):
        noise = np.random.default_rng(0).normal(size=(2, 24)).round(3)
        frame = pd.DataFrame({**columns, "a": noise[0], "y": columns.get("y", noise[1])})
        return write(frame.to_csv(index=False))

    return with_columns


def test_a_text_column_with_few_levels_becomes_indicators():
    path = FAULTS / "text_factor_dropped/data.csv"
    data = read(path, responses="y")
    assert list(data["variable"]) == [*SEASONS, "maa", "mba", "mca"]
    assert list(data["factor"]) == ["season"] * 4 + [""] * 3
    assert_array_equal(data.X[:, :4], pd.get_dummies(pd.read_csv(path)["season"]))


def test_new_samples_get_the_indicators_of_the_model_and_an_unseen_level_a_fault(write):
    path = write("a,Season\n1,Winter\n2,monsoon\n3,\n4,autumn\n")
    data = read_new(path, np.array([*SEASONS, "a"]), [])
    expected = [[0, 0, 0, 1], [0.25] * 4, [np.nan] * 4, [1, 0, 0, 0]]
    assert_array_equal(data.X.sel(variable=SEASONS), expected)
    assert list(data["reading_fault"]) == [
        "",
        'Season "monsoon" was not in the calibration',
        "",
        "",
    ]


def test_a_level_that_only_test_rows_have_is_no_variable(table):
    path = table(oil=["x", "z"] * 11 + ["new"] * 2, use=["fit"] * 20 + ["later"] * 4)
    data = read(path, responses="y", test={"column": "use", "value": "later"})
    assert list(data["variable"]) == ["oil=x", "oil=z", "a"]
    assert any('"23", "24" have a level that no training sample has' in n for n in notes(data))


@pytest.mark.parametrize("name", ["subject", "Animal", "plot_id", "batch", "diagnosis", "Label"])
def test_ids_groups_bookkeeping_and_outcomes_are_no_factors(table, name):
    path = table(sample=range(24), **{name: list("pqrs") * 6})
    assert list(read(path, responses="y")["variable"]) == ["a"]
    assert read(path, responses="y", factors=name).sizes["variable"] == 5


@pytest.mark.parametrize("y", [[1.5, 4.5, 2.5, 7.5] * 6, ["ill", "ill", "well", "well"] * 6])
def test_a_label_that_settles_the_response_is_no_factor(table, y):
    data = read(table(soil=list("pqrs") * 6, y=y), responses="y")
    assert list(data["variable"]) == ["a"] and list(data["fact"]) == ["soil"]


def test_a_first_column_of_many_levels_is_a_factor_and_not_the_id(table):
    data = read(table(catalyst=list("ABCDEFGH") * 3), responses="y")
    assert data.sizes["variable"] == 9 and not facts(data)["has_ids"]


def test_case_and_padding_do_not_make_levels_but_genotypes_stay_apart(table):
    path = table(
        oil=["OLIVE", "olive ", "olive", "olive.", "rape", "rape"] * 4,
        gene=["AA", "Aa", "aa", "AA"] * 6,
    )
    data = read(path, responses="y")
    assert list(data["variable"][:5]) == ["oil=olive", "oil=rape", "gene=AA", "gene=Aa", "gene=aa"]


def test_numbers_can_be_declared_a_factor(table, write):
    data = read(table(oven=[10, 2, 3] * 8), responses="y", factors="oven")
    assert list(data["variable"]) == ["oven=2", "oven=3", "oven=10", "a"]
    new = read_new(write("oven,a\n3.0,1\n", "new.csv"), data["variable"].values, [])
    assert_array_equal(new.X.sel(variable=data["variable"]), [[0, 1, 0, 1]])


def test_without_a_response_text_stays_a_fact(table):
    data = read(table(oil=["x", "z"] * 12))
    assert list(data["variable"]) == ["a", "y"] and list(data["fact"]) == ["oil"]


def test_a_factor_in_a_block_is_rebuilt_for_new_samples(write):
    main = write("id,y,a\np,1,2.5\nq,2,1\nr,4,7\ns,3,3\n", "lab/main.csv")
    design = write("id,oil\ns,x\nr,z\nq,z\np,x\n", "lab/design.csv")
    data = read(main, responses="y", blocks={"design": design})
    assert list(data["variable"]) == ["main:a", "design:oil=x", "design:oil=z"]
    assert list(data["factor"]) == ["", "oil", "oil"]
    new = read_new(main.parent, data["variable"].values, [], {"blocks": {"design": {}}})
    assert_array_equal(new.X, [[2.5, 1, 0], [1, 0, 1], [7, 0, 1], [3, 1, 0]])


def test_text_beside_spectra_is_no_factor(write, curves):
    rows = [["uv"[n % 2], n + 0.5, *row] for n, row in enumerate(curves[1])]
    assert_array_equal(read(write([["oil", "y", *curves[0]], *rows]), responses="y").X, curves[1])


@pytest.mark.parametrize(("file", "count"), [("humid", 3), ("probe", 3), ("years", 11)])
def test_a_name_alone_makes_no_id_and_no_axis(file, count):
    data = read(FAULTS / f"roles/{file}.csv", responses="purity")
    assert data.sizes["variable"] == count
    assert not facts(data)["has_ids"] and not facts(data)["spectral"]


@pytest.mark.parametrize("name", ["NO", "Probe", "index", "turbid", "ID"])
def test_measurements_under_the_name_of_an_id_are_predictors(table, name):
    values = np.random.default_rng(1).integers(30, 45, 24) + (name == "ID") / 2
    assert list(read(table(**{name: values}), responses="y")["variable"]) == [name, "a"]


@pytest.mark.parametrize("name", ["Probe", "No", "plotid"])
def test_labels_under_a_doubtful_name_are_ids(table, name):
    assert facts(read(table(**{name: np.repeat([17, 4, 96, 5, 33, 8], 4)})))["has_ids"]


def test_feature_numbers_are_no_axis():
    data = read(FAULTS / "feature_ids_as_axis/data.csv", responses="kind")
    assert data.sizes["variable"] == 40 and not facts(data)["spectral"]


@pytest.mark.parametrize("labels", [range(1001, 1041), range(1990, 2020), [7, 130, 455]])
def test_numbered_columns_that_are_unrelated_drop_no_other_predictor(table, labels):
    rng = np.random.default_rng(2)
    dilution = rng.lognormal(0, 1, 24) if len(labels) > 3 else 1
    columns = {str(n): dilution * rng.lognormal(rng.normal(5, 2), 0.3, 24) for n in labels}
    data = read(table(**columns), responses="y")
    assert data.sizes["variable"] == len(labels) + 1 and not facts(data)["spectral"]


def test_a_few_uneven_filters_that_vary_together_are_a_spectrum(table):
    rng = np.random.default_rng(3)
    level = rng.normal(0.5, 0.1, 24)
    columns = {str(n): level + rng.normal(0, 0.01, 24) for n in (1680, 1940, 2100, 2180, 2310)}
    assert list(read(table(**columns), responses="y")["variable"]) == [1680, 1940, 2100, 2180, 2310]
