"""Delimited text and workbooks, however the table sits in them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import facts, notes
from plsflow.readers import describe

PLAIN = "id,y,a,b\ns1,1.5,2.25,7\ns2,2.5,0.5,3\ns3,4.5,1.75,9\n"
HEADER, BODY = PLAIN.split("\n", 1)
SAME_TABLE = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "aligned with spaces": PLAIN.replace(",", "    "),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "quoted decimal commas": 'id,y,a,b\ns1,"1,5","2,25",7\ns2,"2,5","0,5",3\ns3,"4,5","1,75",9\n',
    "padded cells": PLAIN.replace(",", " , "),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + PLAIN,
    "title rows": "Trial 4, spring\n\n" + PLAIN,
    "export details": "Operator:,Jo\nSamples,3\n\n" + PLAIN,
    "comments": "# made by, the lab, on, Monday\n# version 2\n" + PLAIN,
    "a row of units": f"{HEADER}\n,%,mg,mg\n{BODY}",
    "empty rows and columns": (
        ",id,y,,a,b,\n\n,s1,1.5,,2.25,7,\n,,,,,,\n,s2,2.5,,0.5,3,\n,s3,4.5,,1.75,9,\n"
    ),
    "notes below": PLAIN + "\nMeasured twice\nSource: the lab,,,\n",
    "totals below": PLAIN + "Mean,2.83,1.5,6.33\nSD,1.5,0.9,3.1\n",
    "an unnamed id column": PLAIN.removeprefix("id"),
    "R's short header": PLAIN.removeprefix("id,"),
    "an index beside the id": ",id,y,a,b\n0,s1,1.5,2.25,7\n1,s2,2.5,0.5,3\n2,s3,4.5,1.75,9\n",
    "capitals": PLAIN.replace("id,y", "ID,Y"),
    "samples in columns": "id,s1,s2,s3\ny,1.5,2.5,4.5\na,2.25,0.5,1.75\nb,7,3,9\n",
}


def assert_plain(data):
    assert_array_equal(data.X, [[2.25, 7], [0.5, 3], [1.75, 9]])
    assert_array_equal(data.Y, [[1.5], [2.5], [4.5]])
    assert list(data["sample"]) == ["s1", "s2", "s3"]
    assert list(data["variable"]) == ["a", "b"]


@pytest.mark.parametrize("layout", SAME_TABLE)
def test_each_layout_gives_the_same_table(write, layout):
    assert_plain(read(write(SAME_TABLE[layout]), responses="y"))


def test_a_last_column_of_ids_with_spaces_does_not_hide_the_commas(write):
    data = read(write("a,y,sample\n12,0.5,lot 1\n7,2.5,lot\u00a02\n"), responses="y")
    assert list(data["id"]) == ["lot 1", "lot 2"]


def test_dataset_has_the_promised_types(write):
    data = read(write(PLAIN))
    assert data.X.dtype == np.float64 and data.X.values.flags.c_contiguous
    assert data.Y.shape == (3, 0)
    assert {data[name].dtype.kind for name in ("sample", "id", "variable", "response")} == {"U"}


def test_rows_left_out_are_named_in_the_notes_and_the_description(write, tmp_path):
    data = read(write("Trial 4\n" + PLAIN + "Total,8.5,4.5,19\n"), responses="y")
    assert 'row 1 ("Trial 4")' in notes(data)[0] and 'row 6 ("Total")' in notes(data)[1]
    assert "3 samples x 2 predictors" in describe(data) and "row 2" in describe(data)
    assert str(tmp_path) not in str(data.attrs)


def test_header_and_skip_rows_override_the_guess(write):
    path = write("p,q,r,s\n" + PLAIN + "blank,0,0,0\n")
    assert_plain(read(path, responses="y", header=2, skip_rows=6))
    assert read(write(PLAIN + "Total,8.5,4.5,19\n"), skip_rows=[]).sizes["sample"] == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_survive_each_encoding(write, encoding):
    text = "échantillon;matière grasse;température\nblé;1,5;20,5\nmaïs;2,5;21,25\n"
    data = read(write(text, encoding=encoding), responses="matière grasse")
    assert list(data["sample"]) == ["blé", "maïs"]


def test_wrong_encoding_names_the_option(write):
    with pytest.raises(InputError, match="encoding: cp1252"):
        read(write("id,é\na,1\n", encoding="cp1252"), encoding="utf-8")


@pytest.mark.parametrize("label", ["{}", "{} nm", "NIR.{} nm", "X{}", "wl_{}", "{},0", "{}.0"])
def test_labels_become_an_axis_and_other_numbers_stay_out(write, curves, label):
    axis, spectra = curves
    header = ["batch", "fat", "water", *(f'"{label.format(at)}"' for at in axis)]
    rows = [[n % 2, 3.5 * n, 9.5 - n, *row] for n, row in enumerate(spectra)]
    data = read(write([header, *rows]), responses="fat")
    assert_array_equal(data["variable"], axis)
    assert_array_equal(data.X, spectra)
    assert facts(data)["spectral"] and not facts(data)["has_ids"]
    assert '"batch", "water"' in notes(data)[0]


def test_axis_sorted_as_text_is_put_in_order(write):
    data = read(write("id,1000,1002,996,998\na,3,4,1,2\nb,7,8,5,6.5\n"))
    assert list(data["variable"]) == [996, 998, 1000, 1002]
    assert_array_equal(data.X, [[1, 2, 3, 4], [5, 6.5, 7, 8]])


def test_thousands_marks_in_an_axis_are_not_fractions(write):
    data = read(write('id,996,998,"1,000","1,002"\na,3,4,1,2\nb,7,8,5,6.5\n'))
    assert list(data["variable"]) == [996, 998, 1000, 1002]


def test_spectra_in_columns_are_turned(write, curves):
    axis, spectra = curves
    rows = [["Wavelength (nm)", *"abcdef"], *zip(axis[::-1], *spectra[:, ::-1], strict=True)]
    data = read(write(rows))
    assert_array_equal(data.X, spectra[:, ::-1])
    assert data["variable"].attrs["units"] == "nm" and list(data["id"]) == list("abcdef")


def test_a_process_in_time_order_is_not_turned(write):
    rows = [[10 * t + 200, round(np.sin(t / 9), 3), round(np.cos(t / 7), 3)] for t in range(80)]
    assert read(write([["time", "flow", "level"], *rows])).X.shape == (80, 2)


def test_a_table_sorted_by_concentration_is_not_turned(write):
    rows = np.linspace(0.5, 10, 60)[:, None] * [1, 2.5, 2, 4]
    assert read(write([["conc", "a", "b", "c"], *rows])).X.shape == (60, 4)


def test_an_axis_in_the_second_header_row_names_the_columns(write):
    text = "id,y,NIR,NIR,NIR\n,,900,902,904\np,1,.2,.5,.1\nq,2,.5,.3,.4\nr,4,.1,.1,.9\n"
    assert list(read(write(text), responses="y")["variable"]) == [900, 902, 904]


def test_headerless_curves_are_spectra_and_keep_their_first_row(write, curves):
    data = read(write(curves[1].tolist()))
    assert_array_equal(data.X, curves[1])
    assert list(data["variable"]) == list(range(1, 31)) and facts(data)["spectral"]


def test_first_spectrum_a_thousand_times_too_large_is_still_a_sample(write, curves):
    axis, spectra = curves
    spectra[0] *= 1000
    assert_array_equal(read(write([axis, *spectra])).X, spectra)


def test_numbered_names_ids_and_counters_are_no_axis(write):
    text = "code,run,x1,x2,x3,acid\n007,1,5,2,1,3\n7,2,3,8,2,1\n010,3,1,4,9,4\n011,4,6,1,1,8\n"
    data = read(write(text))
    assert list(data["id"]) == ["007", "7", "010", "011"]
    assert list(data["variable"]) == ["x1", "x2", "x3", "acid"]


def test_predictors_ignore_and_spectral_override_the_guess(write, curves):
    path = write([["water", *curves[0]], *([0.5 * n, *row] for n, row in enumerate(curves[1]))])

    def variables(**options):
        return read(path, **options)["variable"].values.tolist()

    assert variables(predictors={"from": 905, "to": 901}) == [902, 904]
    assert variables(predictors=["WATER", 900]) == ["water", "900"]
    assert variables(ignore=["90*", "91*", "92*", "93*", "94*"]) == [950, 952, 954, 956, 958]
    assert variables(spectral=False)[:2] == ["water", "900"]


def test_missing_values_are_kept_and_counted(write):
    data = read(
        write("id,y,a,b\ns1,,NA,1\ns2,2,nan,-999\ns3,3,<LOD,4\ns4,4,5,6\ns5,,,\n"),
        responses="y",
        missing=["<LOD", -999],
    )
    assert np.isnan(data.X).sum() == 6 and np.isnan(data.Y).sum() == 2
    assert "6, in 4 of 5 samples" in notes(data)[0] and "2 of 5" in notes(data)[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;y;a\np;1;1,234\nq;2;5,678\n", r'row 2, column "a".*1.234 or 1234.*decimal: ","'),
        ("id;y;a\np;1;999\nq;2;2.500\n", r'row 3, column "a".*2.500 or 2500'),
        ("id,y,a\np,lost,lost\nq,2,3\nr,3,4\n", 'row 2, column "y": "lost" is not a number'),
        ("id,y,a,b\np,1,-,2\nq,2,-,3\nr,3,5,1\n", 'row 2, column "a": "-" is not a number'),
        ("id,y,a\np,1,5,2\nq,2,5,3\n", "row 2: a ragged row"),
        ("id,y,a\np,1,2\nq,2,5\n\nid,y,a\nr,1,2\n", "row 5.*the header is repeated"),
        ("id,y,a,a\np,1,2,3\nq,4,5,6\n", '"a" is repeated, in columns 3 and 4'),
        ("id,y,a\np,1,<LOD\nq,2,<LOD\nr,3,0.5\n", r'row 2, column "a": "<LOD".*missing'),
        ("id,y,a\np,n.d.,n.d.\nq,2,3\nr,3,4\n", 'row 2, column "y": "n.d." is not a number'),
        ("id,y,a\np,1,2\nq,high,3\nr,3,4\n", 'row 3, column "y": "high" is not a number'),
        ("id,y,a\np,1,2\nq,2,3\nr,lost,lost\n", 'row 4, column "y": "lost" is not a number'),
        ("id,y,a\np,1,inf\nq,2,3\n", '"inf" is not a finite number'),
        ("id,y,a,b\np,1,2,3\nq,2,3\nr,3,4,5\n", "row 3: a ragged row, with 3 cells"),
        ("id,y,a\np,1,2\nq,2,3,5\nr,3,4\n", "row 3: a ragged row, with 4 cells"),
        ("id,y,a\np,1,2\n,2,3\nr,3,4\n", "row 3.*no id"),
        ('id,y,a\np,1,2\n"q,2,3\nr,3,4\ns,4,5\n', "row 3: a quotation mark is not closed"),
        ("id,y,900,902,9O4,906\np,1,2,3,4,5\nq,2,4,3,2,1\n", '"9O4".*inside the spectrum'),
        ("id,why,a\np,1,2\n", 'no column "y" for `responses`'),
        ("id,y,a\n", "no samples"),
        ("", "no data"),
    ],
)
def test_doubt_is_one_message_with_the_file_and_the_cause(write, text, message):
    with pytest.raises(InputError, match=f"^data.csv.*{message}"):
        read(write(text), responses="y")


def test_an_option_settles_a_number_with_two_readings(write):
    path = write("id;a\np;1,234\nq;5,678\n")
    assert_array_equal(read(path, decimal=",").X, [[1.234], [5.678]])
    assert_array_equal(read(path, thousands=",").X, [[1234], [5678]])


def test_fault_deep_in_a_large_file_is_found(write):
    rows = [[f"s{n}", *(n + 0.5 + np.arange(20))] for n in range(3000)]
    rows[2900][7] = "True"
    with pytest.raises(InputError, match='row 2902, column "g": "True"'):
        read(write([["id", *"abcdefghijklmnopqrst"], *rows]))


def test_a_quotation_mark_within_a_cell_is_text(write):
    rows = [[f's{n} "a' if n % 1000 == 999 else f"s{n}", n + 0.5, n % 7] for n in range(5000)]
    assert read(write([["id", "a", "b"], *rows]))["id"][-1] == 's4999 "a'


def test_workbook_skips_a_cover_sheet_and_reads_numbers_typed_as_text(write):
    rows = [
        ["id", "y", "a", "b"],
        ["s1", 1.5, "2,25", 7],
        ["s2", 2.5, 0.5, 3],
        ["s3", 4.5, 1.75, 9],
    ]
    path = write({"Readme": [["About"]], "Data": rows, "More": rows[:3]}, "book.xlsx")
    assert_plain(read(path, responses="y"))
    assert read(path, sheet="more").sizes["sample"] == read(path, sheet=3).sizes["sample"] == 2
    with pytest.raises(InputError, match='Did you mean "Data"'):
        read(path, sheet="Date")


def test_spreadsheet_error_is_not_read_as_missing(write):
    path = write({"S": [["id", "a"], ["p", 1.5], ["q", "#DIV/0!"], ["r", 2.5]]}, "book.xlsx")
    with pytest.raises(InputError, match=r"row 3.*#DIV/0!"):
        read(path)


@pytest.mark.parametrize("damaged", ["850", "1048"])
@pytest.mark.parametrize("label", ["85O", "#REF!", ""])
def test_a_damaged_label_at_an_end_of_the_axis_is_refused(tecator_file, write, damaged, label):
    header, *rows = (line.split(",") for line in tecator_file.read_text().splitlines()[:20])
    path = write([[label if name == damaged else name for name in header], *rows])
    with pytest.raises(InputError, match="is no position on its axis") as fault:
        read(path, responses="fat")
    assert f'beside "{header[header.index(damaged) - 1]}"' in str(fault.value)
    assert read(path, responses="fat", predictors={"from": 852, "to": 1046}).X.shape == (19, 98)
