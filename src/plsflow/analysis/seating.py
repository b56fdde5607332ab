"""Which training rows the folds are dealt to, and where the others go.

A gross error is left out of the dealing, so that the other rows get the folds that they would have
had without it. It then joins a neighbour's folds, since it may have other responses, and since the
screen of an outer fold may accept it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.analysis.samples import Samples
from plsflow.solvers.arrays import Index, Mask
from plsflow.validation.partitions import renumbered
from plsflow.validation.schemes import usable_rows

_MOST_UNDEALT = 0.1


@dataclass(frozen=True)
class Seating:
    """Over the training rows. A row takes the labels of dealt row number `host`, or none for -1."""

    dealt: Mask
    host: Index
    units: Index

    @classmethod
    def of(cls, samples: Samples, units: Index, scheme: str) -> Seating:
        usable = usable_rows(samples.all_y[samples.train], samples.weights)
        faulty = usable & samples.screened[samples.train].any(axis=1)
        if scheme == "column" or not 0 < faulty.sum() <= _MOST_UNDEALT * usable.sum():
            return cls(usable, np.where(usable, np.cumsum(usable) - 1, -1), units)
        dealt = usable & ~faulty
        place = np.arange(len(units)) if scheme in ("blocks", "forward") else units
        if "time" in samples.facts:
            place = samples.data["time"].values[samples.train]
        own = pd.Series(np.where(dealt, np.cumsum(dealt) - 1, np.nan))
        neighbour = own.iloc[np.lexsort((units, place))].ffill().bfill().sort_index()
        host = own.fillna(own.groupby(units).transform("first"))
        host = host.fillna(neighbour.groupby(units).transform("first"))
        return cls(dealt, np.where(usable, host, -1).astype(np.intp), units)

    def spread(self, labels: Index) -> Index:
        """From (..., dealt row) to (..., training row)."""
        return np.where(self.host >= 0, labels[..., self.host], -1).astype(np.int32)

    def spread_units(self, numbers: Index) -> Index:
        """Units that were not dealt get the next numbers."""
        whole = self.spread(numbers)
        guests = (self.host >= 0) & (self.units != self.units[self.dealt][self.host])
        if guests.any():
            whole[guests] = numbers.max() + 1 + renumbered(self.units[guests])
        return whole
