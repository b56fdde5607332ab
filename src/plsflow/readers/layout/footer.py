"""Which rows below the samples are notes and totals."""

import re

import numpy as np

from plsflow.readers.layout.survey import Survey
from plsflow.readers.notation import Indices

_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|mean|average|avg|mittelwert|moyenne|合计|合計"
)
_STATISTIC = re.compile(r"s\.?d\.?|std\.? ?(dev\.?)?|stdev|min(imum)?|max(imum)?|median|count|n|cv")


class Bottom(Survey):
    """The last rows of a sheet."""

    def footer(self, body: Indices) -> list[int]:
        """The rows at the end of the body that hold notes or statistics of the columns."""
        numbers = self.cells.row_numbers
        first = len(body)
        sure = len(body)
        while first > 1 and len(body) - first < 200:
            row, label = int(body[first - 1]), self._label(int(body[first - 1]))
            if self._is_note(row, body) or _SUMMARY.fullmatch(label) or self._is_sum(body[:first]):
                sure = first - 1
            elif not _STATISTIC.fullmatch(label):
                break
            elif numbers[row] > numbers[body[first - 2]] + 1:
                sure = first - 1  # "Max" alone may be a sample, but not below a blank row.
            first -= 1
        return [int(row) for row in body[sure:]]

    def _is_note(self, row: int, body: Indices) -> bool:
        index = int(np.searchsorted(body, row))
        # Notes come after a blank row, or after other notes that do.
        tail = body[max(index - 10, 0) : index + 1]
        full = np.flatnonzero(self._filled[tail[:-1]] > self._usual_fill / 2)
        tail = tail[full[-1] if len(full) else 0 :]
        after_gap = bool((np.diff(self.cells.row_numbers[tail]) > 1).any())
        short = self.cells.widths[row] < self._usual_width
        if self._values[row]:
            return bool(
                after_gap
                and short
                and self._words(row).any()
                and self._filled[row] < self._usual_fill / 2
            )
        if self._has_failure(row):
            return False
        if self.cells.separator == " " and self.cells.widths[row] != self._usual_width:
            return True
        if self._filled[row] > max(1, self._usual_fill / 2):
            return False
        # An id with no values is still a sample.
        spaces = max(self.cells.first_cell(other).count(" ") for other in body[: min(index, 50)])
        prose = self.cells.first_cell(row).count(" ") > spaces
        stray = self._labels[row] and self._usual_fill > 1
        return bool(after_gap or prose or stray or (short and self._filled[row] == 1))

    def _is_sum(self, body: Indices) -> bool:
        """Whether the last row, with no label, adds up the others."""
        last = body[-1]
        if len(body) < 5 or self._half < 1 or self._words(last).any() or not self._values[last] > 1:
            return False
        known = self._probed[self._numeric & np.isfinite(self._numbers(last))]
        numbers = self.cells.numbers
        totals = (
            (np.nansum(numbers[body[:-1], column]), numbers[last, column]) for column in known
        )
        return all(total and np.isclose(total, given, 1e-6, 0) for total, given in totals)
