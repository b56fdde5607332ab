"""PLS for a batch of row weights over one X, in the form that keeps all its digits."""

from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from plsflow.solvers.arrays import (
    EPS,
    RANK_TOLERANCE,
    Array,
    leading_direction,
    project_out,
    reciprocal,
    row_blocks,
    spans,
)
from plsflow.solvers.threads import workers

_STRIP_ROWS = 100
_FEW_VECTORS, _BLOCK_CELLS = 7, 40_000


def _product(rows: Array, X: Array) -> Array:
    # BLAS is a fifth quicker at a few rows when they come as columns.
    return np.ascontiguousarray((X.T @ rows.T).T) if 1 < len(rows) <= 32 else rows @ X


def _cached_blocks(vectors: Array, X: Array) -> list[slice]:
    """Blocks of X's rows for so few vectors that each had better go alone, or else none.

    A matrix product first copies X into BLAS's own layout, which only more vectors or more
    threads repay.
    """
    few = 1 < len(vectors) <= _FEW_VECTORS and 8 * X.shape[1] <= _BLOCK_CELLS < X.size
    return [*row_blocks(len(X), X.shape[1], _BLOCK_CELLS)] if few and workers() == 1 else []


@dataclass(frozen=True)
class Views:
    """Fold f sees (X - its weighted mean) * multipliers[f], which is never formed.

    X is shifted to near its centre. All else has one row per fold. `lengths` are those of the
    scaled columns, and `noise` is the part of them that may be rounding.
    """

    X: Array
    weights: Array
    multipliers: Array | None
    lengths: Array
    noise: Array

    def times(self, directions: Array) -> Array:
        """From (fold, target, variable) to (fold, target, sample), before centring."""
        if self.multipliers is not None:
            directions = directions * self.multipliers[:, None]
        flat = directions.reshape(-1, directions.shape[-1])
        if blocks := _cached_blocks(flat, self.X):
            product = np.hstack([np.matvec(self.X[rows], flat) for rows in blocks])
        else:
            product = _product(flat, self.X.T)
        return product.reshape(*directions.shape[:-1], -1)

    def transposed_times(self, weighted: Array) -> Array:
        """From weighted, centred (fold, target, k, sample) to (fold, target, k, variable)."""
        flat = weighted.reshape(-1, weighted.shape[-1])
        if blocks := _cached_blocks(flat, self.X):
            product: Array = reduce(iadd, (np.vecmat(flat[:, own], self.X[own]) for own in blocks))
        else:
            product = _product(flat, self.X)
        product = product.reshape(*weighted.shape[:-1], -1)
        if self.multipliers is not None:
            product *= self.multipliers[:, None, None]
        return product


class TriangularViews(Views):
    """Of an unscaled X with only zeros above its diagonal. Strips of it leave out most of them."""

    def times(self, directions: Array) -> Array:
        flat = directions.reshape(-1, directions.shape[-1])
        product = np.empty((len(flat), len(self.X)))
        for rows in spans(len(self.X), _STRIP_ROWS):
            np.matmul(flat[:, : rows.stop], self.X[rows, : rows.stop].T, out=product[:, rows])
        return product.reshape(*directions.shape[:-1], -1)

    def transposed_times(self, weighted: Array) -> Array:
        flat = weighted.reshape(-1, len(self.X))
        product = np.empty((len(flat), self.X.shape[1]))
        for own in spans(self.X.shape[1], _STRIP_ROWS):
            np.matmul(flat[:, own.start :], self.X[own.start :, own], out=product[:, own])
        return product.reshape(*weighted.shape[:-1], -1)


@dataclass(frozen=True)
class Components:
    """Arrays over (fold, target, component, ...). Components past the rank are all zero.

    Scores have unit weighted length, and Z @ weights[a] = sum over j of triangle[a, j] * scores[j].
    """

    weights: Array
    scores: Array
    y_loadings: Array
    triangle: Array

    def rotations(self) -> Array:
        """The directions that give the unit scores from Z."""
        absent = np.diagonal(self.triangle, axis1=-2, axis2=-1) == 0
        triangle = self.triangle + absent[..., None] * np.eye(absent.shape[-1])
        result: Array = np.linalg.inv(triangle) @ self.weights
        return result


def stable_pls(
    views: Views, Y: Array, components: int, y_scale: Array | None = None, simpls: bool = False
) -> Components:
    """Y is (fold, target, response, sample), centred per fold. Each target gets its own model.

    Rows of weight 0 are transformed with the others, but never shape the model.
    """
    folds, targets, responses, samples = Y.shape
    batch, variables = (folds, targets), views.X.shape[1]
    weights = views.weights[:, None]
    W = np.zeros((*batch, components, variables))
    Q = np.zeros((*batch, components, responses))
    # Score 0 is the constant, so that orthogonalising also centres.
    T = np.zeros((*batch, components + 1, samples))
    T[:, :, 0] = 1 / np.sqrt(weights.sum(axis=-1, keepdims=True))
    triangle = np.zeros((*batch, components, components + 1))
    loading_basis = np.zeros_like(W) if simpls else W

    residual = Y * weights[:, None]
    y_length = np.sqrt(np.vecdot(residual, Y))
    y_size = np.linalg.norm(y_length if y_scale is None else y_length * y_scale, axis=-1)
    z_size = np.linalg.norm(views.lengths, axis=-1, keepdims=True)
    floor = (RANK_TOLERANCE * views.lengths + views.noise)[:, None] ** 2
    highest_floor = floor.max(axis=-1)
    cross = views.transposed_times(residual)
    alive = np.ones(batch, dtype=bool)

    for a in range(components):
        earlier = loading_basis[:, :, :a]
        if simpls:
            cross -= cross @ earlier.mT @ earlier
        w = leading_direction(cross, cross, y_scale)
        size = np.sqrt(np.vecdot(w, w))
        # In theory w is orthogonal to these already. It matters once w is as small as rounding
        # in the large directions.
        faint = (size < 1e-5 * z_size * y_size).any()
        if simpls or faint:
            project_out(w, earlier, earlier)
            size = np.sqrt(np.vecdot(w, w))
        w *= reciprocal(size)[..., None]

        t = views.times(w)
        # One response leaves t overlapping the last score only; a second pass clears rounding.
        for first in (a if responses == 1 else 0, 0):
            basis = T[:, :, first : a + 1]
            overlap = np.matvec(basis, t * weights)
            t -= np.vecmat(overlap, basis)
            triangle[:, :, a, first : a + 1] += overlap
        weighted = t * weights
        square = np.vecdot(weighted, t)
        if (square <= highest_floor).any():
            alive &= square > np.vecdot(w * w, floor)
        unit = reciprocal(np.sqrt(square))
        q = np.matvec(residual, t) * unit[..., None]
        alive &= (np.abs(q) > 4 * EPS * y_length).any(axis=-1)
        if not alive.all():
            for part in (unit[..., None], q, w, triangle[:, :, a]):
                part[~alive] = 0
        if not alive.any():
            break

        W[:, :, a], Q[:, :, a], triangle[:, :, a, a + 1] = w, q, square * unit
        np.multiply(t, unit[..., None], out=T[:, :, a + 1])
        if a + 1 == components:
            break
        weighted = (weighted * unit[..., None])[:, :, None]
        residual -= q[..., None] * weighted
        # Deflating takes one product however many the responses, but keeps old rounding.
        if responses == 1 or faint:
            cross = views.transposed_times(residual)
        else:
            cross -= q[..., None] * views.transposed_times(weighted)
        if simpls:
            fresh = views.transposed_times(weighted)[:, :, 0]
            project_out(fresh, earlier, earlier)
            project_out(fresh, earlier, earlier)
            loading_basis[:, :, a] = fresh * reciprocal(np.linalg.norm(fresh, axis=-1))[..., None]
    return Components(W, T[:, :, 1:], Q, triangle[..., 1:])
