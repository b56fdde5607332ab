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
_SHORT_LINE = 120
_FIRST_BATCH, _LARGEST_BATCH = 1 << 15, 1 << 20


def as_line(cells: list[str], separator: str) -> str:
    """Cells as one line that splits into them again."""
    return separator.join(cell.replace(separator, ESCAPED) for cell in cells)


class Cells:
    """The rows that are not blank: their `numbers`, `words`, `widths` and `row_numbers`."""

    def __init__(
        self,
        file: str,
        lines: Callable[[], Iterator[str]],
        separator: str,
        notation: Notation,
        likely_rows: int,
    ) -> None:
        self.file, self.separator, self.notation = file, separator, notation
        self._lines = lines
        self._has_gaps = False
        self._starts: list[str] = []
        self.numbers: Floats = np.empty((0, 0))
        self.words: Flags = np.empty((0, 0), bool)
        row_numbers: list[int] = []
        widths: list[int] = []
        words = self.words
        for numbers, batch in self._batches():
            batch_widths = [line.count(separator) + 1 for line in batch]
            rows = slice(len(widths), len(widths) + len(batch))
            self._make_room(rows, max(batch_widths), likely_rows)
            row_numbers += numbers
            widths += batch_widths
            self._starts += batch if max(map(len, batch)) < _SHORT_LINE else map(self._start, batch)
            like_the_last = set(batch_widths) == {words.shape[1]} and not notation.doubtful
            parsed = self._parse_quickly(batch, words) if like_the_last else None
            values, words = parsed or self._parse(batch, max(batch_widths))
            self.numbers[rows, : values.shape[1]] = values
            self.numbers[rows, values.shape[1] :] = np.nan
            self.words[rows, : values.shape[1]] = words
        self.numbers, self.words = self.numbers[: len(widths)], self.words[: len(widths)]
        self.row_numbers: Indices = np.array(row_numbers, np.intp)
        self.widths: Indices = np.array(widths, np.intp)

    def first_cell(self, row: int) -> str:
        """The first text near the start of a row."""
        cells = self._starts[row].split(self.separator)[:_KEPT_COLUMNS]
        return next(filter(None, map(self._text, cells)), "")

    def row(self, row: int) -> list[str]:
        """The text of each cell of a row."""
        line = next(islice(self._lines(), self.row_numbers[row] - 1, None))
        cells = [self._text(cell) for cell in line.split(self.separator)]
        return cells + [""] * (self.numbers.shape[1] - len(cells))

    def column(self, column: int) -> list[str]:
        """The text of each cell of a column."""
        kept = column < _KEPT_COLUMNS
        lines = self._starts if kept else (line for _, line in self._filled_lines())
        rows = (line.split(self.separator, column + 1) for line in lines)
        raw = [cells[column] if column < len(cells) else "" for cells in rows]
        texts = {cell: self._text(cell) for cell in set(raw)}
        return [texts[cell] for cell in raw]

    def _start(self, line: str) -> str:
        return self.separator.join(line.split(self.separator, _KEPT_COLUMNS)[:_KEPT_COLUMNS])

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

    def _make_room(self, rows: slice, width: int, likely_rows: int) -> None:
        """Grow the arrays, seldom more than once: rows that are never filled cost no memory."""
        height, old_width = self.numbers.shape
        if rows.stop <= height and width <= old_width:
            return
        width = max(width, old_width)
        limits.check(self.file, rows.stop * width, limits.TABLE_CELLS, "cells")
        height = min(max(likely_rows, 2 * rows.stop), limits.TABLE_CELLS // width)
        numbers, words = np.empty((height, width)), np.zeros((height, width), bool)
        numbers[: rows.start, :old_width] = self.numbers[: rows.start]
        numbers[: rows.start, old_width:] = np.nan
        words[: rows.start, :old_width] = self.words[: rows.start]
        self.numbers, self.words = numbers, words

    def _parse_cells(self, cells: list[str], rows: int) -> tuple[Floats, Flags]:
        numbers, words = self.notation.parse([c.replace(ESCAPED, self.separator) for c in cells])
        return numbers.reshape(rows, -1), words.reshape(rows, -1)

    def _parse(self, batch: list[str], width: int) -> tuple[Floats, Flags]:
        rows = (line.split(self.separator) for line in batch)
        cells = [cell for row in rows for cell in row + [""] * (width - len(row))]
        return self._parse_cells(cells, len(batch))

    def _parse_quickly(self, batch: list[str], earlier: Flags) -> tuple[Floats, Flags] | None:
        """Give pandas the longest run of columns that had no words, or None if it has some now."""
        width = earlier.shape[1]
        bounds = np.r_[-1, np.flatnonzero(earlier[len(earlier) // 2 :].any(axis=0)), width]
        longest = int(np.diff(bounds).argmax())
        start, stop = int(bounds[longest]) + 1, int(bounds[longest + 1])
        if start == stop:
            return None
        # Flat lists: one for each row would keep the garbage collector busy for most of the time.
        lefts = [cell for line in batch for cell in line.split(self.separator, start)]
        middles = lefts[start :: start + 1]
        rights = [cell for line in middles for cell in line.rsplit(self.separator, width - stop)]
        run = self.separator.join([*rights[:: width - stop + 1], ""])
        del lefts[start :: start + 1], rights[:: width - stop + 1]
        values = self._parse_run(run)
        if values is None and not self._has_gaps:
            # Looking for missing values slows pandas down, so that starts only after a failure.
            self._has_gaps = True
            values = self._parse_run(run)
        if values is None or values.size != len(batch) * (stop - start):
            return None
        numbers = np.empty((len(batch), width))
        words = np.zeros((len(batch), width), bool)
        numbers[:, start:stop] = self.notation.without_codes(values).reshape(len(batch), -1)
        numbers[:, :start], words[:, :start] = self._parse_cells(lefts, len(batch))
        numbers[:, stop:], words[:, stop:] = self._parse_cells(rights, len(batch))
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
                na_filter=self._has_gaps,
                na_values=MISSING,
                keep_default_na=False,
                skip_blank_lines=False,
                quoting=csv.QUOTE_NONE,
                low_memory=False,
            )
        except ValueError:
            return None
        return frame["cell"].to_numpy(copy=True)
