"""JCAMP-DX, Galactic SPC and Bruker OPUS files, through the libraries of the instruments extra."""

import contextlib
import io
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np

from plsflow.errors import InputError, suggestion
from plsflow.readers.axis import nearest, units_in
from plsflow.readers.options import Source
from plsflow.readers.table import Matrix

# The results of a measurement, as opposed to its interferograms, phases and single beams.
_OPUS_RESULTS = ("a", "t", "r", "atr", "km", "logr", "ra", "e", "pas", "sm")
_Spectra = tuple[Matrix, list[list[str]]]


def read_jcamp(path: Path, source: Source) -> _Spectra:
    """The spectra of a simple or compound JCAMP-DX file."""
    import jcamp

    # The library prints its failed checks and carries on.
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        content = jcamp.readfile(str(path))
    faults = [line for line in printed.getvalue().splitlines() if not line.startswith("X-Check")]
    blocks = [block for block in content.get("children") or [content] if len(block["y"])]
    if faults or not blocks:
        raise ValueError(faults[0] if faults else "it holds no XYDATA or XYPOINTS")
    units = units_in(str(blocks[0].get("xunits", "")))
    spectra = [Matrix(np.atleast_2d(block["y"]), block["x"], units) for block in blocks]
    return _stacked(path, spectra, source), [["Quantity", str(blocks[0].get("yunits", "unknown"))]]


def read_spc(path: Path, source: Source) -> _Spectra:
    """The spectra of an SPC file."""
    import spc_io

    # It warns of a file with no date, which is of no use here.
    logging.getLogger("spc_io").setLevel(logging.ERROR)
    with path.open("rb") as file:
        content = spc_io.SPC.from_bytes_io(file)
    units = units_in(content.xtype)
    spectra = [Matrix(np.atleast_2d(part.yarray), part.xarray, units) for part in content]
    return _stacked(path, spectra, source), []


def read_opus(path: Path, source: Source) -> _Spectra:
    """The result block of an OPUS file, or the block that `matrix` names."""
    import brukeropus

    content = brukeropus.read_opus(str(path))
    keys = content.all_data_keys
    result = next((key for key in _OPUS_RESULTS if key in keys), "a")
    key = (source.matrix or result).lower()
    if key not in keys:
        raise InputError(f'{path.name}: no block "{key}". Set `matrix`. {suggestion(key, keys)}')
    block = getattr(content, key)
    spectra = Matrix(np.atleast_2d(block.y), block.x, units_in(block.dxu))
    chosen = f"{key} ({block.label}), of {', '.join(keys)}; choose another with `matrix`"
    return _stacked(path, [spectra], source), [["Block", chosen]]


READERS: dict[str, Callable[[Path, Source], _Spectra]] = {
    "JCAMP-DX": read_jcamp,
    "Galactic SPC": read_spc,
    "Bruker OPUS": read_opus,
}


def stack(spectra: list[tuple[str, Matrix]], tolerance: float) -> tuple[Matrix, float]:
    """Named spectra on the axis of the first, and the largest difference between the axes."""
    first_name, first = spectra[0]
    axis, largest, rows = first.labels.astype(float), 0.0, []
    for name, matrix in spectra:
        own, columns = matrix.labels.astype(float), np.arange(len(axis))
        if not np.array_equal(own, axis):
            columns = nearest(own, axis, tolerance)
        units = {matrix.units, first.units} - {None}
        if len(own) != len(axis) or (columns < 0).any() or len(units) > 1:
            raise InputError(
                f"{name} and {first_name} are on different axes: {_span(matrix)} against "
                f"{_span(first)}. Export them on one axis or, if they differ by less than half "
                "a step, set `axis_tolerance: 0.5`."
            )
        largest = max(largest, float(abs(own[columns] - axis).max()))
        rows.append(np.asarray(matrix.values, float)[:, columns])
    return Matrix(np.concatenate(rows), axis, first.units), largest


def _stacked(path: Path, spectra: list[Matrix], source: Source) -> Matrix:
    named = [(f"{path.name}, spectrum {n}", matrix) for n, matrix in enumerate(spectra, 1)]
    return stack(named, source.axis_tolerance)[0]


def _span(matrix: Matrix) -> str:
    ends = f"from {matrix.labels[0]:g} to {matrix.labels[-1]:g} {matrix.units or ''}"
    return f"{len(matrix.labels):,} points {ends}".strip()
