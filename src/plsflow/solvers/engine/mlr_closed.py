"""MLR's held-out predictions from one decomposition of all rows.

Leaving rows out is the same as giving them the values that the model would predict. Those values
minimise the residual of the whole fit and, where that leaves a choice, the coefficients' length.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import EPS, Array, reciprocal
from plsflow.solvers.centring import Training, centre, rounding
from plsflow.solvers.engine.batch import Batch, Columns
from plsflow.solvers.engine.fold_grams import FoldGrams
from plsflow.solvers.engine.stand_ins import Orthogonal
from plsflow.solvers.mlr import Pseudoinverse
from plsflow.solvers.pls_gram import GUARD, gram_matrix
from plsflow.solvers.svd import triangular_factor
from plsflow.solvers.symmetric import solver_for


@dataclass(frozen=True)
class ClosedForm:
    """`basis` is orthonormal, and spans the weighted constant and columns of X.

    For coordinates c in it, rows @ c are the fitted values and inverse @ c[1:] is as long as the
    coefficients. `blur` is how far rounding can have turned the basis.
    """

    batch: Batch
    basis: Array
    rows: Array
    inverse: Array
    blur: float

    @classmethod
    def of(cls, batch: Batch) -> ClosedForm | None:
        """None if each fold's own scaling could matter."""
        weights = batch.folds.weights
        training = Training.of(batch.x.raw, batch.y.raw, weights, batch.rescale, scale_y=False)
        pinv, varying = Pseudoinverse.of(training), np.count_nonzero(training.lengths)
        # Scaling changes nothing for a row that the training rows span.
        if batch.scaled and pinv.basis.shape[1] < varying and not weights.all():
            return None
        rows = basis = np.column_stack([np.sqrt(weights / weights.sum()), pinv.basis])
        if (weights != 1).any():
            rows = basis * reciprocal(np.sqrt(weights))[:, None]
            rows[:, 0] = weights.sum() ** -0.5
            rows[weights == 0, 1:] = training.Z[weights == 0] @ pinv.inverse
        sizes = np.linalg.norm(pinv.inverse * training.lengths[:, None], axis=0)
        wide = len(pinv.inverse) > 2 * len(basis)
        inverse = triangular_factor(pinv.inverse) if wide else pinv.inverse
        return cls(batch, basis, rows, inverse, EPS * np.sqrt(varying) * sizes.max(initial=1))

    @classmethod
    def from_scores(cls, batch: Batch) -> ClosedForm | None:
        """From the SVD stage, if equalising the columns could not change the rank that it shows."""
        X, scores = batch.x.raw, batch.scores
        if scores is None or batch.scaled or (batch.folds.weights != 1).any():
            return None
        spread, values = np.ptp(X, axis=0), np.sqrt(np.einsum("ij,ij->j", scores, scores))
        noise = 1e-14 * values[0] + np.linalg.norm(rounding(batch.x.shift, len(X)))
        rank = int(np.sum(values > max(1e-9 * values[0], 1e3 * noise)))
        alike = spread.max() < 1e4 * spread.min(where=spread > 0, initial=np.inf)
        if not (rank and alike and values[rank:].max(initial=0) < 10 * noise):
            return None
        basis = np.column_stack([np.full(len(X), len(X) ** -0.5), scores[:, :rank] / values[:rank]])
        # Small components carry the rounding of large ones, which one Gram-Schmidt step removes.
        overlap = gram_matrix(basis) - np.eye(rank + 1)
        basis -= basis @ (np.triu(overlap, 1) + np.diag(np.diag(overlap) / 2))
        return cls(
            batch, basis, basis, np.diag(1 / values[:rank]), EPS * values[0] / values[rank - 1]
        )

    @cached_property
    def _whole_fit(self) -> tuple[Array, Array, Array]:
        weights = self.batch.folds.weights
        y = centre(self.batch.y.raw, weights)
        Y = y.values * np.sqrt(weights)[:, None]
        fit = self.basis.T @ Y
        return y.mean, fit, Y - self.basis @ fit

    def predict(self, fold: int) -> Array | None:
        """Predictions (1, column, row), or None if the fold must be solved another way."""
        folds, (y_mean, fit, residuals) = self.batch.folds, self._whole_fit
        left = folds.left_out[fold]
        left = left[folds.weights[left] > 0]
        magnification = 0.0
        least = max(1e-6, (self.blur / GUARD) ** 2 / 1e4)
        if len(left) > self.basis.shape[1]:
            # What the training rows keep of each direction's length, and of the residuals.
            grams, cross, x, y = self._grams.sums(np.array([fold]))
            solve = solver_for(grams[0])
            if not solve or not solver_for(grams[0] - least * np.eye(len(fit))):
                return None
            y_sums = y.count * (y.mean + self._grams.batch.y.shift)
            fit = fit + solve(cross[0].T + x.mean.T * y_sums)
        elif len(left):
            out = self.basis[left]
            remains, turn = np.linalg.eigh(np.eye(len(out)) - out @ out.T)
            lost, directions = remains < 1e-13, out.T @ turn
            if remains[~lost].min(initial=1) < least or (lost.any() and self.batch.scaled):
                return None
            fit = fit - directions[:, ~lost] / remains[~lost] @ (turn[:, ~lost].T @ residuals[left])
            if lost.any():
                fit, magnification = self._shortened(fit, directions[:, lost])
        predictions: Array = self.rows[folds.evaluated[fold]] @ fit
        if self.blur * magnification * np.abs(predictions / self.batch.y_sd).max(initial=1) > GUARD:
            return None
        result: Array = (predictions + y_mean).T[None]
        return result

    @cached_property
    def _grams(self) -> FoldGrams:
        """Of the basis and the residuals, whose rows are weighted already."""
        folds = replace(self.batch.folds, weights=np.ones(len(self.basis)))
        return FoldGrams(Batch(Orthogonal(self.basis), Columns(self._whole_fit[2]), folds, 1))

    @cached_property
    def _inverse_size(self) -> float:
        return float(np.linalg.norm(self.inverse, axis=0).max(initial=0))

    def _shortened(self, fit: Array, free: Array) -> tuple[Array, float]:
        """Move along directions that only left-out rows had, to the shortest coefficients.

        With the result comes the factor by which the move magnifies rounding.
        """
        Q, R = np.linalg.qr(self.inverse @ free[1:])
        step = free @ np.linalg.solve(R, Q.T @ (self.inverse @ fit[1:]))
        return fit - step, self._inverse_size / float(np.abs(np.diag(R)).min())
