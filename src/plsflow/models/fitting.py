"""Fit one method with one recipe, for every count of components."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.labelling import Variables, by_response, labelled
from plsflow.labels import Labels
from plsflow.metadata import attributes
from plsflow.methods import method_named
from plsflow.models.arguments import frequencies, params_for
from plsflow.models.data import Data
from plsflow.models.description import fit_notes, model_variables
from plsflow.models.inputs import Given
from plsflow.models.responses import Responses
from plsflow.models.solving import Fit, Plan, response_sets, solve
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
    chosen = method_named(method)
    plan = Plan(one_chain(recipe), chosen, params_for(chosen, components), scale_y)
    given = Given.of(X, "X")
    raw, responses = given.table(), Responses.of(Y, given)
    units = given.linked(raw.values, groups)
    data = Data(plan.chain.head.apply(raw), responses, frequencies(weights, given), units)
    return _labelled_fit(plan, data, raw.axis, named=given.columns is not None)


def _labelled_fit(plan: Plan, data: Data, input_axis: Axis, named: bool) -> xr.Dataset:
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
    counts = np.arange(1, (plan.params.components or 1) + 1)
    labels: dict[str, Labels | Axis] = {
        "component": counts,
        "sample": data.table.samples,
        "variable": fitted.axis,
        "response": data.responses.names,
    }
    if plan.chain.changing:
        labels["input_variable"] = input_axis
    if any("orthogonal" in dims for dims, _ in variables.values()):
        labels["orthogonal"] = counts[:-1]
    attrs = attributes(
        notes,
        method=plan.method.name,
        recipe=plan.chain.spec(),
        scale_y=bool(plan.scale_y),
        classes=data.responses.classes,
        named=named,
    )
    return labelled(variables, attrs, **labels)


def _training_record(plan: Plan, data: Data, fitted: Fit) -> Variables:
    """The model's own copy of its data, from which diagnostics and limits are worked out later."""
    offset: Array
    if plan.chain.tail.changing:
        dim, X, offset = "head_variable", data.table.values.copy(), np.zeros(len(data.table.axis))
    else:
        dim, X, offset = "variable", fitted.training.x.values, fitted.training.x.mean
    return {
        "training_x": (("sample", dim), X),
        "training_offset": ((dim,), offset),
        "training_y": (("sample", "response"), data.responses.values.copy()),
        "training_weights": (("sample",), data.weights.copy()),
        "training_units": (("sample",), data.units),
    }
