"""What NetCDF, Parquet, workbooks and MATLAB files say beside their numbers."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import facts, notes
from plsflow.readers.formats import netcdf

FAULTS = Path(__file__).parent / "faults"
# What the files in that folder were made from.
X = np.round(np.random.default_rng(0).random((6, 4)), 2)
FAT = np.arange(6) + 0.5


@pytest.fixture(params=["loaded", "lazy"])
def any_size(request, monkeypatch):
    if request.param == "lazy":
        monkeypatch.setattr(netcdf, "LOADED_BYTES", 0)


@pytest.mark.parametrize(
    ("name", "cells", "fat"),
    [
        ("default_fill", ([2, 4], [0, 1]), [0.5, 1.5, 2.5, np.nan, 4.5, 5.5]),
        ("packed_default_fill", ([2, 4], [0, 1]), range(6)),
        ("valid_range", (2, 0), FAT),
    ],
)
def test_unwritten_and_invalid_netcdf_values_are_missing(any_size, name, cells, fat):
    data, expected = read(FAULTS / f"netcdf/{name}.nc", responses="fat"), X.copy()
    expected[cells] = np.nan
    assert_allclose(data.X, expected, rtol=1e-6)
    assert_array_equal(data.Y[:, 0], fat)


@pytest.mark.parametrize(
    ("kind", "attributes", "stored", "expected"),
    [
        ("f4", {"valid_max": 0.1}, [0.1, 0.2, -5], [0.1, np.nan, -5]),
        ("f8", {"missing_value": -1.0}, [1, -1, 9.969209968386869e36], [1, np.nan, np.nan]),
        ("i4", {"valid_min": 0}, [0, -1, 2**30 + 1], [0, np.nan, 2**30 + 1]),
        ("i2", {"scale_factor": 0.5, "valid_range": [0, 10]}, [10, 11, 2], [5, np.nan, 1]),
        ("i2", {"scale_factor": 0.5, "valid_range": [0.0, 10]}, [20, 21, 2], [10, np.nan, 1]),
        ("i1", {}, [-127, 1, 2], [-127, 1, 2]),
        ("i1", {"_Unsigned": "true", "valid_max": np.int8(-6)}, [-6, -5, 2], [250, np.nan, 2]),
    ],
)
def test_netcdf_conventions_hold_for_every_type(
    any_size, tmp_path, kind, attributes, stored, expected
):
    with netCDF4.Dataset(tmp_path / "x.nc", "w") as file:
        file.createDimension("sample", 3)
        file.createDimension("variable", 1)
        for name, dims in (("X", ("sample", "variable")), ("y", ("sample",))):
            variable = file.createVariable(name, kind, dims)
            variable[:] = stored
            variable.setncatts(attributes)
    data = read(tmp_path / "x.nc", responses="y")
    assert_allclose(data.X[:, 0], expected, rtol=1e-7 if kind == "f4" else 0)
    assert_allclose(data.Y[:, 0], expected, rtol=1e-7 if kind == "f4" else 0)


@pytest.mark.parametrize("matrix", ["nir/X", "/nir/X", None])
def test_a_matrix_in_a_group_is_found(any_size, matrix):
    assert_array_equal(read(FAULTS / "netcdf/in_a_group.nc", matrix=matrix).X, X)


def test_a_group_sees_the_variables_around_it(tmp_path):
    dims = ("sample", "variable")
    groups = {
        "/": xr.Dataset({"fat": ("sample", FAT)}, {"sample": list("abcdef")}),
        "nir": xr.Dataset({"X": (dims, X)}, {"variable": [900, 902, 904, 906]}),
        "raman": xr.Dataset({"X": (dims, 2 * X[:, :3])}),
    }
    xr.DataTree.from_dict(groups).to_netcdf(tmp_path / "x.nc", engine="netcdf4")
    with pytest.raises(InputError, match=r'"nir/X".*"raman/X" with `matrix`'):
        read(tmp_path / "x.nc", responses="fat")
    data = read(tmp_path / "x.nc", responses="fat", matrix="raman/X")
    assert_array_equal(data.X, 2 * X[:, :3])
    assert_array_equal(data.Y[:, 0], FAT)
    assert list(data["id"]) == list("abcdef")


def test_a_byte_marks_the_test_rows_unless_it_is_the_response():
    path = FAULTS / "netcdf/test_as_byte.nc"
    assert list(read(path, responses="fat")["test"]) == [0, 0, 0, 0, 1, 1]
    assert "test" not in read(path, responses="test").coords


def test_a_range_index_gives_the_ids_that_exclude_means():
    data = read(FAULTS / "parquet_range_index/data.parquet", responses="fat", exclude=103)
    assert list(data["id"]) == ["101", "102", "104", "105", "106"]
    assert_array_equal(data.Y[:, 0], np.delete(FAT, 2))


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(6, name="lot"),
        pd.RangeIndex(60, 0, -10),
        pd.RangeIndex(1, 7),
        pd.Index([3, 5, 8, 9, 20, 4], name="lot"),
    ],
)
def test_a_numbered_index_is_the_ids_and_never_a_predictor(tmp_path, index):
    pd.DataFrame(X, index, list("pqrs")).to_parquet(tmp_path / "x.parquet")
    data = read(tmp_path / "x.parquet")
    assert list(data["id"]) == list(map(str, index))
    assert_array_equal(data.X, X)


def test_the_default_index_is_no_id(tmp_path):
    pd.DataFrame(X, columns=list("pqrs")).to_parquet(tmp_path / "x.parquet")
    assert not facts(read(tmp_path / "x.parquet"))["has_ids"]


@pytest.mark.parametrize(
    ("name", "ids", "fat"),
    [
        ("merged_id", [0, 0, 2, 2, 4, 4], FAT),
        ("merged_response", range(6), np.repeat([0.5, 2.5, 4.5], 2)),
        ("far_empty_cell", range(6), FAT),
    ],
)
def test_a_workbook_reads_as_it_looks(name, ids, fat):
    data = read(FAULTS / f"workbooks/{name}.xlsx", responses="fat")
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y[:, 0], fat)
    assert list(data["id"]) == [f"s{number}" for number in ids]


def merged_book(path, rows, ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def test_merged_titles_and_tall_rows_add_nothing(tmp_path):
    rows = [["Trial 4"], ["id", "y", "p"], [], ["a", 1, 2.5], [], ["b", 2, 1.5], ["c", 4, 0.5]]
    tall = [f"{column}{row}:{column}{row + 1}" for column in "ABC" for row in (2, 4)]
    data = read(merged_book(tmp_path / "x.xlsx", rows, ["A1:C1", *tall, "A20:C30"]), responses="y")
    assert list(data["id"]) == list("abc")
    assert_array_equal(data.X[:, 0], [2.5, 1.5, 0.5])


def test_a_merged_response_holds_for_all_its_columns(tmp_path):
    rows = [["nm", *"abcd"], ["fat", 1.5, None, 2.5], ["kind", "oak", None, None, "ash"]]
    rows += [[900 + 2 * row, *values] for row, values in enumerate(X.tolist())]
    path = merged_book(tmp_path / "x.xlsx", rows, ["B2:C2", "D2:E2", "B3:D3"])
    data = read(path, responses=["fat", "kind"], samples_in="columns", header=1)
    assert_array_equal(data.Y.T, [[1.5, 1.5, 2.5, 2.5], [1, 1, 1, 0]])


def test_what_a_dataset_object_excludes_stays_out():
    data = read(FAULTS / "dataset_include/data.mat", responses="fat")
    assert_array_equal(data.X, np.delete(X, 2, axis=0)[:, :3])
    assert_array_equal(data.Y[:, 0], np.delete(FAT, 2))
    assert list(data["id"]) == list("abdef") and list(data["variable"]) == [900, 902, 904]
    assert sum('samples: "c"' in note or 'variables: "906"' in note for note in notes(data)) == 2


def dataset_object(values, rows, columns, names=""):
    label, axis = np.full((2, 2), "", object), np.full((2, 2), "", object)
    label[1, 0] = np.array(names)
    include = np.array([np.array(rows), np.array(columns)], object)
    return {"data": values, "label": label, "axisscale": axis, "include": include[:, None]}


def test_a_sample_is_left_out_by_the_predictors_or_the_responses_alone(tmp_path):
    content = {
        "X": dataset_object(X, [1, 2, 3, 4, 5], [1, 3, 4], list("pqrs")),
        "lab": dataset_object(np.c_[FAT, -FAT], [1, 3, 4, 5, 6], [1, 2], ["fat", "oil"]),
        "unused": dataset_object(X, [1, 2], [1, 2, 3]),
    }
    scipy.io.savemat(tmp_path / "x.mat", content)
    data = read(tmp_path / "x.mat", responses="fat", exclude=4)
    assert list(data["id"]) == ["1", "3", "5"] and list(data["variable"]) == list("prs")
    assert_array_equal(data.X, X[[0, 2, 4]][:, [0, 2, 3]])
    assert_array_equal(data.Y[:, 0], FAT[[0, 2, 4]])


def save_version_7_3(path, variables):
    """HDF5 behind MATLAB's header, with each array turned and marked with its class."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, (kind, values) in variables.items():
            file[name] = np.atleast_2d(values).T
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")
    return path


def test_matlab_7_3_reads_like_the_earlier_versions(tmp_path):
    letters = np.array([[ord("s"), ord(letter)] for letter in "abcdef"], "uint16")
    variables = {"nir": ("double", X), "nm": ("double", [900.0, 902, 904, 906])}
    variables |= {"lab/fat": ("double", FAT[:, None]), "names": ("char", letters)}
    data = read(save_version_7_3(tmp_path / "x.mat", variables), responses="lab.fat")
    assert_array_equal(data.X, X)
    assert_array_equal(data.Y[:, 0], FAT)
    assert data["id"][1] == "sb" and list(data["variable"]) == [900, 902, 904, 906]


def test_the_reference_to_a_matlab_table_is_not_taken_for_numbers(tmp_path):
    table = ("table", np.array([0xDD000000, 2, 1, 1, 1, 1], "uint32"))
    with pytest.raises(InputError, match="no matrix of numbers"):
        read(save_version_7_3(tmp_path / "x.mat", {"T": table}))
