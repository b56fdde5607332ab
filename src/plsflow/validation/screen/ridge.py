"""A quick regression, only to say what value a sample should have had."""

from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, reciprocal

_BINS = 100
_PENALTIES = np.logspace(-10, 1, 12)


def features(X: Array, spectral: bool) -> list[Array]:
    """Tables as they are. Spectra in bins, as they are and as the shape of their derivative."""
    if not spectral or X.shape[1] < 10:
        return [X]
    starts = np.arange(0, X.shape[1], -(-X.shape[1] // _BINS))
    binned = np.add.reduceat(X, starts, axis=1)
    slopes = binned[:, 2:] - binned[:, :-2]
    slopes -= slopes.mean(axis=1, keepdims=True)
    return [binned, slopes * reciprocal(np.linalg.norm(slopes, axis=1, keepdims=True))]


@dataclass(frozen=True)
class Ridge:
    """Ridge regression with the penalty that does best in leave-one-out validation.

    `residuals` are those of the rows held out.
    """

    centre: Array
    level: float
    coefficients: Array
    residuals: Array
    loss: float

    @classmethod
    def fit(cls, X: Array, y: Array, autoscale: bool) -> "Ridge":
        centre = X.mean(axis=0)
        scale = reciprocal(X.std(axis=0)) if autoscale else np.ones(X.shape[1])
        U, singular, Vt = np.linalg.svd((X - centre) * scale, full_matrices=False)
        damped = singular**2 + _PENALTIES[:, None] * (singular[0] ** 2 or 1)
        shrinkage, projection = singular**2 / damped, (y - y.mean()) @ U
        free = np.maximum(1 - 1 / len(y) - shrinkage @ U.T**2, 1e-12)
        held_out = (y - y.mean() - shrinkage * projection @ U.T) / free
        # Absolute errors, so that a wild value does not choose the penalty.
        losses = np.abs(held_out).mean(axis=1)
        best = int(losses.argmin())
        axes = Vt.T * scale[:, None]
        return cls(
            centre,
            float(y.mean()),
            axes @ (projection * singular / damped[best]),
            held_out[best],
            float(losses[best]),
        )

    def predict(self, X: Array) -> Array:
        return self.level + (X - self.centre) @ self.coefficients
