"""Rows of an X that may be on disk, and too many to load."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xarray as xr

from plsflow.labels import Labels
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Index
from plsflow.storage import is_one_span, row_spans

_NO_STEPS = Chain()


@dataclass(frozen=True)
class StoredRows:
    """The rows of X that `index` numbers, in rising order. `pending` steps are done on reading."""

    X: xr.DataArray
    index: Index
    samples: Labels
    stored_axis: Axis
    gaps: bool
    pending: Chain = _NO_STEPS

    @cached_property
    def axis(self) -> Axis:
        return self.pending.axis_after(self.stored_axis)

    def blocks(self, head: Chain = _NO_STEPS) -> Iterator[Table]:
        for span in row_spans(self.X):
            first, last = np.searchsorted(self.index, [span.start, span.stop])
            if last > first:
                values = self.X.variable[span].values
                if last - first < len(values):
                    values = values[self.index[first:last] - span.start]
                stored = Table(values, self.samples[first:last], self.stored_axis, self.gaps)
                yield head.apply(self.pending.apply(stored))

    def whole(self, head: Chain = _NO_STEPS) -> Table:
        if is_one_span(self.X) and len(self.index):
            [table] = self.blocks(head)
            return replace(table, values=np.ascontiguousarray(table.values, dtype=float))
        axis, start, gaps = head.axis_after(self.axis), 0, False
        values = np.empty((len(self.index), len(axis)))
        for block in self.blocks(head):
            values[start : start + len(block.values)] = block.values
            start, gaps = start + len(block.values), gaps or block.gaps
        return Table(values, self.samples, axis, gaps)

    def subset(self, rows: Index) -> StoredRows:
        return replace(self, index=self.index[rows], samples=self.samples[rows])
