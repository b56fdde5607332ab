"""Each fold's centred cross-products, as those of all rows less the rows that it leaves out."""

import numpy as np

from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine.batch import Batch, Columns, Moments, Products
from plsflow.solvers.engine.stand_ins import Orthogonal
from plsflow.solvers.pls_gram import gram_matrix


class SharedGram:
    """For many small folds. Of unweighted principal scores, X'X is only a diagonal."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        X, Y, weights = batch.x.shifted, batch.y.shifted, batch.folds.weights
        uniform = (weights == 1).all()
        rooted = X if uniform else X * np.sqrt(weights)[:, None]
        self.magnitudes = np.einsum("ij,ij->j", rooted, rooted)
        diagonal = uniform and isinstance(batch.x, Orthogonal)
        self.gram = None if diagonal else gram_matrix(rooted)
        self.cross = (Y.T * weights) @ X
        self.x_sums, self.y_sums, self.y_squares = weights @ X, weights @ Y, weights @ Y**2

    def products(self, part: Index) -> Products:
        batch, folds = self.batch, self.batch.folds
        positions, real = folds.left_out.padded(part)
        rows = folds.left_out.rows[positions]
        roots = np.sqrt(folds.weights[rows] * real)
        count = folds.weights.sum() - np.vecdot(roots, roots)[:, None]

        def remove(columns: Columns, sums: Array, squares: Array) -> tuple[Array, Moments]:
            """The left-out rows, and last the fold's mean: centring is one more row to remove."""
            removed = np.empty((len(part), rows.shape[1] + 1, len(sums)))
            left = np.multiply(columns.shifted[rows], roots[..., None], out=removed[:, :-1])
            own = sums - np.vecmat(roots, left), squares - np.einsum("fij,fij->fj", left, left)
            # Unscaled, X's squares are of no use, and not worth redoing where they have cancelled.
            needed = batch.scaled or columns is batch.y
            moments = columns.moments(folds, part, count, *own, squares if needed else None)
            removed[:, -1] = moments.mean * np.sqrt(count)
            return removed, moments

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
