"""Between axes and xarray coordinates."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.indexes import PandasIndex

from plsflow.labels import Labels, plain
from plsflow.preprocessing.axis import Axis

Variables = dict[str, tuple[tuple[str, ...], Any]]


def labelled(
    variables: Mapping[str, Any], attrs: Mapping[str, str], **labels: Labels | Axis
) -> xr.Dataset:
    """A dataset with these labels. It skips xarray's alignment, which outlasts a small fit."""
    coordinates: dict[str, Any] = {}
    indexes = {}
    for dim, given in labels.items():
        values = given.labels if isinstance(given, Axis) else given
        indexes[dim] = (
            _index(dim, values.dtype, values.tobytes())
            if len(values) < 5000
            else _new_index(dim, values)
        )
        coordinates.update(indexes[dim].create_variables())
        if isinstance(given, Axis):
            if given.units:
                coordinates[dim].attrs["units"] = given.units
            coordinates |= {_prefix(dim) + k: xr.Variable(dim, v) for k, v in given.extras.items()}
    arrays = {
        name: xr.Variable(dims, np.asarray(v), fastpath=True)
        for name, (dims, v) in variables.items()
    }
    return xr.Dataset(arrays, xr.Coordinates(coordinates, indexes), attrs)


def _prefix(dim: str) -> str:
    """The blocks along `input_variable` are `input_block`, as `block` is along `variable`."""
    return dim.removesuffix("variable")


def _new_index(dim: str, values: Labels) -> PandasIndex:
    return PandasIndex(
        pd.Index(values, dtype=object if values.dtype.kind == "U" else None), dim, values.dtype
    )


@lru_cache(maxsize=32)
def _index(dim: str, dtype: np.dtype[Any], content: bytes) -> PandasIndex:
    return _new_index(dim, np.frombuffer(content, dtype))


def axis_of(dataset: xr.Dataset, dim: str = "variable") -> Axis:
    coordinate = dataset.variables[dim]
    extras = {
        str(name).removeprefix(_prefix(dim)): plain(other.values)
        for name, other in dataset.coords.variables.items()
        if other.dims == (dim,) and name != dim
    }
    return Axis(plain(coordinate.values), extras, coordinate.attrs.get("units", ""))
