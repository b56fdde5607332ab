"""Learned steps for intensities: positive, skewed, and zero where nothing was detected."""

import numpy as np

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.columns import detection_floor, weighted_median
from plsflow.preprocessing.steps import LearnedStep
from plsflow.solvers.arrays import Array, Mask


def measured(axis: Axis) -> Mask:
    """The variables that are amounts, and not the indicators of a factor's levels."""
    factors = axis.extras.get("factor")
    return np.ones(len(axis), bool) if factors is None else np.asarray(factors == "")


class FlooredLog(LearnedStep):
    """log10, with values no lower than half the variable's smallest positive training value."""

    name = "floored_log"
    takes_gaps = True

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        return detection_floor(X, weights)[None]

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        # A variable that training never detected has no floor, and becomes constant.
        logarithms = np.log10(np.maximum(X, state), out=np.zeros(X.shape), where=state > 0)
        return np.where(measured(axis), logarithms, X)


class PQN(LearnedStep):
    """Probabilistic quotient normalisation: divide each sample by its likely dilution.

    That is the median of its quotients to the training median, over what both have detected.
    """

    name = "pqn"
    takes_gaps = True

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        reference = weighted_median(np.where(X > 0, X, np.nan), weights)
        return np.where(measured(axis), reference, 0)[None]

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        usable = (X > 0) & (state > 0)
        quotients = np.sort(np.divide(X, state, out=np.full(X.shape, np.inf), where=usable))
        counts = usable.sum(axis=1, keepdims=True)
        middles = np.take_along_axis(quotients, np.hstack([(counts - 1) // 2, counts // 2]), axis=1)
        dilution = np.where(counts > 0, middles.mean(axis=1, keepdims=True), 1)
        return np.where(measured(axis), X / dilution, X)
