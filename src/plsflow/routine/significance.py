"""Tests of new errors against those that a model expects. A residual is reference - predicted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, bdtrc, fdtrc, stdtr

from plsflow.prediction.expectation import NORMAL_KURTOSIS, ExpectedError, kurtosis_of
from plsflow.solvers.arrays import Array, Mask

FEWEST_TO_TEST = 3
# The limits of the domain leave out 1 to 5% of samples that are like the training samples.
_USUALLY_OUTSIDE = 0.05


@dataclass(frozen=True)
class Errors:
    """`slope` is that of reference on predicted, and `about_line` the residual SD about that line.

    A figure that the samples cannot give is None.
    """

    rmsep: float
    bias: float
    sep: float | None = None
    slope: float | None = None
    about_line: float | None = None
    bias_p: float | None = None
    slope_p: float | None = None
    sep_p: float | None = None


def errors_of(reference: Array, predicted: Array, expected: ExpectedError | None) -> Errors:
    residuals, n = reference - predicted, len(reference)
    rmsep, bias = float(np.sqrt(np.mean(residuals**2))), float(residuals.mean())
    sep = float(residuals.std(ddof=1)) if n > 1 else None
    if n < FEWEST_TO_TEST or sep is None:
        return Errors(rmsep, bias, sep)

    # The model's own level and slope were estimated too. Without this allowance, a small
    # calibration would fail far more than one check in twenty.
    allowance = 1 + n / expected.samples if expected else 1
    rounding = 1e-9 * np.abs(reference).max()
    bias_p = _two_sided(bias, np.hypot(sep * np.sqrt(allowance / n), rounding), n - 1)
    sep_p = sep_p_value(max(sep - rounding, 0), n, expected, kurtosis_of(residuals))
    centred = predicted - predicted.mean()
    if np.ptp(predicted) <= rounding:
        return Errors(rmsep, bias, sep, bias_p=bias_p, sep_p=sep_p)
    squares = centred @ centred
    slope = float(centred @ reference / squares)
    off_line = reference - reference.mean() - slope * centred
    about_line = float(off_line.std(ddof=2))
    # Errors often grow towards the ends of the range, which the usual variance misses and HC3 sees.
    apart = np.maximum(1 - 1 / n - centred**2 / squares, 1e-9)
    robust = np.sum((centred * off_line / apart) ** 2) / squares**2
    variance = max((about_line**2 + rounding**2) / squares, robust) * allowance
    # A slope that validation already showed is no change.
    variance += (expected.slope - 1) ** 2 if expected else 0
    slope_p = _two_sided(slope - 1, np.sqrt(variance), n - 2)
    return Errors(rmsep, bias, sep, slope, about_line, bias_p, slope_p, sep_p)


def sep_p_value(
    sep: float, samples: int, expected: ExpectedError | None, kurtosis: float = 0
) -> float | None:
    """The one-sided F-test of a standard deviation against the model's own.

    Heavy tails make a variance less certain, and so cost degrees of freedom.
    """
    if not (expected and expected.sep):
        return None
    excess = max(kurtosis, expected.kurtosis, NORMAL_KURTOSIS) - NORMAL_KURTOSIS
    new, own = (1 / (1 / max(n - 1, 1) + excess / (2 * n)) for n in (samples, expected.samples))
    return float(fdtrc(new, own, (sep / expected.sep) ** 2))


def _two_sided(departure: float, standard_error: float, degrees: int) -> float:
    if not standard_error:
        return float(departure == 0)
    return float(2 * stdtr(degrees, -abs(departure) / standard_error))


def outlying(residuals: Array, expected: ExpectedError | None) -> Mask:
    """Beyond 3 SEP of the median. The SEP is the model's or, if larger, a robust one of these."""
    departures = np.abs(residuals - np.median(residuals))
    scale = max(1.4826 * np.median(departures), expected.sep or 0 if expected else 0)
    return np.asarray(departures > 3 * (scale or np.inf))


def accuracy_p_value(right: int, count: int, expected: ExpectedError | None) -> float | None:
    """The chance of so few right classes."""
    if not expected or expected.accuracy is None:
        return None
    # Even a faultless validation leaves room for some errors.
    accuracy = (expected.accuracy * expected.samples + 1) / (expected.samples + 2)
    return float(bdtr(right, count, accuracy))


def outside_p_value(outside: int, count: int) -> float:
    """The chance of so many samples outside the domain."""
    return float(bdtrc(outside - 1, count, _USUALLY_OUTSIDE))
