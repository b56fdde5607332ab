"""MLR's held-out predictions from one decomposition of all rows.

Leaving rows out is the same as giving them the values that the model would predict. Those values
minimise the residual of the whole fit and, where that leaves a choice, the coefficients' length.
"""

import numpy as np

from plsflow.solvers.arrays import EPS, Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.engine.batch import Batch
from plsflow.solvers.mlr import Pseudoinverse
from plsflow.solvers.pls_gram import GUARD
from plsflow.solvers.svd import triangular_factor


class ClosedForm:
    def __init__(self, batch: Batch) -> None:
        self.batch, weights = batch, batch.folds.weights
        training = Training.of(batch.x.raw, batch.y.raw, weights, batch.rescale, scale_y=False)
        pinv = Pseudoinverse.of(training)
        self.y_mean = training.y.mean
        self.basis = np.column_stack([np.sqrt(weights / weights.sum()), pinv.basis])
        self.Y = training.rooted(training.Y)
        self.fit = self.basis.T @ self.Y
        self.residuals = self.Y - self.basis @ self.fit
        self.inverse = pinv.inverse
        self.rows = np.column_stack([np.full(len(weights), weights.sum() ** -0.5), pinv.basis])
        if (weights != 1).any():
            self.rows[:, 1:] = pinv.basis * reciprocal(np.sqrt(weights))[:, None]
            self.rows[weights == 0, 1:] = training.Z[weights == 0] @ pinv.inverse
        unique = pinv.basis.shape[1] == np.count_nonzero(training.lengths)
        # Scaling changes nothing for a row that the training rows span.
        self.ignores_scaling = bool(unique or weights.all())
        sizes = np.linalg.norm(pinv.inverse * training.lengths[:, None], axis=0)
        # How far rounding can have turned the basis.
        self.blur = EPS * np.sqrt(np.count_nonzero(training.lengths)) * sizes.max(initial=1)
        self.inverse_size = float(np.linalg.norm(self.inverse, axis=0).max(initial=0))
        if len(self.inverse) > 2 * len(self.basis):
            self.inverse = triangular_factor(self.inverse)

    def predict(self, fold: int) -> Array | None:
        """Predictions (1, column, row), or None if the fold must be solved alone."""
        folds = self.batch.folds
        left = folds.left_out[fold]
        left = left[folds.weights[left] > 0]
        out, magnification = self.basis[left], 0.0
        if len(out) > out.shape[1]:
            remains, turn = np.linalg.eigh(np.eye(out.shape[1]) - out.T @ out)
            if remains[0] < 1e-4:
                return None
            change = turn / remains @ (turn.T @ (out.T @ self.residuals[left]))
        else:
            remains, turn = np.linalg.eigh(np.eye(len(out)) - out @ out.T)
            lost = remains < 1e-13
            directions = out.T @ turn
            kept = ~lost
            change = directions[:, kept] / remains[kept] @ (turn[:, kept].T @ self.residuals[left])
            if remains[kept].min(initial=1) < max(1e-6, (self.blur / GUARD) ** 2 / 1e4):
                return None
            if lost.any():
                if self.batch.scaled:
                    return None
                step, magnification = self._shortening(directions[:, lost], self.fit - change)
                change += step
        predictions: Array = self.rows[folds.evaluated[fold]] @ (self.fit - change)
        reach = np.abs(predictions / self.batch.y_sd).max(initial=1)
        if self.blur * magnification * reach > GUARD:
            return None
        return (predictions + self.y_mean).T[None]

    def _shortening(self, free: Array, fit: Array) -> tuple[Array, float]:
        """The step along directions that only left-out rows had, to the shortest coefficients.

        With it comes the factor by which it magnifies rounding.
        """
        Q, R = np.linalg.qr(self.inverse @ free[1:])
        step: Array = free @ np.linalg.solve(R, Q.T @ (self.inverse @ fit[1:]))
        return step, self.inverse_size / float(np.abs(np.diag(R)).min())
