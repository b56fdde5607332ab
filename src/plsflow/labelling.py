"""Between axes and xarray coordinates."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from plsflow.labels import Labels, plain
from plsflow.preprocessing.axis import Axis

# Checking a config imports this module, and should not wait for xarray.
if TYPE_CHECKING:
    import xarray as xr

Variables = dict[str, tuple[tuple[str, ...], Any]]


def labelled(
    variables: Mapping[str, Any], attrs: Mapping[str, str], **labels: Labels | Axis
) -> xr.Dataset:
    """A dataset with these labels along its dimensions."""
    coordinates: dict[str, Any] = {}
    for dim, given in labels.items():
        if isinstance(given, Axis):
            coordinates[dim] = (dim, given.labels, {"units": given.units} if given.units else {})
            coordinates |= {_prefix(dim) + k: (dim, values) for k, values in given.extras.items()}
        else:
            coordinates[dim] = (dim, given)
    import xarray as xr

    return xr.Dataset(variables, coordinates, attrs)


def _prefix(dim: str) -> str:
    """The blocks along `input_variable` are `input_block`, as `block` is along `variable`."""
    return dim.removesuffix("variable")


def axis_of(dataset: xr.Dataset, dim: str = "variable") -> Axis:
    coordinate = dataset.variables[dim]
    extras = {
        str(name).removeprefix(_prefix(dim)): plain(other.values)
        for name, other in dataset.coords.variables.items()
        if other.dims == (dim,) and name != dim
    }
    return Axis(plain(coordinate.values), extras, coordinate.attrs.get("units", ""))


def by_response(pieces: list[Variables]) -> Variables:
    """Join the variables that all pieces have, with one piece for each response."""
    joined: Variables = {}
    for name, (dims, _) in pieces[0].items():
        if all(name in piece for piece in pieces):
            arrays = [piece[name][1] for piece in pieces]
            if "response" in dims:
                joined[name] = (dims, np.concatenate(arrays, axis=dims.index("response")))
            else:
                joined[name] = ((*dims, "response"), np.stack(arrays, axis=-1))
    return joined
