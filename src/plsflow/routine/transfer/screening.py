"""One mistyped value or mixed-up cup would spoil a correction from so few standards."""

import numpy as np

from plsflow.errors import listing
from plsflow.prediction.model import Model
from plsflow.routine.transfer.standards import Standards
from plsflow.solvers.arrays import Array, Mask

_FEWEST_TO_SCREEN = 6
_MOST_FOR_A_LINE = 500
_GROSS = 8.0


def without_gross_errors(parent: Model, standards: Standards) -> tuple[Standards, list[str]]:
    """Those that can correct this model, and a note on any gross errors."""
    on_scale = parent.pipeline.on_model_scale
    if standards.original:
        aim = parent.measure(standards.original).predicted[:, 0]
    else:
        standards = standards.rows(np.flatnonzero(~np.isnan(standards.references[parent.response])))
        aim = standards.references[parent.response]
    gross = (aim <= 0) & parent.plan.params.log
    if len(standards) >= _FEWEST_TO_SCREEN and not parent.classes:
        predicted = parent.measure(standards.new).predicted[:, 0]
        gross |= _gross(parent, on_scale(predicted), on_scale(aim))
    if not gross.any():
        return standards, []
    note = (
        f"{parent.response}: left out, as they disagree grossly with the other standards:"
        f" {listing(standards.new.samples[gross])}. Check their ids and values."
    )
    return standards.rows(np.flatnonzero(~gross)), [note]


def _gross(parent: Model, x: Array, y: Array) -> Mask:
    """Far from both a robust bias and a robust line.

    Where most standards are alike their line is arbitrary, and misses the few that span the range.
    """
    least = np.fmax(parent.intervals.margin / 2, 1e-9 * np.abs(y).max())
    off_bias = np.abs(y - x - np.median(y - x))
    if off_bias.max() <= _GROSS * least:
        return np.zeros(len(x), dtype=bool)
    from scipy.stats import siegelslopes

    some = slice(None, None, 1 + len(x) // _MOST_FOR_A_LINE)
    slope, bias = siegelslopes(y[some], x[some]) if np.ptp(x[some]) else (1, np.median(y - x))
    off_line = np.abs(y - slope * x - bias)
    return np.asarray(
        np.fmin(off_bias, off_line) > _GROSS * np.maximum(np.quantile(off_line, 0.75), least)
    )
