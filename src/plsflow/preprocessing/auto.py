"""The variants that the recipe `auto` tries on spectra. They depend on the axis and the size."""

import numpy as np

from plsflow.errors import InputError
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.columns import Autoscale
from plsflow.preprocessing.regridding import Crop
from plsflow.preprocessing.savgol import SavitzkyGolay
from plsflow.preprocessing.steps import Step
from plsflow.preprocessing.tolerant import TolerantSNV

Steps = tuple[Step, ...]

# With fewer points, a spectrum's own mean and slope are too much of its information to remove.
_FEWEST_FOR_SNV = 5
_FEWEST_FOR_DERIVATIVES = 15
_FEWEST_FOR_PARTS = 100
_SMALLEST_WINDOW = 5
_MANY_SAMPLES = 5000
_SNV = TolerantSNV()
# Gammas of the kernels, in units of the spectra's total variance.
_NARROW, _BROAD = 1 / 4, 1 / 32


def is_tall(samples: int, variables: int) -> bool:
    """Whether even MLR comes within 5% of the best linear model, and the search takes a while."""
    return samples >= max(_MANY_SAMPLES, 10 * variables)


def spectrum_variants(axis: Axis, samples: int) -> list[Chain]:
    """Scatter corrections, derivatives and parts of the axis."""
    recipes: list[Steps] = [(), (_SNV,)] if len(axis) >= _FEWEST_FOR_SNV else [()]
    filtered = _along_the_axis(axis)[0]
    if is_tall(samples, len(axis)):
        # So many samples learn any linear filter by themselves. SNV is not linear.
        filtered = filtered[:1] + [steps for steps in filtered if steps[-1] == _SNV]
    recipes += filtered or [(Autoscale(),)]
    return [Chain(steps) for steps in dict.fromkeys(recipes)]


def kernel_variants(axis: Axis) -> dict[Chain, float]:
    """Those on which the average has a kernel, each with its gamma. The most useful come first."""
    return {Chain(steps): gamma for steps, gamma in _along_the_axis(axis)[1].items()}


def _along_the_axis(axis: Axis) -> tuple[list[Steps], dict[Steps, float]]:
    """For linear models, and for kernels. Nothing if the axis is short, broken or out of order."""
    try:
        trim, usable = _without_stray_points(axis)
    except InputError:
        return [], {}
    shortest = min(stretch.stop - stretch.start for stretch in usable.ranges)
    if len(usable) < _FEWEST_FOR_DERIVATIVES or shortest < _SMALLEST_WINDOW:
        return [], {}
    longest = min(shortest, len(usable) // 3)
    # Bands do not widen with the count of points for ever: very long axes have sharp peaks.
    narrow = _window(0.025 * len(usable), 7, 25, longest)
    wide = _window(0.05 * len(usable), 15, 101, longest)

    def derivative(degree: int, window: int) -> Steps:
        return (*trim, SavitzkyGolay(window=window, order=2, derivative=degree))

    slope = derivative(1, narrow)
    recipes = [
        slope,
        derivative(1, wide),
        derivative(2, wide),
        (_SNV, *slope),
        # After a derivative, SNV measures the path length on the bands, not on the baseline.
        (*slope, _SNV),
        (*derivative(2, narrow), _SNV),
        # Weak bands get a say.
        (*slope, Autoscale()),
    ]
    whole: list[Steps] = [
        (*slope, _SNV),
        (_SNV,),
        slope,
        derivative(2, wide),
        (*derivative(2, narrow), _SNV),
    ]
    kernels = dict.fromkeys(whole, _NARROW)
    if len(usable) >= _FEWEST_FOR_PARTS:
        # Thirds single out a band, and drop a noisy or saturated end.
        thirds = _parts(usable, share=1 / 3, count=5)
        recipes += [(part,) for part in thirds] + [(*slope, part) for part in thirds]
        kernels |= {(part, _SNV): _NARROW for part in thirds}
        kernels |= {(*slope, part): _BROAD for part in thirds}
    return recipes, kernels


def _without_stray_points(axis: Axis) -> tuple[Steps, Axis]:
    """A crop of the stretches too short for any window, if there are some, and the axis after."""
    long = [axis.positions[s] for s in axis.ranges if s.stop - s.start >= _SMALLEST_WINDOW]
    if len(long) in (0, len(axis.ranges)):
        return (), axis
    crop = Crop(ranges=tuple((float(part[0]), float(part[-1])) for part in long))
    return (crop,), crop.axis_after(axis)


def _window(wanted: float, least: int, most: int, longest: int) -> int:
    """An odd count of points, never above `longest`."""
    return min(min(max(int(wanted) | 1, least), most), (longest - 1) | 1)


def _parts(axis: Axis, share: float, count: int) -> list[Crop]:
    """Overlapping ranges from one end to the other, each with this share of the points."""
    positions, width = np.sort(axis.positions), round(share * len(axis))
    starts = np.linspace(0, len(axis) - width, count).round().astype(int)
    return [Crop(ranges=((float(positions[s]), float(positions[s + width - 1])),)) for s in starts]
