"""Check the weights, method, count and seed that a caller gives."""

from typing import Any

import numpy as np

from plsflow.errors import InputError, suggestion
from plsflow.models.inputs import Given
from plsflow.solvers.arrays import Array
from plsflow.solvers.methods import METHODS, Method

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


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f'There is no method "{name}". {suggestion(str(name), METHODS)}')
    return METHODS[name]


def component_count(components: Any, method: Method) -> int:
    if not method.has_components:
        return 1
    if not isinstance(components, int | np.integer) or not 1 <= components <= MOST_COMPONENTS:
        raise InputError(
            f"components is {components!r}. Give a whole number from 1 to {MOST_COMPONENTS:,}."
        )
    return int(components)


def checked_seed(seed: Any) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed is {seed!r}. Give a whole number of at least 0.")
    return int(seed)
