"""From a caller's arrays to a dataset like those that the readers give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError
from plsflow.labelling import labelled
from plsflow.metadata import attributes
from plsflow.models.arguments import frequencies
from plsflow.models.inputs import Given
from plsflow.models.responses import Responses
from plsflow.models.units import linked
from plsflow.readers.layout.ids import unique_names
from plsflow.readers.options import HeldOut
from plsflow.solvers.arrays import Array
from plsflow.validation.observations import is_spectral


def dataset_of(
    X: Any, Y: Any, groups: Any, test: Any, weights: Any
) -> tuple[xr.Dataset, str, HeldOut | None]:
    """The arguments of `prepare`. `test` marks rows, or draws them as in a config."""
    given = Given.of(X, "X")
    table, responses = given.table(), dict(_responses(Y, given))
    samples, values = table.samples, np.empty((len(table.samples), len(responses)))
    if not pd.Index(samples).is_unique:
        samples = unique_names(samples.astype(str).astype(object)).astype(str)
    for column, (own, _) in enumerate(responses.values()):
        values[:, column] = own
    variables = {"X": (("sample", "variable"), table.values), "Y": (("sample", "response"), values)}
    known = attributes(
        has_ids=given.ids is not None and given.ids.dtype.kind == "U",
        named=given.columns is not None,
        spectral=is_spectral(table),
        classes={name: labels for name, (_, labels) in responses.items() if labels},
        file=None,
        layout=[],
        reading={},
    )
    names = np.array(list(responses), dtype=str)
    data = labelled(variables, known, sample=samples, variable=table.axis, response=names)
    by_row = {"id": table.samples if given.ids is None else given.ids}
    by_row["weight"] = frequencies(weights, given)
    if links := given.groups(groups):
        by_row["group"] = links[0] if len(links) == 1 else linked(np.arange(len(samples)), links)
    drawn = HeldOut.parse(test, "test") if isinstance(test, dict) else None
    if drawn and (drawn.column or drawn.file):
        raise InputError("test: with arrays, give True or False for each row, or a share to draw.")
    if test is not None and not drawn:
        by_row["test"] = given.per_sample(test, "test")
        if not np.isin(by_row["test"], [0, 1]).all():
            raise InputError("test must be True or False for each row, as in frame.set == 'test'.")
        by_row["test"] = by_row["test"].astype(bool)
    return data.assign_coords({k: ("sample", values) for k, values in by_row.items()}), "X", drawn


def _responses(Y: Any, rows: Given) -> Iterator[tuple[str, tuple[Array, list[str]]]]:
    """Each response's values or class numbers, and its classes. The kinds may be mixed."""
    if Y is None:
        return
    given = Given.of(Y, "Y", "response")
    given.refuse_repeated_columns("Y")
    width, parts = given.values.shape[1], [Y]
    if isinstance(Y, pd.DataFrame):
        parts = [Y.iloc[:, column] for column in range(width)]
    elif isinstance(Y, xr.DataArray) and "response" in Y.dims:
        parts = [Y.isel(response=[column]) for column in range(width)]
    for own in (Responses.of(part, rows) for part in parts):
        for name, labels in own.classes.items():
            yield name, (np.where(np.isnan(own.values[:, 0]), np.nan, own.strata), labels)
        for name, values in zip(own.names, own.values.T, strict=True) if not own.classes else ():
            yield str(name), (values, [])
