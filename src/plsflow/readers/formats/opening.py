"""From a path to a table, whatever the format. Each reader is imported when it is needed."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from plsflow.errors import InputError, listing
from plsflow.readers import limits
from plsflow.readers.formats import instruments, jcamp, kinds, preamble, spectrum_files
from plsflow.readers.formats.damaged_files import merged_with_gaps
from plsflow.readers.formats.stacking import stack
from plsflow.readers.layout import sheet, time_courses
from plsflow.readers.options import Source
from plsflow.readers.paths import expand
from plsflow.readers.table import Expected, Table

_SPECTRUM_READERS = {
    "JCAMP-DX": jcamp.read,
    "Galactic SPC": instruments.read_spc,
    "Bruker OPUS": instruments.read_opus,
    "Thermo OMNIC": instruments.read_omnic,
}
_EXTRAS = {"Parquet": "parquet", "MATLAB": "matlab"}
# What instruments and people put beside their spectra.
_DOCUMENTS = re.compile(
    r"\.(bmp|docx?|gif|html?|ini|jpe?g|json|log|md|pdf|png|tiff?|xml|ya?ml|zip)"
)


def load(source: Source, expected: Expected, apart: Collection[Path] = ()) -> Table:
    """The table of a file, folder or glob. Files `apart` have another role, even in the folder."""
    files = expand(source.file)
    if len(files) > 1:
        files = [file for file in files if file not in apart] or files
    try:
        several = len(files) > 1
        table = _folder(files, source, expected) if several else _file(files[0], source, expected)
    except OSError as error:
        name = Path(error.filename or source.file).name
        raise InputError(f"{name}: cannot be opened ({error.strerror}). Check the file.") from None
    if not len(table):
        raise InputError(f"{table.file}: there are no samples in it. Export it again.")
    table = time_courses.unfolded(table, source, expected) if expected.predictors else table
    if expected.tolerant and table.faults is None:
        return replace(table, faults=np.full(len(table), "", object))
    return table


def _file(path: Path, source: Source, expected: Expected, spectrum: bool = False) -> Table:
    kind, above = kinds.format_of(path), preamble.Preamble()
    if kind in kinds.UNSUPPORTED:
        raise kinds.unsupported(path, kind)
    if kind == kinds.TEXT:
        from plsflow.readers.formats import delimited

        above = preamble.read(path, source)
        source = above.applied_to(source)
        cells, layout = delimited.read_cells(path, source)
    elif kind == "workbook":
        from plsflow.readers.formats import workbook

        cells, layout = workbook.read_cells(path, source, expected)
    else:
        return _binary(path, kind, source, expected)
    table = above.described_in(sheet.tabulate(cells, layout, source, expected))
    return spectrum_files.one_spectrum(path, table, source, spectrum, above.quantity) or table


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

            return parquet.read_table(path, source, expected)
        parts, layout = _SPECTRUM_READERS[kind](path, source)
        parts = [replace(p, name=f"{p.name}, spectrum {n}") for n, p in enumerate(parts, 1)]
        spectra, _ = stack(parts, source.axis_tolerance)
        return spectrum_files.of_spectra(path, spectra, [["Format", kind], *layout], [])
    except InputError, MemoryError:
        raise
    except ImportError:
        extra = _EXTRAS.get(kind, "instruments")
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


def _folder(files: list[Path], source: Source, expected: Expected) -> Table:
    name = source.file.name
    limits.check(name, len(files), limits.FILES, "files", "Narrow `file` with a glob.")
    formats = {file: kinds.format_of(file) for file in files}
    chosen = _commonest_readable(name, formats)
    each = source.model_copy(update={"samples_in": "columns"})

    def spectra_in(file: Path) -> Table:
        table = _file(file, each, Expected(), spectrum=True)
        if not (table.ids_are_files and table.matrix):
            raise InputError(f"{file.name}: not a file of spectra. Name one table in `file`.")
        cells = table.matrix.values.size * len(chosen)
        limits.check(name, cells, limits.TABLE_CELLS, "cells, by estimate,")
        return table

    if expected.tolerant:
        table = merged_with_gaps(chosen, spectra_in, source, expected.variables)
    else:
        table = spectrum_files.merged(name, list(map(spectra_in, chosen)), source)
    if rest := sorted(formats.keys() - set(chosen)):
        note = f"{name}: files of another kind are left out: {listing(f.name for f in rest)}."
        if unread := sorted(kinds.UNSUPPORTED & set(formats.values())):
            note += f" plsflow does not read the {' or '.join(unread)} format."
        return replace(table, notes=[*table.notes, note])
    return table


def _commonest_readable(name: str, formats: dict[Path, str]) -> list[Path]:
    """The files of the commonest kind, among the kinds that can hold a spectrum."""
    by_kind: dict[str, list[Path]] = {}
    for file, kind in formats.items():
        suffix = file.suffix.lower()
        if kind in _SPECTRUM_READERS:
            by_kind.setdefault(kind, []).append(file)
        elif kind not in kinds.UNSUPPORTED and not _DOCUMENTS.fullmatch(suffix):
            by_kind.setdefault(suffix, []).append(file)
    ranked = sorted(by_kind.items(), key=lambda entry: -len(entry[1]))
    unread = [file for file, kind in formats.items() if kind in kinds.UNSUPPORTED]
    # A lone table among a vendor's files describes them, and is no spectrum.
    if unread and (not ranked or len(ranked[0][1]) == 1 < len(unread)):
        raise kinds.unsupported(unread[0], formats[unread[0]])
    if not ranked:
        return list(formats)
    (usual, files), *others = ranked
    if others and len(others[0][1]) == len(files):
        raise InputError(
            f"{name}: it holds as many {usual} files as {others[0][0]} files. "
            f"Choose with a glob, as in `file: {name}/*{files[0].suffix}`."
        )
    return files
