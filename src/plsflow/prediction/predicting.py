"""Predictions with their intervals and distances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError, suggestion
from plsflow.labelling import Variables, by_response, labelled
from plsflow.labels import Labels
from plsflow.metadata import attributes, facts
from plsflow.models import reopening
from plsflow.models.classes import memberships
from plsflow.models.faulty_rows import measure_each
from plsflow.prediction.matching import matched
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, models_in
from plsflow.prediction.status import in_words
from plsflow.preprocessing.chain import Table
from plsflow.solvers.threads import own_threads


@own_threads()
def predict(model: AnyModel, X_new: Any, components: int | None = None) -> xr.Dataset:
    """Predictions with 95% intervals, T2, Q, `in_domain` and `status`. Variables go by label.

    For a class response `predicted` is the class's number, and `predicted_class` its name.
    `probability` is that class's, and `class_probability` has every class's. A sample that cannot
    be predicted gets NaN, and the cause as its status.
    """
    models = models_in(model, components)
    return predict_table(models, matched(X_new, models[0].input_axis, models[0].named))


def predict_table(
    models: Sequence[Model], table: Table, faults: Labels | None = None, forced: bool = True
) -> xr.Dataset:
    """`faults` rule out rows, each with a sentence. A rejected model predicts only if `forced`."""
    pieces: list[Variables] = []
    scores, names, by_class = [], [], []
    probability = np.full((len(table.values), len(models)), np.nan)
    for place, own in enumerate(models):
        measures, causes = measure_each(own.measure, table, faults)
        columns: dict[str, Any] = own.judge(measures) | {"t2": measures.t2, "q": measures.q}
        doubts, blank = columns.pop("doubts"), causes != ""
        status = np.where(blank, causes, in_words(doubts))
        if own.rejected:
            blank = blank | (not forced)
            status[causes == ""] = f"the model was rejected: {own.verdict}"
        if blank.any():
            columns = {name: np.where(blank, np.nan, column) for name, column in columns.items()}
        columns |= {"in_domain": (doubts == 0) & ~blank, "status": status}
        pieces.append({name: (("sample",), column) for name, column in columns.items()})
        names.append(np.full(len(blank), ""))
        if own.classes:
            codes = np.where(np.isnan(columns["predicted"]), -1, columns["predicted"]).astype(int)
            names[-1] = np.array([*own.classes, ""])[codes]
            scores.append(np.where(blank[:, None], np.nan, memberships(measures.predicted)))
            chances = np.where(blank[:, None], np.nan, own.class_probabilities(measures.predicted))
            probability[:, place] = chances[np.arange(len(codes)), codes]
            by_class.append(chances)
    variables = by_response(pieces)
    labels = {"sample": table.samples, "response": np.array([own.response for own in models])}
    classes = {own.response: own.classes for own in models if own.classes}
    if classes:
        variables["predicted_class"] = (("sample", "response"), np.stack(names, axis=1))
        variables["class_score"] = (("sample", "class"), np.hstack(scores))
        variables["probability"] = (("sample", "response"), probability)
        variables["class_probability"] = (("sample", "class"), np.hstack(by_class))
        labels["class"] = np.array([f"{k}: {label}" for k, own in classes.items() for label in own])
    doubted = [own for own in models if own.verdict not in (None, "predictive")]
    notes = [f'{own.response}: the verdict on this model is "{own.verdict}".' for own in doubted]
    return labelled(variables, attributes(notes, classes=classes), **labels)


def transform(model: AnyModel, X: Any, response: str | None = None) -> xr.DataArray:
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
        tables = {own.response: transformed(own, X) for own in models_in(model)}
    if response is not None and response not in tables:
        raise InputError(
            f'The model has no response "{response}". {suggestion(response, map(str, tables))}'
        )
    table = next(iter(tables.values())) if response is None else tables[response]
    alike = (np.array_equal(own.values, table.values, equal_nan=True) for own in tables.values())
    if response is None and not all(alike):
        raise InputError("The responses are preprocessed differently. Name one with `response`.")
    return as_array(table)


def transformed(model: Model, X: Any) -> Table:
    if model.pipeline.regressor.takes_raw_rows:
        raise InputError("An average's members each have their own preprocessing. Use model.nc.")
    raw = model.standardised(matched(X, model.input_axis, model.named))
    return model.plan.chain.apply(raw, model.pipeline.states)


def as_array(table: Table) -> xr.DataArray:
    variables = {"X": (("sample", "variable"), table.values)}
    return labelled(variables, {}, sample=table.samples, variable=table.axis)["X"]
