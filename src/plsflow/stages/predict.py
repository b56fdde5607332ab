"""Predict the samples in a file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, counted, listing
from plsflow.metadata import annotate, facts, notes
from plsflow.prediction.matching import matched
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import load, models_in
from plsflow.prediction.predicting import as_array, predict_table, transformed
from plsflow.prediction.status import outside_the_domain
from plsflow.preprocessing.chain import Table
from plsflow.readers import read_new
from plsflow.readers.notation import folded
from plsflow.readers.options import AXIS_TOLERANCE
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.threads import own_threads
from plsflow.storage import row_spans
from plsflow.validation.merit import regression_merit


def _open(
    model: Path | xr.DataTree, data_path: Path, options: dict[str, Any] | None
) -> tuple[list[Model], xr.Dataset, Iterator[tuple[slice, Table]]]:
    """The last result is the file's X in blocks of rows, on the model's variables.

    For a within-subject model they are centred, and the models that come with them take them so.
    """
    tree = model if isinstance(model, xr.DataTree) else load(model)
    models = models_in(tree)
    layout = facts(tree.to_dataset())["reading"] | (options or {})
    axis, within = models[0].input_axis, models[0].within
    if within and layout.get("group"):
        raise InputError(
            "A within-subject model compares a subject's rows, so they cannot be averaged by"
            " `group`. Leave that out. To name another column of subjects, set `within`."
        )
    responses = [own.response for own in models if own.predicts]
    data = read_new(data_path, axis.labels, responses, layout, options)
    tolerance = float(layout.get("axis_tolerance", AXIS_TOLERANCE))

    def matching(rows: slice) -> Table:
        if not data.sizes["variable"]:
            raise InputError(
                f"it has none of the model's variables, {listing(axis.labels)}. Add them."
            )
        return matched(data["X"][rows], axis, models[0].named, tolerance)

    if not within:
        return models, data, ((rows, matching(rows)) for rows in row_spans(data["X"]))
    try:
        table = matching(slice(None))
    except InputError as error:
        raise InputError(f"{Path(data_path).name}: {error}") from None
    table, faults = within.of_new_rows(table, data["group"].values, data["reading_fault"].values)
    # The subjects are no sets of scans to average.
    data = data.drop_vars("group").assign_coords(reading_fault=("sample", faults))
    return [replace(own, within=None) for own in models], data, iter([(slice(None), table)])


@own_threads()
def predict_file(
    model: Path | xr.DataTree,
    data_path: Path,
    options: dict[str, Any] | None = None,
    forced: bool = False,
    averaged: Callable[[xr.Dataset], xr.Dataset] | None = None,
) -> xr.Dataset:
    """A rejected model's rows stay empty unless `forced`. The notes give any errors.

    Scans of one sample have the same `scan_of`. If those are `averaged`, the errors are the means'.
    """
    models, data, blocks = _open(model, data_path, options)
    faults = data["reading_fault"].values if "reading_fault" in data.coords else None
    try:
        parts = [
            predict_table(models, table, None if faults is None else faults[rows], forced)
            for rows, table in blocks
        ]
    except InputError as error:
        raise InputError(f"{Path(data_path).name}: {error}") from None
    predictions = xr.concat(parts, "sample") if len(parts) > 1 else parts[0]
    scan_of = data["group" if "group" in data.coords else "id"].values
    predictions = reported = predictions.assign_coords(scan_of=("sample", scan_of))
    sentences, rows = notes(data), np.arange(len(scan_of))
    if averaged:
        reported, rows = averaged(predictions), pd.factorize(scan_of)[0]
    for one in (one for one in models if forced or not one.rejected):
        own = predictions.sel(response=one.response)
        blank, total = np.isnan(own["t2"].values), own.sizes["sample"]
        if blank.any():
            told = f"{blank.sum():,} of {counted(total, 'sample')} could not be predicted."
            sentences.append(f"{told} {own['status'].values[blank][0]}")
        if outside := int(np.sum(~own["in_domain"].values & ~blank)):
            sentences.append(f"{one.response}: {outside_the_domain(outside, total, 'sample')}")
        if one.response in data["response"].values:
            sentences += _errors(one, reported, _references(one, data, rows), data)
            if not one.classes and (fault := facts(data).get("unread", {}).get(one.response)):
                sentences.append(f"Some reference values are passed over. {fault}")
    return annotate(reported, sentences)


def refuse_rejected(model: xr.DataTree) -> None:
    """If there is nothing at all to predict with."""
    models = models_in(model)
    if all(own.rejected for own in models):
        verdicts = "; ".join(f"{own.response}: {own.verdict}" for own in models)
        raise InputError(
            f"The report rejects this model ({verdicts}), so its predictions would mislead. See"
            " the report for why, or add --force to predict all the same."
        )


def _references(model: Model, data: xr.Dataset, rows: Index) -> Array:
    """One for each number in `rows`: the mean of its scans' values, or their first class."""
    scans = pd.Series(data["Y"].sel(response=model.response).values).groupby(rows)
    return (scans.first() if model.classes else scans.mean()).to_numpy(np.float64)


def _errors(model: Model, predictions: xr.Dataset, reference: Array, data: xr.Dataset) -> list[str]:
    name, predictions = model.response, predictions.sel(response=model.response)
    known = ~np.isnan(reference + predictions["predicted"].values)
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


def transform_files(
    model: Path | xr.DataTree, paths: Iterable[Path], options: dict[str, Any] | None = None
) -> dict[str, xr.DataArray]:
    """For each response, the preprocessed data to which its equation applies."""
    opened = [_open(model, path, options) for path in paths]
    X = xr.concat([as_array(table) for *_, blocks in opened for _, table in blocks], "sample")
    return {own.response: as_array(transformed(own, X)) for own in opened[0][0]}
