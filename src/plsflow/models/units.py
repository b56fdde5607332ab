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


def sketches(X: Array) -> Index:
    """The fingerprints of a few columns, which tell nearly all rows apart."""
    return fingerprints(X[:, np.unique(np.linspace(0, X.shape[1] - 1, 4).astype(np.intp))])


def content_ranks(sketch: Index, fingerprint: Index) -> Index:
    """Number the rows by their predictors alone. Identical rows share a number."""
    order = np.lexsort((fingerprint, sketch))
    differs = (np.diff(sketch[order]) != 0) | (np.diff(fingerprint[order]) != 0)
    ranks = np.empty(len(order), dtype=np.intp)
    ranks[order] = np.concatenate([[0], np.cumsum(differs)])
    return ranks


def content_of(X: Array) -> Index:
    """The `content_ranks` of X. Only rows whose sketches agree are read whole."""
    sketch = sketches(X)
    suspects, fingerprint = pd.Index(sketch).duplicated(keep=False), np.zeros_like(sketch)
    if suspects.any():
        fingerprint[suspects] = fingerprints(X[suspects])
    return content_ranks(sketch, fingerprint)


def linked(ids: Labels | None, content: Index, groups: Sequence[Labels]) -> Index:
    """Number the units: the sets of rows linked by an id, identical predictors or a group.

    The numbers follow the ids or, without ids, the predictors, and so never the order of the rows.
    """
    lowest = content.copy() if ids is None else np.unique(ids.astype(str), return_inverse=True)[1]
    links = [_first_with_label(labels) for labels in (lowest, content, *groups)]
    links = [link for link in links if (link != np.arange(len(link))).any()]
    while links:
        before = lowest.copy()
        for link in links:
            np.minimum.at(lowest, link, lowest.copy())
            lowest = lowest[link]
        if np.array_equal(before, lowest):
            break
    return lowest


def _first_with_label(labels: Labels) -> Index:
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
