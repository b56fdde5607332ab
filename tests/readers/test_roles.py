"""Responses, classes, splits and joins."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import facts, notes
from plsflow.readers import ReadOptions

TABLE = (
    "id,set,lot,kind,grade,y,a\n"
    "p,train,1,oak,10,1.5,4\np,Train,1,oak,2,1.5,5\nq,TEST,2,ash,2,2.5,1\nr,extra,2,,10,3.5,9\n"
)
SCANS = "id,a,b\nq,1,2\np,3,5\np,4,4\nz,9,7\n"


def test_repeated_ids_get_unique_sample_names(write):
    data = read(write(TABLE))
    assert list(data["sample"]) == ["p#1", "p#2", "q", "r"] and list(data["id"]) == list("ppqr")


def test_text_and_declared_responses_are_coded_classes(write):
    data = read(write(TABLE), responses=["kind", "grade"], classes="grade")
    assert facts(data)["classes"] == {"kind": ["ash", "oak"], "grade": ["2", "10"]}
    assert_array_equal(data.Y.T, [[1, 1, 0, np.nan], [1, 0, 0, 1]])


def test_classes_that_differ_only_in_case_must_be_declared(write):
    path = write("id,y,a\np,Aa,1\nq,AA,3\nr,AA,2\n")
    with pytest.raises(InputError, match="differ only in case"):
        read(path, responses="y")
    assert facts(read(path, responses="y", classes="y"))["classes"] == {"y": ["AA", "Aa"]}


def test_group_fold_and_test_columns_are_coordinates_and_not_predictors(write):
    test = {"column": "set", "value": ["test", "extra"]}
    data = read(write(TABLE), responses="y", group="lot", fold="grade", test=test)
    assert list(data["variable"]) == ["a"]
    assert list(data["group"]) == list("1122") and list(data["fold"]) == ["10", "2", "2", "10"]
    assert list(data["test"]) == [False, False, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": {"column": "set", "value": "tset"}}, 'Did you mean "TEST"'),
        ({"test": {"column": "set", "random": 0.2}}, "exactly one"),
        ({"exclude": "x"}, 'no sample has the id "x"'),
        ({"ignore": "lots"}, 'Did you mean "lot"'),
        ({"responses": "y", "predictors": ["y", "a"]}, "one role"),
        ({"classes": "grade"}, "not a response"),
        ({"shet": 1}, 'Did you mean "sheet"'),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(write, options, message):
    with pytest.raises(InputError, match=message):
        read(write(TABLE), **options)


def test_excluded_sample_is_noted_and_its_faults_do_not_matter(write):
    data = read(write("id,a\np,1.5\nq,broken\nr,2\n"), exclude="q")
    assert list(data["id"]) == ["p", "r"] and '"q"' in notes(data)[0]


def test_responses_join_by_id_and_both_sides_leftovers_are_listed(write):
    lab = write("Sample;y;lot\nP;1,5;u\nq;2,5;v\nw;9,5;v\n", "lab.csv")
    data = read(write(SCANS), responses="y", response_file=lab, group="lot")
    assert_array_equal(data.Y[:, 0], [2.5, 1.5, 1.5, np.nan])
    assert list(data["group"][:3]) == list("vuu")
    assert any('no row for "z"' in n for n in notes(data)) and any('"w"' in n for n in notes(data))


def test_responses_join_from_another_sheet(write):
    sheets = {"X": [["id", "a"], [1, 0.5], [2, 0.7]], "Y": [["id", "y"], [2, 20], [1, 10]]}
    data = read(write(sheets, "book.xlsx"), responses="y", response_sheet="Y")
    assert_array_equal(data.Y[:, 0], [10, 20])


def test_one_column_of_decimal_commas_joins_by_order(write):
    lab = write("y\n1,5\n2,25\n3,5\n", "lab.csv")
    data = read(write("a,b\n1,5\n7,2\n3,3\n"), responses="y", response_file=lab)
    assert_array_equal(data.Y[:, 0], [1.5, 2.25, 3.5])


@pytest.mark.parametrize(
    ("scans", "lab", "message"),
    [
        (SCANS, "y\n1\n5\n3\n4\n", "has sample ids and lab.csv has none"),
        ("a,b\n1,5\n7,2\n", "y\n1\n5\n3\n", "2 samples and lab.csv has 3"),
        (SCANS, "id,y\np,1\np,2\n", "row 3: the id is repeated from row 2"),
        (SCANS, "id,y\nu,1\nv,2\n", "none of its ids"),
    ],
)
def test_a_doubtful_join_is_refused(write, scans, lab, message):
    with pytest.raises(InputError, match=message):
        read(write(scans), responses="y", response_file=write(lab, "lab.csv"))


def test_test_file_is_matched_by_variable_and_shares_the_class_codes(write):
    train = write("id,y,900,902,904\np,oak,1,2,4\nq,elm,4,6,5\n")
    test = write("id;904;902;900;y\nr;9;7;8;ash\ns;3;1;2;oak\n", "new.csv")
    data = read(train, responses="y", test={"file": test})
    assert_array_equal(data.X[2:], [[8, 7, 9], [2, 1, 3]])
    assert list(data.Y[:, 0]) == [2, 1, 0, 2] and list(data["test"]) == [False, False, True, True]
    with pytest.raises(InputError, match='lacks "904"'):
        read(train, responses="y", test={"file": write("id,y,900,902\nr,oak,1,2\n", "few.csv")})


def test_input_files_are_resolved_against_the_config(write, tmp_path):
    files = [write("", name) for name in ("lab.csv", "run [2]/a.txt", "run [2]/b.txt")]
    write("", "run [2]/.DS_Store")
    options = ReadOptions.parse({"file": "run [2]", "response_file": "lab.csv"})
    assert options.resolved(tmp_path).input_files() == files
    with pytest.raises(InputError, match=r'Did you mean "lab.csv"'):
        ReadOptions.parse({"file": "lap.csv"}).resolved(tmp_path).input_files()


def test_options_import_no_numerical_library():
    code = "import sys, plsflow.readers.options; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("cells", [("3,250", "1,125"), ("3.25", "1.125")])
def test_the_datas_decimal_mark_settles_a_lab_file_that_is_in_doubt(tmp_path, cells):
    (tmp_path / "x.csv").write_text("sample;a;b\ns1;0,5;1,5\ns2;0,7;1,1\n")
    (tmp_path / "lab.csv").write_text("sample;fat\ns1;{}\ns2;{}\n".format(*cells))
    keys = {"responses": "fat", "response_file": tmp_path / "lab.csv", "decimal": ","}
    assert read(tmp_path / "x.csv", **keys).Y.values.ravel().tolist() == [3.25, 1.125]
