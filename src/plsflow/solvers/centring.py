"""Centred and scaled views of one training set."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import EPS, Array, reciprocal

# From standard deviations (..., variable) to the multipliers of the columns.
Rescale = Callable[[Array], Array]


def robust_centre(X: Array) -> Array:
    """A middle value of each column. Subtracting it leaves a constant column exactly zero."""
    if len(X) < 3:
        return np.array(X[0])
    first, middle, last = X[0], X[len(X) // 2], X[-1]
    centre: Array = np.fmax(np.fmin(first, middle), np.fmin(np.fmax(first, middle), last))
    return centre


def rounding(magnitude: Array | float, count: Array | float) -> Array:
    """How long a centred column can be from the rounding of its stored values alone."""
    return np.asarray(2 * EPS * np.abs(magnitude) * np.sqrt(count))


def deviations(squares: Array, count: Array | float) -> Array:
    """Standard deviations from centred sums of squares. Weights are frequencies."""
    result: Array = np.sqrt(squares / np.where(np.greater(count, 1), count - 1, count))
    return result


@dataclass(frozen=True)
class Centred:
    """Columns less their weighted mean. Missing cells stay NaN."""

    values: Array
    mean: Array
    squares: Array
    count: Array | float

    @cached_property
    def sd(self) -> Array:
        return deviations(self.squares, self.count)


def centre(X: Array, weights: Array) -> Centred:
    """Centre a copy of X. Columns that are constant in the weighted rows get no spread at all."""
    count: Array | float = float(weights.sum())
    mean = weights @ X / count
    gaps = not np.isfinite(mean).all()
    if gaps:
        count = np.maximum(weights @ ~np.isnan(X), np.finfo(float).tiny)
        mean = weights @ np.nan_to_num(X) / count
    values = X - mean
    known = np.nan_to_num(values) if gaps else values
    # The first mean is off by its own rounding, which matters under a large offset.
    drift = weights @ known / count
    squares = np.einsum("i,ij,ij->j", weights, known, known) - count * drift**2
    if (count * drift**2 > 1e-28 * squares).any():
        values -= drift
        mean = mean + drift
    squares[squares <= rounding(mean, count) ** 2] = 0
    return Centred(values, mean, squares, count)


@dataclass(frozen=True)
class Training:
    """One problem as a solver sees it: Z = x.values * multipliers, and Y likewise."""

    x: Centred
    y: Centred
    weights: Array
    multipliers: Array
    y_scale: Array
    inherited: float = 0  # the size of any values that X was computed from

    @classmethod
    def of(
        cls, X: Array, Y: Array, weights: Array, rescale: Rescale | None, scale_y: bool
    ) -> Training:
        x, y = centre(X, weights), centre(Y, weights)
        multipliers = (x.squares > 0) * (rescale(x.sd) if rescale else 1.0)
        y_scale = reciprocal(y.sd) if scale_y else (y.squares > 0) * 1.0
        return cls(x, y, weights, multipliers, y_scale)

    @cached_property
    def scaled(self) -> bool:
        return bool((self.multipliers != 1).any())

    @cached_property
    def Z(self) -> Array:
        return self.x.values * self.multipliers if self.scaled else self.x.values

    @cached_property
    def Y(self) -> Array:
        return self.y.values * self.y_scale

    @cached_property
    def lengths(self) -> Array:
        """Of Z's columns."""
        return np.sqrt(self.x.squares) * self.multipliers

    @cached_property
    def noise(self) -> Array:
        """The part of those lengths that may be rounding."""
        return rounding(np.abs(self.x.mean) + self.inherited, self.x.count) * self.multipliers

    def rooted(self, matrix: Array) -> Array:
        """Rows times the root of their weight, so that plain products are weighted ones."""
        return matrix if (self.weights == 1).all() else matrix * np.sqrt(self.weights)[:, None]
