"""Reading samples for a model that is already fitted."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from plsflow import InputError
from plsflow.readers import read_new

NAMES = np.array(["run", "pH"])


@pytest.mark.parametrize("id_cells", [[], ["sample"], [""]])
def test_a_single_spectrum_is_read(write, curves, id_cells):
    axis, spectra = curves
    rows = [[*id_cells, *axis], [*["new"] * len(id_cells), *spectra[0]]]
    data = read_new(write(rows), axis.astype(float), ["fat"])
    assert_array_equal(data.X, spectra[:1])
    assert data.sizes["response"] == 0


def test_a_needed_column_is_kept_though_it_looks_like_a_counter(write):
    data = read_new(write("Run,ph\n1,7\n2,6\n3,8\n4,5\n"), NAMES, [])
    assert_array_equal(data.X.sel(variable=NAMES), [[1, 7], [2, 6], [3, 8], [4, 5]])


def test_junk_matters_only_in_needed_columns(write):
    path = write("id,run,pH,x,x,y\np,1,7,<LOD,inf,pending\nq,2,6,1,2,3.5\n")
    assert_array_equal(read_new(path, NAMES, ["y", "z"]).Y, [[np.nan], [3.5]])
    path = write("id,900,902,904,906\np,1,3,2,n.d.\nq,2,1,3,4\n")
    assert list(read_new(path, np.array([900.0, 902, 904]), [])["variable"]) == [900, 902, 904]
    data = read_new(path, np.array([902.0, 904, 906]), [])
    assert list(data["reading_fault"]) == ['"n.d." under "906" is not a number', ""]
    assert_array_equal(data.X.sel(variable=906), [np.nan, 4])


def test_a_shifted_axis_is_returned_as_it_is(write):
    data = read_new(write("id,901,903,905\np,1,3,2\n"), np.array([900.0, 902, 904]), [])
    assert list(data["variable"]) == [901, 903, 905]


def test_one_headerless_row_is_read_by_order(write, curves):
    data = read_new(write(curves[1][:1].tolist()), np.arange(1.0, 31), ["0"])
    assert_array_equal(data.X, curves[1][:1])


def test_stored_options_read_their_own_layout_and_a_plain_file(write):
    stored = {"separator": ";", "decimal": ",", "thousands": ".", "header": 2, "id": "code"}
    stored |= {"sheet": "Data", "samples_in": "rows", "encoding": "cp1252", "ignore": ["lot"]}
    plain = read_new(write("sample,run,pH\nblé,1.234,7.125\n"), NAMES, [], stored)
    assert_array_equal(plain.X, [[1.234, 7.125]])
    assert plain["id"] == "blé"
    alike = read_new(write("Title\ncode;run;pH\np;1.234;7,125\n"), NAMES, [], stored)
    assert_array_equal(alike.X, [[1234, 7.125]])


def test_a_cut_off_row_is_marked_and_the_others_are_read(write):
    data = read_new(write("id,run,pH,x\np,1,7,0\nq,2,6,0\nr,3,5"), NAMES, [])
    assert_array_equal(data.X, [[1, 7], [2, 6], [np.nan, np.nan]])
    assert list(data["id"]) == list("pqr")
    assert list(data["reading_fault"]) == ["", "", "its row has too few or too many cells"]


def test_a_column_with_no_sound_cell_is_still_an_error(write):
    with pytest.raises(InputError, match='"<2" is not a number'):
        read_new(write("id,run,pH\np,1,<2\nq,2,<2\n"), NAMES, [])


def test_a_truncated_or_empty_file_in_a_folder_is_marked_and_the_others_are_read(write, curves):
    axis, spectra = curves
    for name, row, count in zip("abcd", spectra, [12, 30, 0, 30], strict=False):
        folder = write(list(zip(axis, row, strict=True))[:count], f"scans/{name}.csv").parent
    data = read_new(folder, axis.astype(float), [])
    assert_array_equal(data.X[[1, 3]], spectra[[1, 3]])
    assert np.isnan(data.X[[0, 2]]).all() and list(data["id"]) == list("abcd")
    assert [fault[:5] for fault in data["reading_fault"].values] == ["a.csv", "", "c.csv", ""]


def test_the_column_of_times_is_read_if_the_new_file_has_it(write):
    timed = read_new(write("run,pH,age\n1,7,40\n2,6,15\n"), NAMES, [], {"time": "age"})
    assert list(timed["time"]) == [40, 15]
    assert "time" not in read_new(write("run,pH\n1,7\n"), NAMES, [], {"time": "age"}).coords
