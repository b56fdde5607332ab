"""Fit, validate and describe one response's winner."""

from dataclasses import replace

import numpy as np

from plsflow.analysis.training import TrainingSets
from plsflow.diagnostics import refits
from plsflow.diagnostics.probabilities import Probabilities
from plsflow.diagnostics.samples import training_diagnostics
from plsflow.diagnostics.variables import importance_in
from plsflow.methods.average import KeptSamples
from plsflow.models import classes
from plsflow.models.description import fit_notes
from plsflow.models.pipeline import Pipeline
from plsflow.models.solving import Target
from plsflow.prediction.model import Model
from plsflow.results.predictions import Performance, Predictions
from plsflow.results.response import ChosenModel, ResponseResults, Selection, Significance
from plsflow.stages.select import description, space, validating
from plsflow.stages.select.average import advice, finalise_average
from plsflow.stages.select.averaging import Family
from plsflow.stages.select.cautions import cautions
from plsflow.stages.select.choosing import (
    Choice,
    as_error,
    candidate_results,
    sequential_ratios,
    target_of,
)
from plsflow.stages.select.performance import by_file, performance_of
from plsflow.stages.select.validating import Predicted
from plsflow.stages.select.verdict import fit_warnings, judge
from plsflow.validation.merit import RegressionMerit


def finalise(
    choice: Choice, sets: TrainingSets, families: list[Family], kept: KeptSamples | None
) -> tuple[Model, Model, ResponseResults]:
    """The single model, the average and the results. With no `families`, the two are the same."""
    samples, splits, place = sets.samples, sets.splits, choice.place
    name, labels = samples.names[place], samples.set_of(place).classes
    target = target_of(choice.table, choice.chosen, sets, place, choice.options)
    plan = target.plan

    # Refits come first, so that their copies of X are gone when the final fit makes its own.
    held = validated = nested = None
    if splits.validated:
        held = refits.held_out(target, sets.of(plan), splits.outer)
        validated = validating.cross_validated(target, sets, held).on_all_rows(samples)
    if held and len(choice.winners) > 1:
        nested = validating.nested(choice, sets, held).on_all_rows(samples)
    significance = _significance(choice, target, sets)

    training = sets.of(plan)
    fit = target.fit(training.data)
    pipeline = Pipeline.of(plan, fit, training.data)
    measures = space.measure_all(samples, pipeline, plan.chain)
    final = Predicted(measures.predicted, pipeline.outcome(measures.predicted))
    performance = performance_of(samples, place, final, validated, nested)

    domain, intervals = refits.limits(target, pipeline, training, held)
    intervals = replace(intervals, margin=intervals.margin * _optimism(performance))
    axes = samples.all_rows.axis, fit.axis
    model = Model(name, labels, plan, *axes, pipeline, domain, intervals, samples.facts["named"])
    if labels and (unseen := nested or validated):
        probabilities = Probabilities.of(
            unseen.columns[samples.train],
            sets.responses.values,
            samples.weights,
            pipeline.centroids,
        )
        model = replace(model, probabilities=probabilities)
    predictions = Predictions(
        samples.all_y[:, place],
        **model.judge(measures),
        cross_validated=validated.outcome if validated else None,
        nested=nested.outcome if nested else None,
        gross_error=samples.screened[:, place],
    )

    diagnostics = training_diagnostics(target, pipeline, training, measures.rows(samples.train))
    jackknife = selection = None
    if held and model.equation:
        jackknife = validating.jackknife(target, sets, model.equation.coefficients, held)
    if fit.kept is not None:
        selection = Selection(fit.kept > 0, np.mean(held.used, axis=0) if held else None)
    as_read = samples.set_of(place).responses(samples.all_y[samples.train]).values
    withheld = int(
        np.sum(np.isnan(samples.Y[:, place]) & ~np.isnan(samples.all_y[samples.train, place]))
    )
    notes = fit_notes(plan, fit, withheld) if choice.chosen else []
    if labels:
        notes += classes.scarcity_notes(as_read, samples.weights, labels)
    importance, units = importance_in(fit), int(splits.units.max()) + 1
    verdict = judge(samples, units, performance, significance, predictions, not choice.chosen)
    attention = cautions(sets, place, performance) + verdict.attention
    if verdict.outcome not in ("no predictive model", "not validated"):
        falling = choice.still_falling(len(samples.train))
        attention += fit_warnings(falling, diagnostics, samples.training_rows.samples)
    error = predictions.expected_error(performance, units)
    model = replace(model, verdict=verdict.outcome, error=error)
    results = ResponseResults(
        name=name,
        classes=labels,
        model=_chosen_model(choice, target),
        verdict=replace(verdict, attention=attention),
        notes=notes,
        performance=performance,
        sec=_sec(model, performance, float(samples.weights @ ~np.isnan(samples.Y[:, place]))),
        by_file=by_file(samples, place, final, nested or validated),
        significance=significance,
        predictions=predictions,
        candidates=candidate_results(choice, bool(labels)),
        space=space.view(samples, pipeline, plan.chain, measures, diagnostics),
        domain=domain,
        selection=selection,
        equation=description.equation(model, fit, jackknife, "within" in samples.facts),
        importance=importance,
        components=description.components(samples, training, fit, measures),
        opls=description.opls(fit, measures),
        blocks=description.block_shares(model, fit, importance),
    )
    if not (held and kept):
        return model, model, results
    average, described = finalise_average(families, choice, sets, kept, model, results, held.t2)
    verdict = replace(verdict, attention=attention + advice(performance, described))
    return model, average, replace(results, average=described, verdict=verdict)


def _sec(model: Model, performance: Performance, samples: float) -> float | None:
    terms = 0 if model.plan.params.components == 0 else len(model.pipeline.space.score_sd)
    fitted, freedom = performance.calibration, samples - terms - 1
    if not (model.equation and isinstance(fitted, RegressionMerit) and freedom > 0):
        return None
    return float(fitted.rmse * np.sqrt(samples / freedom))


def _optimism(performance: Performance) -> float:
    """By how much the choice has flattered the winner's own cross-validation."""
    nested, own = performance.nested, performance.cross_validated
    if isinstance(nested, RegressionMerit) and isinstance(own, RegressionMerit) and own.rmse:
        return max(1.0, nested.rmse / own.rmse)
    return 1.0


def _chosen_model(choice: Choice, target: Target) -> ChosenModel:
    own, recipe = choice.table.candidates[choice.chosen], choice.table.recipe_names[choice.chosen]
    if not choice.chosen:
        recipe = "none"
    elif recipe == "auto" or len(choice.table.recipes[recipe].svd.children) > 1:
        recipe = f"{recipe}: {own.chain.label()}"
    params = own.params
    return ChosenModel(
        recipe, own.chain, own.method.name, params.components, dict(params.options), params.log
    )


def _significance(choice: Choice, target: Target, sets: TrainingSets) -> Significance:
    samples, place, chosen = sets.samples, choice.place, choice.chosen
    squares = choice.table.gather(lambda own: own.training.squares[:, place])
    total, q2, cumulative, p, lowest = squares[0], None, None, None, None
    real, shuffled = choice.table.test_statistics(place)
    if losses := choice.losses.get(0):
        if total > 0:
            variance = total / (samples.weights @ ~np.isnan(samples.Y[:, place]))
            q2 = 1 - losses.press[chosen] / losses.counts.sum() / variance
            ratios = sequential_ratios(target, sets, 0)
            cumulative = None if ratios is None else 1 - float(np.prod(ratios))
        lowest = as_error(
            losses.total[losses.best] / losses.counts.sum(), bool(sets.responses.classes)
        )
        if len(shuffled):
            p = (1 + np.count_nonzero(shuffled <= real * (1 + 1e-7))) / (1 + len(shuffled))
    r2 = 1 - squares[chosen] / total if total > 0 else None
    return Significance(r2, q2, cumulative, p, lowest, np.sqrt(real), np.sqrt(shuffled))
