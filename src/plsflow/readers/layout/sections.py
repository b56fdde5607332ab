"""Exports that stack several tables in one sheet, each under a header of its own."""

from dataclasses import dataclass

import numpy as np

from plsflow.errors import InputError, listing, suggestion
from plsflow.readers.layout.cells import Cells
from plsflow.readers.notation import FAILED_MEASUREMENT, Indices, folded

_MOST_SECTIONS = 200


@dataclass(frozen=True)
class _Section:
    """`start` and `header` are places in the list of rows: of the title, if any, and the header."""

    title: str
    start: int
    header: int


def chosen_section(
    cells: Cells, rows: Indices, header: int, asked: str | None
) -> tuple[Indices, str] | None:
    """The rows of the section that was asked for and its name, or None for a single table."""
    first = int(np.searchsorted(rows, header))
    sections = [_section(cells, rows, place) for place in (first, *_headers(cells, rows, first))]
    if len(sections) == 1:
        return None
    titles = [section.title for section in sections]
    titled = all(titles) and len({*map(folded, titles)}) == len(titles)
    names = titles if titled else [str(number) for number in range(1, len(sections) + 1)]
    if asked is None:
        raise _stacked(cells, rows, sections, names, titled)
    known = {str(index + 1): index for index in range(len(names))}
    known |= {folded(name): index for index, name in enumerate(names)}
    if (index := known.get(folded(asked))) is None:
        raise InputError(f'{cells.file}: no section "{asked}". {suggestion(asked, names)}')
    stop = sections[index + 1].start if index + 1 < len(sections) else len(rows)
    return rows[sections[index].header : stop], names[index]


def _headers(cells: Cells, rows: Indices, first: int) -> list[int]:
    """The places of later headers: the first one again, or new names after a blank row."""
    header, later = rows[first], rows[first + 1 : -1]
    last = int(np.flatnonzero(cells.words[header] | np.isfinite(cells.numbers[header]))[-1])
    if cells.words[header, last]:
        alike = cells.words[later, last] & ~np.isfinite(cells.numbers[later, max(last - 1, 0)])
    else:
        alike = cells.numbers[later, last] == cells.numbers[header, last]
    suspects = later[alike]
    suspects = suspects[(cells.words[suspects] == cells.words[header]).all(axis=1)]
    names = cells.row(header) if len(suspects) else []
    found = {row for row in suspects[:_MOST_SECTIONS].tolist() if cells.row(row) == names}
    gaps = rows[first + 1 :][np.diff(cells.row_numbers[rows[first:]]) > 1][:_MOST_SECTIONS]
    for row in gaps[gaps > header + 2].tolist():
        found |= {near for near in (row, row + 1) if _starts_table(cells, near)}
    return list(np.flatnonzero(np.isin(rows, list(found)))) if found else []


def _starts_table(cells: Cells, row: int) -> bool:
    """Whether a row is distinct names, over some rows of numbers."""
    below = np.isfinite(cells.numbers[row + 1 : row + 6])
    numeric = np.flatnonzero(np.logical_and.reduce(below))
    if len(below) < 5 or len(numeric) < 2 or not cells.words[row, numeric].all():
        return False
    names = np.array(cells.row(row), object)[numeric]
    return len(set(names)) == len(names) and not any(map(FAILED_MEASUREMENT.fullmatch, names))


def _section(cells: Cells, rows: Indices, header: int) -> _Section:
    if header:
        above, names = (list(filter(None, cells.row(rows[at]))) for at in (header - 1, header))
        worded = not np.isfinite(cells.numbers[rows[header - 1]]).any()
        if worded and 0 < len(above) <= min(2, len(names) - 1):
            return _Section(above[-1].rstrip(":"), header - 1, header)
    return _Section("", header, header)


def _stacked(
    cells: Cells, rows: Indices, sections: list[_Section], names: list[str], titled: bool
) -> InputError:
    headers = [int(rows[section.header]) for section in sections]
    numbers = cells.row_numbers[headers].tolist()
    choose = f'Choose one, as in `section: "{names[0]}"`.'
    if titled:
        return InputError(f"{cells.file}: it stacks the sections {listing(names, 30)}. {choose}")
    if all(cells.row(header) == cells.row(headers[0]) for header in headers):
        titles = [int(cells.row_numbers[rows[s.start]]) for s in sections[1:] if s.title]
        return InputError(
            f"{cells.file}, row {numbers[1]}: the header is repeated, so there are {len(names)} "
            f"sections. {choose} If they hold the same quantities for more samples, set "
            f"`skip_rows: {sorted(numbers[1:] + titles)}`."
        )
    starts = ", ".join(map(str, numbers[:30]))
    return InputError(f"{cells.file}: it stacks {len(names)} tables, from rows {starts}. {choose}")
