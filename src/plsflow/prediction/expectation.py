"""What a model file says of how good its model is, and of how good it must be."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from plsflow.diagnostics.limits import Intervals
from plsflow.solvers.arrays import Array
from plsflow.validation.merit import ClassMerit, Merit

NORMAL_KURTOSIS = 3.0


def kurtosis_of(values: Array) -> float:
    if not values.std():
        return NORMAL_KURTOSIS
    return float(np.mean(((values - values.mean()) / values.std()) ** 4))


@dataclass(frozen=True)
class ExpectedError:
    """The error on new samples, as found on so many independent `samples` by the way in `basis`.

    `spread` is the standard deviation of their reference values, `slope` that of reference on
    predicted, and `kurtosis` that of the residuals. Classes have only an `accuracy`.
    """

    basis: str
    samples: int
    rmse: float | None = None
    sep: float | None = None
    spread: float | None = None
    slope: float = 1.0
    kurtosis: float = NORMAL_KURTOSIS
    accuracy: float | None = None

    @classmethod
    def of(
        cls,
        merit: Merit | None,
        nested: bool,
        units: int,
        reference: Array,
        predicted: Array | None,
    ) -> Self | None:
        """`predicted` is by models that never saw the sample, and NaN where there is none."""
        if not merit or predicted is None:
            return None
        basis = "nested cross-validation" if nested else "cross-validation"
        samples = min(merit.samples, units)
        if isinstance(merit, ClassMerit):
            return cls(basis, samples, accuracy=float(merit.accuracy))
        sep = float(merit.sep or merit.rmse)
        known = ~np.isnan(reference + predicted)
        y, x = reference[known], predicted[known] - predicted[known].mean()
        slope = float(x @ y / (x @ x)) if np.ptp(x) else 1.0
        spread = float(merit.rpd or 0) * sep or None
        return cls(basis, samples, float(merit.rmse), sep, spread, slope, kurtosis_of(y - x))

    @classmethod
    def behind(cls, intervals: Intervals, components: int) -> Self | None:
        """For a model that records only its intervals: the error at the mean leverage."""
        from scipy.special import stdtrit

        samples = round(float(intervals.samples))
        if samples < 2 or np.isnan(intervals.margin):
            return None
        error = float(
            intervals.half_width(np.array(components, float)) / stdtrit(samples - 1, 0.975)
        )
        return cls("the width of its intervals", samples, error, error)
