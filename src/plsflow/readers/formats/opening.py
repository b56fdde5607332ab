"""From a path to a table, whatever the format. Each reader is imported when it is needed."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from plsflow.errors import InputError, listing
from plsflow.readers import limits
from plsflow.readers.formats import instruments, spectrum_files
from plsflow.readers.layout import sheet, time_courses
from plsflow.readers.options import Source
from plsflow.readers.paths import expand
from plsflow.readers.table import Expected, Table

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
}
_SUFFIXES = {".spc": "Galactic SPC", ".mat": "MATLAB", ".jdx": "JCAMP-DX", ".dx": "JCAMP-DX"}


def load(source: Source, expected: Expected, apart: Collection[Path] = ()) -> Table:
    """The table of a file, folder or glob. Files `apart` have another role, even in the folder."""
    files = expand(source.file)
    if len(files) > 1:
        files = [file for file in files if file not in apart] or files
    try:
        table = _folder(files, source) if len(files) > 1 else _file(files[0], source, expected)
    except OSError as error:
        name = Path(error.filename or source.file).name
        raise InputError(f"{name}: cannot be opened ({error.strerror}). Check the file.") from None
    if not len(table):
        raise InputError(f"{table.file}: there are no samples in it. Export it again.")
    return time_courses.unfolded(table, source, expected) if expected.predictors else table


def format_of(path: Path) -> str:
    """The name of a file's format."""
    with path.open("rb") as file:
        start = file.read(64)
    if start.lstrip(b"\xef\xbb\xbf \r\n").upper().startswith((b"##TITLE", b"##JCAMP")):
        return "JCAMP-DX"
    signed = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    return next(signed, _SUFFIXES.get(path.suffix.lower(), TEXT))


def _file(path: Path, source: Source, expected: Expected, spectrum: bool = False) -> Table:
    kind = format_of(path)
    if kind == TEXT:
        from plsflow.readers.formats import delimited

        cells, layout = delimited.read_cells(path, source)
    elif kind == "workbook":
        from plsflow.readers.formats import workbook

        cells, layout = workbook.read_cells(
            path, source, () if expected.predictors else expected.names
        )
    else:
        return _binary(path, kind, source, expected)
    table = sheet.tabulate(cells, layout, source, expected)
    return spectrum_files.one_spectrum(path, table, source, required=spectrum) or table


def _binary(path: Path, kind: str, source: Source, expected: Expected) -> Table:
    try:
        if kind == "NetCDF":
            from plsflow.readers.formats import netcdf

            return netcdf.read_table(path, source, expected)
        if kind == "MATLAB":
            from plsflow.readers.formats import matlab

            return matlab.read_table(path, source, expected)
        if kind == "Parquet":
            from plsflow.readers.formats import parquet

            return parquet.read_table(path, source)
        matrix, layout = instruments.READERS[kind](path, source)
        return spectrum_files.of_spectra(path, matrix, [["Format", kind], *layout], [])
    except (InputError, MemoryError):
        raise
    except ImportError:
        extra = "parquet" if kind == "Parquet" else "instruments"
        raise InputError(
            f'{path.name}: reading {kind} needs an extra. Run `pip install "plsflow[{extra}]"`.'
        ) from None
    except Exception as error:
        # These libraries meet a damaged file with whatever error their parsing happens to hit.
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0]
        raise InputError(
            f"{path.name}: cannot be read as {kind} ({cause or type(error).__name__}). "
            "Export it again, or save it as CSV."
        ) from error


def _folder(files: list[Path], source: Source) -> Table:
    name = source.file.name
    limits.check(name, len(files), limits.FILES, "files", "Narrow `file` with a glob.")
    kinds = [format_of(file) for file in files]
    kinds = [
        k if k in instruments.READERS else f.suffix.lower()
        for f, k in zip(files, kinds, strict=True)
    ]
    (usual, count), *others = Counter(kinds).most_common()
    if others and others[0][1] == count:
        raise InputError(
            f"{name}: it holds as many {usual} files as {others[0][0]} files. "
            f"Choose with a glob, as in `file: {name}/*{files[0].suffix}`."
        )
    each = source.model_copy(update={"samples_in": "columns"})
    chosen = [file for file, kind in zip(files, kinds, strict=True) if kind == usual]
    tables, cells = [], 0
    for file in chosen:
        table = _file(file, each, Expected(), spectrum=True)
        if not (table.ids_are_files and table.matrix):
            raise InputError(f"{file.name}: not a file of spectra. Name one table in `file`.")
        cells = max(cells, table.matrix.values.size * len(chosen))
        limits.check(name, cells, limits.TABLE_CELLS, "cells, by estimate,")
        tables.append(table)
    table = spectrum_files.merged(name, tables, source)
    if rest := [file.name for file, kind in zip(files, kinds, strict=True) if kind != usual]:
        note = f"{name}: files of another kind are left out: {listing(rest)}."
        return replace(table, notes=[*table.notes, note])
    return table
