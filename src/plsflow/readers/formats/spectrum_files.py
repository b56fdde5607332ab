"""Files that hold one spectrum each, alone or in a folder."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from plsflow.errors import InputError, listing, suggestion
from plsflow.readers.axis import series_in, units_in
from plsflow.readers.formats.stacking import QUANTITIES, Spectra, quantity_in, stack
from plsflow.readers.notation import Floats, Notation, clean, folded
from plsflow.readers.options import Source
from plsflow.readers.table import Matrix, Table

_COMPANION = re.compile(
    r"ref|dark|signal|std|s\.?d\b|err|background|pixel|wave|raman|target|chan\."
)
_QUANTITY = "Quantity"


def of_spectra(path: Path, spectra: Spectra, layout: list[list[str]], notes: list[str]) -> Table:
    """A table of one file's spectra, named after the file."""
    count, stem = len(spectra.matrix.values), clean(path.stem)
    ids = [stem] if count == 1 else [f"{stem}_{number}" for number in range(1, count + 1)]
    if spectra.quantity:
        layout = [*layout, [_QUANTITY, spectra.quantity]]
    return _table(path.name, ids, spectra.matrix, layout, notes)


def one_spectrum(
    path: Path, table: Table, source: Source, required: bool, quantity: str | None
) -> Table | None:
    """The spectrum in a sheet whose first column is the axis. None if it holds several.

    `quantity` is what the lines above the table say was measured.
    """
    if table.axis_name is None:
        return None
    names = [str(n + 1) for n in range(len(table))] if table.ids is None else table.ids.tolist()
    row = _intensity(table.file, names, source.intensity)
    if row is None and table.ids is None and _ends_with_a_quotient(table.numbers):
        row = len(table) - 1
    found = series_in(table.names, range(len(table.names)), table.decimal)
    whole = bool(found) and len(found[0].columns) == len(table.names)
    if not required and (row is None or not whole):
        return None
    if not whole:
        stray = sorted({*range(len(table.names))} - {*(found[0].columns if found else ())})[0]
        raise InputError(
            f'{table.file}: "{table.names[stray]}" in the first column is no position on an axis, '
            "so this is not a spectrum. Correct it, or narrow `file` with a glob such as `*.txt`."
        )
    if row is None:
        raise InputError(
            f"{table.file}: any of the columns {listing(names)} could be the spectrum. "
            f'Name it, as in `intensity: "{names[0]}"`.'
        )
    values = table.take(np.array([row])).checked(found[0].columns, "")
    matrix = Matrix(values, found[0].positions, found[0].units or units_in(table.axis_name))
    layout, notes = list(table.layout), list(table.notes)
    if others := [name for index, name in enumerate(names) if index != row]:
        layout.append(
            ["Spectrum", f'column "{names[row]}", not {listing(others)}; see `intensity`']
        )
    spectra = Spectra(path.name, matrix, quantity_in(names[row]) or quantity)
    return of_spectra(path, spectra, layout, notes)


def merged(name: str, tables: list[Table], source: Source) -> Table:
    """The spectra of several files as one table."""
    parts = [
        Spectra(table.file, table.matrix, _quantity(table)) for table in tables if table.matrix
    ]
    spectra, shift = stack(parts, source.axis_tolerance)
    first = tables[0]
    notes = [note for table in tables for note in table.notes]
    if len(notes) > 3:
        notes = [*first.notes, f"{name}: other files also have rows left out around their spectra."]
    if shift:
        notes.append(f"{name}: the axes differ by up to {shift:.2g}; that of {first.file} is used.")
    ids = [name for table in tables if table.ids is not None for name in table.ids]
    layout = [["Files", f"{len(tables):,}, such as {first.file}"], *first.layout]
    files = [table.file for table in tables for _ in range(len(table))]
    return replace(_table(name, ids, spectra.matrix, layout, notes), place=files.__getitem__)


def _quantity(table: Table) -> str | None:
    return next((text for label, text in table.layout if label == _QUANTITY), None)


def _table(
    file: str, ids: list[str], matrix: Matrix, layout: list[list[str]], notes: list[str]
) -> Table:
    table = Table.of_columns(file, [], len(ids), Notation(), layout=layout, notes=notes)
    return replace(table, matrix=matrix, ids=np.array(ids, object), ids_are_files=True)


def _intensity(file: str, names: list[str], asked: str | None) -> int | None:
    keys = list(map(folded, names))
    if asked is not None:
        if folded(asked) not in keys:
            raise InputError(
                f'{file}: no column "{asked}" for `intensity`. {suggestion(asked, names)}'
            )
        return keys.index(folded(asked))
    if len(names) == 1:
        return 0
    # An instrument writes its result beside raw signals; several samples have names of their own.
    quantities = list(map(quantity_in, names))
    if all(known or _COMPANION.search(key) for known, key in zip(quantities, keys, strict=True)):
        for quantity in QUANTITIES:
            if quantity in quantities:
                return quantities.index(quantity) if quantities.count(quantity) == 1 else None
    return None


def _ends_with_a_quotient(signals: Floats) -> bool:
    """Whether three unnamed signals are a reference, a target, and their ratio or percentage."""
    if len(signals) != 3:
        return False
    first, second, last = signals
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = (second / first, 100 * second / first, first / second, 100 * first / second)
        # Files round their numbers, and where there is no light the ratio is anything.
        return any(np.mean(abs(ratio / last - 1) < 0.02) > 0.5 for ratio in ratios)
