"""A sheet of an Excel or OpenDocument workbook, as cells."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from plsflow.errors import InputError, listing, suggestion
from plsflow.labels import spell
from plsflow.readers import limits
from plsflow.readers.layout.cells import Cells
from plsflow.readers.notation import Notation, folded
from plsflow.readers.options import Source
from plsflow.readers.table import Expected

_Rows = list[list[Any]]
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_MEND = "Clear the unused cells, or save the sheet as CSV."


def read_cells(path: Path, source: Source, expected: Expected) -> tuple[Cells, list[list[str]]]:
    """The cells of the named sheet, or of the first with numbers or with the expected responses."""
    holding = () if expected.predictors else expected.names
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            chosen = _choose_sheet(path.name, book, source.sheet, holding)
            sheet, rows = chosen.name, _rows(chosen, expected)
            others = [name for name in book.sheet_names if name != sheet]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name}: cannot be opened as a workbook ({error}). "
            "Save it again as xlsx or CSV, without a password."
        ) from None
    typed = (cell for row in rows[1:200] for cell in row[:200] if isinstance(cell, str))
    notation = Notation.detect(typed, source)
    lines = ([_text(cell, notation.decimal) for cell in row] for row in rows)
    label = f'{path.name}, sheet "{sheet}"' if others else path.name
    layout = [["Format", "workbook"], ["Sheet", sheet + " (`sheet` picks another)" * bool(others)]]
    if others:
        layout.append(["Other sheets", listing(others)])
    return Cells.of_rows(label, lines, notation), layout


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        limits.check(path.name, path.stat().st_size, limits.WORKBOOK_BYTES, "bytes", _MEND)
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(path.name, unpacked, limits.WORKBOOK_BYTES, "bytes unpacked", _MEND)
        # Calamine allocates the whole rectangle, so one far cell could exhaust the memory.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as member:
                    corner = _DIMENSION.search(member.read(4096))
                # The stated size includes cells that are only formatted, and those are not loaded.
                if corner and _width(corner[1]) * int(corner[2]) > limits.WORKBOOK_CELLS:
                    with archive.open(name) as member:
                        _check_filled_size(path.name, member)


def _check_filled_size(file: str, sheet: IO[bytes]) -> None:
    width, height, text = 0, 0, b""
    while block := sheet.read(1 << 22):
        # The overlap holds any cell that two blocks share.
        text = text[-200:] + block
        if cells := _FILLED_CELL.findall(text):
            width = max(width, *map(_width, {letters for letters, _ in cells}))
            height = max(height, *(int(row) for _, row in cells))
        limits.check(file, width * height, limits.WORKBOOK_CELLS, "cells in a sheet", _MEND)


def _width(letters: bytes) -> int:
    """The number of a column such as AB."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _choose_sheet(
    file: str, book: CalamineWorkbook, wanted: str | None, holding: Sequence[str]
) -> CalamineSheet:
    names = book.sheet_names
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {folded(name): name for name in names}
        if folded(wanted) not in known:
            raise InputError(f'{file}: no sheet "{wanted}". {suggestion(wanted, names)}')
        return book.get_sheet_by_name(known[folded(wanted)], load_merged_cells=True)

    columns = set(map(folded, holding))
    best, best_merit = None, (False, False, False)
    for entry in book.sheets_metadata:
        if entry.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(entry.name, load_merged_cells=True)
            rows = sheet.to_python(skip_empty_area=False, nrows=100, preserve_errors=True)
            top = [[_text(cell, ".") for cell in row[:200]] for row in rows]
            numeric = sum(sum(bool(re.match(r"-?\d", cell)) for cell in row) > 1 for row in top)
            named = not columns or any(folded(cell) in columns for row in top for cell in row)
            merit = (named, numeric > 1, any(map(any, top)))
            if best is None or merit > best_merit:
                best, best_merit = sheet, merit
            if all(merit):
                break
    return book.get_sheet_by_index(0, load_merged_cells=True) if best is None else best


def _rows(sheet: CalamineSheet, expected: Expected) -> _Rows:
    """The sheet's cells, with the value of each merged cell in the places that it covers."""
    rows: _Rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return rows
    wanted = set(map(folded, expected.names))
    for (top, left), (bottom, right) in merged:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value = rows[top][left]
        # Text across columns is a title, unless its row is named as a response or a group.
        row_name = next((str(cell) for cell in rows[top][:left] if cell != ""), "")
        across = not isinstance(value, str) or folded(row_name) in wanted
        for row in rows[top : bottom + 1]:
            # A row with nothing of its own only makes the one above it taller.
            if any(cell != "" for cell in row):
                stop = min(right + 1, len(row)) if across else left + 1
                row[left:stop] = [value] * (stop - left)
    return rows


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return spell(cell).replace(".", decimal)
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\n", " ")
