"""Files and folders from instruments: their scale, their quantity, and those that are not read."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from plsflow import InputError, read
from plsflow.metadata import notes

FAULTS = Path(__file__).parent / "faults"
SHORT, MULTI, AXIS_GIVEN = 0x01, 0x04, 0x80


def spc(flags, exponent, subfiles):
    """An SPC file of four points from 900 to 906. A subfile is its exponent and whole numbers."""
    content = struct.pack("<BBBbIddI", flags, 0x4B, 0, exponent, 4, 900, 906, len(subfiles))
    content = content.ljust(512, b"\0")
    if flags & AXIS_GIVEN:
        content += struct.pack("<4f", 900, 902, 904, 906)
    for index, (own, numbers) in enumerate(subfiles):
        content += struct.pack("<BbH", 0, own, index).ljust(32, b"\0")
        content += struct.pack("<4h" if flags & SHORT else "<4i", *numbers)
    return content


def spa(values, quantity):
    """An OMNIC file from 4000 to 3994 cm-1: a directory, a header and the values."""
    content = bytearray(b"Spectral Data File\r\n".ljust(800, b"\0"))
    struct.pack_into("<HII6xHII", content, 304, 2, 500, 200, 3, 800, 4 * len(values))
    struct.pack_into("<IIIff", content, 504, len(values), 1, quantity, 4000, 3994)
    return bytes(content) + np.array(values, "<f4").tobytes()


def test_integer_spc_files_are_scaled_by_the_exponent_of_the_file():
    expected = np.outer([1, 3, 9], [0.1, 0.2, 0.4, 0.3])
    assert_allclose(read(FAULTS / "spc_exponent").X, expected, rtol=1e-7)


@pytest.mark.parametrize("flags", [0, SHORT, AXIS_GIVEN, SHORT | AXIS_GIVEN])
@pytest.mark.parametrize("own", [0, 7, -128])
def test_only_a_multiple_spc_file_has_an_exponent_for_each_spectrum(tmp_path, flags, own):
    numbers, bits = np.array([1, -2, 4, 3]), 16 if flags & SHORT else 32
    (tmp_path / "x.spc").write_bytes(spc(flags, -3, [(own, numbers)]))
    assert_array_equal(read(tmp_path / "x.spc").X, [numbers * 2.0 ** (-3 - bits)])
    (tmp_path / "x.spc").write_bytes(spc(flags | MULTI, -3, [(bits, numbers), (bits + 1, numbers)]))
    data = read(tmp_path / "x.spc")
    assert_array_equal(data.X, [numbers, 2 * numbers])
    assert list(data["variable"]) == [900, 902, 904, 906]


def test_spc_spectra_keep_the_order_of_the_file_when_z_falls():
    path = FAULTS / "spc_falling_z/z.spc"
    stored = np.frombuffer(path.read_bytes(), "<f4", offset=512).reshape(3, 12)[:, 8:]
    assert_array_equal(read(path).X, stored)


def test_omnic_files_give_their_spectra_and_their_quantity(tmp_path):
    (tmp_path / "a.SPA").write_bytes(spa([1, 2, 4, 3], quantity=17))
    (tmp_path / "b.spa").write_bytes(spa([5, 7, 6, 8], quantity=17))
    data = read(tmp_path)
    assert_array_equal(data.X, [[1, 2, 4, 3], [5, 7, 6, 8]])
    assert list(data["variable"]) == [4000, 3998, 3996, 3994]
    assert data["variable"].attrs == {"units": "cm-1"}
    (tmp_path / "c.spa").write_bytes(spa([5, 7, 6, 8], quantity=16))
    with pytest.raises(InputError, match="holds transmittance"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["link.jdx", "spc", "text"])
def test_absorbance_is_not_stacked_with_transmittance(name):
    with pytest.raises(InputError, match=r"holds transmittance and .* holds absorbance"):
        read(FAULTS / "mixed_quantities" / name)


@pytest.mark.parametrize(
    ("tops", "refused"),
    [
        (["nm,Abs", "nm,Absorbance (AU)", "nm,log(1/R)"], False),
        (["nm,leaf", "nm,Abs", "nm,stem"], False),
        (["nm,leaf", "nm,Abs", "nm,%T"], True),
        (["nm,R (%)", "nm,Transmission"], True),
        (
            [
                f"TITLE,\nORIGIN,JASCO\nYUNITS,{y}\nFIRSTX,900\nNPOINTS,30\nXYDATA"
                for y in ("ABSORBANCE", "%T")
            ],
            True,
        ),
    ],
)
def test_a_quantity_is_known_by_any_of_its_names(write, tmp_path, curves, tops, refused):
    for number, top in enumerate(tops):
        write([[top], *zip(curves[0], curves[1][number], strict=True)], f"scans/{number}.csv")
    if refused:
        with pytest.raises(InputError, match="as one quantity"):
            read(tmp_path / "scans")
    else:
        assert_array_equal(read(tmp_path / "scans").X, curves[1][:3])


def test_a_field_spectrum_is_the_ratio_below_the_settings():
    folder = FAULTS / "key_value_header_spectra/scans"
    columns = np.array([np.loadtxt(folder / f"leaf{n}.sig", skiprows=5).T for n in range(3)])
    data = read(folder)
    assert data.X.shape == (3, 40)
    assert_array_equal(data.X, columns[:, 3])
    assert_array_equal(data["variable"], columns[0, 0])
    assert not notes(data)
    assert_array_equal(read(folder / "leaf1.sig").X, columns[[1], 3])
    assert_array_equal(read(folder, intensity="2").X, columns[:, 2])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_named_columns_below_settings_give_the_result(write, curves, encoding):
    axis, (target, *_) = curves
    top = "Version: 2.3\nTemperature (°C): 26.1,8.5,-5.3\nIntegration: 10,20,20\n\nData:\n"
    top += "Wvl\tRad. (Ref.)\tRad. (Target)\tReflect. %\n"
    lines = [f"{at}\t100.0\t{value}\t{value}\n" for at, value in zip(axis, target, strict=True)]
    data = read(write((top + "".join(lines)).replace("\n", "\r\n"), "x.sed", encoding))
    assert_array_equal(data.X, [target])


def test_settings_may_also_follow_the_points(write, curves):
    top = [["TITLE", ""], ["ORIGIN", "JASCO"], ["FIRSTX", 900], ["NPOINTS", 30], ["XYDATA"]]
    below = [[], ["##### Extended Information"], ["[Comments]"], ["Accumulation", 16]]
    data = read(write([*top, *zip(curves[0], curves[1][0], strict=True), *below]))
    assert_array_equal(data.X, curves[1][:1])


def test_a_table_of_samples_below_settings_still_loses_its_totals(write):
    top = "Operator: me\nSite: north\nData:\nid,p,q\n"
    data = read(write(top + "1,1.5,2\n2,2.5,7\n3,5,3\nMean,3,4\n"))
    assert_array_equal(data.X, [[1.5, 2], [2.5, 7], [5, 3]])


def test_three_unnamed_signals_that_are_no_ratio_must_be_named(write, tmp_path, curves):
    for name in "ab":
        write(list(zip(curves[0], *curves[1][:3], strict=True)), f"scans/{name}.csv")
    with pytest.raises(InputError, match="`intensity"):
        read(tmp_path / "scans")


def test_a_folder_gives_the_commonest_kind_that_can_be_read(tmp_path):
    folder = shutil.copytree(FAULTS / "folder_commonest_kind_unreadable/scans", tmp_path / "scans")
    expected = [np.loadtxt(folder / f"a{n}.csv", delimiter=",", skiprows=1)[:, 1] for n in range(3)]
    for number in range(5):
        (folder / f"a{number}.xml").write_text("<settings/>")
    data = read(folder)
    assert_array_equal(data.X, expected)
    assert any("a0.asd" in note and "ASD FieldSpec" in note for note in notes(data))
    for number in (1, 2):
        (folder / f"a{number}.csv").unlink()
    with pytest.raises(InputError, match="ASD FieldSpec"):
        read(folder)


@pytest.mark.parametrize(
    ("name", "start", "called"),
    [
        ("leaf.asd", (FAULTS / "vendor_binary_formats/leaf.asd").read_bytes(), "ASD FieldSpec"),
        ("leaf.001", b"as7", "ASD FieldSpec"),
        ("x.sp", b"PEPE2D constant interval DataSet file", "PerkinElmer"),
        ("x.JWS", b"\xd0\xcf\x11\xe0", "JASCO"),
        ("x.spc", b"\xd0\xcf\x11\xe0", "Shimadzu"),
        ("x.spg", b"Spectral Data File", "OMNIC group"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, start, called):
    (tmp_path / name).write_bytes(start + bytes(100))
    with pytest.raises(InputError, match=f"^{name}: .*{called}.*Export it as text"):
        read(tmp_path / name)


def test_text_is_read_whatever_its_extension(write):
    assert read(write("as1,as2\n1.5,2\n3,4.5\n", "x.asd")).X.shape == (2, 2)
