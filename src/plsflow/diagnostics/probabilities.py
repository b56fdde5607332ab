"""From predicted indicator columns to the probabilities of the classes."""

from typing import Annotated

import numpy as np

from plsflow.models.classes import memberships
from plsflow.records import Dims, Record
from plsflow.solvers.arrays import Array


class Probabilities(Record):
    """The softmax of predicted @ class_slopes.T + class_offsets.

    A class with no training rows has the offset -inf.
    """

    class_slopes: Annotated[Array, Dims("class", "response")]
    class_offsets: Annotated[Array, Dims("class")]

    @classmethod
    def of(
        cls, held_out: Array, indicators: Array, weights: Array, centroids: Array | None
    ) -> Probabilities | None:
        """Platt's scaling, for any number of classes. None unless two of them were held out.

        The log odds fall with the squared distance to a class's centroid, at one rate for all
        classes. Each class has a free offset, since held-out scores are shrunk beside fitted ones.
        """
        if centroids is None:
            return None
        known = ~np.isnan(centroids[:, 0])
        rows = ~np.isnan(held_out + indicators).any(axis=1) & (weights > 0)
        members, weights = memberships(indicators[rows])[:, known], weights[rows]
        if np.count_nonzero(weights @ members) < 2:
            return None
        directions = centroids[known] - centroids[known].mean(axis=0)
        middle = np.average(held_out[rows], axis=0, weights=weights)
        nearness = (held_out[rows] - middle) @ directions.T
        # A model without components has its centroids in one place, but for rounding.
        spread = nearness.std()
        scale = 1 / spread if spread > 1e-12 else 0.0
        sharpness, fitted = _most_likely(nearness * scale, _smoothed(members, weights), weights)
        slopes, offsets = np.zeros(centroids.shape), np.full(len(centroids), -np.inf)
        slopes[known] = sharpness * scale * directions
        offsets[known] = fitted - slopes[known] @ middle
        return cls(slopes, offsets)

    def given(self, predicted: Array) -> Array:
        """As (sample, class)."""
        from scipy.special import softmax

        return np.asarray(softmax(predicted @ self.class_slopes.T + self.class_offsets, axis=1))

    def softened(self, errors: Array) -> Probabilities:
        """For predictions that have further errors like these (sample, column)."""
        shifts = errors @ self.class_slopes[np.isfinite(self.class_offsets)].T
        # The variance of the log odds of two classes, in the probit approximation to a logistic.
        variance = 2 * shifts.var(axis=1, ddof=1).mean()
        damping = np.sqrt(1 + np.pi * variance / 8)
        return Probabilities(self.class_slopes / damping, self.class_offsets / damping)


def _smoothed(members: Array, weights: Array) -> Array:
    """Platt's targets: n rows that were all classed rightly do not show certainty."""
    doubt = (1 / (members @ (weights @ members) + 2))[:, None]
    return np.asarray(members * (1 - doubt) + (1 - members) * doubt / (members.shape[1] - 1))


def _most_likely(nearness: Array, targets: Array, weights: Array) -> tuple[float, Array]:
    """The sharpness, which is never negative, and each class's offset."""
    # Slow to import, and prediction does without it.
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    shares = weights / weights.sum()

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        logs = log_softmax(point[0] * nearness + point[1:], axis=1)
        excess = np.exp(logs) - targets
        gradient = np.append(shares @ np.vecdot(excess, nearness), shares @ excess)
        return -float(shares @ np.vecdot(targets, logs)), gradient

    start = np.append(0.0, np.log(shares @ targets))
    bounds = [(0, None), *[(None, None)] * targets.shape[1]]
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-12).x
    return float(best[0]), best[1:]
