"""From a sheet's cells to a table with one row for each sample."""

from dataclasses import replace
from functools import cache

import numpy as np

from plsflow.errors import InputError, listing
from plsflow.labels import is_monotonic
from plsflow.readers.axis import series_in
from plsflow.readers.layout.cells import Cells
from plsflow.readers.layout.footer import Bottom
from plsflow.readers.layout.header import Top
from plsflow.readers.layout.ids import is_id_name
from plsflow.readers.layout.margins import Margins
from plsflow.readers.layout.orientation import samples_are_columns
from plsflow.readers.layout.sections import chosen_section
from plsflow.readers.layout.turning import turned
from plsflow.readers.notation import Flags, Indices, Texts
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Table, as_run

_MOST_ROWS_LISTED = 30


def tabulate(cells: Cells, layout: list[list[str]], source: Source, expected: Expected) -> Table:
    """Find the header and the samples, and say which rows were left out."""
    listed = np.isin(cells.row_numbers, source.skip_rows or [])
    rows, skipped = np.flatnonzero(~listed), np.flatnonzero(listed)
    if source.header:
        rows = rows[cells.row_numbers[rows] >= source.header]
        if not len(rows) or cells.row_numbers[rows[0]] != source.header:
            raise InputError(f"{cells.file}: row {source.header} is empty. Correct `header`.")
    if not len(rows):
        raise InputError(f"{cells.file}: there is no data in it. Export it again.")
    top = Top(cells, rows)
    header: int | None = int(rows[0])
    start = int(rows[0])
    if not source.header:
        header, start = top.header(expected)
    if source.header is False:
        header = None
        start = start if source.skip_rows is None else int(rows[0])
    above = np.setdiff1d(np.arange(start), skipped)
    if header is not None and (section := chosen_section(cells, rows, header, source.section)):
        (rows, name), above = section, above[:0]
        top, header = Top(cells, rows), int(rows[0])
        layout = [*layout, ["Section", name]]
    body = rows[rows >= start] if header is None else rows[rows > header]
    if not len(body):
        raise InputError(f"{cells.file}: there are no samples below the header. Add some rows.")

    guess = source.skip_rows is None
    below = Bottom(cells, rows).footer(body) if guess else []
    body = body[: len(body) - len(below)]
    second = top.second_headers(body) if guess and header is not None else []
    lenient = expected.tolerant and not source.long
    table, columns = _by_rows(cells, header, body[len(second) :], second, lenient)
    upright, columns = _by_rows(cells, header, body, [], lenient) if second else (table, columns)
    margins = Margins(cells, upright, columns, header, body, above, expected.names)
    in_columns = source.samples_in == "columns"
    if in_columns or (
        not source.samples_in and samples_are_columns(margins, table, source, expected)
    ):
        if upright.faults is not None:
            _by_rows(cells, header, body, [], lenient=False)  # That row is a part of every sample.
        table = turned(margins, source, expected)
        second, above = [], np.setdiff1d(above, list(margins.top))
    layout = [*layout, *table.layout]

    marks = cells.notation
    grouping = f', with "{marks.thousands}" between thousands' if marks.thousands else ""
    layout = [
        *layout,
        ["Decimal mark", ("comma" if marks.decimal == "," else "point") + grouping],
        ["Header", "none" if header is None else f"row {cells.row_numbers[header]}"],
    ]
    left_out: dict[str, Indices | list[int]] = {
        "above the table (`header` overrides this)": above,
        "as a second header (`skip_rows: []` keeps all rows)": second,
        "as notes or totals below the table (`skip_rows: []` keeps all rows)": below,
        "by `skip_rows`": skipped,
    }
    if empty := int(np.ptp(cells.row_numbers[body]) - np.ptp(body)):
        layout.append(["Empty rows", f"{empty:,} inside the table, passed over"])
    notes = list(table.notes)
    for why, some in left_out.items():
        if len(some):
            text = f"{_quote_rows(cells, list(some))} left out {why}"
            layout.append(["Rows left out", text])
            notes.append(f"{cells.file}: {text}.")
    return replace(table, layout=layout, notes=notes)


def _quote_rows(cells: Cells, rows: list[int]) -> str:
    numbers = cells.row_numbers[rows]
    text = cells.first_cell(rows[0])[:40]
    sample = f' ("{text}")' if text else ""
    if len(rows) == 1:
        return f"row {numbers[0]}{sample} is"
    return f"{len(rows):,} rows from row {numbers[0]}{sample} to row {numbers[-1]} are"


def _by_rows(
    cells: Cells, header: int | None, body: Indices, second: list[int], lenient: bool
) -> tuple[Table, Indices]:
    """The table, and the sheet's column behind each of its own."""
    run = as_run(body)
    numbers, words = cells.numbers[run], cells.words[run]
    filled = words.any(axis=0) | ~np.isnan(np.fmax.reduce(numbers))
    faults = None
    if header is None:
        _check_widths(cells, body, int(np.median(cells.widths[body])), 0, "most rows have")
        # An empty column inside the table keeps its place, since position is all that names it.
        used = np.flatnonzero(filled)
        columns = np.arange(used[0], used[-1] + 1) if len(used) else used
        names = [str(position) for position in range(len(columns))]
    else:
        names, ragged = _column_names(cells, header, body, lenient)
        if ragged.any():
            numbers = np.where(
                ragged[:, None] & ~(np.arange(numbers.shape[1]) == 0), np.nan, numbers
            )
            filled = words[~ragged].any(axis=0) | ~np.isnan(np.fmax.reduce(numbers))
            faults = np.where(ragged, "its row has too few or too many cells", "").astype(object)
        for row in second:
            names = _merged_names(names, cells.row(row), cells.notation.decimal)
        columns = np.flatnonzero(filled | np.array([bool(name) for name in names]))
        names = [names[column] for column in columns]

    @cache
    def text(column: int) -> Texts:
        return cells.column(int(columns[column]))[run]

    table = Table(
        cells.file,
        names,
        numbers[:, as_run(columns)],
        words[:, as_run(columns)],
        text,
        lambda row: f"row {cells.row_numbers[body[row]]}",
        notation=cells.notation,
        faults=faults,
        has_header=header is not None,
        top_text=lambda column: cells.column_top(int(columns[column]))[body[0] :],
    )
    return table, columns


def _column_names(
    cells: Cells, header: int, body: Indices, lenient: bool
) -> tuple[list[str], Flags]:
    """The names, and the ragged rows. Those are refused, unless lenient and most rows are whole."""
    names, width = cells.row(header), int(cells.widths[header])
    if (cells.widths[body] == width + 1).all() and _has_row_names(cells, names[0], body, width):
        return ["", *names[:-1]], np.zeros(len(body), bool)
    least = 1 + max((column for column, name in enumerate(names) if name), default=0)
    ragged = _ragged(cells, body, width, least)
    if not lenient or ragged.mean() > 0.5:
        _check_widths(cells, body, width, least, "the header has")
    return names, ragged


def _merged_names(names: list[str], below: list[str], decimal: str) -> list[str]:
    """The header, completed by a second one. An axis below gives better names than NIR or V1."""

    def axis_columns(labels: list[str]) -> set[int]:
        found = series_in(labels, range(len(labels)), decimal)
        axis = found and found[0].is_axis() and is_monotonic(found[0].positions)
        return set(found[0].columns.tolist()) if axis else set()

    lower = set() if axis_columns(names) else axis_columns(below)
    return [below[i] if i in lower else name or below[i] for i, name in enumerate(names)]


def _has_row_names(cells: Cells, first_name: str, body: Indices, last: int) -> bool:
    """Whether rows one cell longer than the header start with a name, as R writes them."""
    if not (cells.words[body, last] | ~np.isnan(cells.numbers[body, last])).any():
        return False
    # If the first name plainly belongs to the first cell, the extra cell is elsewhere.
    text_then_number = cells.words[body, 0].all() and not cells.words[body, 1].any()
    measured = text_then_number or (cells.numbers[body, 1] % 1 > 0).any()
    distinct = len(set(cells.column(0)[body])) == len(body)
    named = not (cells.numbers[body, 0] % 1 > 0).any()
    return distinct and named and not (measured and is_id_name(first_name))


def _ragged(cells: Cells, body: Indices, width: int, least: int) -> Flags:
    beyond = cells.words[body, width:] | ~np.isnan(cells.numbers[body, width:])
    return np.asarray((cells.widths[body] < (least or width)) | beyond.any(axis=1))


def _check_widths(cells: Cells, body: Indices, width: int, least: int, whose: str) -> None:
    ragged = body[_ragged(cells, body, width, least)]
    if len(ragged):
        number, count = cells.row_numbers[ragged[0]], cells.widths[ragged[0]]
        more = (
            f" Rows {listing(cells.row_numbers[ragged[1:]], 3)} differ too."
            if ragged[1:].any()
            else ""
        )
        more = more.replace('"', "")
        few = len(ragged) <= min(_MOST_ROWS_LISTED, len(body) / 2)
        skip = f"; or set `skip_rows: {cells.row_numbers[ragged].tolist()}`" if few else ""
        raise InputError(
            f"{cells.file}, row {number}: a ragged row, with {count:,} cells where {whose} "
            f"{width:,}.{more} Give each sample one whole line, not wrapped and with no separator "
            f"inside a cell{skip}, or correct `separator` or `header`."
        )
