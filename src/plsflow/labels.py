"""The labels of samples and variables: text, or numbers that may form an axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[Any]


def spell(number: float) -> str:
    """The shortest text of a number: 900 and not 900.0."""
    return "" if math.isnan(number) else repr(float(number)).removesuffix(".0")


def is_monotonic(values: Labels) -> bool:
    """Whether the values only rise or only fall."""
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def plain(labels: Any) -> Labels:
    """Labels as numbers, dates or NumPy text, which NetCDF can hold."""
    array = np.asarray(labels)
    if array.dtype.kind in "biufUM" and array.ndim == 1:
        return array
    # A pandas index of text is slow to walk through.
    labels = array.tolist() if array.ndim == 1 and array.dtype == object else labels
    numeric = all(isinstance(label, int | float) for label in labels)
    return np.array([label if numeric else str(label) for label in labels])
