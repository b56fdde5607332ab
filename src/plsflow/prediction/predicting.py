"""Predictions with their intervals and distances."""

from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics.predictor import Measures
from plsflow.errors import InputError, suggestion
from plsflow.labels import Labels
from plsflow.metadata import attributes, facts
from plsflow.models import reopening
from plsflow.models.classes import memberships
from plsflow.models.description import by_response
from plsflow.models.labelling import Variables, labelled
from plsflow.prediction.finished import Finished
from plsflow.prediction.matching import matched
from plsflow.prediction.model_file import Model, finished_models
from plsflow.preprocessing.chain import Table
from plsflow.solvers.threads import own_threads


@own_threads()
def predict(model: Model, X_new: Any, components: int | None = None) -> xr.Dataset:
    """Predictions with 95% intervals, T2, Q and `in_domain`. Variables are matched by label.

    For a class response `predicted` is the class's number, and `predicted_class` its name.
    """
    models = finished_models(model, components)
    table = matched(X_new, models[0].input_axis, models[0].named)
    pieces, scores = [], []
    for own in models:
        measures = own.predictor.measure(table, head=own.target.plan.chain.head)
        pieces.append(judged(own, measures))
        scores += [memberships(measures.predicted)] if own.labels else []
    variables = by_response(pieces)
    labels: dict[str, Labels] = {"sample": table.samples}
    labels["response"] = np.array([own.response for own in models])
    classes = {own.response: own.labels for own in models if own.labels}
    if classes:
        names = [
            np.array(own.labels)[codes.astype(int)] if own.labels else np.full(len(codes), "")
            for own, codes in zip(models, variables["predicted"][1].T, strict=True)
        ]
        variables["predicted_class"] = (("sample", "response"), np.stack(names, axis=1))
        variables["class_score"] = (("sample", "class"), np.hstack(scores))
        labels["class"] = np.array([f"{k}: {label}" for k, own in classes.items() for label in own])
    return labelled(variables, attributes(classes=classes), **labels)


def judged(model: Finished, measures: Measures) -> Variables:
    predicted = model.predictor.outcome(measures.predicted)[:, 0]
    half_width = model.limits.half_width(measures.t2)
    columns = {
        "predicted": predicted,
        "lower": predicted - half_width,
        "upper": predicted + half_width,
        "t2": measures.t2,
        "q": measures.q,
        "in_domain": model.limits.distance(measures.t2, measures.q) <= 1,
    }
    return {name: (("sample",), column) for name, column in columns.items()}


def transform(model: Model, X: Any, response: str | None = None) -> xr.DataArray:
    """The preprocessed X to which the equation applies: after all steps but scaling and selection.

    `response` says whose, where the responses have different recipes.
    """
    if isinstance(model, xr.Dataset) and "training_x" in model:
        reopening.require_fit(model)
        chain, states = reopening.plan_of(model).chain, reopening.states_of(model)
        raw = matched(X, reopening.input_axis(model), facts(model)["named"])
        names = model["response"].values.tolist()
        tables = {
            name: chain.apply(raw, [state[..., r] if state.ndim > 2 else state for state in states])
            for r, name in enumerate(names if any(s.ndim > 2 for s in states) else names[:1])
        }
        tables = {name: tables.get(name, tables[names[0]]) for name in names}
    else:
        tables = {own.response: transformed(own, X) for own in finished_models(model)}
    if response is not None and response not in tables:
        raise InputError(
            f'The model has no response "{response}". {suggestion(response, map(str, tables))}'
        )
    table = next(iter(tables.values())) if response is None else tables[response]
    alike = (np.array_equal(own.values, table.values, equal_nan=True) for own in tables.values())
    if response is None and not all(alike):
        raise InputError("The responses are preprocessed differently. Name one with `response`.")
    return as_array(table)


def transformed(model: Finished, X: Any) -> Table:
    raw = matched(X, model.input_axis, model.named)
    return model.target.plan.chain.apply(raw, model.predictor.states)


def as_array(table: Table) -> xr.DataArray:
    variables = {"X": (("sample", "variable"), table.values)}
    return labelled(variables, {}, sample=table.samples, variable=table.axis)["X"]
