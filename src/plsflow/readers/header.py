"""Which rows of a sheet are titles, the header, samples and notes."""

import re

import numpy as np

from plsflow.readers.axis import is_monotonic, nearest
from plsflow.readers.cells import Cells
from plsflow.readers.ids import is_id_name
from plsflow.readers.notation import FAILED_MEASUREMENT, Floats, Indices, folded
from plsflow.readers.table import Expected

_TOP_ROWS = 1000
_SETTING = re.compile(r"#\s*\S.*|.*[:=]|sep=.*")
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|mean|average|avg|mittelwert|moyenne|合计|合計"
)
_STATISTIC = re.compile(r"s\.?d\.?|std\.? ?(dev\.?)?|stdev|min(imum)?|max(imum)?|median|count|n|cv")


class Survey:
    """The shape of a sheet's rows, judged on a sample of its columns."""

    def __init__(self, cells: Cells, rows: Indices) -> None:
        self.cells, self.rows = cells, rows
        width = cells.numbers.shape[1]
        spread = np.linspace(0, width - 1, 80).astype(np.intp)
        self._probed = np.unique(np.r_[np.arange(min(width, 40)), spread])
        self._numbers = cells.numbers[:, self._probed]
        self._words = cells.words[:, self._probed]
        number = ~np.isnan(self._numbers)
        counts = number.sum(axis=1)
        # The table is where most of the numbers are, however many lines of preamble there are.
        ordered = np.sort(counts[rows])
        usual = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
        typical = rows[counts[rows] >= usual]
        self._numeric = number[typical].mean(axis=0) >= 0.5
        self._filled = counts + self._words.sum(axis=1)
        self._usual_fill = np.median(self._filled[typical])
        self._usual_width = np.median(cells.widths[typical])
        self._half = self._numeric.sum() / 2
        self._values = number[:, self._numeric].sum(axis=1)
        self._labels = self._words[:, self._numeric].sum(axis=1)

    def header(self, expected: Expected) -> tuple[int | None, int]:
        """The header row or None, and the first row that is not a title."""
        top = self.rows[:_TOP_ROWS].tolist()
        wanted = set(map(folded, expected.names))
        if not self._half:
            full = [row for row in top if self._filled[row] >= self._usual_fill]
            row = next((row for row in full[:30] if self._names(row, wanted)), full[0])
            return row, row
        run: list[int] = []
        for index, row in enumerate(top):
            if self._is_setting(row) or self._values[row] + self._labels[row] <= self._half:
                continue
            if self._is_labels(row):
                if run and not self._follows(row, run[-1]) and self._has_failure(row):
                    break
                run = [*run, row] if run and self._follows(row, run[-1]) else [row]
                continue
            above = self._best_of(run, wanted)
            if above is not None and self._follows(row, run[-1]) and self._is_distinct(above):
                break
            if self._is_numeric_header(row, wanted, expected, alone=above is None):
                return row, row
            # Export details such as "Samples, 215" can look like a narrow table's rows.
            soon = top[index + 1 : index + 1 + min(30, (len(top) - index) // 2 + 1)]
            if above is not None or not any(map(self._is_clean_labels, soon)):
                if above is None:
                    return None, self._start_without_header(row)
                break
        header = self._best_of(run, wanted)
        return header, top[0] if header is None else header

    def second_headers(self, body: Indices) -> list[int]:
        """The rows at the top of the body that hold units, or another axis."""
        found: list[int] = []
        for index, row in enumerate(body[:-1][:3].tolist()):
            others = body[index + 1 :]
            if not self._half or self._has_failure(row):
                break
            unnamed = not self._words[row, ~self._numeric].any() and not self._numeric.all()
            # One word beside an id may be a sample's faulty value, so it proves nothing.
            units = not self._values[row] and self._labels[row] > (0 if unnamed else 1)
            steps = np.diff(self._numeric_values(row))
            steady = len(steps) >= 8 and ((steps >= 0).all() or (steps <= 0).all())
            axis = steady and self._apart(row, others) > 0.9 and not self._rises_too(others)
            if not (units or axis or (self._labels[row] and self._apart(row, others) > 0.5)):
                break
            found.append(row)
        return found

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

    def _label(self, row: int) -> str:
        return folded(self.cells.first_cell(row)).rstrip(":")

    def _follows(self, row: int, above: int) -> bool:
        return bool(self.cells.row_numbers[row] == self.cells.row_numbers[above] + 1)

    def _is_setting(self, row: int) -> bool:
        first = self.cells.first_cell(row)
        if self.cells.separator == " " and not 0 <= self._usual_width - self.cells.widths[row] <= 1:
            return bool(self._labels[row])  # Prose, which spaces also split.
        if row + 1 == len(self._values) or not _SETTING.fullmatch(first):
            return False
        before_data = self._values[row + 1] > self._half
        return bool(not before_data or (self._filled[row] <= 2 and first.endswith((":", "="))))

    def _is_labels(self, row: int) -> bool:
        return bool(self._labels[row] >= self._half)

    def _is_clean_labels(self, row: int) -> bool:
        whole = self._labels[row] > self._half and self._filled[row] >= self._usual_fill - 1
        return bool(whole and not self._has_failure(row))

    def _has_failure(self, row: int) -> bool:
        columns = self._probed[self._numeric & self._words[row]]
        texts = self.cells.row(row) if len(columns) else []
        return any(FAILED_MEASUREMENT.fullmatch(texts[column]) for column in columns)

    def _names(self, row: int, wanted: set[str]) -> bool:
        columns = np.flatnonzero(self.cells.words[row])
        texts = self.cells.row(row) if len(columns) else []
        return any(folded(texts[column]) in wanted for column in columns)

    def _is_distinct(self, row: int) -> bool:
        names = list(filter(None, self.cells.row(row)))
        return len(set(names)) > len(names) / 2

    def _best_of(self, run: list[int], wanted: set[str]) -> int | None:
        """Of consecutive rows of labels, the one that names the columns."""
        if len(run) < 2:
            return run[0] if run else None
        fullest = self._labels[run].max()
        full = [row for row in run if self._labels[row] == fullest]
        named = (row for row in run if self._names(row, wanted))
        return next(named, next(filter(self._is_distinct, full), full[0]))

    def _start_without_header(self, row: int) -> int:
        # Rows with few values that touch the table are samples with gaps, not titles.
        while row > self.rows[0] and self._follows(row, row - 1) and self._values[row - 1]:
            if self._labels[row - 1] or self.cells.widths[row - 1] != self._usual_width:
                break
            if self._is_setting(row - 1):
                break
            row -= 1
        return row

    def _numeric_values(self, row: int) -> Floats:
        values: Floats = self._numbers[row, self._numeric]
        return values[np.isfinite(values)]

    def _is_numeric_header(
        self, row: int, wanted: set[str], expected: Expected, alone: bool
    ) -> bool:
        others = self.rows[self.rows > row]
        values = self.cells.numbers[row][np.isfinite(self.cells.numbers[row])]
        model = expected.variables
        on_axis = model is not None and model.dtype.kind == "f" and is_monotonic(values)
        if on_axis and (nearest(values, np.asarray(model), 0.05) >= 0).mean() > 0.5:
            return True
        if self._names(row, wanted) and (alone or is_monotonic(values)):
            return True
        if alone and len(others):
            corner = self.cells.row(row)[0]
            no_corner = not corner and self.cells.words[others[:50], 0].all()
            named = self._labels[row] and not self._has_failure(row)
            if named or no_corner or is_id_name(corner):
                return True
        if len(values) < 3 or not is_monotonic(values):
            return False
        even = np.allclose(np.diff(values), values[1] - values[0], rtol=0.02, atol=0)
        if self._rises_too(others):
            return self._apart(row, others) > 0.9 and (even or len(values) >= 8)
        return bool(even or len(values) >= 8 or self._apart(row, others) > 0.9)

    def _rises_too(self, rows: Indices) -> bool:
        """Whether a steady rise or fall is usual in these rows, and so no sign of an axis."""
        steps = [np.sign(np.diff(self._numeric_values(row))) for row in rows[:20]]
        return bool(steps) and np.mean([abs(s.sum()) >= 0.9 * len(s) for s in steps]) > 0.3

    def _apart(self, row: int, others: Indices) -> float:
        """The share of a row's numbers that lie far outside their columns."""
        below = self._numbers[others[:200]]
        if not len(below):
            return 0.0
        low, high = np.fmin.reduce(below), np.fmax.reduce(below)
        known = self._numeric & np.isfinite(self._numbers[row]) & np.isfinite(low + high)
        value, low, high = self._numbers[row, known], low[known], high[known]
        margin = np.maximum(5 * (high - low), abs(high))
        return float(((value > high + margin) | (value < low - margin)).sum() / max(known.sum(), 1))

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
                and self._words[row].any()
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
        if len(body) < 5 or self._half < 1 or self._words[last].any() or not self._values[last] > 1:
            return False
        known = self._numeric & np.isfinite(self._numbers[last])
        totals = np.nansum(self._numbers[body[:-1]][:, known], axis=0)
        return bool(totals.all() and np.allclose(totals, self._numbers[last, known], 1e-6, 0))
