"""Which rows must stay together, since one would give the other away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from plsflow.labels import Labels
from plsflow.solvers.arrays import Array, Index


def identical_rows(X: Array) -> Index:
    """For each row, the first row that equals it."""
    first = np.arange(len(X))
    # A few columns tell nearly all rows apart, so only the rest are compared whole.
    columns = np.unique(np.linspace(0, X.shape[1] - 1, 4).astype(np.intp))
    suspects = np.flatnonzero(pd.Series(row_hashes(X[:, columns])).duplicated(keep=False))
    if len(suspects):
        first[suspects] = suspects[first_with_label(row_hashes(X[suspects]))]
    return first


def row_hashes(X: Array) -> Index:
    """64 bits per row. Zeros of either sign count as equal, and so do NaNs."""
    bits = np.where(np.isnan(X), np.inf, X + 0.0).view(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    mixed = (bits ^ (bits >> np.uint64(32))) * factors
    hashes: Index = (mixed ^ (mixed >> np.uint64(29))).sum(axis=1)
    return hashes


def first_with_label(labels: Labels) -> Index:
    """For each row, the first row with the same label."""
    codes = pd.factorize(labels, use_na_sentinel=False)[0]
    first = np.empty(codes.max() + 1, dtype=np.intp)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first[codes]


def units_of(ids: Labels, shared: Sequence[Labels], X: Array | None, seed: int = 0) -> Index:
    """Number the sets of rows linked by an id, a `shared` label or identical predictors.

    The numbers are in an order that depends on the seed and the ids, but not on the row order.
    """
    names, lowest = np.unique(ids, return_inverse=True)
    links = [first_with_label(labels) for labels in shared]
    links += [] if X is None else [identical_rows(X)]
    links += [] if len(names) == len(ids) else [first_with_label(lowest)]
    links = [link for link in links if (link != np.arange(len(link))).any()]
    while links:
        before = lowest.copy()
        for link in links:
            np.minimum.at(lowest, link, lowest.copy())
            lowest = lowest[link]
        if np.array_equal(before, lowest):
            break
    return shuffled(lowest, np.random.default_rng(seed))


def shuffled(labels: Index, generator: np.random.Generator) -> Index:
    """The same sets of rows, numbered from 0 in a random order."""
    present = np.bincount(labels) > 0
    numbers: Index = generator.permutation(np.count_nonzero(present))[np.cumsum(present) - 1]
    return numbers[labels]
