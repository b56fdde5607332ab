"""Replicates with no label: tight clusters of rows that have the same lab values.

Among independent rows in d dimensions, k times the log of the ratio of the distances to the k+1-th
and the k-th neighbour averages 1 / d, whatever k is. Sets of k + 1 replicates make it leap at k.
"""

from dataclasses import dataclass

import numpy as np

from plsflow.models.units import first_with_label
from plsflow.solvers.arrays import EPS, Array, Index, Mask, spans
from plsflow.validation import resemblance
from plsflow.validation.observations import Observations

_ROWS_AT_ONCE = 1500
_FEWEST_ROWS = 8
_FEWEST_DIMENSIONS = 3
_NEIGHBOURS = 60
_LEAP = 2.0
# A loose cluster of many rows is a variety or a site, not one sample.
_MANY_SCANS = 12
_GAP_AFTER_FEW, _GAP_AFTER_MANY, _UNMISTAKABLE_GAP = np.log([1.2, 2.0, 3.0])
_FEWEST_FOR_A_DROP = 40
_DROP, _MOSTLY = 0.25, 0.8


@dataclass(frozen=True)
class _Neighbours:
    """By (row, k - 1): the k-th nearest row, the log of its distance, and the gap after it.

    A gap is `pure` if the rows before it have the row's lab values. Other gaps count as 0.
    """

    rows: Index
    radii: Array
    gaps: Array
    pure_gaps: Array
    tied: Mask

    @classmethod
    def of(cls, view: Array, levels: Index) -> _Neighbours:
        between = resemblance.distances(view)
        np.maximum(between, 1e-3 * between.mean(), out=between)
        np.fill_diagonal(between, 0)
        count = min(_NEIGHBOURS, 2 * len(view) // 3)
        rows = np.argpartition(between, count, axis=1)[:, : count + 1]
        order = np.argsort(np.take_along_axis(between, rows, axis=1), axis=1)
        rows = np.take_along_axis(rows, order[:, 1:], axis=1)
        radii = np.log(np.take_along_axis(between, rows, axis=1))
        tied, gaps = levels[rows] == levels[:, None], np.diff(radii)
        return cls(rows, radii, gaps, gaps * np.logical_and.accumulate(tied, axis=1)[:, :-1], tied)

    def leap(self) -> tuple[float, int]:
        """The highest leap over the gaps that follow it, and the k at which it comes."""
        k = np.arange(1, self.gaps.shape[1] + 1)
        usual, gap = k * self.gaps.mean(axis=0), self.pure_gaps.mean(axis=0)
        wide = gap >= np.where(k < _MANY_SCANS, _GAP_AFTER_FEW, _GAP_AFTER_MANY)
        leaps = [
            (float(at * gap[at - 1] / (usual[at : 2 * at + 10].mean() + 1e-9)), int(at))
            for at in k[wide & (k <= len(k) // 2)]
        ]
        highest = max(leaps, default=(0.0, 0))[0]
        # Sets of several sizes leap at several k, and the last takes them all in.
        return highest, max(
            (at for leap, at in leaps if leap >= max(_LEAP, highest / 4)), default=0
        )

    def drop(self) -> tuple[float, int]:
        """How much more often the nearest row has a row's lab values than the next few do.

        With it comes the k at which half of that has gone. Noisy replicates leave no gap, but this.
        """
        shares = self.tied.mean(axis=0)
        if len(self.tied) < _FEWEST_FOR_A_DROP or shares[0] < _MOSTLY:
            return 0.0, 0
        drop = shares[0] - shares[5:15].mean()
        by_chance = 2 / np.sqrt(len(self.tied))
        return float(drop - by_chance), int(np.argmax(shares < shares[0] - drop / 2))

    def pairs(self, k: int) -> Mask:
        """Rows with equal lab values that are each among the other's k nearest, and near."""
        clearness = self.pure_gaps[:, k - 1] ** 2 + EPS
        reach = np.average(self.radii[:, k - 1], weights=clearness) + np.log(2)
        pairs = self._mutual((self.tied & (self.radii <= reach))[:, :k])
        alone = ~pairs.any(axis=1, keepdims=True)
        if np.mean(~alone) < _MOSTLY:
            return pairs
        # Nearly every row has replicates, so the others are more likely poor scans than alone.
        return self._mutual(self.tied[:, :k]) | self._matrix(self.tied[:, :1] & alone)

    def unmistakable_pairs(self) -> Mask:
        """Before a gap that chance would open in one dataset of a hundred."""
        usual = np.mean(self.gaps * np.arange(1, self.gaps.shape[1] + 1))
        least = max(_UNMISTAKABLE_GAP, usual * np.log(100 * len(self.gaps)))
        ahead = self.pure_gaps[:, :_MANY_SCANS][:, ::-1] >= least
        return self._mutual(np.logical_or.accumulate(ahead, axis=1)[:, ::-1])

    def _mutual(self, chosen: Mask) -> Mask:
        pairs = self._matrix(chosen)
        return pairs & pairs.T

    def _matrix(self, chosen: Mask) -> Mask:
        pairs = np.zeros((len(chosen), len(chosen)), dtype=bool)
        np.put_along_axis(pairs, self.rows[:, : chosen.shape[1]], chosen, axis=1)
        return pairs


def tight_sets(rows: Observations, levels: Index) -> Index:
    """For each row, the first row of its cluster. `levels` number the distinct lab values."""
    sets = np.arange(len(rows))
    order = np.argsort(levels, kind="stable")
    for part in spans(len(rows), _ROWS_AT_ONCE):
        own = np.sort(order[part])
        pairs = _close_pairs(rows.take(own), levels[own])
        if pairs.any():
            from scipy.sparse.csgraph import connected_components  # slow to import

            cluster = connected_components(pairs, directed=False)[1]
            sets[own] = own[np.unique(cluster, return_index=True)[1]][cluster]
        elif part.start == 0:
            break  # Replicates that mattered would be among so many rows too.
    return _completed(sets, levels)


def _completed(sets: Index, levels: Index) -> Index:
    """Where most rows are in clusters, the pieces of one level that would make up one are one."""
    sizes = np.bincount(sets)[sets]
    if np.median(sizes) < 2:
        return sets
    fits = np.bincount(levels)[levels] <= np.quantile(sizes, 0.75)
    return np.where(fits, first_with_label(levels), sets)


def _close_pairs(rows: Observations, levels: Index) -> Mask:
    seen = resemblance.views(rows) if len(rows) >= _FEWEST_ROWS else []
    views = [_Neighbours.of(view, levels) for view in seen if len(view.T) >= _FEWEST_DIMENSIONS]
    if not views:
        return np.zeros(0, dtype=bool)
    # A few rescans make no leap. Chance brings rows that near only in views of few dimensions.
    few = views[0].unmistakable_pairs() & views[-1].unmistakable_pairs()
    best = max(views, key=_Neighbours.leap)
    leap, k = best.leap()
    if leap >= _LEAP:
        return few | best.pairs(k)
    best = max(views, key=_Neighbours.drop)
    drop, k = best.drop()
    return few | best.pairs(k + 1) if drop >= _DROP else few
