"""Steps that remove offsets, slopes and path-length effects from spectra."""

from typing import Literal

import numpy as np
from pydantic import Field

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import LearnedStep, LinearStep, RowStep, refuse_rows
from plsflow.solvers.arrays import EPS, Array

_MEND = "Exclude the sample, or remove the step."


class SNV(RowStep):
    """Standard normal variate: give each spectrum mean 0 and standard deviation 1."""

    name = "snv"

    def apply(self, X: Array, axis: Axis) -> Array:
        mean = X.mean(axis=1, keepdims=True)
        centred: Array = X - mean
        sd = np.sqrt(np.vecdot(centred, centred) / max(X.shape[1] - 1, 1))
        refuse_rows(sd <= 16 * EPS * np.abs(mean[:, 0]), f"its spectrum is flat. {_MEND}")
        centred /= sd[:, None]
        return centred


class Normalise(RowStep):
    """Divide each row by its length, its largest or summed absolute value, or its area."""

    name = "normalise"
    by: Literal["length", "max", "sum", "area"] = "length"

    def apply(self, X: Array, axis: Axis) -> Array:
        if self.by == "area":
            parts = (np.trapezoid(np.abs(X[:, s]), axis.positions[s]) for s in axis.ranges)
            size = np.abs(np.sum(list(parts), axis=0))
        else:
            size = np.linalg.norm(X, {"length": 2, "max": np.inf, "sum": 1}[self.by], axis=1)
        refuse_rows(size == 0, f"all its values are zero. {_MEND}")
        normalised: Array = X / size[:, None]
        return normalised


class Detrend(LinearStep):
    """Subtract each spectrum's least-squares polynomial."""

    name = "detrend"
    order: int = Field(2, ge=0, le=8)

    def apply(self, X: Array, axis: Axis) -> Array:
        basis = axis.polynomials(self.order)
        detrended: Array = X - X @ basis @ basis.T
        return detrended

    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        return self.apply(coefficients, axis)


class MSC(LearnedStep):
    """Multiplicative scatter correction: undo each row's offset and slope on the mean spectrum."""

    name = "msc"

    def background(self, axis: Axis) -> Array:
        return np.full((len(axis), 1), len(axis) ** -0.5)

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        reference: Array = weights @ X / weights.sum()
        return reference[None]

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        basis, reference = self.background(axis), state[0]
        background = basis @ (reference @ basis)
        shape = reference - background
        corrected: Array = X - X @ basis @ basis.T
        overlap = corrected @ shape
        noise = 64 * EPS * np.sqrt(np.vecdot(X, X) * (reference @ reference))
        refuse_rows(
            np.abs(overlap) <= noise, f"it has nothing of the mean spectrum's shape. {_MEND}"
        )
        corrected *= (shape @ shape / overlap)[:, None]
        corrected += background
        return corrected


class EMSC(MSC):
    """Extended MSC: the offset is a polynomial along the axis."""

    name = "emsc"
    order: int = Field(2, ge=0, le=8)

    def background(self, axis: Axis) -> Array:
        return axis.polynomials(self.order)
