"""Check users' arrays once, at the edge, and line them up by label."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, listing, suggestion
from plsflow.preprocessing.axis import Axis, Labels
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.methods import METHODS, Method
from plsflow.solvers.threads import in_parallel, workers

MOST_COMPONENTS = 10_000


@dataclass(frozen=True)
class Given:
    """A two-dimensional input, with whatever labels it came with.

    `shared` holds its `id` and `group` coordinates, if some rows have the same.
    """

    values: Labels
    rows: Labels | None = None
    columns: Labels | None = None
    extras: dict[str, Labels] = field(default_factory=dict)
    units: str = ""
    shared: tuple[Labels, ...] = ()

    @classmethod
    def of(cls, data: Any, name: str, across: str = "variable") -> "Given":
        if isinstance(data, xr.DataArray):
            given = cls._of_xarray(data, across)
        elif isinstance(data, pd.DataFrame):
            given = cls(data.to_numpy(), plain(data.index), _column_labels(data.columns))
        elif isinstance(data, pd.Series):
            columns = None if data.name is None else _column_labels(pd.Index([data.name]))
            given = cls(data.to_numpy(), plain(data.index), columns)
        else:
            given = cls(_array(data, name))
        if given.values.ndim not in (1, 2) or not given.values.size:
            raise InputError(
                f"{name} has shape {given.values.shape}. Give a table with a row for each sample."
            )
        return replace(given, values=given.values.reshape(len(given.values), -1))

    @classmethod
    def _of_xarray(cls, data: xr.DataArray, across: str) -> "Given":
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
        linking = (coordinates[name] for name in ("id", "group") if name in coordinates)
        by_row = (own.values for own in linking if own.dims == data.dims[:1])
        shared = tuple(labels for labels in by_row if len(set(labels.tolist())) < len(labels))
        return cls(data.values, rows, columns, extras, units, shared)

    def numbers(self, name: str) -> Array:
        try:
            values = self.values
            if values.dtype == object:
                values = np.where(pd.isna(values), np.nan, values)
            return np.ascontiguousarray(
                values.astype(np.float64, casting=_casting(values), copy=False)
            )
        except (TypeError, ValueError):
            cells = pd.DataFrame(self.values).map(str).apply(pd.to_numeric, errors="coerce")
            row, column = np.argwhere(cells.isna().to_numpy() & ~pd.isna(self.values))[0]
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
            row, column = np.argwhere(np.isinf(values))[0]
            raise InputError(
                f"{self.place(name, row, column)} is infinite. Correct the cell, or use NaN to mark"
                " it missing."
            )
        return True

    def table(self, name: str = "X") -> Table:
        values = self.numbers(name)
        samples = np.arange(len(values)) if self.rows is None else self.rows
        labels = np.arange(values.shape[1]) if self.columns is None else self.columns
        self.refuse_repeated_columns(name)
        axis = Axis(labels, self.extras, self.units)
        return Table(values, samples, axis, self.has_gaps(values, name))

    def refuse_repeated_columns(self, name: str) -> None:
        if self.columns is not None and (repeated := pd.Index(self.columns).duplicated()).any():
            raise InputError(
                f"{name} repeats the columns {listing(self.columns[repeated])}. Rename them."
            )

    def in_order_of(self, other: "Given", name: str) -> "Given":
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

    def links(self, groups: Any) -> list[Labels]:
        """The labels whose equal values keep rows in one fold."""
        return [*self.shared, *([] if groups is None else [self.per_sample(groups, "groups")])]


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


def plain(labels: Any) -> Labels:
    """Labels as numbers, dates or NumPy text, which NetCDF can hold."""
    array = np.asarray(labels)
    if array.dtype.kind in "biufUM" and array.ndim == 1:
        return array
    numeric = all(isinstance(label, int | float) for label in labels)
    return np.array([label if numeric else str(label) for label in labels])


@dataclass(frozen=True)
class Responses:
    """Numeric columns. A class response is one model's only response, as indicator columns."""

    values: Array
    names: Labels
    classes: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any, rows: Given) -> "Responses":
        given = Given.of(data, "Y", "response").in_order_of(rows, "Y")
        given.refuse_repeated_columns("Y")
        width = given.values.shape[1]
        names = given.columns
        if names is None:
            names = np.array(["y"] if width == 1 else [f"y{i + 1}" for i in range(width)])
        declared = (
            json.loads(data.attrs.get("classes", "{}")) if isinstance(data, xr.DataArray) else {}
        )
        if coded := [str(name) for name in names if name in declared]:
            if width > 1:
                raise InputError(f"Y holds the classes {listing(coded)}. Model each one alone.")
            return cls.indicators(given.numbers("Y")[:, 0], coded[0], declared[coded[0]])
        categorical = isinstance(getattr(data, "dtype", None), pd.CategoricalDtype)
        if width == 1 and (categorical or given.values.dtype.kind in "OUT"):
            text = pd.Series(given.values[:, 0])
            wordy = pd.to_numeric(text, errors="coerce").isna().all()
            if text.notna().any() and (categorical or wordy):
                codes, labels = pd.factorize(text, sort=True)
                known = np.where(codes < 0, np.nan, codes)
                return cls.indicators(known, str(names[0]), [str(label) for label in labels])
        values = given.numbers("Y")
        if given.has_gaps(values, "Y") and (empty := np.isnan(values).all(axis=0)).any():
            raise InputError(f"Y has no values for {listing(names[empty])}. Leave that out.")
        return cls(values, names)

    @classmethod
    def indicators(cls, codes: Array, name: str, labels: list[str]) -> "Responses":
        """A column of 0 and 1 for each class. Two classes need only the second's."""
        if len(labels) < 2:
            raise InputError(
                f'"{name}" has one class only, {listing(labels)}. It needs two or more.'
            )
        shown = np.arange(len(labels) == 2, len(labels))
        values = np.where(np.isnan(codes)[:, None], np.nan, codes[:, None] == shown)
        return cls(values, np.array([f"{name}: {labels[k]}" for k in shown]), {name: labels})

    def columns(self, index: Index | slice) -> "Responses":
        return replace(self, values=self.values[:, index], names=self.names[index])


def frequencies(weights: Any, rows: Given) -> Array:
    if weights is None:
        return np.ones(len(rows.values))
    values = Given(rows.per_sample(weights, "weights")[:, None]).numbers("weights")[:, 0]
    if not (np.isfinite(values).all() and values.min() >= 0 and values.sum() > 0):
        raise InputError("weights must be finite, at least 0, and not all 0. Correct them.")
    return as_counts(values)


def as_counts(weights: Array) -> Array:
    """Weights that are all below 1 are shares. Their sum would leave no degrees of freedom."""
    return weights / weights[weights > 0].mean() if 0 < weights.max(initial=0) < 1 else weights


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f'There is no method "{name}". {suggestion(str(name), METHODS)}')
    return METHODS[name]


def component_count(components: Any, method: Method) -> int:
    if not method.has_components:
        return 1
    if not isinstance(components, int | np.integer) or not 1 <= components <= MOST_COMPONENTS:
        raise InputError(
            f"components is {components!r}. Give a whole number from 1 to {MOST_COMPONENTS:,}."
        )
    return int(components)
