"""SNV for recipes that the user did not write, and so cannot mend."""

import numpy as np

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.scatter import SNV
from plsflow.preprocessing.steps import RowFault
from plsflow.solvers.arrays import Array


class TolerantSNV(SNV):
    """SNV that turns a flat spectrum into zeros, where `snv` refuses it."""

    name = "snv_or_zero"

    def shown(self) -> tuple[str, str]:
        # Wherever SNV is defined, this is SNV.
        return SNV.name, ""

    def apply(self, X: Array, axis: Axis) -> Array:
        try:
            return super().apply(X, axis)
        except RowFault:
            if len(X) == 1:
                return np.zeros(X.shape)
            return np.vstack([self.apply(half, axis) for half in np.array_split(X, 2)])
