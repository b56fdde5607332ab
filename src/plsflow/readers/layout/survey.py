"""The shape of a sheet's rows, judged on a sample of its columns and its first and last rows."""

import numpy as np

from plsflow.readers.layout.cells import Cells
from plsflow.readers.notation import FAILED_MEASUREMENT, Flags, Floats, Indices, folded

_TOP_ROWS, _SPREAD_ROWS, _BOTTOM_ROWS = 1500, 1000, 500


class Survey:
    """For each row: how many cells are filled, and its values and labels in the numeric columns."""

    def __init__(self, cells: Cells, rows: Indices) -> None:
        self.cells, self.rows = cells, rows
        width = cells.numbers.shape[1]
        spread = np.linspace(0, width - 1, 80).astype(np.intp)
        self._probed = np.unique(np.r_[np.arange(min(width, 40)), spread])
        middle = rows[:: 1 + len(rows) // _SPREAD_ROWS]
        seen = np.unique(np.r_[rows[:_TOP_ROWS], middle, rows[-_BOTTOM_ROWS:]])
        number, words = ~np.isnan(self._numbers(seen)), self._words(seen)
        counts = number.sum(axis=1)
        # The table is where most of the numbers are, however many lines of preamble there are.
        ordered = np.sort(counts)
        typical = counts >= ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
        self._numeric = number[typical].mean(axis=0) >= 0.5
        self._half = self._numeric.sum() / 2
        self._filled, self._values, self._labels = np.zeros((3, len(cells.widths)), np.intp)
        self._filled[seen] = counts + words.sum(axis=1)
        self._values[seen] = number[:, self._numeric].sum(axis=1)
        self._labels[seen] = words[:, self._numeric].sum(axis=1)
        self._usual_fill = np.median(self._filled[seen[typical]])
        self._usual_width = np.median(cells.widths[seen[typical]])

    def _numbers(self, rows: Indices | int) -> Floats:
        return np.asarray(self.cells.numbers[np.asarray(rows)[..., None], self._probed])

    def _words(self, rows: Indices | int) -> Flags:
        return np.asarray(self.cells.words[np.asarray(rows)[..., None], self._probed])

    def _label(self, row: int) -> str:
        return folded(self.cells.first_cell(row)).rstrip(":")

    def _follows(self, row: int, above: int) -> bool:
        return bool(self.cells.row_numbers[row] == self.cells.row_numbers[above] + 1)

    def _label_texts(self, row: int) -> list[str]:
        """A row's words in the columns of numbers."""
        columns = self._probed[self._numeric & self._words(row)]
        texts = self.cells.row(row) if len(columns) else []
        return [texts[column] for column in columns]

    def _has_failure(self, row: int) -> bool:
        return any(map(FAILED_MEASUREMENT.fullmatch, self._label_texts(row)))
