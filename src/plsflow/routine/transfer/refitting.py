"""Fit PLS anew, to the training rows and to the differences between the two instruments.

Each standard's difference is added to the mean spectrum with both signs, at the mean response. So
the model learns to ignore whatever the instruments disagree on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from plsflow.analysis.samples import Samples
from plsflow.analysis.variants import imputing
from plsflow.diagnostics.limits import Domain, Intervals
from plsflow.errors import InputError, counted
from plsflow.methods import METHODS
from plsflow.methods.interface import Params
from plsflow.methods.linear import LinearMethod, in_data_units
from plsflow.methods.logarithm import to_log
from plsflow.models.data import Data
from plsflow.models.pipeline import Measures, Pipeline
from plsflow.models.responses import Responses
from plsflow.models.solving import Fit, Plan
from plsflow.models.units import shuffled
from plsflow.prediction.correction import Correction
from plsflow.prediction.model import Model
from plsflow.preprocessing.chain import Chain, Table
from plsflow.results.response import SIGNIFICANCE
from plsflow.routine.transfer import limits, maps
from plsflow.routine.transfer.correcting import NO_CORRECTION, Transferred, corrected, is_clear_gain
from plsflow.routine.transfer.limits import root_mean_square
from plsflow.routine.transfer.standards import Standards
from plsflow.solvers.arrays import Array, Mask
from plsflow.solvers.centring import Training

_PLS = METHODS["pls1"]
_MOST_FOLDS = 10
_MOST_COMPONENTS = 20
# The differences together weigh this share of the training rows.
_SHARE = 0.25
_PENALTY_PER_COMPONENT = 0.005


@dataclass(frozen=True)
class _Problem:
    """One recipe's training set, with the differences of the standards that take part.

    `X` has the training rows, and `differences` every standard's, after the recipe and less `mean`.
    """

    training: Training
    states: list[Array]
    offset: Correction
    X: Table
    differences: Array
    mean: Array


@dataclass(frozen=True)
class _Refits:
    """`data` has one response, and rows that have been through the chain's head."""

    parent: Model
    chain: Chain
    data: Data
    standards: Standards

    @property
    def y(self) -> Array:
        values = self.data.responses.values
        return to_log(values) if self.parent.plan.params.log else values

    def folds(self) -> Iterator[tuple[Mask, Mask]]:
        """The training rows and the standards that each fold leaves out."""
        units = shuffled(self.data.units, 0)
        count = min(_MOST_FOLDS, len(self.standards), int(units.max()) + 1)
        for fold in range(count):
            yield units % count == fold, np.arange(len(self.standards)) % count == fold

    def problem(self, weights: Array, used: Mask) -> _Problem:
        chain, new, original = self.chain, self.standards.new, self.standards.original
        assert original
        X, states = chain.tail.learn(self.data.table, weights)
        offset = maps.offset(new.values[used], original.values[used], new.axis)
        differences = chain.apply(offset.spectra(new), states).values
        differences = differences - chain.apply(original, states).values
        mean = differences[used].mean(axis=0)
        differences, total, count = differences - mean, weights.sum(), 2 * used.sum()
        added = np.vstack([differences[used], -differences[used]])
        added *= np.sqrt(_SHARE * total / count)
        training = Training.of(
            np.vstack([X.values, weights @ X.values / total + added]),
            np.vstack([self.y, np.full((count, 1), weights @ self.y / total)]),
            np.append(weights, np.ones(count)),
            chain.rescale(X.axis),
            False,
        )
        return _Problem(training, states, offset, X, differences, mean)

    def squared_errors(self, components: int) -> Array:
        """By count: that of cross-validation, plus what a left-out standard's difference adds."""
        assert isinstance(_PLS, LinearMethod)
        weights, squares = self.data.weights, np.zeros(components)
        for rows, out in self.folds():
            own = self.problem(weights * ~rows, ~out)
            solved = _PLS.solve(own.training, components).coefficients
            slopes = in_data_units(solved, own.training)[..., 0].T
            predicted = (own.X.values[rows] - own.training.x.mean) @ slopes + own.training.y.mean
            squares += weights[rows] @ (self.y[rows] - predicted) ** 2 / weights.sum()
            squares += np.sum((own.differences[out] @ slopes) ** 2, axis=0) / len(out)
        return squares

    def model(self, components: int, weights: Array, used: Mask) -> Model:
        own, log = self.problem(weights, used), self.parent.plan.params.log
        plan = Plan(self.chain, _PLS, Params(components, components, log=log))
        regressor, names = _PLS.fit(own.training, plan.params), self.data.responses.names
        fit = Fit(own.training, regressor, own.states, own.X.axis, None, names, 0, slice(0, 1))
        model = replace(
            self.parent, plan=plan, axis=own.X.axis, pipeline=Pipeline.of(plan, fit, self.data)
        )
        assert model.equation
        bias = -own.mean @ model.equation.coefficients
        return replace(
            model, corrections=(replace(own.offset, slope=np.ones(1), bias=bias, log=log),)
        )


def refitted_or_corrected(
    samples: Samples, chains: list[Chain], parent: Model, standards: Standards
) -> Transferred:
    """A refit tries each of the `chains` on the run's `samples`."""
    correction = corrected(parent, standards)
    if parent.classes or standards.new.gaps or (standards.original and standards.original.gaps):
        return correction
    y = samples.Y[:, samples.names.index(parent.response)]
    rows = np.flatnonzero(~np.isnan(y) & (samples.weights > 0))
    table = samples.training_rows.subset(rows).whole()
    responses = Responses(y[rows, None], np.array([parent.response]))
    raw = Data(table, responses, samples.weights[rows], samples.units[rows])
    recipes = (chain.without_selection() for chain in (parent.plan.chain, *chains))
    recipes = (imputing(chain) if table.gaps else chain for chain in recipes)
    most = max(_MOST_COMPONENTS, parent.plan.params.components or 0)
    most = min(most, len(table.axis), len(np.unique(raw.units)) // 2)
    refit = _refitted(parent, raw, standards, [*dict.fromkeys(recipes)], most) if most else None
    if refit is None:
        return correction
    tried = correction.tried | refit.tried
    wins = tried[refit.way] < tried[correction.way] and _is_proven(parent, standards, refit, tried)
    return replace(refit if wins else correction, tried=tried)


def _is_proven(
    parent: Model, standards: Standards, refit: Transferred, tried: dict[str, float]
) -> bool:
    """A refit is the best of hundreds, so its gain over doing nothing must pass a paired t-test."""
    assert standards.original
    before, after = tried[NO_CORRECTION.label], tried[refit.way]
    apart = parent.measure(standards.original).predicted - parent.measure(standards.new).predicted
    gains = apart[:, 0] ** 2 - refit.residuals**2
    doubt = stdtrit(len(gains) - 1, 1 - SIGNIFICANCE) * gains.std(ddof=1) / np.sqrt(len(gains))
    return is_clear_gain(before, after, standards) and bool(before**2 - after**2 > doubt)


def _refitted(
    parent: Model, raw: Data, standards: Standards, chains: list[Chain], components: int
) -> Transferred | None:
    """With the best of these recipes and up to so many components, if any takes the standards.

    `raw` has the training rows as read, each with a value of the one response.
    """

    def refits(chain: Chain) -> _Refits:
        return _Refits(parent, chain, replace(raw, table=chain.head.apply(raw.table)), standards)

    penalties, errors = 1 + _PENALTY_PER_COMPONENT * np.arange(components), {}
    for chain in chains:
        try:
            errors[chain] = np.sqrt(refits(chain).squared_errors(components)) * penalties
        except InputError:
            continue
    if not errors:
        return None
    best = min(errors, key=lambda chain: errors[chain].min())
    return _validated(refits(best), int(errors[best].argmin()) + 1)


def _validated(refits: _Refits, components: int) -> Transferred:
    """The final model, with the limits that its folds give."""
    data, standards, parent = refits.data, refits.standards, refits.parent
    assert standards.original
    held, news, originals, order, places = [], [], [], [], []
    for rows, out in refits.folds():
        own = refits.model(components, data.weights * ~rows, ~out)
        order.append(np.flatnonzero(rows))
        places.append(np.flatnonzero(out))
        held.append(own.pipeline.measure(data.table.rows(order[-1])))
        news.append(own.measure(standards.new.rows(places[-1])))
        originals.append(
            own.pipeline.measure(standards.original.rows(places[-1]), refits.chain.head)
        )
    found = Measures.joined(held).rows(np.argsort(np.concatenate(order)))
    new, original = (
        Measures.joined(parts).rows(np.argsort(np.concatenate(places)))
        for parts in (news, originals)
    )

    model = refits.model(components, data.weights, np.ones(len(standards), dtype=bool))
    on_scale, y, total = model.pipeline.on_model_scale, data.responses.values, data.weights.sum()
    domain = Domain.of(found.t2, found.q, data.weights, total, model.pipeline.space)
    domain = limits.widened(replace(domain, y_border=parent.domain.y_border), new, original)
    residuals = (on_scale(y) - on_scale(found.predicted))[:, 0]
    missed = (on_scale(original.predicted) - on_scale(new.predicted))[:, 0]
    # The winner's own cross-validation flatters it, and the parent's nested error does not.
    margin = np.fmax(
        Intervals.of(residuals, found.t2, data.weights, total).margin, parent.intervals.margin
    )
    before = (parent.error and parent.error.rmse) or 0.0
    rmse = np.hypot(
        max(root_mean_square(y - found.predicted), before),
        root_mean_square(original.predicted - new.predicted),
    )
    margin = np.hypot(margin, limits.margin_of(missed))
    model = limits.with_error(
        replace(model, domain=domain), float(margin), float(rmse), len(standards)
    )
    way = f"refit on difference spectra: {refits.chain.label()}, {counted(components, 'component')}"
    return Transferred(model, way, {way: float(rmse)}, (original.predicted - new.predicted)[:, 0])
