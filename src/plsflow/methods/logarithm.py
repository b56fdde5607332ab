"""Modelling the logarithm of a positive, skewed response."""

import numpy as np

from plsflow.solvers.arrays import Array

_LEAST_SKEWNESS = 1.0


def is_skewed(y: Array) -> bool:
    """Whether all values are positive, with a long upper tail that a logarithm would shorten."""

    def skewness(values: Array) -> float:
        return float(np.mean((values - values.mean()) ** 3) / values.std() ** 3)

    if len(y) < 10 or y.min() <= 0 or np.ptp(y) <= 1e-9 * y.max():
        return False
    return skewness(y) > max(_LEAST_SKEWNESS, abs(skewness(np.log(y))))


def to_log(y: Array) -> Array:
    """A value that has no logarithm must have no weight, and gets 0."""
    return np.log(np.where(y <= 0, 1, y))


def from_log(z: Array, ceiling: Array) -> Array:
    """exp(z), which goes on as a straight line above the largest training value, at `ceiling`.

    An exponential would turn a mild extrapolation into a wild one.
    """
    y: Array = np.exp(np.minimum(z, ceiling)) * (1 + np.maximum(z - ceiling, 0))
    return y
