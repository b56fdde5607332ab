"""One entry under `datasets` that stands for many: a glob, or a sample sheet."""

import csv
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from plsflow.config.text import parse_value, read_text
from plsflow.errors import InputError
from plsflow.readers.paths import expand

FAMILY_KEYS = {
    "each_file": "In place of `file`: a folder or glob, of which each file is a dataset.",
    "each_row": "A CSV sample sheet, of which each row is a dataset and each column a key.",
}


class Member(NamedTuple):
    """A dataset's keys, and where the user gave them."""

    name: str
    keys: dict[str, Any]
    place: str


def members(entry: Member, base: Path) -> list[Member]:
    """The datasets that an entry stands for. Its other keys are shared by all of them."""
    shared = {key: value for key, value in entry.keys.items() if key not in FAMILY_KEYS}
    ways = [key for key in FAMILY_KEYS if key in entry.keys]
    if not ways:
        return [entry]
    if len(ways) > 1 or {"each_file", "file"} <= set(entry.keys):
        raise InputError(f"{entry.place}: give only one of `file`, `each_file` and `each_row`.")
    path = base / Path(str(entry.keys[ways[0]])).expanduser()
    found = _files(path, base, entry.place) if ways == ["each_file"] else _rows(path)
    return [member._replace(keys=shared | member.keys) for member in found]


def _files(pattern: Path, base: Path, place: str) -> Iterator[Member]:
    files = expand(pattern)
    common = os.path.commonpath([file.parent for file in files])
    for file in files:
        # `*/spectra.csv` needs its folders in the name, to tell the files apart.
        name = "-".join(file.relative_to(common).with_suffix("").parts)
        yield Member(name, {"file": os.path.relpath(file, base)}, place)


def _rows(sheet: Path) -> Iterator[Member]:
    text = read_text(sheet)
    # The header holds only keys, so any of these marks in it is the separator.
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    table = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = [(table.line_num, [cell.strip() for cell in row]) for row in table if any(row)]
    if len(rows) < 2:
        raise InputError(f"{sheet}: no datasets. Put keys in the first row, and a dataset in each.")
    header = [key.casefold() for key in rows[0][1]]
    if repeated := next((key for key in header if key and header.count(key) > 1), None):
        raise InputError(f'{sheet}: the column "{repeated}" is given twice. Remove one.')
    for line, cells in rows[1:]:
        place = f"{sheet}, row {line}"
        if any(cells[len(header) :]):
            raise InputError(f'{place}: more cells than columns. Quote lists: "[fat, protein]".')
        keys = {key: cell for key, cell in zip(header, cells, strict=False) if cell}
        name = keys.pop("name", None) or Path(keys.get("file", f"row {line}")).stem
        yield Member(name, {key: parse_value(cell, place) for key, cell in keys.items()}, place)
