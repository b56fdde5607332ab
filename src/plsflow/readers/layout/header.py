"""Which rows of a sheet are titles, the header and second headers."""

import re

import numpy as np

from plsflow.labels import is_monotonic
from plsflow.readers.axis import nearest
from plsflow.readers.layout.ids import is_id_name
from plsflow.readers.layout.margins import names_features
from plsflow.readers.layout.survey import Survey
from plsflow.readers.notation import Floats, Indices, folded
from plsflow.readers.options import AXIS_TOLERANCE
from plsflow.readers.table import Expected

_TOP_ROWS, _MARGIN_ROWS = 1000, 100
_SETTING = re.compile(r"#\s*\S.*|.*[:=]|sep=.*")
_UNITS = re.compile(r"unit|einheit|unidad|单位|単位|^[(\[]")


class Top(Survey):
    """The first rows of a sheet."""

    def header(self, expected: Expected) -> tuple[int | None, int]:
        """The header row or None, and the first row that is not a title."""
        top = self.rows[:_TOP_ROWS].tolist()
        wanted = set(map(folded, expected.names))
        if not self._half:
            full = [row for row in top if self._filled[row] >= self._usual_fill]
            row = next((row for row in full[:30] if self._names(row, wanted)), full[0])
            return row, row
        if (below := self._header_below_margin(top, wanted)) is not None:
            return below, below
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
            touches = bool(run) and self._follows(row, run[-1])
            if (
                above is not None
                and touches
                and (self._names(above, wanted) or self._is_distinct(above))
            ):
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
            sides = self._words(body[index : index + 2])[:, ~self._numeric]
            unnamed = not sides[0].any() and sides[1].any()
            # Beside an id, one word, even in every column, may be a sample's failed measurement.
            several = len({*self._label_texts(row)}) > 1 or _UNITS.search(self._label(row))
            units = not self._values[row] and self._labels[row] and (unnamed or several)
            steps = np.diff(self._numeric_values(row))
            steady = len(steps) >= (2 if unnamed else 8) and abs(
                np.sign(steps).sum()
            ) == np.count_nonzero(steps)
            axis = (
                steady
                and self._apart(row, others) > 0.9
                and (unnamed or not self._rises_too(others))
            )
            if not (units or axis or (self._labels[row] and self._apart(row, others) > 0.5)):
                break
            found.append(row)
        return found

    def _header_below_margin(self, top: list[int], wanted: set[str]) -> int | None:
        """The row of sample ids, where rows of the samples' classes or numbers stand above it."""
        rows = [row for row in top[:_MARGIN_ROWS] if self._could_be_ids(row)]
        if named := [row for row in rows if names_features(self.cells.first_cell(row))]:
            return named[0]
        header = rows[0] if rows else top[0]
        above: list[int] = []
        for row in reversed(top[: top.index(header)]):
            if self._filled[row] < 3:
                break
            above.append(row)
        starts = [self._first_filled(row) for row in above]
        labels = (self.cells.row(row)[start] for row, start in zip(above, starts, strict=True))
        asked = any(folded(label) in wanted for label in labels)
        if not (asked or any(self._labels[row] >= 3 for row in above)):
            return None
        indented = starts[0] > self._first_filled(header)
        return header if indented or (asked and not self._numeric[0]) else None

    def _could_be_ids(self, row: int) -> bool:
        if self._labels[row] <= max(2, self._half) or self._has_failure(row):
            return False
        return bool(len({*self._label_texts(row)}) > 0.7 * self._labels[row])

    def _first_filled(self, row: int) -> int:
        return int((self.cells.words[row] | ~np.isnan(self.cells.numbers[row])).argmax())

    def _numbers_the_columns(self, row: int, others: Indices) -> bool:
        """Whether a row holds a count, in any order, as the numbers of patients are."""

        def is_count(values: Floats) -> bool:
            dense = len(values) >= 6 and np.ptp(values) < 1.5 * len(values)
            return bool(dense and not (values % 1).any() and len(set(values)) == len(values))

        numbers = self.cells.numbers
        rows = (numbers[at][np.isfinite(numbers[at])] for at in (row, *others[:3]))
        first, *below = map(is_count, rows)
        return bool(first and not any(below))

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
        distinct = next(filter(self._is_distinct, full), full[0])
        named = next((row for row in run if self._names(row, wanted)), distinct)
        # A row of classes carries the response's name too, but stands below a whole header.
        below_header = distinct < named and all(self.cells.row(distinct)[1:])
        return distinct if below_header and not self._is_distinct(named) else named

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
        values: Floats = self._numbers(row)[self._numeric]
        return values[np.isfinite(values)]

    def _is_numeric_header(
        self, row: int, wanted: set[str], expected: Expected, alone: bool
    ) -> bool:
        others = self.rows[self.rows > row]
        values = self.cells.numbers[row][np.isfinite(self.cells.numbers[row])]
        model = expected.variables
        on_axis = model is not None and model.dtype.kind == "f" and is_monotonic(values)
        if on_axis and (nearest(values, np.asarray(model), AXIS_TOLERANCE) >= 0).mean() > 0.5:
            return True
        if self._names(row, wanted) and (alone or is_monotonic(values)):
            return True
        if alone and len(others):
            corner = self.cells.row(row)[0]
            side = self.cells.numbers[others[:50], 0]
            labelled = self.cells.words[others[:50], 0].any() or (
                len(side) > 3 and is_monotonic(side)
            )
            no_corner = not corner and labelled
            named = self._labels[row] and not self._has_failure(row)
            if named or no_corner or is_id_name(corner) or names_features(corner):
                return True
            if labelled and self._numbers_the_columns(row, others):
                return True
        if len(values) < 3 or not is_monotonic(values):
            return False
        even = np.allclose(np.diff(values), values[1] - values[0], rtol=0.02, atol=0)
        if self._rises_too(others):
            return self._apart(row, others) > 0.9 and (even or len(values) >= 8)
        # A short row of whole numbers can rise evenly by chance. pandas numbers columns from 0.
        even = even and (len(values) >= 5 or values[0] == 0 or not len(others))
        return bool(even or len(values) >= 8 or self._apart(row, others) > 0.9)

    def _rises_too(self, rows: Indices) -> bool:
        """Whether a steady rise or fall is usual in these rows, and so no sign of an axis."""
        steps = [np.sign(np.diff(self._numeric_values(row))) for row in rows[:20]]
        return bool(steps and np.mean([abs(s.sum()) >= 0.9 * len(s) for s in steps]) > 0.3)

    def _apart(self, row: int, others: Indices) -> float:
        """The share of a row's numbers that lie far outside their columns."""
        below = self._numbers(others[:200])
        if not len(below):
            return 0.0
        low, high = np.fmin.reduce(below), np.fmax.reduce(below)
        known = self._numeric & np.isfinite(self._numbers(row)) & np.isfinite(low + high)
        value, low, high = self._numbers(row)[known], low[known], high[known]
        margin = np.maximum(5 * (high - low), abs(high))
        return float(((value > high + margin) | (value < low - margin)).sum() / max(known.sum(), 1))
