"""The variants that the recipe `auto` tries."""

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.recipes import variants


def automatic(axis: Axis, spectral: bool) -> list[Chain]:
    """Scatter corrections and derivatives for spectra, and autoscaling for other data."""
    if not spectral:
        return variants(["autoscale", "block_scale"] if "block" in axis.extras else ["autoscale"])
    shortest = min(stretch.stop - stretch.start for stretch in axis.ranges)
    windows = sorted({max(5, int(len(axis) * share) | 1) for share in (0.02, 0.05)})
    windows = [window for window in windows if window <= shortest]
    recipes: list[list[object]] = [[], ["snv"]]
    if windows:
        derivative = {"savgol": {"window": windows, "order": 2, "derivative": [1, 2]}}
        recipes += [[derivative], ["snv", derivative], [derivative, "snv"]]
    return [chain for recipe in recipes for chain in variants(recipe)]  # type: ignore[arg-type]
