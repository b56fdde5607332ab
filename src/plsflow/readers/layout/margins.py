"""A table with samples in columns: a block of numbers, with margins that describe it.

Rows above the numbers hold facts of the samples, and columns beside them facts of the variables.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from plsflow.errors import InputError, listing, suggestion
from plsflow.readers.id_matching import best_match
from plsflow.readers.layout.cells import Cells
from plsflow.readers.notation import (
    FAILED_MEASUREMENT,
    TWO_READINGS,
    Indices,
    Texts,
    folded,
    name_words,
)
from plsflow.readers.options import Source
from plsflow.readers.table import Table

MASS = re.compile(r"((row|average|avg|mean|precursor) )?(m ?z|mass)( ?med)?")
RETENTION = re.compile(r"((row|average|avg|mean) )?(rt|ret(ention)? time)( ?med| min| s| sec)?")
_FEATURE = re.compile(
    r"(gene|transcript|metabolite|feature|probe ?set)( ?(id|name|symbol|accession|description).*)?"
    r"|accession( number)?|id ref|data matrix|(alignment|protein) ids?"
)
_VARIABLE_FACT = re.compile(
    r"((row|average|avg|mean|precursor|reference|exact|calc|mol\w*|gene) )?"
    r"(m ?z|mass|mw|weight|rt|ri|ret(ention)? (time|index)|ccs|charge|length|start|end|chr|score)"
    r"( ?(med|min|max|s|sec|da|kda))?"
    r"|((row|alignment|feature|peak|gene|entrez( gene)?) )?(id|no|number|index)"
    r"|npeaks|fill|average|mean|base mean|median|stdev|sd|cv|rsd|total|sum|[pq] ?val(ue)?|fdr|fold"
)
_STATISTIC = re.compile(r"average|mean|stdev|sd")
_QUANTITY = (
    r"(?P<quantity>(?:(?:peak|lfq|raw|norm\w*|avg)[ _.])?"
    r"(?:area|height|intensity|abundance|signal|counts?|fpkm|tpm|ibaq))"
)
_WITH_QUANTITY = (
    re.compile(rf"(?:datafile:)?(?P<id>.+?)[ _.:]+{_QUANTITY}", re.IGNORECASE),
    re.compile(rf"{_QUANTITY}[ _.:]+(?P<id>.+)", re.IGNORECASE),
)
_EXAMINED_ROWS = 2000
_TOP_MARGIN_ROWS = 100


def names_features(name: str) -> bool:
    """Whether a column's name says that the rows are genes, peaks or the like."""
    words = name_words(name)
    return bool(_FEATURE.fullmatch(words) or (MASS.fullmatch(words) and "z" in words))


@dataclass(frozen=True)
class Margins:
    """`table` is the sheet read by rows. `columns` and `body` are its places among the cells."""

    cells: Cells
    table: Table
    columns: Indices
    header: int | None
    body: Indices
    above: Indices
    wanted: Sequence[str]

    @cached_property
    def top(self) -> dict[int, tuple[int, str]]:
        """The rows above the header that run across the table, each with its label's column."""
        found = {}
        for row in self.above[-_TOP_MARGIN_ROWS:].tolist() if self.header is not None else []:
            texts = np.array(self.cells.row(row), object)[self.columns]
            filled = np.flatnonzero(texts != "")
            if len(filled) > 2 and len(filled) > 0.8 * (len(texts) - filled[0]):
                found[row] = (int(filled[0]), str(texts[filled[0]]))
        # Above a spectrum, an instrument's settings can run as far.
        asked = {folded(label) for _, label in found.values()} & {*map(folded, self.wanted)}
        return found if found and (asked or self.text_columns or self._is_fact(0)) else {}

    @cached_property
    def text_columns(self) -> list[int]:
        """The columns that hold words in the rows where others hold numbers."""
        numbers, words = self.table.numbers[:_EXAMINED_ROWS], self.table.words[:_EXAMINED_ROWS]
        counts = np.isfinite(numbers).sum(axis=1)
        rows = counts >= counts.max() / 2
        worded = words[rows].sum(axis=0) > np.isfinite(numbers[rows]).sum(axis=0)
        return [column for column in np.flatnonzero(worded).tolist() if not self._failed(column)]

    def samples(self, source: Source, other_ids: Texts | None) -> dict[int, str]:
        """The id of each column that is a sample."""
        names = self.table.names
        numeric = ~np.isnan(np.fmax.reduce(self.table.numbers))
        others = {*self.text_columns, *self._statistics()}
        others |= set() if self._starts_with_a_sample(other_ids) else {0}
        # An empty column is a sample that was not measured, unless it has no name either.
        columns = [c for c in range(len(names)) if c not in others and (names[c] or numeric[c])]
        if not self.table.has_header:
            return {column: names[column] for column in columns}
        if chosen := _of_one_quantity(self.table, columns, source.section):
            return chosen
        edge = max([self._left_edge(), *(column for column, _ in self.top.values())])
        edge = edge if 0 in others else -1
        listed = set() if other_ids is None else {n for n in other_ids if not n.isdigit()}
        columns = [c for c in columns if names[c] in listed or (c > edge and not self._is_fact(c))]
        known: set[int] = set()
        if other_ids is not None and columns:
            rows = best_match(np.array([names[c] for c in columns], object), other_ids).rows
            known = {column for column, row in zip(columns, rows, strict=True) if row >= 0}
        return {column: names[column] for column in self._less_odd_ends(columns, known)}

    def _starts_with_a_sample(self, other_ids: Texts | None) -> bool:
        """Whether the margin is on the right, or absent. Otherwise the first column is in it."""
        names = self.table.names
        if not self.table.has_header or 0 in self.text_columns or self._is_fact(0):
            return False
        if other_ids is not None and not names[0].isdigit() and names[0] in other_ids:
            return True
        last = len(names) - 1
        return _shape(names[0]) == _shape(names[1]) and (
            last in self.text_columns or self._is_fact(last)
        )

    def _failed(self, column: int) -> bool:
        """Whether a column's words are those of a sample: nothing detected, or doubtful numbers."""
        words = pd.unique(self.table.text(column)[:50][self.table.words[:50, column]])
        kind = FAILED_MEASUREMENT if len(words) < 4 else TWO_READINGS
        return column > 0 and len(words) > 0 and all(map(kind.fullmatch, words))

    def _is_fact(self, column: int) -> bool:
        return bool(_VARIABLE_FACT.fullmatch(name_words(self.table.names[column])))

    def _statistics(self) -> set[int]:
        """The columns that a row of the top margin calls averages."""
        rows = (np.array(self.cells.row(row), object)[self.columns] for row in self.top)
        return {
            c for row in rows for c, text in enumerate(row) if _STATISTIC.fullmatch(folded(text))
        }

    def _left_edge(self) -> int:
        """The last column of the left margin, which may hold numbers under any name."""
        names, counts = self.table.names, Counter(self.table.names)
        # A detection call or a status follows each sample, under one name or the sample's own.
        facts = [
            column
            for column, name in enumerate(names)
            if not column
            or self._is_fact(column)
            or (column in self.text_columns and counts[name] == 1 and names[column - 1] not in name)
        ]
        # A sample may be called RT, and the samples to its left are samples still.
        shares = {column: count / (column + 1) for count, column in enumerate(facts, 1)}
        dense = [c for c in facts if shares[c] > (0.4 if c in self.text_columns else 0.7)]
        return max((column for column in dense if column < len(names) - 2), default=0)

    def _less_odd_ends(self, columns: list[int], known: set[int]) -> list[int]:
        """Without the columns at either end that neither vary nor are named as the samples are."""
        # Beside an axis every column is a spectrum, even one that has failed.
        if len(columns) < 5 or not (self.text_columns or self._left_edge()):
            return columns
        middle = columns[len(columns) // 2 - 1 :][:3]
        shapes = {_shape(self.table.names[column]) for column in (*middle, *known)}
        rows = self.table.numbers[:_EXAMINED_ROWS]

        def likeness(column: int, other: int) -> float:
            pair = pd.DataFrame(rows[:, [column, other]]).dropna().rank()
            return float(np.nan_to_num(pair.corr().to_numpy()[0, 1]))

        usual = min(likeness(middle[0], middle[1]), likeness(middle[1], middle[2]))

        def is_odd(column: int) -> bool:
            if column in known or _shape(self.table.names[column]) in shapes:
                return False
            unlike = usual > 0.6 and len(rows) >= 20 and likeness(column, middle[1]) < 0.4
            return unlike or bool(known and not self._of_usual_size(column, middle))

        start, stop = 0, len(columns)
        while columns[start] < middle[0] and is_odd(columns[start]):
            start += 1
        while columns[stop - 1] > middle[-1] and is_odd(columns[stop - 1]):
            stop -= 1
        return columns[start:stop]

    def _of_usual_size(self, column: int, samples: list[int]) -> bool:
        sizes = pd.DataFrame(abs(self.table.numbers[:_EXAMINED_ROWS, [column, *samples]])).median()
        return bool(sizes[1:].min() / 3 <= sizes[0] <= 3 * sizes[1:].max())


def _shape(name: str) -> str:
    return re.sub(r"\d+", "0", folded(name))


def _of_one_quantity(table: Table, columns: list[int], asked: str | None) -> dict[int, str]:
    """The samples of a table whose columns are named like "s1 Peak area"."""
    quantities: dict[str, dict[int, str]] = {}
    for column in columns:
        matches = (pattern.fullmatch(table.names[column]) for pattern in _WITH_QUANTITY)
        if match := next(filter(None, matches), None):
            quantities.setdefault(match["quantity"], {})[column] = match["id"]
    quantities = {name: ids for name, ids in quantities.items() if len(ids) >= 3}
    if len(quantities) < 2:
        return next(iter(quantities.values()), {})
    for name, ids in quantities.items():
        if asked is not None and folded(name) == folded(asked):
            return ids
    mend = f'Choose one, as in `section: "{next(iter(quantities))}"`.'
    raise InputError(
        f"{table.file}: each sample has a column for each of {listing(quantities)}. "
        + (mend if asked is None else suggestion(asked, quantities))
    )
