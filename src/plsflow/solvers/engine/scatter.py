"""Each fold's centred cross-products, from one pass over tall data."""

from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine.batch import Batch, Spread
from plsflow.solvers.threads import in_parallel, workers

_MOST_STORED_CELLS = 30_000_000


@dataclass(frozen=True)
class FoldProducts:
    """X'X (fold, variable, variable) and Y'X (fold, column, variable), centred but not scaled."""

    gram: Array
    cross: Array
    x: Spread
    y: Spread


class Scatter:
    """Sums of [X, Y, 1]'[X, 1] over all rows, from which each fold's follow."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        folds, (samples, self.variables) = batch.folds, batch.x.raw.shape
        self.shape = (self.variables + 1 + batch.y.raw.shape[1], self.variables + 2)
        most = min(_MOST_STORED_CELLS // (self.shape[0] * self.shape[1]), 2 * len(folds) + 2)
        by_cell = folds.left_out.sizes.max() > 8 and len(folds) < 500 and len(folds.cells) <= most
        if by_cell:
            pieces = [folds.cells[cell] for cell in range(len(folds.cells))]
            self.first_rows = np.array([rows[0] for rows in pieces])
        else:
            pieces = np.array_split(np.arange(samples), workers())
        sums = np.empty((len(pieces), *self.shape))
        in_parallel(lambda i: self._sum(pieces[i], sums[i]), range(len(pieces)))
        self.total = sums.sum(axis=0)
        self.cell_sums = sums if by_cell else None
        self.magnitudes = np.diagonal(self.total)[: self.variables].copy()

    def _sum(self, rows: Index, out: Array) -> None:
        """Rows are X's columns, 1, then Y's. Columns are X's, 1, then each y with itself."""
        batch, p = self.batch, self.variables
        out[:] = 0
        for block in spans(len(rows), max(1000, 2 * p)):
            index = rows[block]
            X, Y, weights = batch.x.rows(index), batch.y.rows(index), batch.folds.weights[index]
            others = np.column_stack([np.ones(len(Y)), Y])
            weighted = others.T * weights
            out[p:, :p] += weighted @ X
            out[p:, p] += weighted.sum(axis=1)
            out[p:, p + 1] += np.vecdot(weighted, others.T)
            if (weights != 1).any():
                X *= np.sqrt(weights)[:, None]
            out[:p, :p] += X.T @ X

    def of(self, part: Index) -> FoldProducts:
        batch, p, folds = self.batch, self.variables, self.batch.folds
        if self.cell_sums is None:
            sums = np.empty((len(part), *self.shape))
            for place, fold in enumerate(part):
                self._sum(folds.left_out[fold], sums[place])
            np.subtract(self.total, sums, out=sums)
        else:
            inside = np.array([~np.isin(self.first_rows, folds.left_out[f]) for f in part]) * 1.0
            sums = np.tensordot(inside, self.cell_sums, axes=1)
        count, x_sums, y_sums = sums[:, p, p, None], sums[:, p, :p], sums[:, p + 1 :, p]
        gram = sums[:, :p, :p]
        diagonal = np.diagonal(gram, axis1=1, axis2=2)
        x = batch.x.spread(folds, part, count, x_sums, diagonal, self.magnitudes)
        y_squares, y_total = sums[:, p + 1 :, p + 1], self.total[p + 1 :, p + 1]
        y = batch.y.spread(folds, part, count, y_sums, y_squares, y_total)
        for place in range(len(part)):
            gram[place] -= np.outer(x_sums[place], x.mean[place])
        return FoldProducts(gram, sums[:, p + 1 :, :p] - y_sums[..., None] * x.mean[:, None], x, y)
