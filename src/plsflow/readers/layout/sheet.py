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
from plsflow.readers.layout.orientation import samples_are_columns
from plsflow.readers.notation import Indices, Texts
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Table, as_run


def tabulate(cells: Cells, layout: list[list[str]], source: Source, expected: Expected) -> Table:
    """Find the header and the samples, and say which rows were left out."""
    rows = np.flatnonzero(~np.isin(cells.row_numbers, source.skip_rows or []))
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
    body = rows[rows >= start] if header is None else rows[rows > header]
    if not len(body):
        raise InputError(f"{cells.file}: there are no samples below the header. Add some rows.")

    guess = source.skip_rows is None
    below = Bottom(cells, rows).footer(body) if guess else []
    body = body[: len(body) - len(below)]
    second = top.second_headers(body) if guess and header is not None else []
    table, _ = _by_rows(cells, header, body[len(second) :], second)
    turned = source.samples_in == "columns"
    if turned or (source.samples_in is None and samples_are_columns(table, expected)):
        table = _by_columns(cells, *_by_rows(cells, header, body, []), body)
        second, layout = [], [*layout, ["Samples in", "columns"]]

    marks = cells.notation
    grouping = f', with "{marks.thousands}" between thousands' if marks.thousands else ""
    layout = [
        *layout,
        ["Decimal mark", ("comma" if marks.decimal == "," else "point") + grouping],
        ["Header", "none" if header is None else f"row {cells.row_numbers[header]}"],
    ]
    skipped = np.flatnonzero(np.isin(cells.row_numbers, source.skip_rows or []))
    left_out: dict[str, Indices | list[int]] = {
        "above the table (`header` overrides this)": np.setdiff1d(np.arange(start), skipped),
        "as a second header (`skip_rows: []` keeps all rows)": second,
        "as notes or totals below the table (`skip_rows: []` keeps all rows)": below,
        "by `skip_rows`": skipped,
    }
    if empty := int(np.ptp(cells.row_numbers[body]) - np.ptp(body)):
        layout.append(["Empty rows", f"{empty:,} inside the table, passed over"])
    notes = []
    if table.axis_name is not None and source.samples_in is None and len(table) > 1:
        notes.append(
            f"{cells.file}: each column is read as a sample (`samples_in` overrides this)."
        )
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
    cells: Cells, header: int | None, body: Indices, second: list[int]
) -> tuple[Table, Indices]:
    """The table, and the sheet's column behind each of its own."""
    run = as_run(body)
    numbers, words = cells.numbers[run], cells.words[run]
    filled = words.any(axis=0) | ~np.isnan(np.fmax.reduce(numbers))
    if header is None:
        _check_widths(cells, body, int(np.median(cells.widths[body])), 0, "most rows have")
        # An empty column inside the table keeps its place, since position is all that names it.
        used = np.flatnonzero(filled)
        columns = np.arange(used[0], used[-1] + 1) if len(used) else used
        names = [str(position) for position in range(len(columns))]
    else:
        names = _column_names(cells, header, body)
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
        decimal=cells.notation.decimal,
        has_header=header is not None,
        top_text=lambda column: cells.column_top(int(columns[column]))[body[0] :],
    )
    return table, columns


def _column_names(cells: Cells, header: int, body: Indices) -> list[str]:
    names, width = cells.row(header), int(cells.widths[header])
    if (cells.widths[body] == width + 1).all() and _has_row_names(cells, names[0], body, width):
        return ["", *names[:-1]]
    last = max((column for column, name in enumerate(names) if name), default=0)
    _check_widths(cells, body, width, last + 1, "the header has")
    return names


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


def _check_widths(cells: Cells, body: Indices, width: int, least: int, whose: str) -> None:
    beyond = cells.words[body, width:] | ~np.isnan(cells.numbers[body, width:])
    ragged = body[(cells.widths[body] < (least or width)) | beyond.any(axis=1)]
    if len(ragged):
        number, count = cells.row_numbers[ragged[0]], cells.widths[ragged[0]]
        more = (
            f" Rows {listing(cells.row_numbers[ragged[1:]], 3)} differ too."
            if ragged[1:].any()
            else ""
        )
        more = more.replace('"', "")
        raise InputError(
            f"{cells.file}, row {number}: a ragged row, with {count:,} cells where {whose} "
            f"{width:,}.{more} Give each sample one whole line, not wrapped and with no separator "
            f"inside a cell; or set `skip_rows: [{number}]`, or correct `separator` or `header`."
        )


def _by_columns(cells: Cells, upright: Table, columns: Indices, body: Indices) -> Table:
    """Turn a table whose first column names the variables."""
    # An unnamed column of words is a remark in the margin.
    has_numbers = ~np.isnan(np.fmax.reduce(upright.numbers))
    samples = np.array(
        [c for c, name in enumerate(upright.names) if c and (name or has_numbers[c])], np.intp
    )
    names = upright.text(0).tolist()
    ids = np.array(upright.names, object)[samples]
    for column in samples.tolist():
        same_name = upright.names[column] == upright.names[0] != ""
        if same_name or np.array_equal(upright.numbers[:, column], upright.numbers[:, 0]):
            raise InputError(
                f"{cells.file}, column {columns[column] + 1}: the axis column is repeated, so "
                "these are spectra pasted side by side. Keep one axis column and one column for "
                "each sample, or save each spectrum in a file of its own."
            )

    @cache
    def text(variable: int) -> Texts:
        return np.array(cells.row(int(body[variable])), object)[columns[samples]]

    return Table(
        cells.file,
        names,
        upright.numbers[:, as_run(samples)].T,
        upright.words[:, as_run(samples)].T,
        text,
        lambda sample: f'column "{ids[sample] or samples[sample] + 1}"',
        decimal=upright.decimal,
        ids=ids if upright.has_header else None,
        axis_name=upright.names[0] if upright.has_header else "",
    )
