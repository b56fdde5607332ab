"""Kennard and Stone's ordering of samples, for a training set that spans the data."""

import numpy as np

from plsflow.errors import InputError
from plsflow.solvers.arrays import Array, Index, row_blocks

MOST_SAMPLES = 20_000


def kennard_stone(X: Array) -> Index:
    """The farthest pair first, then always the row farthest from its nearest predecessor."""
    if len(X) > MOST_SAMPLES:
        raise InputError(
            f"test: Kennard-Stone takes at most {MOST_SAMPLES:,} samples, and there are {len(X):,}."
            " Use {random: SHARE}."
        )
    squares = np.vecdot(X, X)

    def distances(rows: slice | int) -> Array:
        result: Array = squares[rows, None] + squares - 2 * X[rows] @ X.T
        return result

    reach = [distances(rows).max(axis=1) for rows in row_blocks(len(X), len(X), cells=4_000_000)]
    order, nearest = [int(np.argmax(np.concatenate(reach)))], np.full(len(X), np.inf)
    while len(order) < len(X):
        nearest = np.minimum(nearest, distances(order[-1]))
        nearest[order[-1]] = -np.inf
        order.append(int(np.argmax(nearest)))
    return np.array(order)
