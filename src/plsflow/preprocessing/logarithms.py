"""Steps that take logarithms."""

import numpy as np

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import RowFault, RowStep
from plsflow.solvers.arrays import Array


def _log10(X: Array, axis: Axis, mend: str) -> Array:
    if (faulty := X <= 0).any():
        row, column = np.argwhere(faulty)[0]
        place = f'at variable "{axis.labels[column]}"'
        raise RowFault(int(row), f"{X[row, column]:g} {place} has no logarithm. {mend}")
    return np.log10(X)


class Log(RowStep):
    """log10(x + offset)."""

    name = "log"
    takes_gaps = True
    offset: float = 0

    def apply(self, X: Array, axis: Axis) -> Array:
        return _log10(X + self.offset, axis, "Raise the offset, as in {log: {offset: 1}}.")


class Absorbance(RowStep):
    """log10(1 / x) of transmittance or reflectance, given as a fraction or in `percent`."""

    name = "absorbance"
    takes_gaps = True
    percent: bool = False

    def apply(self, X: Array, axis: Axis) -> Array:
        return 2 * self.percent - _log10(X, axis, "Crop that region away, or exclude the sample.")
