"""A sheet of an Excel or OpenDocument workbook, as cells."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from plsflow.errors import InputError, listing, suggestion
from plsflow.labels import spell
from plsflow.readers import limits
from plsflow.readers.layout.cells import Cells, as_line
from plsflow.readers.notation import Notation, folded
from plsflow.readers.options import Source

_Rows = Sequence[Sequence[Any]]
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_MEND = "Clear the unused cells, or save the sheet as CSV."


def read_cells(path: Path, source: Source, holding: Sequence[str]) -> tuple[Cells, list[list[str]]]:
    """The cells of the named sheet, or of the first with numbers or with a `holding` column."""
    try:
        _check_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheet, rows = _choose_sheet(path.name, book, source.sheet, holding)
            others = [name for name in book.sheet_names if name != sheet]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name}: cannot be opened as a workbook ({error}). "
            "Save it again as xlsx or CSV, without a password."
        ) from None
    typed = (cell for row in rows[1:200] for cell in row[:200] if isinstance(cell, str))
    notation = Notation.detect(typed, source)
    lines = [as_line([_text(cell, notation.decimal) for cell in row], "\t") for row in rows]
    label = f'{path.name}, sheet "{sheet}"' if others else path.name
    layout = [["Format", "workbook"], ["Sheet", sheet]]
    if others:
        layout.append(["Other sheets", f"{listing(others)}; choose one with `sheet`"])
    return Cells(label, lambda: iter(lines), "\t", notation, len(lines)), layout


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
                if corner:
                    width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                    cells = width * int(corner[2])
                    limits.check(path.name, cells, limits.WORKBOOK_CELLS, "cells in a sheet", _MEND)


def _choose_sheet(
    file: str, book: CalamineWorkbook, wanted: str | None, holding: Sequence[str]
) -> tuple[str, _Rows]:
    def rows_of(name: str) -> _Rows:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False, preserve_errors=True)

    names = book.sheet_names
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {folded(name): name for name in names}
        if folded(wanted) not in known:
            raise InputError(f'{file}: no sheet "{wanted}". {suggestion(wanted, names)}')
        return known[folded(wanted)], rows_of(known[folded(wanted)])

    columns = set(map(folded, holding))
    best: tuple[tuple[bool, ...], str, _Rows] = ((), names[0], [])
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            rows = rows_of(sheet.name)
            top = [[_text(cell, ".") for cell in row[:200]] for row in rows[:100]]
            numeric = sum(sum(bool(re.match(r"-?\d", cell)) for cell in row) > 1 for row in top)
            named = not columns or any(folded(cell) in columns for row in top for cell in row)
            merit = (named, numeric > 1, any(map(any, top)))
            if merit > best[0]:
                best = (merit, sheet.name, rows)
            if all(merit):
                break
    return best[1], best[2]


def _text(cell: object, decimal: str) -> str:
    if isinstance(cell, float):
        return spell(cell).replace(".", decimal)
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\n", " ")
