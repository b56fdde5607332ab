"""Diagnostics and coefficient intervals of a model from `fit`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics import refits
from plsflow.diagnostics.limits import LEVELS
from plsflow.diagnostics.predictor import Target
from plsflow.diagnostics.samples import contributions, sample_diagnostics
from plsflow.diagnostics.variables import (
    bootstrap_intervals,
    jackknife_intervals,
    variable_diagnostics,
)
from plsflow.errors import InputError
from plsflow.models import reopening
from plsflow.models.description import by_response
from plsflow.models.inputs import Given
from plsflow.models.labelling import Variables, axis_of, labelled
from plsflow.models.solving import Data
from plsflow.models.units import shuffled
from plsflow.preprocessing.axis import Axis, Labels
from plsflow.validation.cross_validation import fold_labels


def targets_of(model: xr.Dataset, data: Data, components: Any) -> Iterator[tuple[str, Target]]:
    """Each response's name and model."""
    count = reopening.count_of(model, components)
    plan, responses = replace(reopening.plan_of(model), components=count), data.responses
    for name in responses.classes:
        yield name, Target(plan, slice(0, len(responses.names)), count)
    for column, name in enumerate([] if responses.classes else responses.names.tolist()):
        yield name, Target(plan, slice(column, column + 1), count)


def _each_response(
    model: xr.Dataset,
    components: Any,
    describe: Callable[[Target, Data], Variables],
    **labels: Labels | Axis,
) -> xr.Dataset:
    data = reopening.data_of(model)
    targets = dict(targets_of(model, data, components))
    variables = by_response([describe(target, data) for target in targets.values()])
    return labelled(variables, {}, variable=axis_of(model), response=np.array([*targets]), **labels)


def diagnose(model: xr.Dataset, components: int | None = None) -> xr.Dataset:
    """Importance of variables, and distances, limits and flags of the training samples."""
    reopening.require_fit(model)

    def describe(target: Target, data: Data) -> Variables:
        fit = target.fit(data)
        predictor = target.predictor(data, fit)
        reference = target.reference(data.responses.values)
        shaping = replace(data, weights=fit[0].training.weights)
        limits = refits.own_limits(target, data, predictor)
        measures = predictor.measure(data.table)
        parts = contributions(predictor, data.table)
        return {
            **variable_diagnostics(*fit, predictor),
            **sample_diagnostics(predictor, shaping, measures, reference, data.weights),
            **{name: (("sample", "variable"), part) for name, (_, part) in parts.items()},
            "t2_limit_new": (("level",), limits.t2_limit),
            "q_limit_new": (("level",), limits.q_limit),
        }

    return _each_response(model, components, describe, sample=model["sample"].values, level=LEVELS)


def jackknife(
    model: xr.Dataset, components: int | None = None, folds: Any = None, seed: int = 0
) -> xr.Dataset:
    """The coefficients' standard errors, p and 95% intervals. `folds` is as in validation."""

    def describe(target: Target, data: Data) -> Variables:
        rows = Given(data.responses.values, data.table.samples)
        units = shuffled(refits.units_in(data), np.random.default_rng(seed))
        labels = fold_labels(folds, rows, data.responses, units)[0]
        # A fold with no row that shapes the model would count as one more, perfect, estimate.
        telling = np.unique(labels[target.fit_rows(data)])
        if len(telling) < 2:
            raise InputError("One fold holds all the samples that have values. Use more folds.")
        without = (refits.without_fold(data, labels, fold) for fold in telling)
        estimates = np.array([target.coefficients(part)[:, -1] for part in without])
        coefficients = target.coefficients(data)[:, -1]
        intervals = jackknife_intervals(coefficients, estimates)
        return {"coefficients": (("variable",), coefficients), **intervals}

    return _each_response(model, components, describe)


def bootstrap(
    model: xr.Dataset, components: int | None = None, draws: int = 1000, seed: int = 0
) -> xr.Dataset:
    """95% percentile intervals of the coefficients, from resampling samples or their groups."""
    if draws < 2:
        raise InputError(f"draws is {draws}. Ask for at least 2, and usually 1,000.")

    def describe(target: Target, data: Data) -> Variables:
        estimates = refits.bootstrap_coefficients(
            target, data, refits.units_in(data), seed, range(draws)
        )[..., -1]
        coefficients = target.coefficients(data)[:, -1]
        return {"coefficients": (("variable",), coefficients), **bootstrap_intervals(estimates)}

    return _each_response(model, components, describe)
