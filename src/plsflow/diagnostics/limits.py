"""Critical values of T2 and Q, and the limits that held-out rows give a model."""

from enum import IntFlag
from typing import Annotated

import numpy as np

from plsflow.methods.space import LatentSpace
from plsflow.records import Dims, PerLevel, Record, Scalar
from plsflow.solvers.arrays import Array, Index

LEVELS = np.array([0.95, 0.99])
_DOMAIN_LEVEL = 0.99
# T2 has a border of its own too, set far out so that it adds few false alarms to the joint limit.
_T2_BORDER_LEVEL = 0.9999


class Doubt(IntFlag):
    """The ways in which a sample can be outside a model's domain."""

    T2 = 1
    Q = 2
    BELOW = 4
    ABOVE = 8


def t2_limits(samples: float, components: int, levels: Array = LEVELS) -> tuple[Array, Array]:
    """At each level, for training rows and for new ones."""
    from scipy.special import betaincinv, fdtri

    n, A = samples, components
    if not A or n <= A + 1:
        return np.full(len(levels), np.nan), np.full(len(levels), np.nan)
    training = (n - 1) ** 2 / n * betaincinv(A / 2, (n - A - 1) / 2, levels)
    return training, A * (n**2 - 1) / (n * (n - A)) * fdtri(A, n - A, levels)


def chi_square_limits(mean: float, variance: float, levels: Array = LEVELS) -> Array:
    """Quantiles of the scaled chi-square with these moments (Box's approximation)."""
    from scipy.special import chdtri

    if variance <= 1e-12 * mean**2:
        return np.full(len(levels), mean * (1 + 1e-6))
    limits: Array = variance / (2 * mean) * chdtri(2 * mean**2 / variance, 1 - levels)
    return limits


def jackson_mudholkar(residual_covariance: Array) -> Array:
    """Q's limits for training rows, from a matrix with the residuals' covariance eigenvalues."""
    from scipy.special import ndtri

    total = float(np.trace(residual_covariance))
    if total <= 0:
        return np.zeros(len(LEVELS))
    shares = residual_covariance / total
    second, third = np.sum(shares * shares), np.sum(shares @ shares * shares)
    # h0 can be negative, and then its sign must stay in the first term.
    h0 = 1 - 2 * third / (3 * second**2)
    base = ndtri(LEVELS) * h0 * np.sqrt(2 * second) + 1 + second * h0 * (h0 - 1)
    if abs(h0) < 1e-8 or base.min() <= 0:
        return chi_square_limits(total, 2 * second * total**2)
    limits: Array = total * base ** (1 / h0)
    return limits


def _typical(values: Array, weights: Array) -> tuple[float, float]:
    """Mean and variance without gross outliers, which would widen a limit to hide themselves."""
    usual = values <= 10 * np.quantile(values, 0.9, method="lower")
    mean = np.average(values[usual], weights=weights[usual])
    return float(mean), float(np.average((values[usual] - mean) ** 2, weights=weights[usual]))


class Domain(Record):
    """A sample is in domain when t2 / t2_scale + q / q_scale is at most `domain_limit`.

    Its T2 must also be at most `t2_border`, and its prediction within `y_border`. Files of format
    1 have neither, and classes no `y_border`. `t2_limit` and `q_limit` are the textbook limits for
    new samples.
    """

    t2_scale: Scalar
    q_scale: Scalar
    domain_limit: Scalar
    t2_limit: PerLevel
    q_limit: PerLevel
    t2_border: Scalar | None = None
    y_border: Annotated[Array, Dims("end")] | None = None

    @classmethod
    def of(cls, t2: Array, q: Array, weights: Array, samples: float, space: LatentSpace) -> Domain:
        """From rows that the model, of so many `samples`, did not train on."""
        tiny = np.finfo(float).tiny ** 0.25
        t2_scale, (q_mean, q_variance) = max(_typical(t2, weights)[0], tiny), _typical(q, weights)
        q_scale = max(q_mean, float(space.q_floor), tiny)
        distance = _typical(t2 / t2_scale + q / q_scale, weights)
        return cls(
            np.array(t2_scale),
            np.array(q_scale),
            np.array(chi_square_limits(*distance, np.array([_DOMAIN_LEVEL]))[0]),
            t2_limits(samples, len(space.score_sd))[1],
            np.maximum(chi_square_limits(q_mean, q_variance), space.q_floor),
            np.array(t2_limits(samples, len(space.score_sd), np.array([_T2_BORDER_LEVEL]))[1][0]),
        )

    def doubts(self, t2: Array, q: Array, predicted: Array) -> Index:
        """Each sample's sum of `Doubt`s, which is 0 in domain."""
        larger = np.where(t2 / self.t2_scale > q / self.q_scale, Doubt.T2, Doubt.Q)
        doubts: Index = (larger * (self.distance(t2, q) > 1)).astype(np.int8)
        if self.t2_border is not None:
            doubts[t2 > self.t2_border] |= Doubt.T2.value
        if self.y_border is not None:
            doubts[predicted < self.y_border[0]] |= Doubt.BELOW.value
            doubts[predicted > self.y_border[1]] |= Doubt.ABOVE.value
        return doubts

    @property
    def borders(self) -> tuple[float, float]:
        """The T2, and the Q, that put a sample outside the domain whatever the other is."""
        t2 = np.fmin(self.domain_limit * self.t2_scale, self.t2_border or np.nan)
        return float(t2 or 1), float(self.domain_limit * self.q_scale or 1)

    def distance(self, t2: Array, q: Array) -> Array:
        """As a share of the limit."""
        distance: Array = (t2 / self.t2_scale + q / self.q_scale) / (self.domain_limit or 1)
        return distance


class Intervals(Record):
    """A 95% interval is the prediction, plus or minus margin * sqrt(1 + leverage)."""

    samples: Scalar
    margin: Scalar

    @classmethod
    def of(cls, residuals: Array, t2: Array, weights: Array, samples: float) -> Intervals:
        """From rows that the model did not train on. Residuals are NaN where unknown."""
        from scipy.special import stdtrit

        known, margin = ~np.isnan(residuals), np.nan
        if known.sum() > 1:
            squares = residuals[known] ** 2 / (1 + leverage(t2[known], samples))
            sigma = np.sqrt(np.average(squares, weights=weights[known]))
            margin = stdtrit(known.sum() - 1, 0.975) * sigma
        return cls(np.array(samples), np.array(margin))

    def half_width(self, t2: Array) -> Array:
        width: Array = self.margin * np.sqrt(1 + leverage(t2, float(self.samples)))
        return width


def leverage(t2: Array, samples: float) -> Array:
    return 1 / samples + t2 / max(samples - 1, 1e-9)
