"""Give one response's average all that its single model has: errors, intervals and a verdict."""

from dataclasses import replace

import numpy as np

from plsflow.analysis.training import TrainingSets
from plsflow.diagnostics.limits import Intervals
from plsflow.diagnostics.probabilities import Probabilities
from plsflow.methods.average import AVERAGE, KeptSamples
from plsflow.methods.interface import Params
from plsflow.models import classes
from plsflow.models.faulty_rows import measure_each
from plsflow.models.pipeline import Measures
from plsflow.models.solving import Plan
from plsflow.prediction.model import Model
from plsflow.prediction.verdicts import REJECTED
from plsflow.results.average import AverageResults
from plsflow.results.predictions import Performance, Predictions
from plsflow.results.response import ResponseResults
from plsflow.solvers.arrays import Array, Mask
from plsflow.stages.select import averaging
from plsflow.stages.select.choosing import Choice
from plsflow.stages.select.performance import performance_of
from plsflow.stages.select.validating import Predicted
from plsflow.stages.select.verdict import judge

# The average is clearly better if it gains this much, and by two standard errors.
_CLEAR_GAIN = 0.05


def finalise_average(
    families: list[averaging.Family],
    choice: Choice,
    sets: TrainingSets,
    kept: KeptSamples,
    single: Model,
    found: ResponseResults,
    held_t2: Array,
) -> tuple[Model, AverageResults]:
    """It shares the single model's domain. `held_t2` is of the training rows, each held out."""
    samples, place, losses = sets.samples, choice.place, choice.table.shared
    independent = losses.independent[place]
    weights = averaging.family_weights(families, place, independent, samples)
    held = averaging.held_out(families, weights, losses.levels, sets, place)
    average = averaging.fit_average(
        families, weights[:, 0], independent[0], sets, place, choice.options, kept
    )

    centres = (
        classes.shifted_priors(sets.responses.values, samples.weights) if single.classes else None
    )
    pipeline = replace(single.pipeline, regressor=average, centroids=centres, log_ceiling=None)
    residuals = (
        np.full(len(held_t2), np.nan) if single.classes else samples.Y[:, place] - held.outcome
    )
    rows, count = ~np.isnan(held_t2) & (samples.weights > 0), float(single.intervals.samples)
    intervals = Intervals.of(residuals[rows], held_t2[rows], samples.weights[rows], count)
    plan = Plan(single.plan.chain, AVERAGE, Params(None, 0))
    probabilities = Probabilities.of(held.columns, sets.responses.values, samples.weights, centres)
    model = replace(
        single, plan=plan, pipeline=pipeline, intervals=intervals, probabilities=probabilities
    )

    measures = _of_unseen_rows(model, sets, found.predictions.gross_error)
    judged, held = model.judge(measures), held.on_all_rows(samples)
    final, is_nested = Predicted(measures.predicted, judged["predicted"]), len(losses.levels) > 1
    performance = performance_of(
        samples, place, final, None if is_nested else held, held if is_nested else None
    )
    predictions = replace(
        found.predictions,
        **judged,
        cross_validated=None if is_nested else held.outcome,
        nested=held.outcome if is_nested else None,
    )
    units = int(sets.splits.units.max()) + 1
    outcome = judge(samples, units, performance, found.significance, predictions, False).outcome
    error = predictions.expected_error(performance, units)
    return replace(model, verdict=outcome, error=error), AverageResults(
        methods=[member.method for member in average.members],
        steps=[member.chain for member in average.members],
        weights=[member.weight for member in average.members],
        outcome=outcome,
        clearly_better=outcome not in REJECTED and _clearly_better(predictions, found, sets),
        performance=performance,
        predictions=predictions,
        axis=samples.all_rows.axis,
        dependence=averaging.dependence(average, samples),
    )


def _of_unseen_rows(model: Model, sets: TrainingSets, gross_errors: Mask) -> Measures:
    """NaN for the other rows, which a kernel's fit would flatter."""
    samples = sets.samples
    rows = np.flatnonzero(samples.test | gross_errors)
    # One training row goes along, so that it is no error if the recipe refuses all the others.
    rows = np.union1d(rows, samples.train[:1])
    found = measure_each(model.measure, samples.all_rows.subset(rows).whole())[0]
    unseen = np.flatnonzero((samples.test | gross_errors)[rows])
    return found.rows(unseen).spread(rows[unseen], len(samples.test))


def _clearly_better(average: Predictions, single: ResponseResults, sets: TrainingSets) -> bool:
    """By the same held-out rows, summed over each set of replicates."""
    train, units = sets.samples.train, sets.splits.units

    def losses(own: Predictions) -> Array:
        assert own.held_out is not None
        errors = np.where(own.gross_error, np.nan, own.reference - own.held_out)[train]
        by_row = np.minimum(np.abs(errors), 1) if single.classes else errors**2
        known = ~np.isnan(by_row) & (units >= 0)
        return (
            np.bincount(units[known], (by_row * sets.samples.weights)[known], units.max() + 1) * 1.0
        )

    ours, theirs = losses(average), losses(single.predictions)
    gain = theirs - ours
    sure = gain.sum() > 2 * gain.std(ddof=1) * np.sqrt(len(gain))
    return bool(sure and ours.sum() < (1 - _CLEAR_GAIN) ** 2 * theirs.sum())


def advice(single: Performance, average: AverageResults) -> list[str]:
    """When to prefer the average, and how."""
    ours, theirs = (own.held_out for own in (average.performance, single))
    if not (average.clearly_better and ours and theirs):
        return []
    return [
        f"The average is clearly better: it has {ours.headline}, and the single model"
        f" {theirs.headline}. To use it, give average.nc to `plsflow predict`, or"
        " `result.average` to the Python function."
    ]
