"""Rows in time: whether neighbours resemble each other, and chance responses that do so too."""

import numpy as np
import pandas as pd

from plsflow.solvers.arrays import Array, Mask, reciprocal
from plsflow.validation import resemblance
from plsflow.validation.observations import Observations

_FEWEST_ROWS = 12
_MOST_ROWS = 1000
_LEADING_COMPONENTS = 5
_LEAST_CORRELATION = 0.2
_STANDARD_ERRORS = 2.7


def drifting_responses(rows: Observations) -> Mask:
    """Of rows in time order, one for each sample: the responses that a neighbour gives away.

    That takes a response that is like its last value, and predictors that tell the time.
    """
    drifts = np.array(
        [_follows(y[~np.isnan(y)], c) for y, c in zip(rows.Y.T, rows.is_class, strict=True)], bool
    )
    if not drifts.any():
        return drifts
    # Slow drift shows in rows from the whole span, and fast drift in rows that follow each other.
    spread_out = slice(None, None, -(-len(rows) // _MOST_ROWS))
    parts = [slice(_MOST_ROWS), *([spread_out] if len(rows) > _MOST_ROWS else [])]
    views = (view for part in parts for view in resemblance.views(rows.take(part))[:1])
    components = (scores for view in views for scores in view.T[:_LEADING_COMPONENTS])
    return drifts if any(_follows(own, False) for own in components) else np.zeros_like(drifts)


def _follows(values: Array, is_class: bool) -> bool:
    """Whether each value is more like the one before than chance allows."""
    if len(values) < _FEWEST_ROWS:
        return False
    if is_class:
        columns = 1.0 * (values[:, None] == np.unique(values))
    else:
        columns = pd.Series(values).rank().to_numpy()[:, None]
    centred = columns - columns.mean(axis=0)
    correlation = np.sum(centred[1:] * centred[:-1]) * reciprocal(np.sum(centred**2))
    by_chance = _STANDARD_ERRORS / np.sqrt(len(values)) - 1 / len(values)
    return bool(correlation > max(_LEAST_CORRELATION, by_chance))


def surrogate(levels: Array, generator: np.random.Generator, is_class: bool) -> Array:
    """A series that drifts as this one does, but has nothing to do with it.

    Numbers get random signs on their cosine transform. That keeps the variance at every time
    scale, and is exact for a random walk with noise, whose cosines are independent. Classes keep
    their runs, which are rotated and may be reversed.
    """
    if is_class:
        return np.roll(levels, generator.integers(len(levels)))[:: generator.choice([-1, 1])]
    from scipy.fft import dct, idct

    signs = generator.choice([-1, 1], len(levels))
    signs[0] = 1
    return np.asarray(idct(dct(levels) * signs))
