"""NetCDF, Parquet, MATLAB, instrument files and folders, and the limits."""

import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import spc_io.high_level as spc
import xarray as xr
from numpy.testing import assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import facts, notes
from plsflow.readers import limits
from plsflow.readers.formats import netcdf

JCAMP = (
    "##TITLE=t\n##JCAMP-DX=4.24\n##XUNITS=1/CM\n##YUNITS={}\n##XFACTOR=1\n##YFACTOR=0.5\n"
    "##FIRSTX=400\n##LASTX=406\n##NPOINTS=4\n##XYDATA=(X++(Y..Y))\n400 {}\n##END=\n"
)


@pytest.mark.parametrize(
    "text",
    [
        "id,set,lot,kind,y,900 nm,902 nm,904 nm\n07,a,u,oak,1.5,1,3,2\n"
        "07,a,u,,,4,,5\n8,b,v,ash,2,9,7,8\n",
        "set,lot,kind,y,p,q\na,u,oak,1.5,1,3\na,u,oak,2,4,1\nb,v,ash,2,9,7\n",
    ],
)
def test_a_saved_dataset_reads_back_the_same(write, tmp_path, text):
    test = {"column": "set", "value": "b"}
    data = read(write(text), responses=["y", "kind"], group="lot", test=test)
    data.to_netcdf(tmp_path / "saved.nc")
    xr.testing.assert_identical(read(tmp_path / "saved.nc"), data)
    one = read(tmp_path / "saved.nc", responses="kind")
    xr.testing.assert_equal(one.drop_sel(fact="y"), data.sel(response=["kind"]))
    assert facts(one)["has_ids"] == facts(data)["has_ids"]


@pytest.mark.parametrize("lazy", [False, True])
def test_plain_netcdf_is_float64_whether_loaded_or_lazy(tmp_path, curves, monkeypatch, lazy):
    monkeypatch.setattr(netcdf, "LOADED_BYTES", 0 if lazy else 10**6)
    axis, spectra = curves[0], curves[1].astype("float32")
    spectra[4, 3] = np.nan
    y = np.arange(6.0)[:, None]
    variables = {"X": (("sample", "variable"), spectra), "Y": (("sample", "response"), y)}
    xr.Dataset(variables, {"variable": axis, "response": ["fat"]}).to_netcdf(tmp_path / "x.nc")
    data = read(tmp_path / "x.nc", responses="fat", exclude=2, predictors={"from": 902, "to": 958})
    assert data.X.variable._in_memory != lazy
    assert data.X.dtype == data.X.values.dtype == np.float64
    assert_array_equal(data.X, np.delete(spectra, 1, axis=0)[:, 1:])
    assert list(data.Y[:, 0]) == [0, 2, 3, 4, 5]
    assert any("Missing predictor values: 1," in note for note in notes(data))


def test_infinity_in_netcdf_names_the_sample(tmp_path):
    xr.Dataset({"X": (("sample", "variable"), [[1, 2], [np.inf, 3]])}).to_netcdf(tmp_path / "x.nc")
    with pytest.raises(InputError, match='sample "2", variable "1"'):
        read(tmp_path / "x.nc")


def test_parquet_keeps_its_index_as_ids(tmp_path, curves):
    frame = pd.DataFrame(curves[1], [f"00{n}" for n in range(6)], curves[0].astype(str))
    frame.assign(kind=pd.Categorical([*"ababa", None])).to_parquet(tmp_path / "x.parquet")
    data = read(tmp_path / "x.parquet", responses="kind")
    assert_array_equal(data.X, curves[1])
    assert_array_equal(data.Y[:, 0], [0, 1, 0, 1, 0, np.nan])
    assert data["id"][0] == "000"


def test_matlab_variables_are_found_by_shape_or_named(tmp_path, curves):
    axis, spectra = curves
    content = {"nir": spectra.T, "nm": axis, "fat": np.arange(6.0), "names": list("abcdef")}
    scipy.io.savemat(tmp_path / "x.mat", content)
    data = read(tmp_path / "x.mat", responses="fat")
    assert_array_equal(data.X, spectra)
    assert_array_equal(data["variable"], axis)
    assert list(data["id"]) == list("abcdef")
    scipy.io.savemat(tmp_path / "x.mat", content | {"snv": 2 * spectra})
    with pytest.raises(InputError, match=r"several variables.*`matrix: nir`"):
        read(tmp_path / "x.mat", responses="fat")
    assert_array_equal(read(tmp_path / "x.mat", matrix="snv", axis="nm").X, 2 * spectra)


def test_folder_of_text_spectra_joins_scans_to_their_lab_value(write, tmp_path, curves):
    axis, spectra = curves
    for name, row, shift in zip(["a.0", "a.1", "b.0"], spectra, [0, 0.01, 0], strict=False):
        write([["Exported spectrum"], *zip(axis + shift, row, strict=True)], f"scans/{name}.txt")
    lab = write("id,y\nb,2\na,1\n", "scans/lab.csv")
    for path in (tmp_path / "scans", tmp_path / "scans/*.txt"):
        data = read(path, responses="y", response_file=lab)
        assert_array_equal(data.X, spectra[:3])
        assert list(data["id"]) == list("aab") and list(data.Y[:, 0]) == [1, 1, 2]


def test_spectra_on_different_axes_are_refused(write, tmp_path, curves):
    for name, shift in [("a", 0), ("b", 0.5)]:
        write(list(zip(curves[0] + shift, curves[1][0], strict=True)), f"scans/{name}.txt")
    with pytest.raises(InputError, match=r"b.txt and a.txt are on different axes"):
        read(tmp_path / "scans")
    assert read(tmp_path / "scans", axis_tolerance=0.5).X.shape == (2, 30)


def test_one_of_several_columns_must_be_named_as_the_spectrum(write, tmp_path, curves):
    for name in "ab":
        write([["nm", "u", "v"], *zip(curves[0], *curves[1][:2], strict=True)], f"scans/{name}.csv")
    with pytest.raises(InputError, match="`intensity"):
        read(tmp_path / "scans")
    assert_array_equal(read(tmp_path / "scans", intensity="v").X, curves[1][[1, 1]])


def test_jcamp_is_scaled_and_checked(write, tmp_path):
    data = read(write(JCAMP.format("ABSORBANCE", "2 4 8 6"), "scans/a.jdx"))
    assert_array_equal(data.X, [[1, 2, 4, 3]])
    assert data["variable"].attrs == {"units": "cm-1"}
    with pytest.raises(InputError, match="cannot be read as JCAMP-DX"):
        read(write(JCAMP.format("ABSORBANCE", "2 4 8"), "short.jdx"))
    write(JCAMP.format("TRANSMITTANCE", "2 4 8 6"), "scans/b.jdx")
    with pytest.raises(InputError, match="holds transmittance"):
        read(tmp_path / "scans")


def test_spc_gives_a_sample_for_each_spectrum(tmp_path):
    content = spc.SPC(xarray=spc.EvenAxis(900, 906, 4))
    for row in ([1.0, 2, 4, 3], [5.0, 7, 6, 8]):
        content.add_subfile(yarray=np.array(row))
    (tmp_path / "x.spc").write_bytes(content.to_spc_raw().to_bytes())
    data = read(tmp_path / "x.spc")
    assert_array_equal(data.X, [[1, 2, 4, 3], [5, 7, 6, 8]])
    assert list(data["variable"]) == [900, 902, 904, 906]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("x.xlsx", b"PK\x03\x04"),
        ("x.xls", b"\xd0\xcf\x11\xe0"),
        ("x.nc", b"\x89HDF"),
        ("x.parquet", b"PAR1"),
        ("x.mat", b"MATLAB "),
        ("x.0", b"\n\n\xfe\xfe"),
        ("x.spc", b""),
        ("x.png", b"\x89PNG\r\n\x1a\n"),
    ],
)
def test_a_damaged_file_is_an_input_error(tmp_path, name, start):
    (tmp_path / name).write_bytes(start + bytes(range(200)))
    with pytest.raises(InputError, match=f"^{name}"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "start", "extra"),
    [
        ("brukeropus", b"\n\n\xfe\xfe", "instruments"),
        ("pymatreader", b"MATLAB 7.3".ljust(124) + b"\0\x02IM", "matlab"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, module, start, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / "x").write_bytes(start)
    with pytest.raises(InputError, match=rf"plsflow\[{extra}\]"):
        read(tmp_path / "x")


def test_one_far_cell_in_a_workbook_is_refused_before_it_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["BZ700000"] = 1, 2
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(InputError, match="54,600,000 cells in a sheet is past the limit"):
        read(tmp_path / "x.xlsx")


@pytest.mark.parametrize(
    ("limit", "name"), [("TABLE_CELLS", "x.csv"), ("WORKBOOK_BYTES", "x.xlsx")]
)
def test_input_past_a_limit_is_refused(write, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 5)
    rows = [["a", "b"], [1, 2], [4, 3]]
    with pytest.raises(InputError, match="past the limit of 5"):
        read(write({"S": rows} if name == "x.xlsx" else rows, name))
