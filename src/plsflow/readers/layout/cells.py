"""A sheet's cells as numbers, before anything is known of its layout.

The numbers and the columns of labels stay in memory. Any other text is read again on demand.
"""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from plsflow.errors import InputError
from plsflow.readers import limits
from plsflow.readers.notation import MISSING, Flags, Floats, Indices, Notation, Texts, cleaned
from plsflow.readers.table import as_run

Blocks = Callable[[], Iterator[str]]
"""Gives the sheet's text in parts. Each line is one whole row, and ends with a line break."""

# Titles and headers would turn pandas's columns into text, so the top is parsed cell by cell.
_TOP_CHARACTERS, _TOP_LINES, _LONGEST_TOP = 1 << 15, 8, 1 << 18
_NARROW, _EDGE = 64, 30
_REREAD_CELLS = 20_000_000
_BLANK = ' \t\0\x1a\u00a0"'


def quoted_cell(separator: str) -> re.Pattern[str]:
    """Matches a cell in quotes that is not empty. Its group is empty if they are never closed."""
    mark = re.escape(separator)
    at_start = rf'(?:(?<![^{mark}\n]")|(?<=[{mark}\n ] "))'
    return re.compile(rf'"{at_start}(?!"(?!"))[^"]*+(?:""[^"]*+)*+("?)')


@dataclass(frozen=True)
class _Part:
    """Some rows as numbers, with the text of those columns that were read as text."""

    numbers: Floats
    words: Flags
    texts: dict[int, Texts]


class Cells:
    """The rows that are not blank: their `numbers`, `words`, `widths` and `row_numbers`."""

    def __init__(self, file: str, blocks: Blocks, separator: str, notation: Notation) -> None:
        self.file, self.separator, self.notation = file, separator, notation
        self._blocks = blocks
        self._starts = [0]
        self._kept: dict[int, str] = {}
        self._lines: dict[int, list[str]] = {}
        self._top: dict[int, Texts] = {}
        self._as_text: list[int] = []
        parts: list[_Part] = []
        widths: list[Indices] = [np.empty(0, np.intp)]
        blank: list[int] = []
        width = 0
        for index, text in enumerate(self._top_apart()):
            widths.append(self._widths(text))
            start, width = self._starts[-1], max(width, int(widths[-1].max()))
            self._starts.append(start + len(widths[-1]))
            # The layout is judged on the first and the last rows.
            self._kept = {n: own for n, own in self._kept.items() if n < 2} | {index: text}
            limits.check(file, self._starts[-1] * width, limits.TABLE_CELLS, "cells")
            if not index:
                part = self._parse_top(width)
            else:
                wide = width > max(_NARROW, len(widths[-1]))
                part = (wide and self._parse_wide(text, width)) or self._parse(text, width)
            empty = start + np.flatnonzero(np.isnan(part.numbers[:, 0]) & ~part.words[:, 0])
            blank += [n for n in empty.tolist() if not self._line(n).strip(separator + _BLANK)]
            parts.append(part)
        filled = np.ones(self._starts[-1], bool)
        filled[blank] = False
        self.row_numbers: Indices = np.flatnonzero(filled) + 1
        self.widths: Indices = np.concatenate(widths)[filled]
        self._texts = {
            column: np.concatenate([part.texts[column] for part in parts])[filled]
            for column in (parts[-1].texts if parts else ())
            if all(column in part.texts for part in parts)
        }
        self.numbers, self.words = _joined(parts, filled, width)

    @classmethod
    def of_rows(cls, file: str, rows: Iterable[Sequence[str]], notation: Notation) -> Cells:
        """The cells of a sheet that is already split."""
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\x1e").writerows(rows)
        lines = text.getvalue().replace("\r", " ").replace("\n", " ").replace("\x1e", "\n")
        return cls(file, lambda: iter([lines]), "\t", notation)

    def first_cell(self, row: int) -> str:
        """The first text near the start of a row."""
        return next(filter(None, cleaned(self._cells(row, 3)[:3])), "")

    def row(self, row: int) -> list[str]:
        """The text of each cell of a row."""
        cells = cleaned(self._cells(row))
        return cells + [""] * (self.numbers.shape[1] - len(cells))

    def column(self, column: int) -> Texts:
        """The text of each cell of a column."""
        if column not in self._texts:
            self._read_again(column)
        return self._texts[column]

    def column_top(self, column: int) -> Texts:
        """The text of a column's first cells, which costs no further reading."""
        return self._top.get(column, np.empty(0, object))

    def _top_apart(self) -> Iterator[str]:
        blocks = self._blocks()
        text = next(blocks, "")
        lines = text[:_LONGEST_TOP].split("\n", _TOP_LINES)[:-1]
        cut = text.find("\n", max(_TOP_CHARACTERS, sum(map(len, lines)))) + 1 or len(text)
        yield from filter(None, (text[:cut], text[cut:]))
        yield from blocks

    def _line(self, number: int) -> str:
        block = bisect_right(self._starts, number) - 1
        if block not in self._lines:
            text = self._kept.get(block) or next(islice(self._top_apart(), block, None))
            self._lines = {k: lines for k, lines in self._lines.items() if not k}
            self._lines[block] = text.split("\n")[:-1]
        return self._lines[block][number - self._starts[block]]

    def _cells(self, row: int, needed: int = -1) -> list[str]:
        return self._split(self._line(int(self.row_numbers[row]) - 1), needed)

    def _split(self, line: str, needed: int = -1) -> list[str]:
        if '"' not in line:
            return line.split(self.separator, needed)
        try:
            return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{self.file}: {error}. Shorten that cell.") from None

    def _encoded(self, text: str) -> tuple[bytes, str]:
        """The text and its separator, which pandas needs to be one byte."""
        if self.separator.isascii():
            return text.encode(), self.separator
        return text.replace(self.separator, "\x1f").encode(), "\x1f"

    def _widths(self, text: str) -> Indices:
        """The number of cells in each line, since pandas fills up a short one without a word."""
        encoded, separator = self._encoded(
            quoted_cell(self.separator).sub("", text) if '"' in text else text
        )
        cell_ends = encoded.translate(None, bytes({*range(256)} - {ord("\n"), ord(separator)}))
        return np.diff(np.flatnonzero(np.frombuffer(cell_ends, np.uint8) == ord("\n")), prepend=-1)

    def _parse_top(self, width: int) -> _Part:
        rows = [self._split(self._line(number))[:width] for number in range(self._starts[1])]
        cells = cleaned([cell for row in rows for cell in row + [""] * (width - len(row))])
        numbers, words = self.notation.parse(cells)
        numbers, words = numbers.reshape(-1, width), words.reshape(-1, width)
        self._top = dict(enumerate(np.array(cells, object).reshape(-1, width).T))
        lower = np.arange(len(rows) // 2, len(rows))
        # The top of a very wide table may be all header, which says nothing of the columns.
        lower = lower[words[lower].mean(axis=1) < 0.9] if width > _NARROW else lower
        labelled = np.logical_or.reduce(words[lower])
        labelled[0] |= not (numbers[lower, 0] % 1 > 0).any()  # Ids that are numbers.
        self._as_text = np.flatnonzero(labelled).tolist()
        return _Part(numbers, words, self._top)

    def _parse_wide(self, text: str, width: int) -> _Part | None:
        """Rows that are all numbers, labels apart. pandas would pay for each of their columns."""
        mark, lines = self.separator, text.split("\n")[:-1]
        last = self._split(lines[-1])[:width]
        edges = np.r_[: min(len(last), _EDGE), max(len(last) - _EDGE, 0) : len(last)]
        worded = edges[self.notation.parse([last[column] for column in edges])[1]]
        labelled = sorted({*self._as_text, *worded.tolist()})
        measured = np.setdiff1d(np.arange(width), labelled)
        comma = self.notation.decimal == ","
        if self.notation.doubtful or not len(measured) or (comma and mark == ","):
            return None
        if '"' in text and ' "' in text:  # NumPy sees no quotation mark after a space.
            return None

        def plain(line: str) -> str:
            # Beside decimal commas, a point is no decimal mark.
            line = (line.replace(".", "_").replace(",", ".") if comma else line) + mark
            for gap in (mark + mark, f"{mark}NA{mark}")[: 1 + ("N" in line)]:
                if gap in line:
                    line = line.replace(gap, f"{mark}nan{mark}").replace(gap, f"{mark}nan{mark}")
            return line

        try:
            values = np.loadtxt(
                map(plain, lines),
                delimiter=mark,
                quotechar='"',
                comments=None,
                usecols=measured.tolist(),
            )
        except ValueError:
            return None
        numbers, words = np.empty((len(lines), width)), np.zeros((len(lines), width), bool)
        numbers[:, as_run(measured)] = self.notation.without_codes(values).reshape(len(lines), -1)
        rows = [self._split(line, max(labelled, default=0) + 1) for line in lines]
        texts = {}
        for column in labelled:
            cells = cleaned([row[column] if column < len(row) else "" for row in rows])
            numbers[:, column], words[:, column] = self.notation.parse(cells)
            texts[column] = np.array(cells, object)
        return _Part(numbers, words, texts)

    def _parse(self, text: str, width: int) -> _Part:
        # pandas would take 1.234 for a fraction, where the rest of the file leaves that in doubt.
        asked = range(width) if self.notation.doubtful else self._as_text
        # With types, pandas stores a repeated label once, but pays more for every column.
        typed = ("dtype", object) if width < _NARROW else ("converters", str)
        options = {typed[0]: dict.fromkeys(asked, typed[1]), "decimal": self.notation.decimal}
        frame = self._frame(text, width, na_values=MISSING, **options)
        worded = [column for column, kind in enumerate(frame.dtypes) if kind.kind not in "fi"]
        labels = {column: frame[column].to_numpy(object) for column in worded}
        for column in worded:
            frame[column] = np.nan
        numbers = self.notation.without_codes(frame.to_numpy(float, copy=True))
        words = np.zeros_like(numbers, bool)
        texts = {}
        for column, cells in labels.items():
            plain = pd.api.types.infer_dtype(cells, skipna=False) == "string"
            # Otherwise pandas has made NaN of the missing values, or booleans of some words.
            given = cells.tolist() if plain else list(map(str, cells))
            spelled = cleaned(given)
            numbers[:, column], words[:, column] = self.notation.parse(spelled)
            if plain and column in self._as_text:
                texts[column] = cells if spelled is given else np.array(spelled, object)
        return _Part(numbers, words, texts)

    def _frame(self, text: str, width: int, **options: Any) -> pd.DataFrame:
        # pandas takes the width from the first line, so that is made as wide as the widest.
        header = self.separator.join(map(str, range(width)))
        encoded, separator = self._encoded(f"{header}\n{text}")
        try:
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(encoded),
                sep=separator,
                header=0,
                names=range(width),
                index_col=False,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
                **options,
            )
        except pd.errors.ParserError:
            raise InputError(
                f"{self.file}: there are stray quotation marks within its cells. Remove them."
            ) from None
        return frame

    def _read_again(self, column: int) -> None:
        """Keep the text of this column, and of the others that are likely to be asked for next."""
        height, width = self.numbers.shape
        whole = ~np.logical_or.reduce(self.numbers[-20:, :30] % 1 > 0)
        worded = np.logical_or.reduce(self.words[min(_TOP_LINES, height - 1) :])
        likely = np.r_[np.flatnonzero(worded), np.flatnonzero(whole)]
        others = [other for other in likely.tolist() if other not in self._texts]
        columns = sorted({column, *others[: _REREAD_CELLS // height]})
        blocks = self._kept.values() if len(self._starts) <= 4 else self._top_apart()
        frames = (
            self._frame(text, width, usecols=columns, dtype=object, na_filter=False)
            for text in blocks
        )
        frame = pd.concat(frames).iloc[self.row_numbers - 1].fillna("")
        self._texts |= {c: np.array(cleaned(frame[c].tolist()), object) for c in columns}


def _joined(parts: list[_Part], filled: Flags, width: int) -> tuple[Floats, Flags]:
    """The filled rows of all parts. Each part is let go once it is copied, to spare memory."""
    # A narrow table is worked on by columns, and a wide one by rows.
    numbers = np.empty((int(filled.sum()), width), order="F" if width < _NARROW else "C")
    words = np.zeros_like(numbers, bool)
    start = row = 0
    while parts:
        part = parts.pop(0)
        height, own = part.numbers.shape
        kept = filled[start : start + height]
        rows, source = slice(row, row + int(kept.sum())), slice(None) if kept.all() else kept
        numbers[rows, :own], words[rows, :own] = part.numbers[source], part.words[source]
        numbers[rows, own:] = np.nan
        start, row = start + height, rows.stop
    return numbers, words
