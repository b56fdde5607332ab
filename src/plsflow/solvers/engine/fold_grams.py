"""Each fold's centred cross-products, from one pass over tall data."""

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine.batch import Batch, Moments, Products
from plsflow.solvers.threads import in_parallel, workers

_MOST_STORED_VALUES = 30_000_000


class FoldGrams:
    """Weighted sums over all rows, from which each fold's follow. For few folds of many rows.

    They are kept flat: X'X, then for 1 and each y a row of products with X, 1 and itself.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        folds, (samples, p) = batch.folds, batch.x.raw.shape
        self.size = p * p + (1 + batch.y.raw.shape[1]) * (p + 2)
        by_cell = folds.few_cells(_MOST_STORED_VALUES // self.size)
        if by_cell:
            pieces = [folds.cells[cell] for cell in range(len(folds.cells))]
        else:
            pieces = np.array_split(np.arange(samples), workers())
        sums = np.empty((len(pieces), self.size))
        in_parallel(lambda i: self._sum(pieces[i], sums[i]), range(len(pieces)))
        self.total = np.ones(len(sums)) @ sums
        self.cell_sums = sums if by_cell else None
        self.magnitudes = np.diagonal(self._unpack(self.total)[0]).copy()

    def _unpack(self, sums: Array) -> tuple[Array, Array]:
        p, lead = self.batch.x.raw.shape[1], sums.shape[:-1]
        return sums[..., : p * p].reshape(*lead, p, p), sums[..., p * p :].reshape(*lead, -1, p + 2)

    def _sum(self, rows: Index, out: Array) -> None:
        batch, (products, others) = self.batch, self._unpack(out)
        p = len(products)
        out[:] = 0
        for block in spans(len(rows), max(2500, 4 * p)):
            index = rows[block]
            X, Y, weights = batch.x.rows(index), batch.y.rows(index), batch.folds.weights[index]
            columns = np.vstack([np.ones(len(Y)), Y.T])
            weighted = columns * weights
            others[:, :p] += np.vecmat(weighted, X) if len(weighted) < 4 else weighted @ X
            others[:, p] += weighted.sum(axis=1)
            others[:, p + 1] += np.vecdot(weighted, columns)
            if (weights != 1).any():
                X *= np.sqrt(weights)[:, None]
            products += X.T @ X

    def _training_sums(self, fold: int, out: Array) -> None:
        folds = self.batch.folds
        if self.cell_sums is None:
            self._sum(folds.left_out[fold], out)
            np.subtract(self.total, out, out=out)
            return
        out[:] = self.total
        for cell in folds.cells_left_out(fold):
            out -= self.cell_sums[cell]

    def sums(self, part: Index) -> tuple[Array, Array, Moments, Moments]:
        """X'X (fold, variable, variable) about X's shift, centred Y'X, and X's and Y's moments."""
        batch, folds = self.batch, self.batch.folds
        sums = np.empty((len(part), self.size))
        for place, fold in enumerate(part):
            self._training_sums(fold, sums[place])
        products, others = self._unpack(sums)
        count, x_sums, y_sums = others[:, 0, -2, None], others[:, 0, :-2], others[:, 1:, -2]
        diagonal = np.diagonal(products, axis1=1, axis2=2)
        x = batch.x.moments(folds, part, count, x_sums, diagonal, self.magnitudes)
        y_total = self._unpack(self.total)[1][1:, -1]
        y = batch.y.moments(folds, part, count, y_sums, others[:, 1:, -1], y_total)
        return products, others[:, 1:, :-2] - y_sums[..., None] * x.mean[:, None], x, y

    def products(self, part: Index) -> Products:
        grams, cross, x, y = self.sums(part)

        def times(directions: Array) -> Array:
            along = np.matvec(directions, x.count * x.mean)
            product: Array = directions @ grams - along[..., None] * x.mean[:, None]
            return product

        return Products(times, cross, x, y)
