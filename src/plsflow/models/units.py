"""Which rows must stay together, since one would give the other away. Such a set is a unit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from plsflow.labels import Labels
from plsflow.solvers.arrays import Array, Index


def fingerprints(X: Array) -> Index:
    """64 bits per row. Zeros of either sign count as equal, and so do NaNs."""
    bits = np.where(np.isnan(X), np.inf, X + 0.0).view(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    mixed = (bits ^ (bits >> np.uint64(32))) * factors
    hashes: Index = (mixed ^ (mixed >> np.uint64(29))).sum(axis=1).view(np.int64)
    return hashes


def identical_rows(X: Array) -> Index:
    """For each row, the first row that equals it."""
    first = np.arange(len(X))
    # A few columns tell nearly all rows apart, so only the rest are compared whole.
    columns = np.unique(np.linspace(0, X.shape[1] - 1, 4).astype(np.intp))
    suspects = np.flatnonzero(pd.Index(fingerprints(X[:, columns])).duplicated(keep=False))
    if len(suspects):
        first[suspects] = suspects[first_with_label(fingerprints(X[suspects]))]
    return first


def linked(ids: Labels, shared: Sequence[Labels]) -> Index:
    """Number the units: the sets of rows linked by an id or by any of the `shared` labels.

    The numbers follow the order of the ids, which are text or, for want of names, row numbers.
    """
    lowest = np.unique(ids, return_inverse=True)[1]
    links = [first_with_label(labels) for labels in (lowest, *shared)]
    return _lowest_linked(lowest, links)


def first_linked(*links: Index) -> Index:
    """For each row, the first that it is linked to. A link is the first row with a row's label."""
    return _lowest_linked(np.arange(len(links[0])), links)


def _lowest_linked(lowest: Index, links: Sequence[Index]) -> Index:
    links = [link for link in links if (link != np.arange(len(link))).any()]
    while links:
        before = lowest.copy()
        for link in links:
            np.minimum.at(lowest, link, lowest.copy())
            lowest = lowest[link]
        if np.array_equal(before, lowest):
            break
    return lowest


def first_with_label(labels: Labels) -> Index:
    """For each row, the first row with the same label."""
    codes = pd.factorize(labels, use_na_sentinel=False)[0]
    first = np.empty(codes.max() + 1, dtype=np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first[codes]


def shuffled(units: Index, seed: int | Sequence[int]) -> Index:
    """The same sets of rows, numbered from 0 in a random order."""
    present = np.bincount(units) > 0
    order = np.random.default_rng(seed).permutation(np.count_nonzero(present))
    numbers: Index = order[np.cumsum(present) - 1]
    return numbers[units]
