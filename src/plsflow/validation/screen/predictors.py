"""Gross errors in the predictors: a wild cell, or a spectrum that is dead or out of scale."""

from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, Mask, reciprocal
from plsflow.validation.screen.bounds import Bounds, without_codes

_REACH = 8.0
_ALLOWANCE = 5.0
_FEWEST_POINTS = 10
_LEAST_FACTOR = 5.0
# Errors are rare. Where more rows than this look wild, the data are like that.
_MOST_WILD = 0.1


@dataclass(frozen=True)
class PredictorCheck:
    """`shapes` bound the logarithms of a spectrum's amplitude and of its sharpest kink."""

    cells: Bounds
    shapes: Bounds | None
    typical: Array

    @classmethod
    def learn(cls, X: Array, spectral: bool) -> PredictorCheck:
        ordered = np.sort(without_codes(X), axis=0)
        # Among many columns of few rows, chance opens wide gaps.
        cells = Bounds.of_sorted(ordered, _REACH, 0, 1 + _ALLOWANCE * np.log(X.shape[1]) / len(X))
        if cells.exceeded(X).any(axis=1).sum() > max(2, _MOST_WILD * len(X)):
            cells = cells.for_codes_only()
        middle = np.count_nonzero(~np.isnan(ordered), axis=0) // 2
        typical = np.nan_to_num(ordered[middle, np.arange(len(middle))])
        curves = spectral and X.shape[1] >= _FEWEST_POINTS
        shapes = Bounds.of(_shapes(X), 1.0, np.log(_LEAST_FACTOR)) if curves else None
        return cls(cells, shapes, typical)

    def wild(self, X: Array) -> Mask:
        return np.asarray(self.cells.exceeded(X).any(axis=1) | self._misshapen(X).any(axis=1))

    def describe(self, x: Array) -> tuple[str, int | None]:
        """What is wrong with a wild row, and the variable if one is to blame."""
        cells = self.cells.exceeded(x[None])[0]
        faint, strong, kinked = self._misshapen(x[None])[0]
        if faint:
            return "dead", None
        if cells.any() and (self.shapes is None or cells.sum() <= max(1, 0.05 * len(x))):
            return "cell", int(cells.argmax())
        if kinked and not (strong or cells.any()):
            kinks = np.abs(np.nan_to_num(np.diff(x - self.typical, 2)))
            spike = kinks.max() > 10 * np.quantile(kinks, 0.7)
            return ("cell", int(kinks.argmax()) + 1) if spike else ("noise", None)
        return "scale", None

    def _misshapen(self, X: Array) -> Mask:
        """By row: too faint, too strong, too sharply kinked."""
        if self.shapes is None:
            return np.zeros((len(X), 3), dtype=bool)
        shapes, (low, high) = _shapes(X), self.shapes.values
        return np.column_stack([shapes[:, 0] < low[0], shapes > high])


def _shapes(X: Array) -> Array:
    amplitude = np.fmax.reduce(X, axis=1) - np.fmin.reduce(X, axis=1)
    kink = np.fmax.reduce(np.abs(np.diff(X, 2)), axis=1) * reciprocal(amplitude)
    return np.column_stack([np.log(amplitude + 1e-300), np.log(kink + 1e-9)])
