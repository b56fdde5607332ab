"""Which format a file has, including those that are known but not read."""

import codecs
import re
from pathlib import Path

from plsflow.errors import InputError

TEXT = "delimited text"
# The content decides, since instruments save text as .xls and number their extensions.
_SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x89HDF": "NetCDF",
    b"CDF\x01": "NetCDF",
    b"CDF\x02": "NetCDF",
    b"CDF\x05": "NetCDF",
    b"PAR1": "Parquet",
    b"MATLAB ": "MATLAB",
    b"\n\n\xfe\xfe": "Bruker OPUS",
    b"Spectral Data File": "Thermo OMNIC",
}
_SUFFIXES = {".spc": "Galactic SPC", ".mat": "MATLAB", ".jdx": "JCAMP-DX", ".dx": "JCAMP-DX"}

_ASD = "ASD FieldSpec"
_SHIMADZU = "Shimadzu UVProbe"
_UNREAD_SUFFIXES = {
    _ASD: ".asd",
    "Agilent Cary": ".bsw .dsw",
    "Agilent MicroLab": ".a2r",
    "FOSS WinISI": ".cal .nir",
    "Horiba LabSpec": ".l6m .l6s .ngs",
    "JASCO": ".jws",
    "JMP": ".jmp",
    "PerkinElmer": ".fsm .sp",
    "Princeton Instruments": ".spe",
    "R data": ".rda .rdata .rds",
    "Renishaw WiRE": ".wdf",
    "SAS": ".sas7bdat",
    "Sciex": ".wiff",
    "SIMCA": ".usp",
    "SPSS": ".sav",
    "Stata": ".dta",
    "Thermo OMNIC group or series": ".spg .srs",
    "Unscrambler": ".unsb",
    "WITec": ".wip",
}
_UNREAD = {
    suffix: name for name, suffixes in _UNREAD_SUFFIXES.items() for suffix in suffixes.split()
}
UNSUPPORTED = {*_UNREAD_SUFFIXES, _SHIMADZU}


def format_of(path: Path) -> str:
    """The name of a file's format."""
    with path.open("rb") as file:
        start = file.read(512)
    suffix = path.suffix.lower()
    if start.lstrip(b"\xef\xbb\xbf \r\n").upper().startswith((b"##TITLE", b"##JCAMP")):
        return "JCAMP-DX"
    signed = next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), None)
    # Text has no zero bytes, except in the wide encodings.
    binary = b"\0" in start and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if binary and suffix in _UNREAD and signed in (None, "workbook", "Thermo OMNIC"):
        return _UNREAD[suffix]
    if binary and re.match(rb"ASD|as[1-8]", start):
        return _ASD
    if signed == "workbook" and suffix == ".spc":
        return _SHIMADZU
    return signed or _SUFFIXES.get(suffix, TEXT)


def unsupported(path: Path, kind: str) -> InputError:
    """The error for a format that is known but not read."""
    return InputError(
        f"{path.name}: this is a file of the {kind} format, which plsflow does not read. "
        "Export it as text or CSV from the program that wrote it."
    )
