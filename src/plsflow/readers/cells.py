"""A sheet's cells as numbers, before anything is known of its layout.

Only the numbers stay in memory. Text is needed for few rows and columns, and is read on demand.
"""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from plsflow.readers import limits
from plsflow.readers.notation import MISSING, Flags, Floats, Indices, Notation, clean

# Stands for a separator inside a cell, so that each line can simply be split.
ESCAPED = "\x1f"
# Ids are nearly always among the first columns, so their text is kept.
_KEPT_COLUMNS = 3
_FIRST_BATCH, _LARGEST_BATCH = 1 << 15, 1 << 20


def as_line(cells: list[str], separator: str) -> str:
    """Cells as one line that splits into them again."""
    return separator.join(cell.replace(separator, ESCAPED) for cell in cells)


class Cells:
    """The rows that are not blank: their `numbers`, `words`, `widths` and `row_numbers`."""

    def __init__(
        self, file: str, lines: Callable[[], Iterator[str]], separator: str, notation: Notation
    ) -> None:
        self.file, self.separator, self.notation = file, separator, notation
        self._lines = lines
        self._starts: list[list[str]] = []
        parts: list[tuple[Floats, Flags]] = []
        row_numbers: list[int] = []
        widths: list[int] = []
        width = 0
        for numbers, batch in self._batches():
            batch_widths = [line.count(separator) + 1 for line in batch]
            row_numbers += numbers
            widths += batch_widths
            width = max(width, *batch_widths)
            limits.check(file, len(widths) * width, limits.TABLE_CELLS, "cells")
            self._starts += [line.split(separator, _KEPT_COLUMNS)[:_KEPT_COLUMNS] for line in batch]
            like_the_last = parts and set(batch_widths) == {parts[-1][1].shape[1]}
            part = self._parse_quickly(batch, parts[-1][1]) if like_the_last else None
            parts.append(part or self._parse(batch, max(batch_widths)))
        self.row_numbers: Indices = np.array(row_numbers, np.intp)
        self.widths: Indices = np.array(widths, np.intp)
        self.numbers: Floats = np.empty((len(widths), width))
        self.words: Flags = np.zeros((len(widths), width), bool)
        stop = len(widths)
        while parts:
            values, words = parts.pop()
            rows = slice(stop - len(values), stop)
            self.numbers[rows, : values.shape[1]] = values
            self.numbers[rows, values.shape[1] :] = np.nan
            self.words[rows, : values.shape[1]] = words
            stop = rows.start

    def first_cell(self, row: int) -> str:
        """The first text near the start of a row."""
        return next(filter(None, map(self._text, self._starts[row])), "")

    def row(self, row: int) -> list[str]:
        """The text of each cell of a row."""
        line = next(islice(self._lines(), self.row_numbers[row] - 1, None))
        cells = [self._text(cell) for cell in line.split(self.separator)]
        return cells + [""] * (self.numbers.shape[1] - len(cells))

    def column(self, column: int) -> list[str]:
        """The text of each cell of a column."""
        rows = (line.split(self.separator, column + 1) for _, line in self._filled_lines())
        kept = self._starts if column < _KEPT_COLUMNS else rows
        return [self._text(cells[column]) if column < len(cells) else "" for cells in kept]

    def _text(self, cell: str) -> str:
        return clean(cell.replace(ESCAPED, self.separator))

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        blank = self.separator + " \t\0\x1a\u00a0"
        return ((row, line) for row, line in enumerate(self._lines(), 1) if line.strip(blank))

    def _batches(self) -> Iterator[tuple[list[int], list[str]]]:
        # The first batch holds the header and is parsed cell by cell, so it is small.
        budget, size = _FIRST_BATCH, 0
        numbers: list[int] = []
        batch: list[str] = []
        for number, line in self._filled_lines():
            numbers.append(number)
            batch.append(line)
            size += len(line)
            if size >= budget:
                yield numbers, batch
                numbers, batch, size, budget = [], [], 0, min(4 * budget, _LARGEST_BATCH)
        if batch:
            yield numbers, batch

    def _parse_rows(self, rows: list[list[str]], width: int) -> tuple[Floats, Flags]:
        cells = [cell.replace(ESCAPED, self.separator) for row in rows for cell in row]
        numbers, words = self.notation.parse(cells)
        return numbers.reshape(len(rows), width), words.reshape(len(rows), width)

    def _parse(self, batch: list[str], width: int) -> tuple[Floats, Flags]:
        limits.check(self.file, len(batch) * width, limits.TABLE_CELLS, "cells")
        rows = [line.split(self.separator) for line in batch]
        return self._parse_rows([row + [""] * (width - len(row)) for row in rows], width)

    def _parse_quickly(self, batch: list[str], earlier: Flags) -> tuple[Floats, Flags] | None:
        """Give pandas the longest run of columns that had no words, or None if it has some now."""
        width = earlier.shape[1]
        bounds = np.r_[-1, np.flatnonzero(earlier[len(earlier) // 2 :].any(axis=0)), width]
        longest = int(np.diff(bounds).argmax())
        start, stop = int(bounds[longest]) + 1, int(bounds[longest + 1])
        if start == stop:
            return None
        lefts = [line.split(self.separator, start) for line in batch]
        rights = [left.pop().rsplit(self.separator, width - stop) for left in lefts]
        run = self.separator.join([*(right.pop(0) for right in rights), ""])
        values = self._parse_run(run)
        if values is None or values.size != len(batch) * (stop - start):
            return None
        numbers = np.empty((len(batch), width))
        words = np.zeros((len(batch), width), bool)
        numbers[:, start:stop] = self.notation.without_codes(values).reshape(len(batch), -1)
        numbers[:, :start], words[:, :start] = self._parse_rows(lefts, start)
        numbers[:, stop:], words[:, stop:] = self._parse_rows(rights, width - stop)
        return numbers, words

    def _parse_run(self, run: str) -> Floats | None:
        # As one long column, since pandas pays for each column: on wide tables, most of its time.
        try:
            frame = pd.read_csv(
                io.BytesIO(run.encode()),
                lineterminator=self.separator,
                sep="\x1e",
                names=["cell"],
                dtype=float,
                decimal=self.notation.decimal,
                na_values=MISSING,
                keep_default_na=False,
                skip_blank_lines=False,
                quoting=csv.QUOTE_NONE,
                low_memory=False,
            )
        except ValueError:
            return None
        return frame["cell"].to_numpy(copy=True)
