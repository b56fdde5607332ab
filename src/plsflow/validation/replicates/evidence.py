"""Whether rows that share a label, or their lab values, are more alike than other rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation import resemblance
from plsflow.validation.observations import Observations

_MOST_ROWS = 400
_MOST_OF_A_SET = 12
_STRANGERS = 40
_MOST_LEVELS = 8
_EXPLAINED = 0.9


@dataclass(frozen=True)
class Likeness:
    """`rank` is the share of strangers that are nearer to a row than a row of its own set is.

    By chance it is a half. `z` is the number of standard errors by which it is less.
    """

    rank: float
    z: float


def likeness(rows: Observations, sets: Index) -> Likeness:
    """In the view where the sets are tightest."""
    picked = _some_sets(sets)
    rows, sets = rows.take(picked), sets[picked]
    together = sets[:, None] == sets
    strangers = _strangers(rows, together)
    np.fill_diagonal(together, False)
    first, second = np.nonzero(together & strangers.any(axis=1, keepdims=True))
    views = resemblance.views(rows) if len(first) else []
    if not views:
        return Likeness(0.5, 0.0)
    # Each row counts once, however large its set.
    weights = 1 / together.sum(axis=1)[first]

    def mean_rank(view: Array) -> float:
        between = resemblance.distances(view)
        margins = np.sign(between[first, second, None] - between[first])
        nearer = np.mean(margins, axis=1, where=strangers[first])
        return float(np.average(nearer + 1, weights=weights) / 2)

    rank = min(map(mean_rank, views))
    independent_pairs = len(np.unique(first)) - len(np.unique(sets[first]))
    return Likeness(rank, (0.5 - rank) * np.sqrt(12 * independent_pairs))


@dataclass(frozen=True)
class Change:
    """How the steadiest response differs within sets, as a share of how it differs anyway.

    `size` is by the differences, and `often` by whether there is one.
    """

    size: float
    often: float


def change_within(rows: Observations, sets: Index) -> Change:
    order = np.argsort(sets, kind="stable")
    found = [Change(1.0, 1.0)]
    for y, is_class in zip(rows.Y.T, rows.is_class, strict=True):
        known = order[~np.isnan(y[order])]
        same_set = np.diff(sets[known]) == 0
        if not same_set.any() or not np.ptp(y[known]):
            continue
        # Ranks, so that one wild value counts for little.
        ranks = pd.Series(y).rank().to_numpy()
        within = np.abs(np.diff(ranks[known]))[same_set]
        anyway = np.abs(np.diff(ranks[np.sort(known)]))
        often = float(np.mean(within > 0) / np.mean(anyway > 0))
        found.append(Change(often if is_class else float(within.mean() / anyway.mean()), often))
    return min(found, key=lambda change: change.size)


def are_levels(rows: Observations, sets: Index) -> bool:
    """Whether these sets are just the classes, or the few levels of a design."""
    for classes in rows.Y.T[rows.is_class][:1]:
        sets_in_class = pd.Series(sets).groupby(classes).nunique()
        return bool(np.sum(sets_in_class > 1) < max(2, len(sets_in_class) / 2))
    count = len(pd.unique(sets))
    if count > _MOST_LEVELS:
        return False
    if count < 3 or any(_are_settings(y, count) for y in rows.Y.T):
        return True
    sample = slice(_MOST_ROWS)
    return resemblance.explained_share(rows.take(sample), sets[sample]) >= _EXPLAINED


def _are_settings(y: Array, count: int) -> bool:
    """Whether there are so many values, and chosen ones: evenly spaced, or like 0, 5, 25, 100."""
    values = np.unique(y[~np.isnan(y)])
    if len(values) != count:
        return False
    digits = {f"{abs(value):e}".partition("e")[0].rstrip("0.") for value in values}
    even = np.allclose(np.diff(values), values[1] - values[0], rtol=1e-4, atol=0)
    return even or all(len(own) <= 1 or own in ("1.5", "2.5", "7.5") for own in digits)


def _some_sets(sets: Index) -> Index:
    """Rows enough to judge by: sets of several rows first, and only a few rows of each."""
    place = pd.Series(sets).groupby(sets).cumcount().to_numpy()
    rows = np.flatnonzero(place < _MOST_OF_A_SET)
    alone = np.bincount(sets)[sets[rows]] == 1
    return rows[np.lexsort((sets[rows], alone))][:_MOST_ROWS]


def _strangers(rows: Observations, together: Mask) -> Mask:
    """For each row, the rows of other sets that have its class and the nearest lab values."""
    Y = rows.Y
    apart = resemblance.distances(resemblance.standardised(Y[:, ~rows.is_class]))
    allowed = ~together
    for classes in Y.T[rows.is_class][:1]:
        allowed &= classes[:, None] == classes
    apart[~allowed] = np.inf
    farthest = np.sort(apart, axis=1)[:, :_STRANGERS][:, -1:]
    nearest: Mask = allowed & (apart <= farthest)
    return nearest
