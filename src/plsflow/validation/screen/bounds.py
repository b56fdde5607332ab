"""The values that a column can plausibly have.

A heavy tail thins out by degrees, and a gross error lies beyond a wide gap. So the bounds grow
outwards from the middle of the column, for as long as the next value is within reach.
"""

from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask

_NINES = [999, 999.9, 999.99, 999.25, 9999, 9999.9, 9999.99, 99_999, 999_999, 9_999_999]
MISSING_VALUE_CODES = np.array([-99, -99.9, -99.99, *_NINES, *(-code for code in _NINES)])
_TAIL = 0.1


@dataclass(frozen=True)
class Bounds:
    """(2, column): the lowest and the highest. Codes such as -999 have narrower ones."""

    values: Array
    codes: Array

    @classmethod
    def of(cls, values: Array, reach: float, least: float = 0.0, log_reach: float = 0.0) -> Bounds:
        """The next value may be `reach` times the range so far away, and always `least`.

        Concentrations and intensities spread by factors. So in a column with no negative values it
        may also be `log_reach` times the range away in logarithms.
        """
        return cls.of_sorted(np.sort(without_codes(values), axis=0), reach, least, log_reach)

    @classmethod
    def of_sorted(cls, ordered: Array, reach: float, least: float, log_reach: float) -> Bounds:
        """From columns in rising order, with no codes, and any NaN last."""
        known = np.count_nonzero(~np.isnan(ordered), axis=0)
        negated = -ordered[::-1] if (known == len(ordered)).all() else np.sort(-ordered, axis=0)
        lowest, low = -_upper(negated, known, reach, least, log_reach)
        highest, high = _upper(ordered, known, reach, least, log_reach)
        span = highest - lowest
        codes = [np.where(lowest >= 0, 0, lowest - span), highest + span]
        return cls(np.array([low, high]), np.array(codes))

    def exceeded(self, values: Array) -> Mask:
        outside: Mask = (values < self.values[0]) | (values > self.values[1])
        doubtful = (values < self.codes[0]) | (values > self.codes[1])
        outside[doubtful] |= is_code(values[doubtful])
        return outside

    def for_codes_only(self) -> Bounds:
        return Bounds(np.full_like(self.values, np.nan), self.codes)


@np.errstate(over="ignore")
def is_code(values: Array) -> Mask:
    if not values.size:
        return np.zeros(values.shape, dtype=bool)
    # Codes that were stored in single precision are a little off.
    return np.isin(np.round(values, 2), MISSING_VALUE_CODES)


def without_codes(values: Array) -> Array:
    """With NaN in their place."""
    if not (np.abs(values) > np.abs(MISSING_VALUE_CODES).min() - 1).any():
        return values
    return np.where(is_code(values), np.nan, values)


@np.errstate(over="ignore")
def _upper(ordered: Array, known: Index, reach: float, least: float, log_reach: float) -> Array:
    """By column, the highest value before any gap, and the bound."""
    tail = np.maximum(1, (_TAIL * known).astype(np.intp))

    def at(places: np.ndarray) -> Array:
        return np.take_along_axis(ordered, np.clip(np.atleast_2d(places), 0, known - 1), axis=0)

    tops = at(known - 1 - tail + np.arange(tail.max() + 1)[:, None])
    bottom, middle = at(tail)[0], at(known // 2)[0]
    bounds = tops + np.maximum(reach * (tops - bottom), least)
    smallest = np.fmax(bottom, np.min(ordered, axis=0, where=ordered > 0, initial=np.inf))
    factor = np.maximum(tops / smallest, 1) ** log_reach
    bounds = np.where(ordered[0] >= 0, np.maximum(bounds, tops * factor), bounds)
    # A column that is mostly one value, such as an indicator or a count, has no scale to go by.
    bounds[:, (known < 8) | ((least == 0) & ((middle == bottom) | (middle == tops[0])))] = np.inf
    gap = np.vstack([tops[1:] > bounds[:-1], np.ones(len(known), dtype=bool)]).argmax(axis=0)
    return np.array([tops, bounds])[:, gap, np.arange(len(known))]
