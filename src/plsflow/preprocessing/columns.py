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


def weighted_median(X: Array, weights: Array) -> Array:
    """Each variable's median over the rows that have weight and a value, or 0 if none has."""
    rows = np.flatnonzero(weights)
    columns = np.ascontiguousarray(X[rows].T)
    order = np.argsort(columns)
    ordered = np.take_along_axis(columns, order, axis=1)
    below = np.cumsum(weights[rows][order] * ~np.isnan(ordered), axis=1)
    totals = below[:, -1]
    sides = 2 * below >= totals[:, None], 2 * below > totals[:, None]
    middles = np.column_stack([side.argmax(axis=1) for side in sides])
    medians: Array = np.take_along_axis(ordered, middles, axis=1).mean(axis=1)
    medians[totals == 0] = 0
    return medians


def detection_floor(X: Array, weights: Array) -> Array:
    """Half of each variable's smallest positive value in the rows that have weight, or else 0."""
    smallest = X.min(axis=0, where=(X > 0) & (weights[:, None] > 0), initial=np.inf)
    return np.where(np.isfinite(smallest), smallest / 2, 0)


class Impute(LearnedStep):
    """Fill missing cells with the variable's training mean or median, or as below detection."""

    name = "impute"
    takes_gaps = True
    by: Literal["mean", "median", "low"] = "mean"

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        # A variable that training never saw is filled with 0, and so gets no coefficient.
        if self.by == "low":
            return detection_floor(X, weights)[None]
        if self.by == "median":
            return weighted_median(X, weights)[None]
        present = ~np.isnan(X) * weights[:, None]
        sums: Array = np.einsum("ij,ij->j", present, np.nan_to_num(X))
        return (sums * reciprocal(present.sum(axis=0)))[None]

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        return np.where(np.isnan(X), state, X)
