"""Check users' arrays once, at the edge, and line them up by label."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, listing
from plsflow.labels import Labels, plain
from plsflow.models.units import identical_rows, linked
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.threads import in_parallel, workers


@dataclass(frozen=True)
class Given:
    """A two-dimensional input, with whatever labels it came with.

    `ids` are text that names the samples, as a file would, or else their row numbers.
    """

    values: Labels
    rows: Labels | None = None
    columns: Labels | None = None
    extras: dict[str, Labels] = field(default_factory=dict)
    units: str = ""
    ids: Labels | None = None
    group: Labels | None = None

    @classmethod
    def of(cls, data: Any, name: str, across: str = "variable") -> Given:
        if isinstance(data, xr.DataArray):
            given = cls._of_xarray(data, across)
        elif isinstance(data, pd.DataFrame):
            columns = _column_labels(data.columns)
            given = cls(data.to_numpy(), plain(data.index), columns, ids=_ids(data.index))
        elif isinstance(data, pd.Series):
            name_of = None if data.name is None else _column_labels(pd.Index([data.name]))
            given = cls(data.to_numpy(), plain(data.index), name_of, ids=_ids(data.index))
        else:
            given = cls(_array(data, name))
        if given.values.ndim not in (1, 2) or not given.values.size:
            raise InputError(
                f"{name} has shape {given.values.shape}. Give a table with a row for each sample."
            )
        return replace(given, values=given.values.reshape(len(given.values), -1))

    @classmethod
    def _of_xarray(cls, data: xr.DataArray, across: str) -> Given:
        if data.dims == (across,):
            data = data.expand_dims("sample")
        elif data.ndim == 1 and across in data.coords:
            data = data.expand_dims(across, axis=1)
        if data.ndim == 2 and (data.dims[1] == "sample" or data.dims[0] == across):
            data = data.T
        rows = next((plain(data.indexes[d]) for d in data.dims[:1] if d in data.indexes), None)
        if data.ndim != 2:
            named = across == "response" and data.name is not None
            return cls(data.values, rows, plain([data.name]) if named else None)
        dim = data.dims[1]
        columns = _column_labels(data.indexes[dim]) if dim in data.indexes else None
        coordinates = data.coords.variables
        extras = {
            str(k): plain(v.values) for k, v in coordinates.items() if v.dims == (dim,) and k != dim
        }
        units = coordinates[dim].attrs.get("units", "") if dim in coordinates else ""
        by_row = {k: v for k, v in coordinates.items() if v.dims == data.dims[:1]}
        ids = rows
        if "id" in by_row:
            counts = by_row["id"].attrs.get("row_numbers")
            ids = np.arange(len(data)) if counts else by_row["id"].values.astype(str)
        group = by_row["group"].values if "group" in by_row else None
        return cls(data.values, rows, columns, extras, units, ids, group)

    def numbers(self, name: str) -> Array:
        try:
            values = self.values
            if values.dtype == object:
                values = np.where(pd.isna(values), np.nan, values)
            return np.ascontiguousarray(
                values.astype(np.float64, casting=_casting(values), copy=False)
            )
        except TypeError, ValueError:
            cells = pd.DataFrame(self.values).map(str).apply(pd.to_numeric, errors="coerce")
            row, column = np.argwhere(cells.isna().to_numpy() & ~pd.isna(self.values))[0].tolist()
            raise InputError(
                f'{self.place(name, row, column)}: "{self.values[row, column]}" is not a number.'
                " Correct the cell, or use NaN to mark it missing."
            ) from None

    def place(self, name: str, row: int, column: int) -> str:
        sample = row if self.rows is None else self.rows[row]
        label = column if self.columns is None else self.columns[column]
        return f'{name}, sample "{sample}", column "{label}"'

    def has_gaps(self, values: Array, name: str) -> bool:
        parts = np.array_split(values, workers()) if values.size > 1_000_000 else [values]
        if np.isfinite(in_parallel(_total, parts)).all():
            return False
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0].tolist()
            raise InputError(
                f"{self.place(name, row, column)} is infinite. Correct the cell, or use NaN to mark"
                " it missing."
            )
        return True

    def table(self, name: str = "X", axis: Axis | None = None) -> Table:
        """On its own columns, or on an `axis` that they have been matched to."""
        values = self.numbers(name)
        samples = np.arange(len(values)) if self.rows is None else self.rows
        if axis is None:
            labels = np.arange(values.shape[1]) if self.columns is None else self.columns
            self.refuse_repeated_columns(name)
            axis = Axis(labels, self.extras, self.units)
        return Table(values, samples, axis, self.has_gaps(values, name))

    def refuse_repeated_columns(self, name: str) -> None:
        if self.columns is not None and (repeated := pd.Index(self.columns).duplicated()).any():
            raise InputError(
                f"{name} repeats the columns {listing(self.columns[repeated])}. Rename them."
            )

    def in_order_of(self, other: Given, name: str) -> Given:
        """Rows joined by label when both sides have labels, and otherwise by position."""
        if self.rows is None or other.rows is None or np.array_equal(self.rows, other.rows):
            if len(self.values) != len(other.values):
                raise InputError(
                    f"X has {len(other.values)} samples and {name} has {len(self.values)}."
                    " Give one row for each sample."
                )
            return self
        index = pd.Index(self.rows)
        if not index.is_unique:
            raise InputError(
                f"{name} repeats the samples {listing(index[index.duplicated()])}, so it cannot be"
                " joined to X by label. Put both in the same order."
            )
        places = index.get_indexer(pd.Index(other.rows))
        if (places < 0).any():
            raise InputError(
                f"{name} lacks the samples {listing(other.rows[places < 0])}. Label it as X is"
                " labelled, or pass a NumPy array to go by row order."
            )
        return replace(self, values=self.values[places], rows=other.rows)

    def per_sample(self, data: Any, name: str) -> Labels:
        """One value for each of these rows."""
        values = Given.of(data, name).in_order_of(self, name).values
        if values.shape[1] != 1:
            raise InputError(f"{name} has {values.shape[1]} columns. Give one value per sample.")
        return values[:, 0]

    def groups(self, groups: Any) -> list[Labels]:
        """Its own `group` coordinate and the caller's `groups`, of which it may lack either."""
        own = [] if self.group is None else [self.group]
        return own + ([] if groups is None else [self.per_sample(groups, "groups")])

    def linked(self, X: Array, groups: Any) -> Index:
        """Each row's unit. X is these values as numbers."""
        ids = np.arange(len(X)) if self.ids is None else self.ids
        return linked(ids, [identical_rows(X), *self.groups(groups)])


def _ids(index: pd.Index[Any]) -> Labels:
    """Whole numbers with no name are how pandas counts rows."""
    counts = index.name is None and index.dtype.kind in "iu"
    return plain(index) if counts else plain(index).astype(str)


@np.errstate(all="ignore")
def _total(values: Array) -> float:
    return float(np.dot(values, np.ones(values.shape[1])).sum())


def _array(data: Any, name: str) -> Labels:
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "biuf":
        return np.where(np.ma.getmaskarray(data), np.nan, data.data)
    try:
        values = np.asarray(None if isinstance(data, xr.Dataset) else data)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Fill gaps with NaN.") from None
    if not values.ndim:
        raise InputError(
            f"{name} is of type {type(data).__name__}. Give an array, a DataFrame or a DataArray"
            " with a row for each sample, such as `X` or `Y` of what `plsflow.read` returns."
        )
    return values


def _column_labels(labels: Any) -> Labels:
    """Dates become text, since their resolution does not survive a model file."""
    array = plain(labels)
    return np.datetime_as_string(array, unit="auto") if array.dtype.kind == "M" else array


def _casting(values: Labels) -> Any:
    """Text may spell numbers, but complex numbers and dates are none."""
    return "unsafe" if values.dtype.kind in "OUT" else "same_kind"
