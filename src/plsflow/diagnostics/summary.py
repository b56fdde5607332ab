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
    BY_COLUMN,
    bootstrap_intervals,
    jackknife_intervals,
    variable_diagnostics,
)
from plsflow.errors import InputError
from plsflow.models import reopening
from plsflow.models.arguments import checked_seed
from plsflow.models.description import by_response
from plsflow.models.inputs import Given
from plsflow.models.labelling import Variables, axis_of, labelled
from plsflow.models.solving import Data
from plsflow.models.units import shuffled
from plsflow.solvers.arrays import Array
from plsflow.validation.cross_validation import fold_labels


def targets_of(model: xr.Dataset, data: Data, components: Any) -> Iterator[tuple[str, Target]]:
    """Each response's name and model."""
    count = reopening.count_of(model, components)
    plan, responses = replace(reopening.plan_of(model), components=count), data.responses
    for name in responses.classes:
        yield name, Target(plan, slice(0, len(responses.names)), count)
    for column, name in enumerate([] if responses.classes else responses.names.tolist()):
        yield name, Target(plan, slice(column, column + 1), count)


def _with_intervals(
    model: xr.Dataset, components: Any, intervals: Callable[[Target, Data, Array], Variables]
) -> xr.Dataset:
    """The coefficients and their intervals. Three or more classes are a response each."""
    data = reopening.data_of(model)
    pieces: list[Variables] = []
    targets = dict(targets_of(model, data, components))
    for target in targets.values():
        coefficients = target.coefficients(data)
        own = {"coefficients": (BY_COLUMN, coefficients), **intervals(target, data, coefficients)}
        pieces.append({name: (("variable", "response"), own[name][1]) for name in own})
    names = data.responses.names if len(data.responses.names) > 1 else np.array([*targets])
    return labelled(by_response(pieces), {}, variable=axis_of(model), response=names)


def diagnose(model: xr.Dataset, components: int | None = None) -> xr.Dataset:
    """Importance of variables, and distances, limits and flags of the training samples."""
    data = reopening.data_of(model)
    targets = dict(targets_of(model, data, components))

    def describe(target: Target) -> Variables:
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

    return labelled(
        by_response([*map(describe, targets.values())]),
        {},
        variable=axis_of(model),
        response=np.array([*targets]),
        sample=model["sample"].values,
        level=LEVELS,
    )


def jackknife(
    model: xr.Dataset, components: int | None = None, folds: Any = None, seed: int = 0
) -> xr.Dataset:
    """The coefficients' standard errors, p and 95% intervals. `folds` is as in validation."""

    def intervals(target: Target, data: Data, coefficients: Array) -> Variables:
        rows = Given(data.responses.values, data.table.samples)
        units = shuffled(refits.units_in(data), np.random.default_rng(checked_seed(seed)))
        labels = fold_labels(folds, rows, data.responses, units)[0]
        # A fold with no row that shapes the model would count as one more, perfect, estimate.
        telling = np.unique(labels[target.fit_rows(data)])
        if len(telling) < 2:
            raise InputError("One fold holds all the samples that have values. Use more folds.")
        without = (refits.without_fold(data, labels, fold) for fold in telling)
        return jackknife_intervals(coefficients, np.array([*map(target.coefficients, without)]))

    return _with_intervals(model, components, intervals)


def bootstrap(
    model: xr.Dataset, components: int | None = None, draws: int = 1000, seed: int = 0
) -> xr.Dataset:
    """95% percentile intervals of the coefficients, from resampling samples or their groups."""
    if draws < 2:
        raise InputError(f"draws is {draws}. Ask for at least 2, and usually 1,000.")
    seed = checked_seed(seed)

    def intervals(target: Target, data: Data, _: Array) -> Variables:
        units = refits.units_in(data)
        estimates = refits.bootstrap_coefficients(target, data, units, seed, range(draws))
        return bootstrap_intervals(estimates)

    return _with_intervals(model, components, intervals)
