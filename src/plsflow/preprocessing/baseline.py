"""Smooth baselines, by pybaselines."""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field

from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import RowStep
from plsflow.solvers.arrays import Array

_REMEMBERED_CELLS = 3_000_000


class Baseline(RowStep):
    """Subtract a smooth baseline under the peaks, in each contiguous range, with pybaselines."""

    name = "baseline"
    method: Literal["asls", "arpls", "airpls"] = "arpls"
    smoothness: float = Field(1e5, gt=0)

    def apply(self, X: Array, axis: Axis) -> Array:
        out = np.empty(X.shape)
        for stretch in axis.ranges:
            positions = axis.positions[stretch]
            if len(positions) < 3:
                raise InputError(
                    f"the range from {positions[0]:g} to {positions[-1]:g} is too short to have a"
                    " baseline. Crop it away, or crop after this step."
                )
            baseline_of = _smoother(self, positions.astype(float).tobytes())
            for row, spectrum in enumerate(np.asarray(X[:, stretch], float)):
                out[row, stretch] = spectrum - baseline_of(spectrum.tobytes())
        return out


@lru_cache(4)
def _smoother(step: Baseline, axis: bytes) -> Callable[[bytes], Array]:
    """It remembers spectra: each takes milliseconds, and an analysis asks for it several times."""
    import pybaselines

    positions = np.frombuffer(axis)
    order = np.argsort(positions)
    # These smoothers take points as evenly spaced, so they get an even grid.
    even = np.linspace(positions.min(), positions.max(), len(positions))

    @lru_cache(_REMEMBERED_CELLS // len(positions))
    def baseline_of(spectrum: bytes) -> Array:
        regridded = np.interp(even, positions[order], np.frombuffer(spectrum)[order])
        # One for each spectrum, since threads may come here together.
        smooth = getattr(pybaselines.Baseline(even), step.method)
        baseline: Array = smooth(regridded, lam=step.smoothness)[0]
        return np.interp(positions, even, baseline)

    return baseline_of
