"""Diagnostics and coefficient intervals of a model from `fit` or `calibrate`."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics import refits
from plsflow.diagnostics.limits import LEVELS
from plsflow.diagnostics.samples import contributions, training_diagnostics
from plsflow.diagnostics.variables import Bootstrap, importance_in
from plsflow.errors import InputError
from plsflow.labelling import Variables, by_response, labelled
from plsflow.labels import Labels
from plsflow.models.arguments import checked_seed
from plsflow.models.inputs import Given
from plsflow.models.units import shuffled
from plsflow.prediction.trained import Trained, trained_models
from plsflow.preprocessing.axis import Axis
from plsflow.records import Record
from plsflow.solvers.arrays import Array
from plsflow.validation.cross_validation import fold_labels


def diagnose(model: xr.Dataset | xr.DataTree, components: int | None = None) -> xr.Dataset:
    """Importance of variables, and distances, limits and flags of the training samples."""
    pieces = []
    for own in trained_models(model, components):
        data, limited = own.training.data, own.model()
        fit, pipeline = own.target.fit(data), limited.pipeline
        measures = pipeline.measure(data.table)
        variables = training_diagnostics(own.target, pipeline, own.training, measures).variables()
        if importance := importance_in(fit):
            variables |= importance.variables()
        to_t2, to_q = contributions(pipeline, data.table)
        variables |= {
            "t2_contribution": (("sample", "variable"), to_t2),
            "q_contribution": (("sample", "variable"), to_q),
            "t2_limit_new": (("level",), limited.domain.t2_limit),
            "q_limit_new": (("level",), limited.domain.q_limit),
        }
        pieces.append(
            _piece(variables, own, [own.response], sample=data.table.samples, level=LEVELS)
        )
    return _joined(pieces)


def jackknife(
    model: xr.Dataset | xr.DataTree, components: int | None = None, folds: Any = None, seed: int = 0
) -> xr.Dataset:
    """The coefficients' standard errors, p and 95% intervals. `folds` is as in validation."""

    def intervals(own: Trained, coefficients: Array) -> Record:
        data = own.training.data
        rows = Given(data.responses.values, data.table.samples)
        labels = fold_labels(folds, rows, data, seed)[0]
        return refits.jackknife(own.target, own.training, coefficients, labels)

    return _with_intervals(model, components, "jackknife", intervals)


def bootstrap(
    model: xr.Dataset | xr.DataTree, components: int | None = None, draws: int = 1000, seed: int = 0
) -> xr.Dataset:
    """95% percentile intervals of the coefficients, from resampling samples or their groups."""
    if draws < 2:
        raise InputError(f"draws is {draws}. Ask for at least 2, and usually 1,000.")
    seed = checked_seed(seed)

    def intervals(own: Trained, _: Array) -> Record:
        data = own.training.data
        units = shuffled(data.units, seed)
        return Bootstrap.of(
            refits.bootstrap_coefficients(own.target, data, units, seed, range(draws))
        )

    return _with_intervals(model, components, "bootstrap", intervals)


def _with_intervals(
    model: Any, components: Any, kind: str, intervals: Callable[[Trained, Array], Record]
) -> xr.Dataset:
    """The coefficients and their intervals. Three or more classes are a response each."""
    pieces = []
    for own in trained_models(model, components):
        data = own.training.data
        coefficients, dims = own.target.coefficients(data), ("variable", "response")
        found = intervals(own, coefficients).variables()
        variables: Variables = {"coefficients": (dims, coefficients)}
        variables |= {f"{kind}_{name}": (dims, values) for name, (_, values) in found.items()}
        names = data.responses.names if coefficients.shape[1] > 1 else [own.response]
        pieces.append(_piece(variables, own, names))
    return _joined(pieces)


def _piece(variables: Variables, own: Trained, names: Any, **labels: Labels) -> xr.Dataset:
    axis: Axis = own.target.plan.chain.tail.axis_after(own.training.data.table.axis)
    return labelled(by_response([variables]), {}, variable=axis, response=np.array(names), **labels)


def _joined(pieces: list[xr.Dataset]) -> xr.Dataset:
    """A run's responses may differ in their variables and methods. What one lacks is NaN."""
    return xr.concat(pieces, "response", join="outer") if len(pieces) > 1 else pieces[0]
