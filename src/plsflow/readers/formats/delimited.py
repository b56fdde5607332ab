"""Delimited text: its encoding, its separator and its lines."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

import chardet

from plsflow.errors import InputError
from plsflow.readers import limits
from plsflow.readers.layout.cells import Cells, quoted_cell
from plsflow.readers.notation import Notation
from plsflow.readers.options import Source

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5hkscs", "cp949"),
)
_ENCODING_BYTES = 4_000_000
_HEAD_LINES, _HEAD_CHARACTERS, _SAMPLED_CHARACTERS = 1000, 500_000, 50_000
# pandas pays for each column of each block, so a block of long lines holds hundreds of them.
_BLOCK_LINES, _SMALLEST_BLOCK, _LARGEST_BLOCK = 500, 1 << 22, 1 << 26
_LINES_IN_A_CELL = 100
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_QUOTED = re.compile(r'"[^"]*"')
_ONE_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+"[,;\t ]*')


def read_cells(path: Path, source: Source) -> tuple[Cells, list[list[str]]]:
    """The cells of a text file, and how its text was understood."""
    encoding = source.encoding or _encoding(path)
    try:
        head = _head(path, encoding)
        named = {name: mark for mark, name in _SEPARATORS.items()}
        given = source.separator and named.get(source.separator, source.separator)
        separator = given or _separator(head)
        _refuse_quoted_lines(path.name, head)
        _check_size(path, separator)
        size = min(max(_SMALLEST_BLOCK, _BLOCK_LINES * max(map(len, [*head, ""]))), _LARGEST_BLOCK)
        notation = Notation.detect(_sample(head, separator), source, separator)
        blocks = partial(_blocks, path, encoding, separator, size)
        cells = Cells(path.name, blocks, separator, notation)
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


def _line(file: TextIO) -> str:
    line = file.readline(limits.LINE_CHARACTERS + 1)
    if len(line) > limits.LINE_CHARACTERS:
        name = Path(file.name).name
        limits.check(name, len(line), limits.LINE_CHARACTERS, "or more characters in one line")
    return line


def _head(path: Path, encoding: str) -> list[str]:
    """Enough lines to reach past a long preamble."""
    head: list[str] = []
    size = 0
    with path.open(encoding=encoding) as file:
        while len(head) < _HEAD_LINES and (size <= _HEAD_CHARACTERS or len(head) < 6):
            if not (line := _line(file)):
                break
            head.append(line.removeprefix("\ufeff").removesuffix("\n"))
            size += len(line)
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


def _refuse_quoted_lines(name: str, head: list[str]) -> None:
    lines = [line for line in head[1:] if line.strip()]
    whole = [line.rstrip(",;\t ") for line in lines if _ONE_QUOTED_CELL.fullmatch(line)]
    for mark in ",;\t":
        if lines and sum(line.count(mark) > 1 for line in whole) > 0.8 * len(lines):
            raise InputError(
                f"{name}: each line is one quoted cell, as when a spreadsheet has opened a table "
                "into its first column and saved it again. Use the original file, or split that "
                f"column at each {_SEPARATORS[mark]} (Data > Text to Columns) and save it again."
            )


def _check_size(path: Path, separator: str) -> None:
    """Count the cells of a file that may have too many, which is far quicker than reading them."""
    if path.stat().st_size <= limits.TABLE_CELLS:
        return
    # Spaces come in runs, so there only the lines are counted.
    marks = [b"\n"] if separator == " " else [b"\n", separator.encode()]
    cells = 0
    with path.open("rb") as file:
        while block := file.read(_SMALLEST_BLOCK):
            cells += sum(map(block.count, marks))
            limits.check(path.name, cells, limits.TABLE_CELLS, "or more cells")


def _sample(head: list[str], separator: str) -> list[str]:
    """Some thousands of cells from the first lines, less the likely header."""
    cell = re.compile(rf'"([^"]*)"|([^"{re.escape(separator)}\n]+)')
    text = "\n".join(line[:_SAMPLED_CHARACTERS] for line in head[1:] or head)
    cells = (quoted or bare for quoted, bare in cell.findall(text))
    marked = [text for text in cells if not text.isdigit()]
    return marked[:: 1 + len(marked) // 4000]


def _blocks(path: Path, encoding: str, separator: str, size: int) -> Iterator[str]:
    """The text with one line for each row, about `size` characters at a time."""
    with path.open(encoding=encoding) as file:
        rows = 0
        while text := file.read(size):
            text = (text if rows else text.removeprefix("\ufeff")) + _line(file)
            if '"' in text:
                text = _without_breaks_in_cells(text, file, separator, rows)
            text = text if text.endswith("\n") else text + "\n"
            if separator == " ":
                lines = (" ".join(line.split()).removeprefix("# ") for line in text.split("\n"))
                text = "\n".join(lines)
            rows += text.count("\n")
            yield text


def _without_breaks_in_cells(text: str, file: TextIO, separator: str, rows: int) -> str:
    """The text with a space for each line break within quotes. It reads on to close the last."""
    if "\n" not in "".join(text.split('"')[1::2]) and text.endswith("\n"):
        return text
    quoted = quoted_cell(separator)
    for _ in range(_LINES_IN_A_CELL):
        if all(quoted.findall(text)) or not (line := _line(file)):
            break
        text += line

    def on_one_line(cell: re.Match[str]) -> str:
        if not cell[1] or _swallowed(cell[0], separator):
            row = rows + 1 + quoted.sub("", text[: cell.start()]).count("\n")
            raise InputError(
                f"{Path(file.name).name}, row {row}: a quotation mark is not closed. "
                "Close or remove it."
            )
        return cell[0].replace("\n", " ")

    return quoted.sub(on_one_line, text)


def _swallowed(cell: str, separator: str) -> bool:
    """Whether the lines of a quoted cell look like rows of the table."""
    counts = {line.count(separator) for line in cell.split("\n")[1:-1]}
    return len(counts) == 1 and counts != {0} and any(map(str.isdigit, cell))
