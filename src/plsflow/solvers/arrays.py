"""Array types and small operations that the solvers share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Index = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

EPS = float(np.finfo(np.float64).eps)
# A direction this much shorter than the columns it is made of is rounding noise.
RANK_TOLERANCE = 1e-12
CACHED_CELLS = 100_000


def spans(length: int, step: int) -> Iterator[slice]:
    """Cut range(length) into nearly equal slices of at most `step`."""
    count = -(-length // max(step, 1))
    return (slice(length * i // count, length * (i + 1) // count) for i in range(count))


def row_blocks(rows: int, columns: int, cells: int = CACHED_CELLS) -> Iterator[slice]:
    """Slices of rows that hold about `cells` values each."""
    return spans(rows, cells // max(columns, 1))


def reciprocal(values: Array) -> Array:
    """1 / values, with 0 for 0."""
    result: Array = 1 / np.where(values, values, np.inf)
    return result


def project_out(vectors: Array, duals: Array, basis: Array) -> None:
    """Subtract from vectors (..., n), in place, (duals . vectors) @ basis."""
    vectors -= np.vecmat(np.matvec(duals, vectors), basis)


def leading_direction(cross: Array, weighted: Array, y_scale: Array | None) -> Array:
    """The direction in X that covaries most with the responses, of any length.

    `cross` (..., response, variable) is Y'X, and `weighted` is it times a diagonal metric.
    """
    if cross.shape[-2] == 1:
        return weighted[..., 0, :].copy()
    products = weighted @ cross.mT
    if y_scale is not None:
        products *= y_scale[..., None] * y_scale[..., None, :]
    mixture = np.linalg.eigh(np.where(np.isfinite(products), products, 0))[1][..., -1]
    direction: Array = np.vecmat(mixture if y_scale is None else mixture * y_scale, weighted)
    return direction


def fixed_signs(directions: Array) -> Array:
    """The sign that makes the largest entry of each row positive. The first of a tie decides."""
    size = np.abs(directions)
    largest = np.argmax(size >= size.max(axis=1, keepdims=True, initial=0) * (1 - 1e-9), axis=1)
    return np.where(directions[np.arange(len(directions)), largest] < 0, -1.0, 1.0)
