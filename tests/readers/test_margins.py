"""Tables with samples in columns, as omics tools write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import facts, notes
from plsflow.readers import read_new

FAULTS = Path(__file__).parent / "faults"
# The five made-up layouts hold the numbers of this plain one.
NUMBERS = pd.read_csv(FAULTS / "response_ids_match_header/matrix.tsv", sep="\t", index_col=0).T


@pytest.mark.parametrize(
    ("file", "response", "response_file", "first_variable"),
    [
        ("class_row_samples_in_columns/data.csv", "Label", None, "100.000/30"),
        ("response_ids_match_header/matrix.tsv", "kind", "samples.tsv", "met_aa"),
        ("peak_table_annotation_columns/peaks.csv", "kind", "meta.csv", "144.4964/6.00"),
        ("alignment_table_stacked_header/height.txt", "Class", None, "100.0000/1.00"),
        ("genes_description_and_calls/genes.csv", "kind", "kinds.csv", "G0000_at"),
    ],
)
def test_each_layout_gives_twelve_samples_with_their_classes(
    file, response, response_file, first_variable
):
    path = FAULTS / file
    lab = response_file and path.with_name(response_file)
    data = read(path, responses=response, response_file=lab)
    assert_array_equal(data.X, NUMBERS)
    assert facts(data)["classes"] == {response: ["case", "ctrl"]} and not facts(data)["spectral"]
    assert list(data.Y[:, 0]) == [1] * 6 + [0] * 6
    assert data["variable"][0] == first_variable
    again = read_new(path, data["variable"].values, [response])
    assert_array_equal(again.X.sel(variable=data["variable"]), NUMBERS)


def test_the_margins_describe_the_samples_and_the_variables(tmp_path):
    data = read(FAULTS / "alignment_table_stacked_header/height.txt", responses="Class")
    assert list(data["id"][:2]) == ["s01", "s02"]
    assert facts(data)["bookkeeping"] == ["File type", "Injection order"]
    assert facts(data)["variable_facts"]["about_average_mz"] == "Average Mz"
    assert list(data["about_average_mz"][:2]) == [100, 107.3]
    assert data["about_metabolite_name"][0] == "Unknown"
    data.to_netcdf(tmp_path / "saved.nc")
    xr.testing.assert_identical(read(tmp_path / "saved.nc"), data)


def test_a_header_of_patient_numbers_is_no_sample():
    data = read(FAULTS / "numbered_header_read_as_data/genes.csv")
    assert list(data["id"]) == [str(n) for n in (1, 2, 3, 4, 5, 6, 10, 11, 12, 7, 8, 9)]
    assert data.X.shape == (12, 20) and data.X[0, 0] == 38


def layouts(X, classes):
    """For each tool, the rows of its table and of its file of responses."""
    ids, count = list(X.index), X.shape[1]
    rng = np.random.default_rng(0)
    mass, time = rng.uniform(80, 900, count).round(4), rng.uniform(1, 15, count).round(2)
    rows = [[f'"{name}"', *values] for name, values in X.items()]
    sheet = [["sampleMetadata", "class"], *zip(ids, classes, strict=True)]
    peaks = [[7 * n + 3, mass[n], time[n], *row[1:]] for n, row in enumerate(rows)]
    aligned = [[n, time[n], mass[n], row[0], 0.5, 12.5, *row[1:], 1] for n, row in enumerate(rows)]
    margin = ["Alignment ID", "Average Rt(min)", "Average Mz", "Metabolite name", "Fill %", "S/N"]
    return {
        "MetaboAnalyst": ([["Sample", *ids], ["class", *classes], *rows], None),
        "classes above the ids": ([["class", *classes], ["Sample", *ids], *rows], None),
        "Workflow4Metabolomics": ([["dataMatrix", *ids], *rows], sheet),
        "names on the right": ([[*ids, "name"], *([*row[1:], row[0]] for row in rows)], sheet),
        "GEO": (
            [
                ["!Sample_title", *(f"tissue of {name}" for name in ids)],
                ["class", *classes],
                *[["!Sample_data_row_count", *[count] * len(ids)]] * 2,
                ["!series_matrix_table_begin"],
                ["ID_REF", *ids],
                *rows,
                ["!series_matrix_table_end"],
            ],
            None,
        ),
        "R": ([["", *ids], *rows], sheet[:1] + sheet[:0:-1]),
        "MZmine": (
            [
                ["row ID", "row m/z", "row retention time", *(f"{i}.mzML Peak area" for i in ids)],
                *peaks,
            ],
            sheet,
        ),
        "MS-DIAL": (
            [
                [*[""] * 5, "class", *classes, "NA"],
                [*[""] * 5, "Injection order", *range(1, len(ids) + 1), "NA"],
                [*[""] * 5, "Batch ID", *[1] * len(ids), "Average"],
                [*margin, *ids, classes[0]],
                *aligned,
            ],
            None,
        ),
    }


def assert_all_layouts_agree(write, X, classes):
    for tool, (rows, sheet) in layouts(X, classes).items():
        data = read(write(rows), responses="class", response_file=sheet and write(sheet, "y.csv"))
        assert_array_equal(data.X, X, tool)
        assert list(data["id"]) == list(X.index), tool
        assert [facts(data)["classes"]["class"][int(c)] for c in data.Y[:, 0]] == classes, tool
        assert tool == "MZmine" or list(data["variable"]) == list(X), tool


@pytest.mark.parametrize(("samples", "variables"), [(4, 30), (6, 5), (40, 12), (15, 3000)])
def test_every_tool_gives_the_plain_table_at_any_shape(write, samples, variables):
    values = np.random.default_rng(1).lognormal(8, 1, (samples, variables)).round(1)
    names = [f"acid {n}, isomer" for n in range(variables)]
    X = pd.DataFrame(values, [f"u{n}" for n in range(samples)], names)
    assert_all_layouts_agree(write, X, [("ill", "well")[n % 2] for n in range(samples)])


def test_sacurine_is_the_same_in_every_layout(write, reference):
    table = pd.read_csv(reference / "tables/sacurine.csv", index_col=0)
    assert_all_layouts_agree(write, table.iloc[:, 3:], list(table["gender"]))


def test_numbers_above_the_ids_can_be_the_response_and_a_row_can_be_the_group(write):
    text = "age,30,41,52,47\nSample,p,q,r,s\ndonor,u,u,v,v\na,1,2.5,3,9\nb,7,5,6.5,1\n"
    data = read(write(text), responses="age", group="donor")
    assert list(data.Y[:, 0]) == [30, 41, 52, 47] and list(data["group"]) == list("uuvv")
    assert list(data["id"]) == list("pqrs") and list(data["variable"]) == ["a", "b"]


def test_a_header_of_classes_is_the_response(write):
    data = read(write("kind,u,u,v,v\na,1,2.5,3,9\nb,7,5,6.5,1\nc,2,2,1,4\n"), responses="kind")
    assert list(data.Y[:, 0]) == [0, 0, 1, 1] and data.X.shape == (4, 3)


def test_a_column_of_any_name_that_is_unlike_the_samples_is_none(write):
    rng = np.random.default_rng(0)
    values = (rng.lognormal(8, 2, (40, 1)) * rng.lognormal(0, 0.3, (40, 6))).round()
    rows = [[f"g{n % 39}", round(rng.random(), 2), *row] for n, row in enumerate(values)]
    data = read(write([["Gene", "GC", *(f"p{n}" for n in range(6))], *rows]))
    assert_array_equal(data.X, values.T)
    assert list(data["variable"][[0, 1, -1]]) == ["g0#1", "g1", "g0#2"]


def test_a_sample_of_the_response_file_is_one_whatever_it_is_called(write):
    path = write("gene,cold,RT,warm,hot\np,1,2,3,9\nq,7,5,6,1\nr,4,4,8,2\n")
    lab = write("id,y\nRT,20\ncold,4\nwarm,37\nhot,60\n", "lab.csv")
    assert list(read(path, responses="y", response_file=lab).Y[:, 0]) == [4, 20, 37, 60]


def test_numbered_channels_are_not_taken_for_the_ids_of_the_response_file(write):
    values = np.random.default_rng(0).normal(size=(60, 20)).round(3)
    path = write([["no", *range(1, 21)], *([n, *row] for n, row in enumerate(values, 1))])
    lab = write([["no", "y"], *([n, n / 2] for n in range(1, 21))], "lab.csv")
    assert_array_equal(read(path, responses="y", response_file=lab).X, values)


def test_ids_that_differ_by_padding_are_joined_with_a_note():
    folder = FAULTS / "zero_padded_ids"
    data = read(folder / "x.csv", responses="score", response_file=folder / "y.csv")
    assert_array_equal(data.Y[:, 0], pd.read_csv(folder / "y.csv")["score"])
    assert '"Lot 1" is "Lot 01"' in notes(data)[0]


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        (["X1.a", "X2.a", "X10.b"], ["10-b", "2-a", "1-a"], True),
        (["p_pos.raw", "q_pos.raw", "r_pos.raw"], ["r", "q", "p"], True),
        (["p.raw", "q.raw", "r.raw"], ["r.mzML", "q.mzML", "p.mzML"], True),
        (["p_before", "q_before", "r_before"], ["r_after", "q_after", "p_after"], False),
        (["s1", "s01", "s2"], ["s002", "s001", "s003"], False),
    ],
)
def test_respelled_ids_are_joined_only_when_that_is_unambiguous(write, ours, theirs, joined):
    path = write([["id", "a"], *zip(ours, [0.5, 2.5, 1.5], strict=True)])
    lab = write([["id", "y"], *zip(theirs, [30, 20, 10], strict=True)], "lab.csv")
    if joined:
        assert list(read(path, responses="y", response_file=lab).Y[:, 0]) == [10, 20, 30]
    else:
        with pytest.raises(InputError, match="none of its ids"):
            read(path, responses="y", response_file=lab)
