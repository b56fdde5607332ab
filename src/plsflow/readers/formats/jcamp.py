"""JCAMP-DX files: every spectrum of every block, checked against what its labels promise."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from plsflow.readers import limits
from plsflow.readers.axis import units_in
from plsflow.readers.formats import jcamp_lines
from plsflow.readers.formats.jcamp_lines import Line
from plsflow.readers.formats.stacking import Spectra, quantity_in
from plsflow.readers.notation import Floats
from plsflow.readers.options import Source
from plsflow.readers.table import Matrix

_TABLES = ("XYDATA", "XYPOINTS", "PEAKTABLE", "DATATABLE")
# The symbols of a table's two variables, in (X++(Y..Y)) or (XY..XY).
_FORM = re.compile(r"\((?P<x>\w+)\+\+\((?P<y>\w+)\.\.|\((?P<pair>\w\w)\.\.")
# NTUPLES list under one label, for all variables, what a simple block has a label each for.
_LISTED = {
    "x": {"FIRST": "FIRSTX", "LAST": "LASTX", "FACTOR": "XFACTOR", "UNITS": "XUNITS"},
    "y": {"FACTOR": "YFACTOR", "UNITS": "YUNITS", "VARDIM": "NPOINTS"},
}


@dataclass(frozen=True)
class _Table:
    kind: str
    form: str
    line_number: int
    labels: Mapping[str, str]
    lines: list[Line] = field(default_factory=list)

    @property
    def lists_peaks(self) -> bool:
        return self.kind == "PEAKTABLE" or self.form.endswith("PEAKS")


def read(path: Path, source: Source) -> tuple[list[Spectra], list[list[str]]]:
    """The spectra of a simple or compound file. Of complex spectra, the real part."""
    limits.check(path.name, path.stat().st_size, 8 * limits.TABLE_CELLS, "bytes")
    # The format is ASCII. Titles in other encodings do occur, and are not used.
    text = path.read_text(encoding="ascii", errors="ignore").partition("\x1a")[0]
    tables = [table for table in _tables(text) if "(I..I)" not in table.form]
    tables = [table for table in tables if not table.lists_peaks] or tables
    if not tables:
        raise ValueError("it holds no XYDATA or XYPOINTS")
    spectra: list[Spectra] = []
    cells = 0
    for table in tables:
        spectra.append(_spectrum(path.name, table))
        cells += spectra[-1].matrix.values.size
        limits.check(path.name, cells, limits.TABLE_CELLS, "cells")
    return spectra, []


def _tables(text: str) -> Iterator[_Table]:
    """Each table with its block's labels. Its lines are filled in as the file is read on."""
    blocks: list[dict[str, str]] = [{}]
    label, table = "", None
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("$$")[0].strip()
        if line.startswith("##"):
            name, _, value = line[2:].partition("=")
            label, table = re.sub(r"[\s/_-]", "", name).upper(), None
            if label == "TITLE":
                blocks.append({})
            elif label == "END" and len(blocks) > 1:
                blocks.pop()
            elif label in _TABLES:
                # A label above the table comes first, since each page may set it anew.
                labels = ChainMap(dict(blocks[-1]), blocks[-1])
                table = _Table(label, "".join(value.upper().split()), number, labels)
                yield table
            else:
                blocks[-1][label] = value.strip()
        elif line and table:
            table.lines.append((number, line))
        elif line and label in blocks[-1]:
            blocks[-1][label] += " " + line
    if table and not text.endswith("\n"):
        raise ValueError("it is cut off in the middle of a line")


def _spectrum(file: str, table: _Table) -> Spectra:
    place = f"the table at line {table.line_number}"
    if not (form := _FORM.match(table.form)):
        raise ValueError(f"{place} has the form {table.form}, not (X++(Y..Y)) or (XY..XY)")
    labels = table.labels
    if table.kind == "DATATABLE":
        labels = {**_of_page(labels, *(form["pair"] or (form["x"], form["y"]))), **labels}

    def number(label: str, default: float | None = None) -> float:
        text = labels.get(label, "").replace(",", ".")
        if re.fullmatch(jcamp_lines.NUMBER, text.strip()):
            return float(text)
        if text or default is None:
            raise ValueError(f"{place} has no number for {label}")
        return default

    if form["pair"]:
        x, y = _pairs(table.lines)
        x, count = x * number("XFACTOR", 1), int(number("NPOINTS", len(y)))
    else:
        count = int(number("NPOINTS"))
        limits.check(file, count, limits.VARIABLES, "points in a spectrum", "Export fewer.")
        decoded = jcamp_lines.decode(table.lines, count)
        x, y = np.linspace(number("FIRSTX"), number("LASTX"), count), decoded.values
    if len(y) != count or not count:
        raise ValueError(f"{place} has {len(y):,} points, and NPOINTS is {count:,}")
    if not form["pair"]:
        _check_positions(decoded, x, number("XFACTOR", 1))
    matrix = Matrix(y[None] * number("YFACTOR", 1), x, units_in(labels.get("XUNITS", "")))
    quantity = labels.get("YUNITS", "").strip().lower()
    return Spectra(file, matrix, quantity_in(quantity) or quantity or None)


def _of_page(labels: Mapping[str, str], x: str, y: str) -> dict[str, str]:
    """A page of NTUPLES, described by the labels of a simple block."""
    symbols = "".join(labels.get("SYMBOL", "").upper().split()).split(",")
    described = {}
    for role, symbol in (("x", x), ("y", y)):
        for listed, simple in _LISTED[role].items():
            entries = dict(zip(symbols, labels.get(listed, "").split(","), strict=False))
            described[simple] = entries.get(symbol, "").strip()
    return described


def _pairs(lines: list[Line]) -> tuple[Floats, Floats]:
    numbers: list[float] = []
    for line_number, text in lines:
        try:
            numbers += jcamp_lines.plain_numbers(text)
        except ValueError as error:
            raise ValueError(f"line {line_number}: {error}") from None
        if len(numbers) % 2 or np.isnan(numbers[-2:-1]).any():
            raise ValueError(f"line {line_number}: it does not hold pairs of X and Y")
    return np.array(numbers[::2]), np.array(numbers[1::2])


def _check_positions(decoded: jcamp_lines.Decoded, axis: Floats, factor: float) -> None:
    """Each line's X must be where its first value falls on the axis."""
    step = abs(axis[-1] - axis[0]) / max(len(axis) - 1, 1)
    expected, found = axis.take(decoded.line_starts, mode="clip"), decoded.line_x * factor
    # Writers round X to a whole number, and some count from the point before.
    astray = abs(found - expected) > 1.5 * step + abs(factor)
    if astray.any():
        line = int(astray.argmax())
        raise ValueError(
            f"line {decoded.line_numbers[line]}: it starts at {found[line]:g}, but FIRSTX, LASTX "
            f"and NPOINTS put it at {expected[line]:g}"
        )
