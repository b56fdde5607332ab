"""Learned steps that treat each column by its own statistics."""

from typing import Literal

import numpy as np

from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import LearnedStep, ScalingStep
from plsflow.solvers.arrays import Array, reciprocal


class Autoscale(ScalingStep):
    """Divide each variable by its standard deviation."""

    name = "autoscale"

    def multipliers(self, sd: Array, axis: Axis) -> Array:
        return reciprocal(sd)


class Pareto(ScalingStep):
    """Divide each variable by the root of its standard deviation."""

    name = "pareto"

    def multipliers(self, sd: Array, axis: Axis) -> Array:
        return reciprocal(np.sqrt(sd))


class BlockScale(ScalingStep):
    """Give each block of variables a total variance of 1."""

    name = "block_scale"

    def multipliers(self, sd: Array, axis: Axis) -> Array:
        if "block" not in axis.extras:
            raise InputError(
                'block_scale: these data have no blocks. Add "blocks:" to the dataset.'
            )
        names, block = np.unique(axis.extras["block"], return_inverse=True)
        variance = sd**2 @ (block[:, None] == np.arange(len(names)))
        return reciprocal(np.sqrt(variance))[..., block]


class Impute(LearnedStep):
    """Fill missing cells with the variable's training mean or median."""

    name = "impute"
    takes_gaps = True
    by: Literal["mean", "median"] = "mean"

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        present = ~np.isnan(X) * weights[:, None]
        totals = present.sum(axis=0)
        if self.by == "mean":
            filled = np.einsum("ij,ij->j", present, np.nan_to_num(X)) * reciprocal(totals)
        else:
            order = np.argsort(X, axis=0)
            below = np.cumsum(np.take_along_axis(present, order, axis=0), axis=0)
            middles = np.stack(
                [np.argmax(side, axis=0) for side in (2 * below >= totals, 2 * below > totals)]
            )
            filled = np.take_along_axis(X, np.take_along_axis(order, middles, axis=0), axis=0).mean(
                axis=0
            )
        # A variable that training never saw becomes constant, and so gets no coefficient.
        return np.where(totals > 0, filled, 0)[None]

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        return np.where(np.isnan(X), state, X)
