"""From a fitted dataset back to its plan and its training data."""

from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError
from plsflow.labelling import axis_of
from plsflow.labels import plain
from plsflow.metadata import facts
from plsflow.methods import every_method
from plsflow.methods.interface import Params
from plsflow.methods.mean import MEAN
from plsflow.models.data import Data
from plsflow.models.responses import Responses
from plsflow.models.solving import Plan
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.recipes import one_chain
from plsflow.solvers.arrays import Array


def require_fit(model: object) -> None:
    """Refuse all but the whole result of `fit`."""
    if not isinstance(model, xr.Dataset) or "training_x" not in model:
        raise InputError(
            "This needs the result of `fit`, or the model of `calibrate`, which hold the training"
            " data. A saved model does not."
        )
    if cut := [dim for dim in ("component", "response", "variable") if dim not in model.dims]:
        raise InputError(
            f"The model has lost its {cut[0]} dimension. Pass it whole, choose a count with"
            " `components`, and select from the result."
        )


def count_of(model: xr.Dataset, components: Any) -> int:
    """The count of components that the caller means. None is the largest."""
    require_fit(model)
    counts = model["component"].values
    if components is None or not every_method()[facts(model)["method"]].has_components:
        return int(counts.max())
    if np.ndim(components) or components not in counts:
        held = f"1 to {counts.max()}" if len(counts) > 1 else f"only {counts[0]}"
        raise InputError(f"components is {components!r}, and this model holds {held}. Use that.")
    return int(components)


def plan_of(model: xr.Dataset, count: int | None = None) -> Plan:
    """By default with the largest count of components. A model with 0 is the mean."""
    known, count = facts(model), count or int(model["component"].values.max())
    method = every_method()[known["method"]] if count else MEAN
    counted = method.has_components or not count
    params = Params(
        count if counted else None,
        count,
        tuple(known.get("options", {}).items()),
        known.get("log", False),
    )
    return Plan(one_chain(known["recipe"]), method, params, known["scale_y"])


def input_axis(model: xr.Dataset) -> Axis:
    return axis_of(model, "input_variable" if "input_variable" in model.dims else "variable")


def states_of(model: xr.Dataset) -> list[Array]:
    names = [f"state_{number}" for number in range(len(facts(model)["recipe"]))]
    return [model[name].values for name in names if name in model]


def data_of(model: xr.Dataset) -> Data:
    require_fit(model)
    chain = plan_of(model).chain
    axis = chain.head.axis_after(input_axis(model))
    X = model["training_x"].values + model["training_offset"].values
    table = Table(X, plain(model["sample"].values), axis, bool(np.isnan(X).any()))
    names, classes = plain(model["response"].values), facts(model)["classes"]
    responses = Responses(model["training_y"].values, names, classes)
    return Data(table, responses, model["training_weights"].values, model["training_units"].values)
