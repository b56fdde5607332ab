"""The text that `plsflow inspect` prints for a model file."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4

from plsflow.errors import counted, listing
from plsflow.methods.average import Average
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, model_id, models_in, root_facts, tree_of
from plsflow.preprocessing.axis import Axis
from plsflow.report.wording import amount, number, percent, printable

Row = tuple[str, str]


def is_model_file(path: Path) -> bool:
    try:
        with netCDF4.Dataset(path) as file:
            return {"format_version", "checksum"} <= set(file.ncattrs())
    except OSError:
        return False


def describe_model(model: AnyModel) -> str:
    """A model's id, inputs and origin, and each response's recipe, error and range."""
    tree = tree_of(model)
    models, known = models_in(tree), root_facts(tree)
    provenance = json.loads(tree.attrs.get("provenance", "{}"))
    rows = [("Variables", _axis(models[0].input_axis))]
    if version := provenance.get("versions", {}).get("plsflow"):
        rows.append(("Made by", f"plsflow {version}"))
    for name, checksum in provenance.get("inputs", {}).items():
        rows.append(("Made from", f"{name} (SHA-256 {checksum[:12]})"))
    if parent := known.get("parent"):
        rows.append(("Transferred", f"from the model {parent}"))
    held = "are in this file: share it only with those who may see them"
    holds = any(own.pipeline.regressor.holds_samples for own in models)
    rows.append(("Training samples", held if holds else "are not in this file"))
    lines = [f"Model {model_id(tree)}, of format {tree.attrs['format_version']}", *_aligned(rows)]
    for own in models:
        lines += ["", printable(str(own.response)), *_aligned(list(_response(own, known)))]
    return "\n".join(lines)


def _axis(axis: Axis) -> str:
    if axis.labels.dtype.kind != "f":
        return f"{len(axis):,}: {listing(axis.labels)}"
    return f"{len(axis):,}, from {axis.labels[0]:g} to {axis.labels[-1]:g} {axis.units}".rstrip()


def _response(model: Model, known: dict[str, Any]) -> Iterator[Row]:
    plan, units = model.plan, known.get("units", {}).get(model.response)
    count = plan.params.components if model.predicts else len(model.pipeline.space.score_sd)
    method = plan.method.label if model.predicts else "PCA, which screens new samples"
    regressor = model.pipeline.regressor
    if isinstance(regressor, Average):
        method += f" of {counted(len(regressor.members), 'model')}"
    else:
        yield "Recipe", plan.chain.label()
    method += f" ({plan.params.label})" if plan.params.label else ""
    yield "Method", f"{method}, with {counted(count, 'component')}" if count else method
    yield "Fitted to", counted(round(float(model.intervals.samples)), "sample")
    if how := known.get("transfer", {}).get(str(model.response)):
        yield "Transfer", how
    if model.classes:
        yield "Classes", listing(model.classes, most=20)
    if error := model.expected_error:
        figure = f"RMSE {amount(error.rmse, units)}"
        figure = f"accuracy {percent(error.accuracy)}" if model.classes else figure
        yield "Expected", f"{figure}, by {error.basis} ({counted(error.samples, 'sample')})"
    if (border := model.domain.y_border) is not None:
        yield "Predicts from", f"{number(border[0])} to {amount(border[1], units)}"
    if limits := known.get("accept", {}).get(model.response):
        yield "Accept", ", ".join(f"{name} {limit:g}" for name, limit in limits.items())
    if model.verdict:
        yield "Verdict", model.verdict


def _aligned(rows: list[Row]) -> list[str]:
    return [
        textwrap.fill(
            printable(text), 100, initial_indent=f"  {label:18}", subsequent_indent=" " * 20
        )
        for label, text in rows
    ]
