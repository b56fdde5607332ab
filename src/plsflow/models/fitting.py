"""Fit one method with one recipe, for every count of components."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.labels import Labels
from plsflow.metadata import attributes
from plsflow.models.arguments import component_count, frequencies, method_named
from plsflow.models.description import by_response, fit_notes, model_variables
from plsflow.models.inputs import Given
from plsflow.models.labelling import Variables, labelled
from plsflow.models.responses import Responses
from plsflow.models.solving import Data, Fitted, Plan, response_sets, solve
from plsflow.models.units import units_of
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.recipes import Written, one_chain
from plsflow.solvers.arrays import Array
from plsflow.solvers.threads import own_threads


@own_threads()
def fit(
    X: Any,
    Y: Any,
    method: str = "pls",
    components: int = 10,
    recipe: Written = (),
    scale_y: bool = False,
    weights: Any = None,
    groups: Any = None,
) -> xr.Dataset:
    """Fit the models with 1 to `components` components.

    X and Y are centred, and nothing else unless `recipe` or `scale_y` says so. Weights are
    frequencies. `groups` keeps rows together wherever the model must hold some out: in variable
    selection, and for the limits of `predict`.
    """
    plan = Plan(
        one_chain(recipe), method, component_count(components, method_named(method)), scale_y
    )
    given = Given.of(X, "X")
    raw = given.table()
    data = Data(plan.chain.head.apply(raw), Responses.of(Y, given), frequencies(weights, given))
    if (shared := given.links(groups)) or plan.chain.selects:
        data = replace(data, units=units_of(raw.samples, shared, raw.values))
    return fit_plan(plan, data, raw.axis, named=given.columns is not None)


def fit_plan(plan: Plan, data: Data, input_axis: Axis, named: bool = True) -> xr.Dataset:
    """The labelled model. If responses have their own scores, every array is by response."""
    sets = response_sets(plan, data.responses)
    pieces, notes = [], []
    for columns in sets:
        own = replace(data, responses=data.responses.columns(columns))
        fitted = solve(plan, own)
        pieces.append(model_variables(fitted))
        notes += fit_notes(plan, fitted)
    variables = pieces[0] if len(pieces) == 1 else by_response(pieces)
    variables |= _training_record(plan, data, fitted)
    labels: dict[str, Labels | Axis] = {
        "component": np.arange(1, plan.components + 1),
        "sample": data.table.samples,
        "variable": fitted.axis,
        "response": data.responses.names,
    }
    if plan.chain.changing:
        labels["input_variable"] = input_axis
    if plan.method == "opls":
        labels["orthogonal"] = np.arange(1, plan.components)
    attrs = attributes(
        notes,
        method=plan.method,
        recipe=plan.chain.spec(),
        scale_y=bool(plan.scale_y),
        classes=data.responses.classes,
        named=named,
    )
    return labelled(variables, attrs, **labels)


def _training_record(plan: Plan, data: Data, fitted: Fitted) -> Variables:
    """The model's own copy of its data, from which diagnostics and limits are worked out later."""
    offset: Array
    if plan.chain.tail.changing:
        dim, X, offset = "head_variable", data.table.values.copy(), np.zeros(len(data.table.axis))
    else:
        dim, X, offset = "variable", fitted.training.x.values, fitted.training.x.mean
    record: Variables = {
        "training_x": (("sample", dim), X),
        "training_offset": ((dim,), offset),
        "training_y": (("sample", "response"), data.responses.values.copy()),
        "training_weights": (("sample",), data.weights.copy()),
    }
    if data.units is not None:
        record["training_units"] = (("sample",), data.units)
    return record
