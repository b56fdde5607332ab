"""A table as an Excel workbook, in which users' text stays text."""

from pathlib import Path

import pandas as pd

from plsflow import storage
from plsflow.errors import InputError

_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384
_OTHER_KINDS = {".xls", ".xlsm", ".xlsb", ".ods", ".nc", ".parquet", ".json", ".mat"}


def is_workbook(path: Path | None) -> bool:
    """False for CSV. A name that promises any other kind of file is refused."""
    suffix = path.suffix.casefold() if path else ""
    if suffix in _OTHER_KINDS:
        raise InputError(
            f"{path}: plsflow writes no {suffix} table. End the name in .csv or .xlsx."
        )
    return suffix == ".xlsx"


def write_workbook(table: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise InputError(f"{path}: this table is larger than a sheet can be. Write a .csv file.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with storage.replacing(path) as temporary, xlsxwriter.Workbook(temporary, options) as book:
        sheet = book.add_worksheet()
        # Even with those options, {=...} would be taken for a formula.
        sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
        sheet.write_row(0, 0, map(str, table.columns), book.add_format({"bold": True}))
        cells = table.astype(object).where(table.notna(), None)
        for row, values in enumerate(cells.itertuples(index=False), start=1):
            sheet.write_row(row, 0, values)
        sheet.freeze_panes(1, 1)
        sheet.autofit()
