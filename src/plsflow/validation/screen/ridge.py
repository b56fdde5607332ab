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
    def fit(cls, X: Array, y: Array, autoscale: bool) -> Ridge:
        centre = X.mean(axis=0)
        scale = reciprocal(X.std(axis=0)) if autoscale else np.ones(X.shape[1])
        Z = (X - centre) * scale
        # The least penalty is far above the rounding of Z'Z.
        tall = len(Z) > Z.shape[1]
        axes = np.linalg.eigh(Z.T @ Z)[1] if tall else np.linalg.svd(Z.T, full_matrices=False)[0]
        scores = Z @ axes
        squares = np.sum(scores**2, axis=0)
        inverse = 1 / (squares + _PENALTIES[:, None] * (squares.max() or 1))
        slopes = (y - y.mean()) @ scores * inverse
        free = np.maximum(1 - 1 / len(y) - inverse @ scores.T**2, 1e-12)
        held_out = (y - y.mean() - slopes @ scores.T) / free
        # Absolute errors, so that a wild value does not choose the penalty.
        losses = np.abs(held_out).mean(axis=1)
        best = int(losses.argmin())
        coefficients = axes @ slopes[best] * scale
        return cls(centre, float(y.mean()), coefficients, held_out[best], float(losses[best]))

    def predict(self, X: Array) -> Array:
        predicted: Array = self.level + (X - self.centre) @ self.coefficients
        return predicted
