"""A list under `file`, and files too large to read."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import notes
from plsflow.readers import ReadOptions, limits

OLD = "id,y,oil,a,b\np,1,olive,1.5,2\nq,2,olive,2.5,7\n"
NEW = "B;A;Oil;Y;sample;note\n3;0,5;rape;3;r;late\n9;4,5;rape;4;s;\n"


def test_files_are_stacked_by_label_and_each_row_knows_its_file(write):
    data = read([write(OLD, "2025.csv"), write(NEW, "2026.csv")], responses="y")
    assert list(data["variable"]) == ["oil=olive", "oil=rape", "a", "b"]
    assert_array_equal(data.X, [[1, 0, 1.5, 2], [1, 0, 2.5, 7], [0, 1, 0.5, 3], [0, 1, 4.5, 9]])
    assert list(data["id"]) == list("pqrs") and list(data.Y[:, 0]) == [1, 2, 3, 4]
    assert list(data["sample_facts"].sel(fact="file")) == ["2025.csv"] * 2 + ["2026.csv"] * 2


def test_only_the_users_own_columns_are_said_to_be_left_out(write):
    data = read([write(OLD, "2025.csv"), write(NEW, "2026.csv")], responses="y")
    [left_out] = [note for note in notes(data) if "not used as predictors" in note]
    assert '"note"' in left_out and '"file"' not in left_out


def test_spectra_are_matched_by_position_across_tables_and_folders(write, curves):
    axis, spectra = curves
    old = write([["id", *axis], ["p", *spectra[0]], ["q", *spectra[1]]], "old.csv")
    new = write([["id", *(f"{at}.01 nm" for at in axis[::-1])], ["r", *spectra[2, ::-1]]])
    for name, row in zip("stu", spectra[3:], strict=True):
        folder = write(list(zip(axis, row, strict=True)), f"scans/{name}.csv").parent
    lab = write([["id", "y"], *zip("utsrqp", [6, 5, 4, 3, 2, 1], strict=True)], "lab.csv")
    data = read([old, new, folder], responses="y", response_file=lab)
    assert_array_equal(data.X, spectra)
    assert list(data["variable"]) == list(axis) and list(data.Y[:, 0]) == [1, 2, 3, 4, 5, 6]


def test_a_fault_or_a_missing_variable_is_placed_in_its_file(write):
    old = write(OLD, "old.csv")
    with pytest.raises(InputError, match=r'new.csv: it lacks "b"'):
        read([old, write("id,y,oil,a\nr,3,olive,0.5\n", "new.csv")], responses="y")
    with pytest.raises(InputError, match=r'row 3 of new.csv, column "b": "x"'):
        read([old, write(OLD.replace("7", "x"), "new.csv")], responses="y")
    with pytest.raises(InputError, match="twice"):
        read([old, old])


def test_every_listed_file_is_an_input_and_may_have_keys_of_its_own(write, tmp_path):
    files = [write(OLD, "a.csv"), write(NEW + "1;1,5;rape;9;t;\n", "b.csv")]
    options = ReadOptions.parse({"file": ["a.csv", {"file": "b.csv", "skip_rows": 4}]})
    assert options.resolved(tmp_path).input_files() == files
    assert ReadOptions.parse(options.model_dump(mode="json")) == options
    assert read([files[0], {"file": files[1], "skip_rows": 4}]).sizes["sample"] == 4


def test_a_file_past_the_limit_is_refused_before_any_cell_is_parsed(write, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_CELLS", 10_000)
    monkeypatch.setattr("plsflow.readers.formats.delimited.Cells", None)
    # Long first lines, from which the size of the rest cannot be estimated.
    path = write("a,b\n" + "0.123456789012345,0.123456789012345\n" * 1000 + "1,2\n" * 5000)
    with pytest.raises(InputError, match="past the limit of 10,000"):
        read(path)


@pytest.mark.parametrize("width", [3, 70])
def test_rows_far_below_the_top_keep_their_text_gaps_and_quotes(write, monkeypatch, width):
    monkeypatch.setattr("plsflow.readers.formats.delimited._SMALLEST_BLOCK", 20_000)
    values = np.random.default_rng(0).normal(size=(3000, width)).round(4)
    ids = [str(n) for n in range(3000)]
    ids[2500:2503] = ["007", "NA", "two, lines"]
    lines = [",".join([name, "5", *map(str, row)]) for name, row in zip(ids, values, strict=True)]
    lines[2502] = lines[2502].replace("two, lines", '"two,\nlines"')
    lines[2600] = lines[2600].replace(",5,", ",05,").rpartition(",")[0] + ",\n\n,,"
    values[2600, -1] = np.nan
    header = ",".join(["id", "batch", *(f"v{n}q" for n in range(width))])
    data = read(write("\n".join([header, *lines])))
    assert_array_equal(data.X, values)
    assert list(data["id"].values) == ids and data["sample_facts"][2600, 0] == "05"
