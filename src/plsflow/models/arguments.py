"""Check the weights, count and seed that a caller gives."""

from typing import Any

import numpy as np

from plsflow.errors import InputError
from plsflow.methods.interface import Method, Params
from plsflow.models.inputs import Given
from plsflow.solvers.arrays import Array

MOST_COMPONENTS = 10_000


def frequencies(weights: Any, rows: Given) -> Array:
    if weights is None:
        return np.ones(len(rows.values))
    values = Given(rows.per_sample(weights, "weights")[:, None]).numbers("weights")[:, 0]
    if not (np.isfinite(values).all() and values.min() >= 0 and values.sum() > 0):
        raise InputError("weights must be finite, at least 0, and not all 0. Correct them.")
    return as_counts(values)


def as_counts(weights: Array) -> Array:
    """Weights that are all below 1 are shares. Their sum would leave no degrees of freedom."""
    return weights / weights[weights > 0].mean() if 0 < weights.max(initial=0) < 1 else weights


def params_for(method: Method, components: Any) -> Params:
    if not method.has_components:
        return Params(None, 1)
    if not isinstance(components, int | np.integer) or not 1 <= components <= MOST_COMPONENTS:
        raise InputError(
            f"components is {components!r}. Give a whole number from 1 to {MOST_COMPONENTS:,}."
        )
    return Params(int(components), int(components))


def checked_seed(seed: Any) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed is {seed!r}. Give a whole number of at least 0.")
    return int(seed)
