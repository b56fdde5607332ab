"""New samples for a model, from a file or from arrays, with any reference values."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, listing
from plsflow.labels import Labels, plain
from plsflow.metadata import facts, notes
from plsflow.models.faulty_rows import measure_each
from plsflow.models.inputs import Given
from plsflow.prediction.matching import matched
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import root_facts
from plsflow.preprocessing.chain import Table
from plsflow.readers import read_new
from plsflow.readers.notation import folded
from plsflow.readers.options import AXIS_TOLERANCE, ReadOptions
from plsflow.solvers.arrays import Array, Index


@dataclass(frozen=True)
class Measurements:
    """`references` has values or class numbers for the responses that have any, and NaN for gaps.

    Scans of one sample share an id. `faults` says why a row could not be read, or is "".
    """

    name: str
    X: Any
    ids: Labels
    has_ids: bool
    references: dict[Any, Array]
    faults: Labels | None = None
    times: Array | None = None
    notes: list[str] = field(default_factory=list)
    tolerance: float = AXIS_TOLERANCE

    def table_for(self, model: Model) -> Table:
        try:
            return matched(self.X, model.input_axis, model.named, self.tolerance)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def causes(self, table: Table, models: Sequence[Model]) -> Labels:
        """Why each row cannot be read, or predicted by one of the models, if so."""
        causes = np.full(len(self.ids), "") if self.faults is None else self.faults
        for model in models:
            causes = measure_each(model.measure, table, causes)[1]
        return causes

    def sound_rows(self, table: Table, causes: Labels, fewest: float) -> tuple[Index, list[str]]:
        """Those without a cause, and a note on the others. These may not leave too few."""
        rows, faulty = np.flatnonzero(causes == ""), causes != ""
        if not faulty.any():
            return rows, []
        lost = f"{listing(table.samples[faulty])}. {causes[faulty][0].rstrip('.')}."
        if len(rows) < fewest:
            raise InputError(f"{self.name}: too many samples cannot be predicted: {lost}")
        return rows, [f"{self.name}: left out, as they cannot be predicted: {lost}"]


def checked_layout(layout: dict[str, Any]) -> dict[str, Any]:
    """Reading falls back on plainer layouts, and so would pass over a misspelt key."""
    ReadOptions.parse(layout | {"file": Path()})
    return layout


def measurements(
    tree: xr.DataTree,
    models: Sequence[Model],
    data: Any,
    reference: Any,
    layout: dict[str, Any],
    uses_lab: bool = True,
) -> Measurements:
    """`data` is a path, the result of `read`, or an array. `reference` is a path or an array.

    A file is read as the training file of the `models` was, but for the keys in `layout`.
    """
    models[0].refuse_single_rows()
    asked, stored = checked_layout(layout), root_facts(tree)["reading"]
    layout = stored | asked
    responses = [own.response for own in models if own.predicts]
    if isinstance(data, str | PathLike):
        if reference is not None and not isinstance(reference, str | PathLike):
            raise InputError("With a file of samples, give the reference values as a file too.")
        joined = {} if reference is None else {"response_file": reference}
        data = read_new(Path(data), models[0].input_axis.labels, responses, stored, asked | joined)
        for own in (own for own in models if uses_lab and not own.classes):
            if fault := facts(data)["unread"].get(own.response):
                raise InputError(fault)
        found = _of_dataset(data, models, float(layout.get("axis_tolerance", AXIS_TOLERANCE)))
    elif isinstance(data, xr.Dataset) and reference is None:
        found = _of_dataset(data, models, AXIS_TOLERANCE)
    else:
        found = _of_arrays(data["X"] if isinstance(data, xr.Dataset) else data, reference, models)
    lab = layout.get("response_file") if reference is None else reference
    if lab is not None and not found.references:
        lab = lab["file"] if isinstance(lab, dict) else lab
        name = lab if isinstance(lab, str | PathLike) else "reference"
        raise InputError(
            f"{name}: there are no reference values for {listing(responses)}. Name a column after"
            " the response."
        )
    return found


def _of_dataset(data: xr.Dataset, models: Sequence[Model], tolerance: float) -> Measurements:
    known, references = facts(data), {}
    name = known.get("file") or "data"
    if not data.sizes["variable"]:
        wanted = listing(models[0].input_axis.labels)
        raise InputError(f"{name}: it has none of the model's variables, {wanted}. Add them.")
    for model in (own for own in models if own.response in data["response"].values):
        values = data["Y"].sel(response=model.response).values
        if labels := known.get("classes", {}).get(model.response):
            values = np.array([None if np.isnan(code) else labels[int(code)] for code in values])
        references[model.response] = _coded(values, model)
    return Measurements(
        name,
        data["X"],
        plain(data["id"].values),
        known.get("has_ids", False),
        {key: values for key, values in references.items() if not np.isnan(values).all()},
        data["reading_fault"].values if "reading_fault" in data.coords else None,
        data["time"].values if "time" in known else None,
        notes(data),
        tolerance,
    )


def _of_arrays(X: Any, reference: Any, models: Sequence[Model]) -> Measurements:
    given, references = Given.of(X, "X"), {}
    has_ids = given.ids is not None and given.ids.dtype.kind == "U"
    ids = np.arange(len(given.values)) if given.ids is None else given.ids
    if reference is not None:
        lab = Given.of(reference, "reference", "response")
        names = [own.response for own in models]
        if lab.columns is not None and (len(names) > 1 or len(lab.columns) > 1):
            names = lab.columns.tolist()
        if len(names) != lab.values.shape[1]:
            raise InputError(
                f"reference: give a column for each of {listing(names)}, or name them."
            )
        for model in (own for own in models if own.response in names):
            column = pd.Series(lab.values[:, names.index(model.response)], lab.rows)
            values = given.per_sample(
                column if lab.rows is not None else column.values, "reference"
            )
            references[model.response] = _coded(values, model)
    return Measurements("X", X, ids, has_ids, references)


def _coded(values: Labels, model: Model) -> Array:
    """Words such as "pending" are no reference. A class that the model lacks is -1."""
    if not model.classes:
        return np.asarray(pd.to_numeric(values, errors="coerce"), dtype=float)
    codes = {folded(label): code for code, label in enumerate(model.classes)}
    texts = (f"{value:g}" if isinstance(value, float) else str(value) for value in values)
    return np.where(pd.isna(values), np.nan, [codes.get(folded(text), -1) for text in texts])


def mean_spectra(table: Table, ids: Labels) -> Table:
    return replace(table, values=mean_of_scans(table.values, ids), samples=pd.unique(ids))


def mean_of_scans(values: Array, ids: Labels) -> Array:
    """One row for each id, in order of first appearance. Gaps are passed over."""
    means = pd.DataFrame(values).groupby(pd.factorize(ids)[0]).mean().to_numpy(dtype=float)
    return means.reshape(-1, *values.shape[1:])
