"""Savitzky-Golay smoothing and derivatives, on the real axis."""

from functools import lru_cache
from math import factorial
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.band import Band
from plsflow.preprocessing.steps import LinearStep
from plsflow.solvers.arrays import Array


class SavitzkyGolay(LinearStep):
    """Fit a polynomial around each point, edges included, in each contiguous range alone."""

    name = "savgol"
    window: int = Field(11, ge=3)
    order: int = Field(2, ge=0, le=8)
    derivative: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.window % 2 == 0:
            raise ValueError(f"the window must be odd. Use {self.window + 1}.")
        if not self.derivative <= self.order < self.window:
            raise ValueError("it needs derivative <= order < window. Raise the order or window.")
        return self

    def apply(self, X: Array, axis: Axis) -> Array:
        out = np.empty(X.shape)
        for stretch in axis.ranges:
            part = X[:, stretch]
            # A derivative ignores the level, which would only cost digits.
            part = part - part[:, :1] if self.derivative else part
            _known_band(self, axis.positions[stretch].tobytes()).apply(part, out[:, stretch])
        return out

    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        return np.hstack(
            [
                self._band(axis.positions[s]).transposed(coefficients[:, s], s.stop - s.start)
                for s in axis.ranges
            ]
        )

    def _band(self, positions: Array) -> Band:
        count, window = len(positions), self.window
        if count < window:
            raise InputError(
                f"the range from {positions[0]:g} to {positions[-1]:g} has {count} variables, fewer"
                f" than the window of {window}. Use a smaller window, or crop after this step."
            )
        points = np.arange(count)
        starts = np.clip(points - window // 2, 0, count - window)
        step = (positions[-1] - positions[0]) / (count - 1)
        # Files round their labels, so an axis this close to even is taken as even.
        if np.abs(positions - positions[0] - step * points).max() < 0.02 * abs(step):
            offsets = (np.arange(window) - np.arange(window)[:, None]) * step
            return Band(starts, self._weights(offsets)[points - starts])
        offsets = positions[starts[:, None] + np.arange(window)] - positions[:, None]
        return Band(starts, self._weights(offsets))

    def _weights(self, offsets: Array) -> Array:
        """For each row of signed distances from a point, the weights that give its derivative."""
        reach = np.abs(offsets).max(axis=1, keepdims=True)
        Q, R = np.linalg.qr((offsets / reach)[..., None] ** np.arange(self.order + 1))
        weights: Array = np.linalg.solve(R, Q.mT)[:, self.derivative] / reach**self.derivative
        return weights * factorial(self.derivative)


@lru_cache(16)
def _known_band(step: SavitzkyGolay, positions: bytes) -> Band:
    """Making the filter takes longer than applying it to one sample."""
    return step._band(np.frombuffer(positions))
