"""The rows that a check of the data looks at."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.preprocessing.axis import ordered_numbers
from plsflow.preprocessing.chain import Table
from plsflow.readers.axis import is_smooth
from plsflow.solvers.arrays import Array, Index, Mask


@dataclass(frozen=True)
class Observations:
    """The rows `index` of predictors that may be on disk, and of responses or class codes.

    Checks that need only some rows take the first ones. So `index` is in the order of the rows'
    hashes, which is as good as random and does not depend on the file's order.
    """

    all_x: xr.Variable[Any, Any]
    all_y: Array
    is_class: Mask
    spectral: bool
    index: Index

    @classmethod
    def of(
        cls,
        X: xr.Variable[Any, Any],
        Y: Array,
        is_class: Mask,
        spectral: bool,
        rows: Index,
        hashes: Index,
    ) -> Observations:
        return cls(X, Y, is_class, spectral, rows[np.argsort(hashes[rows], kind="stable")])

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: Index | Mask | slice) -> Observations:
        return replace(self, index=self.index[rows])

    @property
    def X(self) -> Array:
        order = np.argsort(self.index)
        values: Array = self.all_x[self.index[order]].values[np.argsort(order)]
        return values

    @property
    def Y(self) -> Array:
        return self.all_y[self.index]


def is_spectral(table: Table) -> bool:
    """Ordered numbers are an axis, but mere column numbers only if the rows are smooth."""
    positions = ordered_numbers(table.axis.labels)
    if positions is None or len(positions) < 3:
        return False
    counting = positions[0] in (0, 1) and (np.diff(positions) == 1).all()
    return not counting or is_smooth(table.values[:50].astype(float))
