"""Delimited text: its encoding, its separator and its lines."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

import chardet

from plsflow.errors import InputError
from plsflow.readers import limits
from plsflow.readers.layout.cells import ESCAPED, Cells, as_line
from plsflow.readers.notation import Notation
from plsflow.readers.options import Source

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5hkscs", "cp949"),
)
_ENCODING_BYTES = 4_000_000
_BLOCK = 1 << 17
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_QUOTED = re.compile(r'"[^"]*"')


def read_cells(path: Path, source: Source) -> tuple[Cells, list[list[str]]]:
    """The cells of a text file, and how its text was understood."""
    encoding = source.encoding or _encoding(path)
    try:
        head = _head(path, encoding)
        named = {name: mark for mark, name in _SEPARATORS.items()}
        given = source.separator and named.get(source.separator, source.separator)
        separator = given or _separator(head)
        rows = _likely_rows(path, head, separator)
        lines = partial(_lines, path, encoding, separator)
        notation = Notation.detect(_sample(lines(), len(head), separator), source, separator)
        cells = Cells(path.name, lines, separator, notation, rows)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path.name}: cannot be read as {encoding} text ({error}). "
            "Name its encoding, as in `encoding: cp1252`."
        ) from None
    return cells, [
        ["Format", "delimited text"],
        ["Encoding", encoding.lower()],
        ["Separator", _SEPARATORS.get(separator, separator)],
    ]


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_ENCODING_BYTES + 1)
    found = chardet.detect(start, include_encodings=_ENCODINGS, max_bytes=_ENCODING_BYTES)
    if found["encoding"] is None:
        raise InputError(
            f"{path.name}: not text, nor a format that plsflow reads. Save it as CSV, "
            "or if it is text, name its encoding, as in `encoding: utf-16-le`."
        )
    return found["encoding"].replace("ascii", "utf-8")


def _physical_lines(file: TextIO, name: str) -> Iterator[str]:
    # In blocks, which for long lines is several times faster than the file's own iterator.
    last = file.read(1).removeprefix("\ufeff")
    while block := file.read(max(_BLOCK, len(last))):
        *lines, last = (last + block).split("\n")
        limits.check(name, len(last), limits.LINE_CHARACTERS, "characters in one line")
        yield from lines
    if last:
        yield last


def _head(path: Path, encoding: str) -> list[str]:
    """Enough lines to reach past a long preamble."""
    head: list[str] = []
    size = 0
    with path.open(encoding=encoding) as file:
        for line in _physical_lines(file, path.name):
            head.append(line)
            size += len(line)
            if len(head) >= 1000 or (size > 500_000 and len(head) >= 6):
                break
    return head


def _separator(head: list[str]) -> str:
    lines = [_QUOTED.sub("x", line).strip(" ") for line in head if re.search(r"\w", line)]
    if lines and "," not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?", x) for x in lines[1:]):
        return "\t"  # One named column, whose commas can only be decimal.
    # The table's own lines are the ones with the most digits; titles and notes would mislead.
    digits = [sum(map(line[:500].count, "0123456789")) for line in lines]
    enough = sorted(digits)[len(digits) * 3 // 4] / 2 if lines else 0
    lines = [line for line, count in zip(lines, digits, strict=True) if count >= enough][-20:]
    marks = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)]
    if marks == [",", " "] and _spaces_and_decimal_commas(lines, head[0]):
        return " "
    # Spaces also pad cells and sit inside names, so beside a firmer mark they do not separate.
    marks = [mark for mark in marks if mark != " "] or marks
    if len(marks) < 2:
        return marks[0] if marks else "\t"

    import clevercsv

    sample = "\n".join(marks[0].join(line.split(marks[0], 30)[:30])[:2000] for line in lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter else marks[0]


def _spaces_and_decimal_commas(lines: list[str], first: str) -> bool:
    number = r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?"
    spaced = all(re.fullmatch(rf"([^\s,]+|{number})( +{number})+", line) for line in lines[-2:])
    # "lot 2,5" is more likely an id and a number, unless the header has no comma.
    return spaced and (lines[-1].count(",") > 1 or "," not in first)


def _likely_rows(path: Path, head: list[str], separator: str) -> int:
    """A generous estimate from the first lines. A file that is plainly too large stops here."""
    heads = path.stat().st_size / max(sum(len(line) + 1 for line in head), 1)
    cells = (len(line.split()) if separator == " " else line.count(separator) + 1 for line in head)
    limits.check(path.name, int(heads * sum(cells)), limits.TABLE_CELLS, "cells, by estimate,")
    return int(1.2 * heads * len(head))


def _sample(lines: Iterator[str], count: int, separator: str) -> list[str]:
    """Some thousands of cells from the first lines, less the likely header."""
    rows = [line for _, line in zip(range(count), lines, strict=False)]
    cells = separator.join(rows[1:] or rows).split(separator)
    marked = [cell.replace(ESCAPED, separator) for cell in cells if not cell.isdigit()]
    return marked[:: 1 + len(marked) // 4000]


def _lines(path: Path, encoding: str, separator: str) -> Iterator[str]:
    """Each record, unquoted, as a line that splits at the separator."""
    with path.open(encoding=encoding) as file:
        lines = _physical_lines(file, path.name)
        for row, line in enumerate(lines, 1):
            if separator == " ":
                line = " ".join(line.split()).removeprefix("# ")
            if '"' not in line:
                yield line
                continue
            # Quotes usually end after the id, and the numbers beyond need no unquoting.
            end = line.find(separator, line.rfind('"')) if line.count('"') % 2 == 0 else -1
            quoted, rest = (line, "") if end < 0 else (line[:end], line[end:])
            ended = (text + "\n" for text in chain([quoted], lines))
            reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:
                cells = []
            # An open quote would swallow the rows after it.
            if not cells or any(
                cell.count("\n") > 1 and _swallowed(cell, separator) for cell in cells
            ):
                raise InputError(
                    f"{path.name}, row {row}: a quotation mark is not closed. Close or remove it."
                )
            yield as_line([cell.replace("\n", " ") for cell in cells], separator) + rest


def _swallowed(cell: str, separator: str) -> bool:
    """Whether the lines of a quoted cell look like rows of the table."""
    counts = {line.count(separator) for line in cell.split("\n")[1:-1]}
    return len(counts) == 1 and counts != {0} and any(map(str.isdigit, cell))
