"""Small helpers for the arrays of labels and numbers that the report shows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsflow.labels import spell

Values = NDArray[Any]


def as_text(labels: Values) -> Values:
    """With 850 for 850.0."""
    return np.array([*map(spell if labels.dtype.kind == "f" else str, labels.tolist())], object)


def largest(values: Values, count: int) -> Values:
    """The places of the largest values, in order. NaN is left out."""
    places = np.flatnonzero(~np.isnan(values))
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]
