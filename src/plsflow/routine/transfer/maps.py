"""Ways of turning one instrument's spectra into another's."""

import numpy as np

from plsflow.errors import InputError
from plsflow.prediction.correction import Correction
from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.solvers.arrays import Array

# As a share of the variance in a window. Ten standards cannot settle a window's weights alone.
_RIDGE = 1e-2


def interpolation(new: Axis, wanted: Axis) -> tuple[Correction, int]:
    """Linear. Also counts the wanted points past the ends, which get the end's value."""
    have, want = ordered_numbers(new.labels), ordered_numbers(wanted.labels)
    assert have is not None and want is not None
    order = np.argsort(have)
    step = np.ptp(have) / (len(have) - 1)
    beyond = int(np.sum((want < have.min() - step) | (want > have.max() + step)))
    if beyond > len(want) / 2:
        share = "none" if beyond == len(want) else "less than half"
        raise InputError(
            f"its axis runs from {have[0]:g} to {have[-1]:g}, which overlaps {share} of the"
            f" model's, from {want[0]:g} to {want[-1]:g}. Give both in the same units or, if they"
            " are, calibrate on the range that the instruments share."
        )
    places = np.interp(want, have[order], np.arange(len(have)))
    below = np.minimum(places.astype(np.intp), len(have) - 2)
    weights = np.column_stack([1 - (places - below), places - below])
    return Correction(wanted, order[np.column_stack([below, below + 1])], weights), beyond


def offset(new: Array, original: Array, axis: Axis) -> Correction:
    """Add the mean difference."""
    return Correction(axis, offset=(original - new).mean(axis=0))


def piecewise(new: Array, original: Array, axis: Axis, window: int) -> Correction:
    """Piecewise direct standardisation: each original variable from a window of the new ones.

    Ridge regression fits the difference, so that in doubt a spectrum stays as it is.
    """
    variables = np.arange(len(axis))
    starts = np.clip(variables - window // 2, 0, len(axis) - window)
    sources = starts[:, None] + np.arange(window)
    # As (variable, neighbour, standard).
    centred = (new - new.mean(axis=0)).T[sources]
    gram = centred @ centred.mT
    ridge = _RIDGE * np.trace(gram, axis1=1, axis2=2) + np.finfo(float).tiny
    overlap = np.matvec(centred, (original - new).T)
    weights = np.linalg.solve(gram + ridge[:, None, None] * np.eye(window), overlap[..., None])
    weights = weights[..., 0] + (sources == variables[:, None])
    level = original.mean(axis=0) - np.vecdot(new.mean(axis=0)[sources], weights)
    return Correction(axis, sources, weights, level)
