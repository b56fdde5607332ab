"""Correct a model around its edges: the spectra before it, and the predictions after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from plsflow.diagnostics.limits import Domain
from plsflow.errors import InputError
from plsflow.models.pipeline import Measures
from plsflow.prediction.correction import Correction
from plsflow.prediction.model import Model
from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.routine.findings import can_show_a_slope, is_significant
from plsflow.routine.significance import errors_of
from plsflow.routine.transfer import limits, maps
from plsflow.routine.transfer.limits import root_mean_square
from plsflow.routine.transfer.standards import FEWEST, Standards
from plsflow.solvers.arrays import Array, Index, reciprocal

_MOST_ONE_BY_ONE = 50
_FOLDS_OF_MANY = 10
# What a bias of 0.57 SEP adds to the error. A smaller gain is often lost on the next samples.
_CLEAR_GAIN = 1.15


@dataclass(frozen=True)
class Way:
    """One kind of correction. A `line` of degree 0 is a bias, and of degree 1 has a slope too.

    Its error counts `handicap` times, since ten standards often favour a complex way by chance.
    """

    label: str
    handicap: float
    line: int | None = None
    spectra: Callable[[Array, Array, Axis], Correction] | None = None
    fewest_standards: int = FEWEST
    window: int = 0


def _piecewise(window: int, handicap: float) -> Way:
    label = f"piecewise direct standardisation, window {window}"
    return Way(label, handicap, 0, partial(maps.piecewise, window=window), 5, window)


NO_CORRECTION = Way("no correction", 1.0)
WAYS = (
    NO_CORRECTION,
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

    `residuals` are those of the standards, each left out.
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
    held: dict[Way, Measures] = {}
    sloping = can_show_a_slope(parent, aim)
    ways = (way for way in WAYS if _applies(way, standards) and (sloping or not way.line))
    for _, alike in groupby(ways, key=lambda way: way.spectra):
        try:
            held |= _left_out(list(alike), parent, standards, aim)
        except InputError:
            # A map can give values that a step refuses, such as a negative one for a logarithm.
            continue
    best = _chosen(parent, standards, aim, held)
    missed = on_scale(aim) - on_scale(held[best].predicted)
    tried = {way.label: _expected(parent, standards, aim, own) for way, own in held.items()}

    correction = _mapping(best, standards, np.arange(len(standards)))
    mapped = parent.measure(correction.spectra(standards.new))
    correction = _with_line(correction, best, parent, mapped, aim)
    model, new = replace(parent, corrections=(*parent.corrections, correction)), held[best]
    shifted = not best.spectra and new.q.mean() > 2 * parent.domain.q_scale
    if shifted and (moved := limits.recentred(model, standards.new)):
        model, new = moved[0], replace(new, q=moved[1])
    model = replace(model, domain=limits.widened(parent.domain, new, original))
    if parent.probabilities:
        model = replace(model, probabilities=parent.probabilities.softened(missed))
    if not parent.classes:
        margin = _margin(parent, standards, missed[:, 0], new)
        model = limits.with_error(model, margin, tried[best.label], len(standards))
    return Transferred(model, best.label, tried, (aim - new.predicted)[:, 0])


def _applies(way: Way, standards: Standards) -> bool:
    original, axis = standards.original, standards.new.axis
    if way.spectra and (not original or original.gaps or standards.new.gaps):
        return False
    if way.window > 1 and (len(axis) < 3 * way.window or ordered_numbers(axis.labels) is None):
        return False
    return len(standards) >= way.fewest_standards


def is_clear_gain(uncorrected: float, error: float, standards: Standards) -> bool:
    return uncorrected > error * _handicap(_CLEAR_GAIN, standards)


def _handicap(with_ten: float, standards: Standards) -> float:
    return float(with_ten ** min(1, 10 / len(standards)))


def _chosen(parent: Model, standards: Standards, aim: Array, held: dict[Way, Measures]) -> Way:
    """No correction, unless one gains clearly or `check` would ask for one."""
    on_scale, as_it_is = parent.pipeline.on_model_scale, held[NO_CORRECTION]
    rounding = 1e-6 * np.ptp(on_scale(aim))

    def merit(way: Way) -> float:
        missed = root_mean_square(on_scale(aim) - on_scale(held[way].predicted))
        return float(_handicap(way.handicap, standards) * (missed + rounding))

    if not standards.original:
        found = errors_of(aim[:, 0], as_it_is.predicted[:, 0], parent.expected_error)
        tilted = is_significant(found.slope_p) and any(way.line for way in held)
        if tilted or is_significant(found.bias_p):
            return min((way for way in held if way != NO_CORRECTION), key=merit)
    best = min(held, key=merit)
    before, after = (_whole_error(parent, standards, aim, own) for own in (as_it_is, held[best]))
    return best if is_clear_gain(before, after, standards) else NO_CORRECTION


def _mapping(way: Way, standards: Standards, rows: Index) -> Correction:
    new, original = standards.new, standards.original
    if way.spectra and original:
        return way.spectra(new.values[rows], original.values[rows], new.axis)
    return Correction(new.axis)


def _with_line(
    mapping: Correction, way: Way, parent: Model, found: Measures, aim: Array
) -> Correction:
    if way.line is None:
        return mapping
    x, y = map(parent.pipeline.on_model_scale, (found.predicted, aim))
    weights = _typicality(parent.domain, found)
    level, centred = weights @ (y - x), x - weights @ x
    per_square = way.line * reciprocal(weights @ centred**2)
    tilt = weights @ (centred * (y - x)) * per_square
    variance = weights @ (y - x - level - tilt * centred) ** 2 / (len(x) - 1 - way.line)
    kept = _shrunk(tilt, variance * per_square)
    bias = _shrunk(level, variance) - kept * (weights @ x)
    return replace(mapping, slope=1 + kept, bias=bias, log=parent.plan.params.log)


def _typicality(domain: Domain, found: Measures) -> Array:
    """Standards are chosen for being extreme, and a prediction's error grows with T2 and Q."""
    distance = (found.t2 * reciprocal(domain.t2_scale) + found.q * reciprocal(domain.q_scale)) / 2
    weights = 1 / np.fmax(distance, 1)
    return np.asarray(weights / weights.sum())


def _shrunk(estimate: Array, variance: Array) -> Array:
    """One within its own standard error is none, and one far beyond it stays all but whole."""
    return np.asarray(estimate * np.maximum(1 - variance * reciprocal(estimate**2), 0))


def _left_out(
    ways: list[Way], parent: Model, standards: Standards, aim: Array
) -> dict[Way, Measures]:
    """Each standard by a correction from the others. Of very many, a tenth go at a time.

    The `ways` map the spectra alike, and so share their predictions.
    """
    rows = np.arange(len(standards))
    unmapped = None if ways[0].spectra else parent.measure(standards.new)
    parts: dict[Way, list[Measures]] = {way: [] for way in ways}
    for out in np.array_split(rows, len(rows) if len(rows) <= _MOST_ONE_BY_ONE else _FOLDS_OF_MANY):
        used = np.delete(rows, out)
        mapping = _mapping(ways[0], standards, used)
        found = unmapped or parent.measure(mapping.spectra(standards.new))
        known, held = found.rows(used), found.rows(out)
        for way in ways:
            line = _with_line(mapping, way, parent, known, aim[used])
            parts[way].append(replace(held, predicted=line.predictions(held.predicted)))
    return {way: Measures.joined(own) for way, own in parts.items()}


def _whole_error(parent: Model, standards: Standards, aim: Array, held: Measures) -> float:
    """No correction makes a model better than it was, though its own training samples say so."""
    error = parent.expected_error
    before, missed = (error and error.rmse) or 0.0, root_mean_square(aim - held.predicted)
    return float(np.hypot(before, missed)) if standards.original else max(before, missed)


def _expected(parent: Model, standards: Standards, aim: Array, held: Measures) -> float:
    lab = standards.lab_values(parent)
    on_lab = 0.0 if lab is None else root_mean_square(lab - held.predicted[:, 0])
    return max(_whole_error(parent, standards, aim, held), on_lab)


def _margin(parent: Model, standards: Standards, missed: Array, held: Measures) -> float:
    """As `_expected`, for the intervals."""
    before, on_scale = parent.intervals.margin, parent.pipeline.on_model_scale
    margin = np.hypot(before, limits.margin_of(missed)) if standards.original else before
    if (lab := standards.lab_values(parent)) is not None:
        margin = np.fmax(margin, limits.margin_of(on_scale(lab) - on_scale(held.predicted[:, 0])))
    return float(margin)
