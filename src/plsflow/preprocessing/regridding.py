"""Steps that change or complete the points along the axis."""

from typing import Any

import numpy as np
from pydantic import Field

from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.band import Band
from plsflow.preprocessing.steps import LinearStep, RowStep, refuse_rows
from plsflow.solvers.arrays import Array, Index

_MOST_POINTS = 1_000_000


class Crop(LinearStep):
    """Keep the variables within any of the ranges, ends included, in either direction."""

    name = "crop"
    takes_gaps = True
    ranges: tuple[tuple[float, float], ...] = Field(min_length=1)

    @classmethod
    def grid(cls, options: Any) -> dict[str, list[Any]]:
        given = options if isinstance(options, dict) else {"ranges": options}
        if given.keys() == {"from", "to"}:
            ends = super().grid(given)
            return {"ranges": [[(start, stop)] for start in ends["from"] for stop in ends["to"]]}
        if given.keys() != {"ranges"}:
            raise ValueError(
                "write {from: 1000, to: 1200}, or {ranges: [[1000, 1200], [1400, 1500]]}."
            )
        ranges, depth = given["ranges"], 0
        first = ranges
        while isinstance(first, list | tuple) and first:
            first, depth = first[0], depth + 1
        return {"ranges": [[ranges]] if depth < 2 else [ranges] if depth == 2 else list(ranges)}

    def shown(self) -> tuple[str, str]:
        return self.name, ", ".join(f"{start:g} to {stop:g}" for start, stop in self.ranges)

    def _kept(self, axis: Axis) -> Index:
        positions, kept = axis.positions, np.zeros(len(axis), dtype=bool)
        for ends in self.ranges:
            inside = (positions >= min(ends)) & (positions <= max(ends))
            if not inside.any():
                raise InputError(
                    f"no variable lies from {ends[0]:g} to {ends[1]:g}. Choose a range on the axis,"
                    f" which runs from {positions[0]:g} to {positions[-1]:g}."
                )
            kept |= inside
        return np.flatnonzero(kept)

    def axis_after(self, axis: Axis) -> Axis:
        return axis.take(self._kept(axis))

    def apply(self, X: Array, axis: Axis) -> Array:
        return X.take(self._kept(axis), axis=1)

    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        result = np.zeros((len(coefficients), len(axis)))
        result[:, self._kept(axis)] = coefficients
        return result


class Resample(LinearStep):
    """Interpolate linearly onto an even grid. No point is made inside a gap or past the ends."""

    name = "resample"
    step: float = Field(gt=0)

    def axis_after(self, axis: Axis) -> Axis:
        positions = axis.positions
        low, span = positions.min(), float(np.ptp(positions))
        if not 1 <= span / self.step <= _MOST_POINTS:
            raise InputError(
                f"a step of {self.step:g} on an axis {span:g} long must give from 2 to"
                f" {_MOST_POINTS:,} points. Change the step."
            )
        grid = low + self.step * np.arange(int(span / self.step + 1e-9) + 1)
        inside, margin = np.zeros(len(grid), dtype=bool), 1e-9 * self.step
        for part in (positions[stretch] for stretch in axis.ranges):
            inside |= (grid >= part.min() - margin) & (grid <= part.max() + margin)
        return Axis(grid[inside][:: 1 if positions[0] == low else -1], units=axis.units)

    def _band(self, axis: Axis) -> Band:
        order = np.argsort(axis.positions)
        places = np.interp(self.axis_after(axis).positions, axis.positions[order], order)
        starts = np.minimum(places.astype(np.intp), len(axis) - 2)
        return Band(starts, np.column_stack([1 - (places - starts), places - starts]))

    def apply(self, X: Array, axis: Axis) -> Array:
        band = self._band(axis)
        out = np.empty((len(X), len(band.starts)))
        band.apply(X, out)
        return out

    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        return self._band(axis).transposed(coefficients, len(axis))


class Interpolate(RowStep):
    """Fill a spectrum's missing cells from its own neighbouring points."""

    name = "interpolate"
    takes_gaps = True

    def apply(self, X: Array, axis: Axis) -> Array:
        missing = np.isnan(X)
        refuse_rows(
            missing.sum(axis=1) == X.shape[1], "it has no values at all. Exclude the sample."
        )
        rising = axis.positions * np.sign(axis.positions[-1] - axis.positions[0])
        X = X.copy()
        for row in np.flatnonzero(missing.any(axis=1)):
            gaps = missing[row]
            X[row, gaps] = np.interp(rising[gaps], rising[~gaps], X[row, ~gaps])
        return X
