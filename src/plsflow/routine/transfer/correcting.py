"""Correct a model around its edges: the spectra before it, and the predictions after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plsflow.errors import InputError
from plsflow.models.pipeline import Measures
from plsflow.prediction.correction import Correction
from plsflow.prediction.model import Model
from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.routine.transfer import limits, maps
from plsflow.routine.transfer.limits import root_mean_square
from plsflow.routine.transfer.standards import Standards
from plsflow.solvers.arrays import Array, Index, reciprocal

_MOST_FOLDS = 50


@dataclass(frozen=True)
class Way:
    """One kind of correction. A `line` of degree 0 is a bias, and of degree 1 has a slope too.

    Its error counts `handicap` times, since ten standards often favour a complex way by chance.
    """

    label: str
    handicap: float
    line: int | None = None
    spectra: Callable[[Array, Array, Axis], Correction] | None = None
    fewest_standards: int = 3
    window: int = 0


def _piecewise(window: int, handicap: float) -> Way:
    label = f"piecewise direct standardisation, window {window}"
    return Way(label, handicap, 0, partial(maps.piecewise, window=window), 5, window)


WAYS = (
    Way("no correction", 1.0),
    Way("bias", 1.05, 0),
    Way("slope and bias", 1.15, 1, fewest_standards=5),
    Way("spectral offset", 1.05, 0, maps.offset),
    Way("spectral offset, slope and bias", 1.15, 1, maps.offset, 5),
    _piecewise(1, 1.15),
    _piecewise(7, 1.25),
    _piecewise(15, 1.25),
)


@dataclass(frozen=True)
class Transferred:
    """One response's new model. `tried` has the error to expect of each way that was tried.

    `residuals` are those of the standards, each left out, on the model's scale.
    """

    model: Model
    way: str
    tried: dict[str, float]
    residuals: Array


def corrected(parent: Model, standards: Standards) -> Transferred:
    """The aim is the parent's predictions of the original spectra or, lacking those, the lab's."""
    on_scale = parent.pipeline.on_model_scale
    original = parent.measure(standards.original) if standards.original else None
    aim = original.predicted if original else standards.references[parent.response][:, None]
    held = {}
    for way in (way for way in WAYS if _applies(way, parent, standards)):
        try:
            held[way] = _left_out(way, parent, standards, aim)
        except InputError:
            # A map can give values that a step refuses, such as a negative one for a logarithm.
            continue
    missed = {way: on_scale(aim) - on_scale(own.predicted) for way, own in held.items()}
    doubt, rounding = min(1, 10 / len(standards)), 1e-6 * np.ptp(on_scale(aim))
    best = min(
        held, key=lambda way: way.handicap**doubt * (root_mean_square(missed[way]) + rounding)
    )
    tried = {way.label: _expected(parent, standards, aim, own) for way, own in held.items()}

    model, new = _fitted(best, parent, standards, aim, np.arange(len(standards))), held[best]
    shifted = not best.spectra and new.q.mean() > 2 * parent.domain.q_scale
    if shifted and (moved := limits.recentred(model, standards.new)):
        model, new = moved[0], replace(new, q=moved[1])
    model = replace(model, domain=limits.widened(parent.domain, new, original))
    if parent.probabilities:
        model = replace(model, probabilities=parent.probabilities.softened(missed[best]))
    if not parent.classes:
        margin = _margin(parent, standards, missed[best][:, 0], new)
        model = limits.with_error(model, margin, tried[best.label], len(standards))
    return Transferred(model, best.label, tried, missed[best][:, 0])


def _applies(way: Way, parent: Model, standards: Standards) -> bool:
    original, axis = standards.original, standards.new.axis
    if way.spectra and (not original or original.gaps or standards.new.gaps):
        return False
    if way.window > 1 and (len(axis) < 3 * way.window or ordered_numbers(axis.labels) is None):
        return False
    return len(standards) >= way.fewest_standards


def _fitted(way: Way, parent: Model, standards: Standards, aim: Array, rows: Index) -> Model:
    new, on_scale = standards.new.rows(rows), parent.pipeline.on_model_scale
    correction = Correction(new.axis)
    if way.spectra and standards.original:
        correction = way.spectra(new.values, standards.original.values[rows], new.axis)
    if way.line is not None:
        x, y = on_scale(parent.measure(correction.spectra(new)).predicted), on_scale(aim[rows])
        slope, centred = np.ones(x.shape[1]), x - x.mean(axis=0)
        if way.line:
            slope += np.vecdot(centred.T, (y - x).T) * reciprocal(np.vecdot(centred.T, centred.T))
        bias = (y - slope * x).mean(axis=0) if way.line else _shrunk_mean(y - x)
        correction = replace(correction, slope=slope, bias=bias, log=parent.plan.params.log)
    return replace(parent, corrections=(*parent.corrections, correction))


def _shrunk_mean(residuals: Array) -> Array:
    """A bias within its own standard error is none, and one far beyond it stays all but whole."""
    mean, variance = residuals.mean(axis=0), residuals.var(axis=0, ddof=1) / len(residuals)
    return np.asarray(mean * np.maximum(1 - variance * reciprocal(mean**2), 0))


def _left_out(way: Way, parent: Model, standards: Standards, aim: Array) -> Measures:
    """Each standard by a correction from the others. Of very many, a few go at a time."""
    rows, new = np.arange(len(standards)), standards.new
    return Measures.joined(
        _fitted(way, parent, standards, aim, np.delete(rows, out)).measure(new.rows(out))
        for out in np.array_split(rows, min(len(rows), _MOST_FOLDS))
    )


def _expected(parent: Model, standards: Standards, aim: Array, held: Measures) -> float:
    """No correction makes a model better than it was, though its own training samples say so."""
    error = parent.expected_error
    before, missed = (error and error.rmse) or 0.0, root_mean_square(aim - held.predicted)
    if not standards.original:
        return max(before, missed)
    lab = _lab_values(parent, standards)
    on_lab = 0.0 if lab is None else root_mean_square(lab - held.predicted[:, 0])
    return max(float(np.hypot(before, missed)), on_lab)


def _margin(parent: Model, standards: Standards, missed: Array, held: Measures) -> float:
    """As `_expected`, for the intervals."""
    before, on_scale = parent.intervals.margin, parent.pipeline.on_model_scale
    margin = np.hypot(before, limits.margin_of(missed)) if standards.original else before
    if (lab := _lab_values(parent, standards)) is not None:
        margin = np.fmax(margin, limits.margin_of(on_scale(lab) - on_scale(held.predicted[:, 0])))
    return float(margin)


def _lab_values(parent: Model, standards: Standards) -> Array | None:
    lab = standards.references.get(parent.response)
    return None if parent.classes or lab is None or np.sum(~np.isnan(lab)) < 3 else lab
