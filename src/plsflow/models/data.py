"""The rows that a model is fitted to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from plsflow.models.responses import Responses
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Array, Index, Mask


@dataclass(frozen=True)
class Data:
    """Rows after the chain's head. Those that share a number in `units` belong together."""

    table: Table
    responses: Responses
    weights: Array
    units: Index


@dataclass(frozen=True)
class TrainingSet:
    """The real training rows, with their `Y` and `weights`, and the `data` that fits are given.

    The two are the same, unless very many rows were condensed into a few. Then row i of the data
    has the folds of real row origin[i], and `read` gives real rows in blocks.
    """

    data: Data
    Y: Array
    weights: Array
    origin: Index
    read: Callable[[Index], Iterable[Table]] | None = None

    @classmethod
    def of(cls, data: Data) -> TrainingSet:
        return cls(data, data.responses.values, data.weights, np.arange(len(data.weights)))

    @property
    def condensed(self) -> bool:
        return self.read is not None

    def within(self, rows: Mask) -> Data:
        """The data, with no weight on any but these real rows."""
        return replace(self.data, weights=self.data.weights * rows[self.origin])

    def blocks(self, rows: Index) -> Iterable[Table]:
        """These real rows."""
        return self.read(rows) if self.read else [self.data.table.rows(rows)]
