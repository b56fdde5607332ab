"""Ways to divide rows into folds. A partition gives each row its fold's number, or -1."""

from dataclasses import dataclass

import numpy as np

from plsflow.errors import InputError, counted
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.solvers.engine import Folds, RowSets

DEFAULT_FOLDS = 10
_ENOUGH_TO_JUDGE = 120


def renumbered(labels: Index) -> Index:
    """Non-negative labels as 0, 1, 2 and so on, in the same order."""
    numbers: Index = np.cumsum(np.bincount(labels) > 0) - 1
    return numbers[labels]


def fold_count(asked: int | None, units: int, samples: int, key: str) -> tuple[int, list[str]]:
    """The number of folds and any note on it. `key` is the option that asked."""
    available = counted(samples, "sample")
    if units < samples:
        sets = counted(units, "set")
        available = f"{sets} of samples that must stay together (replicates, or groups)"
    if asked is None and units < DEFAULT_FOLDS:
        return units, [f"The data have only {available}, so validation is leave-one-out."]
    if asked is not None and asked > units:
        raise InputError(
            f"{key}: {asked} folds were asked for, but the data have only {available}. Ask for at"
            f" most {units}, or leave the option out."
        )
    return DEFAULT_FOLDS if asked is None else asked, []


def dealt(units: Index, folds: int, strata: Index | None = None) -> Index:
    """Deal the units out in the order of their numbers, one stratum after another."""
    units = renumbered(units)
    if strata is not None:
        units = np.argsort(np.argsort(_by_unit(strata, units), kind="stable"))[units]
    return units % folds


def evenly_mixed(order: Index, units: Index, strata: Index) -> Index:
    """Reorder the units, so that any number taken from the start has each stratum's share."""
    stratum = _by_unit(strata, units)[order]
    progress = np.empty(len(order))
    for own in np.unique(stratum)[:, None] == stratum:
        progress[own] = (np.arange(own.sum()) + 0.5) / own.sum()
    return order[np.argsort(progress, kind="stable")]


def _by_unit(strata: Index, units: Index) -> Index:
    stratum = np.zeros(units.max() + 1, dtype=np.intp)
    np.maximum.at(stratum, units, strata)
    return stratum


def in_row_order(units: Index, by_last_row: bool = False) -> Index:
    """The units, numbered as they first (or last) appear."""
    rows = np.arange(len(units))[:: 1 if by_last_row else -1]
    place = np.empty(units.max() + 1, dtype=np.intp)
    place[units[rows]] = rows
    return renumbered(place[units])


def in_time_order(units: Index, times: Array) -> Index:
    """The units, numbered by their last times. Their own numbers break ties."""
    last = np.full(units.max() + 1, -np.inf)
    np.maximum.at(last, units, times)
    return renumbered(np.argsort(np.argsort(last, kind="stable"))[units])


def contiguous(ranks: Index, folds: int) -> Index:
    blocks: Index = ranks * folds // (ranks.max() + 1)
    return blocks


def after_lead_in(ranks: Index, folds: int, share: float) -> Index:
    """Block 0 for this share of the ranks, and then so many more."""
    first = max(1, int(share * (ranks.max() + 1)))
    return np.where(
        ranks < first, 0, 1 + (ranks - first) * folds // max(ranks.max() + 1 - first, 1)
    )


@dataclass(frozen=True)
class Partition:
    """Each row's fold, or -1. Going `forward`, each but the first trains on those before it."""

    labels: Index
    forward: bool = False

    @property
    def folds(self) -> range:
        return range(self.forward, self.labels.max() + 1)

    def trains(self, fold: int) -> Mask:
        others = self.labels < fold if self.forward else self.labels != fold
        return (self.labels >= 0) & others


def judging_folds(outer: Partition, samples: int) -> Mask:
    """For the choice inside each outer fold, the rows (fold, row) that are held out in turn.

    Of many samples, a part is enough to rank the candidates. These are the nearest folds around a
    ring, because two folds that judge each other need one training set between them.
    """
    count = len(outer.folds)
    reach = -(-_ENOUGH_TO_JUDGE * count // max(2 * samples, 1))
    apart = np.abs(np.arange(count)[:, None] - outer.labels)
    return np.asarray((np.minimum(apart, count - apart) <= reach) | (count < DEFAULT_FOLDS))


def enough_folds(partitions: Index, samples: int) -> Mask:
    """As `judging_folds`, for partitions that share no training sets: each one's first folds."""
    count = partitions.max(axis=-1, keepdims=True) + 1
    return np.asarray(partitions * samples < _ENOUGH_TO_JUDGE * count)


@dataclass(frozen=True)
class Schedule:
    """The distinct training sets of several partitions.

    entries[partition, row] is the place of that row's held-out prediction among the folds'
    evaluated rows, or -1.
    """

    folds: Folds
    entries: Index

    @classmethod
    def of(
        cls, partitions: Index, weights: Array, forward: bool = False, judged: Mask | None = None
    ) -> Schedule:
        """Going `forward`, a fold trains on the folds before it, and fold 0 is not evaluated.

        Rows that are not `judged` (partition, row) only train.
        """
        if len(partitions) == 1 and not forward and judged is None and partitions.min() >= 0:
            sets = RowSets.by_label(renumbered(partitions[0]))
            places = np.empty_like(sets.rows)
            places[sets.rows] = np.arange(len(places))
            return cls(Folds(weights, sets, sets), places[None])
        uses: dict[bytes, list[tuple[int, Index]]] = {}
        for number, labels in enumerate(partitions):
            sets = RowSets.by_label(renumbered(np.concatenate([[0], labels + 1]))[1:])
            for fold in range(1 + forward, len(sets)):
                own = sets[fold] if judged is None else sets[fold][judged[number, sets[fold]]]
                if not len(own):
                    continue
                later = sets.rows[sets.starts[fold] :] if forward else sets[fold]
                left = np.sort(np.concatenate([sets[0], later])).astype(np.int32)
                uses.setdefault(left.tobytes(), []).append((number, own))
        entries = np.full(partitions.shape, -1)
        evaluated, used = [], 0
        for users in uses.values():
            rows = np.unique(np.concatenate([own for _, own in users]))
            for number, own in users:
                entries[number, own] = used + np.searchsorted(rows, own)
            evaluated.append(rows)
            used += len(rows)
        left_out = RowSets.of([np.frombuffer(key, dtype=np.int32) for key in uses])
        return cls(Folds(weights, left_out, RowSets.of(evaluated)), entries)
