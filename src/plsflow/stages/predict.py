"""Predict the samples in a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError, counted, listing
from plsflow.metadata import annotate, facts, notes
from plsflow.prediction.matching import matched
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import load, models_in
from plsflow.prediction.predicting import as_array, outside_the_domain, predict, transformed
from plsflow.readers import read_new
from plsflow.readers.notation import folded
from plsflow.readers.options import AXIS_TOLERANCE
from plsflow.storage import row_spans
from plsflow.validation.merit import regression_merit


def _open(
    model: Path | xr.DataTree, data_path: Path, options: dict[str, Any] | None
) -> tuple[xr.DataTree, list[Model], xr.Dataset, Iterator[xr.DataArray]]:
    """The last result is the file's X in blocks of rows, on the model's variables."""
    tree = model if isinstance(model, xr.DataTree) else load(model)
    models = models_in(tree)
    layout = facts(tree.to_dataset())["reading"] | (options or {})
    axis = models[0].input_axis
    data = read_new(data_path, axis.labels, [own.response for own in models], layout)
    tolerance = float(layout.get("axis_tolerance", AXIS_TOLERANCE))

    def blocks() -> Iterator[xr.DataArray]:
        if not data.sizes["variable"]:
            raise InputError(
                f"it has none of the model's variables, {listing(axis.labels)}. Add them."
            )
        for rows in row_spans(data["X"]):
            yield as_array(matched(data["X"][rows], axis, models[0].named, tolerance))

    return tree, models, data, blocks()


def predict_file(
    model: Path | xr.DataTree, data_path: Path, options: dict[str, Any] | None = None
) -> xr.Dataset:
    """The notes give the errors, if the file has reference values."""
    tree, models, data, blocks = _open(model, data_path, options)
    try:
        parts = [predict(tree, X) for X in blocks]
    except InputError as error:
        raise InputError(f"{Path(data_path).name}: {error}") from None
    predictions = xr.concat(parts, "sample") if len(parts) > 1 else parts[0]
    sentences = notes(data)
    for one in models:
        own = predictions.sel(response=one.response)
        if outside := int(np.sum(~own["in_domain"].values)):
            told = outside_the_domain(outside, own.sizes["sample"], "sample")
            sentences.append(f"{one.response}: {told}")
        if one.response in data["response"].values:
            sentences += _errors(one, own, data)
    return annotate(predictions, sentences)


def _errors(model: Model, predictions: xr.Dataset, data: xr.Dataset) -> list[str]:
    name, reference = model.response, data["Y"].sel(response=model.response).values
    known = ~np.isnan(reference)
    labels = facts(data).get("classes", {}).get(name)
    # Words such as "pending" in place of lab values are no reference.
    if not known.any() or (labels and not model.classes):
        return []
    samples = counted(int(known.sum()), "sample")
    if model.classes:
        truth = [labels[int(code)] if labels else f"{code:g}" for code in reference[known]]
        pairs = zip(predictions["predicted_class"].values[known], truth, strict=True)
        right = sum(folded(str(found)) == folded(true) for found, true in pairs)
        verb = "is" if right == 1 else "are"
        return [f"{name}: {right:,} of {samples} of known class {verb} classed correctly."]
    merit = regression_merit(reference, predictions["predicted"].values, known * 1.0)
    assert merit
    shown = {"RMSEP": merit.rmse, "bias": merit.bias, "SEP": merit.sep, "R2": merit.r2}
    listed = ", ".join(
        f"{label} {value:.4g}" for label, value in shown.items() if value is not None
    )
    return [f"{name}: {listed}, on {samples} with reference values."]


def transform_file(
    model: Path | xr.DataTree, data_path: Path, options: dict[str, Any] | None = None
) -> dict[str, xr.DataArray]:
    """For each response, the preprocessed data to which its equation applies."""
    _, models, _, blocks = _open(model, data_path, options)
    X = xr.concat(list(blocks), "sample")
    return {own.response: as_array(transformed(own, X)) for own in models}
