"""PLS folds from cross-products, with a guard that says which results to distrust."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask, row_blocks
from plsflow.solvers.centring import rounding
from plsflow.solvers.engine.batch import Batch, Columns, Spread, accumulate, store
from plsflow.solvers.engine.scatter import Scatter
from plsflow.solvers.pls_gram import AMPLIFICATION, gram_matrix, gram_pls


@dataclass(frozen=True)
class Products:
    """What the Gram form needs of some folds. `cross` is (fold, column, variable)."""

    times: Callable[[Array], Array]
    cross: Array
    x: Spread
    y: Spread


class Source(Protocol):
    batch: Batch
    magnitudes: Array

    def products(self, part: Index) -> Products: ...


class PerFoldGram(Scatter):
    """A Gram matrix for each fold: for few folds of many rows."""

    def products(self, part: Index) -> Products:
        sums = self.of(part)
        return Products(sums.times, sums.cross, sums.x, sums.y)


class SharedGram:
    """One Gram matrix, corrected by each fold's left-out rows: for many small folds.

    If X's columns are `orthogonal` over all its rows, only the diagonal is needed.
    """

    def __init__(self, batch: Batch, orthogonal: bool = False) -> None:
        self.batch = batch
        X, Y, weights = batch.x.shifted, batch.y.shifted, batch.folds.weights
        weighted = X if (weights == 1).all() else X * weights[:, None]
        self.magnitudes = np.einsum("ij,ij->j", weighted, X)
        self.gram = (
            None
            if orthogonal
            else gram_matrix(X if weighted is X else X * np.sqrt(weights)[:, None])
        )
        self.cross = Y.T @ weighted
        self.x_sums, self.y_sums, self.y_squares = weights @ X, weights @ Y, weights @ Y**2

    def products(self, part: Index) -> Products:
        batch, folds = self.batch, self.batch.folds
        positions, real = folds.left_out.padded(part)
        rows = folds.left_out.rows[positions]
        roots = np.sqrt(folds.weights[rows] * real)
        count = folds.weights.sum() - np.vecdot(roots, roots)[:, None]

        def remove(columns: Columns, sums: Array, squares: Array) -> tuple[Array, Spread]:
            """The left-out rows, and last the fold's mean: centring is one more row to remove."""
            removed = np.empty((len(part), rows.shape[1] + 1, len(sums)))
            left = np.multiply(columns.shifted[rows], roots[..., None], out=removed[:, :-1])
            own = sums - np.vecmat(roots, left), squares - np.einsum("fij,fij->fj", left, left)
            # Unscaled, X's spread is of no use, and not worth mending where it has cancelled.
            needed = batch.scaled or columns is batch.y
            spread = columns.spread(folds, part, count, *own, squares if needed else None)
            removed[:, -1] = spread.mean * np.sqrt(count)
            return removed, spread

        x_removed, x = remove(batch.x, self.x_sums, self.magnitudes)
        y_removed, y = remove(batch.y, self.y_sums, self.y_squares)

        def times(r: Array) -> Array:
            if self.gram is None:
                product: Array = r * self.magnitudes
            else:
                product = (r.reshape(-1, r.shape[-1]) @ self.gram).reshape(r.shape)
            product -= r @ x_removed.mT @ x_removed
            return product

        return Products(times, self.cross - y_removed.mT @ x_removed, x, y)


def predict(source: Source, part: Index, out: Array, blur: float = 0) -> Mask:
    """Fill `out`, and return which folds can be trusted.

    `blur` is a sum of squares whose rounding X's products have inherited, in every direction.
    """
    batch, products = source.batch, source.products(part)
    multipliers = batch.multipliers(part, products.x)
    model = gram_pls(
        products.times,
        products.cross.reshape(len(part), batch.targets, batch.joint, -1),
        batch.components,
        None if multipliers is None else multipliers**2,
        batch.y_scale(products.y),
    )
    evaluated = batch.folds.evaluated
    rows = evaluated.rows[evaluated.padded(part)[0]]
    rotations = model.rotations.reshape(len(part), -1, model.rotations.shape[-1])
    scores = np.empty((*rotations.shape[:2], rows.shape[1]))
    with np.errstate(all="ignore"):
        for block in row_blocks(rows.shape[1], len(part) * rotations.shape[2], cells=300_000):
            np.matmul(rotations, batch.x.rows(rows[:, block]).mT, out=scores[..., block])
        scores -= np.matvec(rotations, products.x.mean)[..., None]
        scores = scores.reshape(*model.rotations.shape[:3], -1)
        y_mean = products.y.mean + batch.y.shift
        store(out, batch.folds, part, accumulate(scores, model.y_loadings, y_mean))
        trusted = model.trusted(
            AMPLIFICATION * source.magnitudes + blur,
            rounding(np.abs(batch.x.shift) + batch.x.inherited, len(batch.x.raw)) ** 2,
            np.maximum(scores.max(axis=-1), -scores.min(axis=-1)),
            batch.y_sd.reshape(-1, 1, batch.joint),
        )
    return np.asarray(trusted.all(axis=1))
