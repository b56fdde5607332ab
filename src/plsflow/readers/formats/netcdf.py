"""NetCDF files with X(sample, variable), or a cube of conditions, signals and times."""

from collections.abc import Hashable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import numpy.typing as npt
import xarray as xr

from plsflow.errors import InputError, listing, suggestion
from plsflow.metadata import facts, notes
from plsflow.readers import limits
from plsflow.readers.axis import is_smooth, series_in
from plsflow.readers.formats.netcdf_values import valid_values
from plsflow.readers.layout import time_courses
from plsflow.readers.notation import Notation, folded
from plsflow.readers.options import HeldOut, LongTable, Source
from plsflow.readers.table import Expected, Matrix, Table, as_texts

LOADED_BYTES = 200_000_000
# One by one, since open_groups ignores decode_cf=False.
_UNDECODED: dict[str, Any] = dict.fromkeys(
    ("mask_and_scale", "decode_times", "decode_timedelta"), False
)
_Groups = dict[PurePosixPath, xr.Dataset]
_VARIABLE_COORDS = ("signal", "time", "feature", "block", "factor")


def read_table(path: Path, source: Source, expected: Expected) -> Table:
    """The predictors, lazily if they are large, with each vector over samples as a column."""
    with ExitStack() as files:
        # A file that is closed here opens itself again when lazy values are asked for.
        opened = xr.open_groups(path, engine="netcdf4", cache=False, **_UNDECODED)
        groups = {PurePosixPath(key): files.enter_context(group) for key, group in opened.items()}
        place = _matrix_path(path.name, groups, source.matrix, expected)
        name, raw = place.name, _seen_from(place.parent, groups)
        _check_size(path.name, raw[name])
        dataset = _decoded(raw, name)
        array = dataset[name]
        if array.ndim == 3:
            along, matrix = _cube(path.name, array, source.long or LongTable())
        else:
            along, matrix = _flat(array, source, facts(dataset).get("spectral"))
        notation = Notation(missing=tuple(source.missing))
        if isinstance(matrix.values, np.ndarray):
            notation.without_codes(matrix.values)
        elif source.missing:
            raise InputError(
                f"{path.name}: `missing` does not apply to a file this large. "
                f"Give {name} a _FillValue attribute instead."
            )
        id_name = next((key for key in ("id", along) if key in dataset.variables), None)
        ids = None if id_name is None else as_texts(dataset[id_name].values)
        skipped = (
            {id_name, along, name if expected.predictors else None} if source.id is None else {name}
        )
        columns = list(_columns(dataset, along, skipped))
        table = Table.of_columns(path.name, columns, dataset.sizes[along], notation)
        dims = ", ".join(map(str, array.dims))
        return replace(
            table,
            matrix=matrix if expected.predictors else None,
            ids=ids,
            implied=_implied(dataset, table.names, expected),
            saved_attributes=dict(dataset.attrs) if "has_ids" in facts(dataset) else {},
            layout=[["Format", "NetCDF"], ["Matrix", f"{str(place)[1:]}({dims})"]],
            notes=notes(dataset),
        )


def _matrix_path(
    file: str, groups: _Groups, asked: str | None, expected: Expected
) -> PurePosixPath:
    """Where the predictors are. A variable in a group is named as in nir/X."""
    paths = {
        str(group / str(name))[1:]: group / str(name)
        for group, dataset in groups.items()
        for name, variable in dataset.data_vars.items()
        if variable.ndim in (2, 3) and variable.dtype.kind in "fiu"
    }
    wanted = (asked or "X").lstrip("/")
    if wanted in paths:
        return paths[wanted]
    candidates = [key for key, path in paths.items() if path.name == wanted]
    if asked is not None and not candidates:
        raise InputError(f'{file}: no variable "{asked}" for `matrix`. {suggestion(asked, paths)}')
    candidates = candidates or [
        key for key, path in paths.items() if path.name != "Y" or not expected.predictors
    ]
    if len(candidates) != 1:
        mend = f"Name one of {listing(paths)} with `matrix`." if candidates else "Add it."
        raise InputError(f"{file}: no single variable X(sample, variable). {mend}")
    return paths[candidates[0]]


def _seen_from(group: PurePosixPath, groups: _Groups) -> xr.Dataset:
    """A group's variables, and those of the groups around it that fit its dimensions."""
    seen = groups[group]
    for parent in group.parents:
        around = {
            name: variable
            for name, variable in groups[parent].variables.items()
            if name not in seen.variables
            and all(seen.sizes.get(dim, size) == size for dim, size in variable.sizes.items())
        }
        seen = seen.assign(around)
    return seen


def _check_size(file: str, array: xr.DataArray) -> None:
    limit = limits.NETCDF_CELLS if array.ndim == 2 else limits.TABLE_CELLS
    limits.check(file, array.size, limit, "cells", "Keep fewer samples or variables.")
    limits.check(file, max(array.shape), limits.SAMPLES, "samples", "Keep fewer.")
    if not array.size:
        raise InputError(f"{file}: {array.name} is empty. Export it again.")


def _decoded(raw: xr.Dataset, matrix: str) -> xr.Dataset:
    """The dataset by the CF conventions, with the matrix still on disk and as float64."""
    checked = {matrix: valid_values(raw.variables[matrix])}
    for name, stored in raw.variables.items():
        if (stored.ndim == 1 or name == "Y") and stored.dtype.kind in "fiu" and name != matrix:
            # Sound variables keep their type: ids stay exact, and flags stay boolean.
            valid = valid_values(stored)
            if np.isnan(valid.values).any():
                checked[str(name)] = valid
    return xr.decode_cf(raw.assign(checked), decode_times=False, decode_timedelta=False)


def _flat(array: xr.DataArray, source: Source, spectral: bool | None) -> tuple[Hashable, Matrix]:
    along, across = array.dims
    turned = folded(str(across)) in ("sample", "samples") or along in ("variable", "wavelength")
    if source.samples_in == "columns" or (source.samples_in is None and turned):
        along, across = across, along
    values = array.variable.transpose(along, across)
    values.attrs, values.encoding = {}, {}
    labels, units = array[across].values, array[across].attrs.get("units")
    if across not in array.coords:
        labels = np.arange(1.0, len(labels) + 1)
    # Whole numbers from 0 or 1 merely count the variables, unless the values are curves.
    counts = labels.dtype.kind in "fiu" and labels[0] in (0, 1) and (np.diff(labels) == 1).all()
    if counts and not (spectral or units or is_smooth(values[:50].values)):
        labels = as_texts(labels).astype(str)
    elif labels.dtype.kind in "fiu":
        # Through text, so that a float32 908.1 stays 908.1.
        labels = labels.astype(str).astype(float)
    else:
        labels = as_texts(labels).astype(str)
        found = series_in(labels.tolist(), range(len(labels)), ".") if spectral is None else []
        if found and len(found[0].columns) == len(labels) and found[0].is_axis():
            labels, units = found[0].positions, found[0].units
    coords = {
        name: np.array(array[name].values.tolist())
        for name in map(str, array.coords)
        if name in _VARIABLE_COORDS or name.startswith("about_")
        if name != across and array[name].dims == (across,)
    }
    small = 8 * values.size <= LOADED_BYTES
    return along, Matrix(np.array(values.values, float) if small else values, labels, units, coords)


def _cube(file: str, array: xr.DataArray, long: LongTable) -> tuple[Hashable, Matrix]:
    dims = {folded(str(dim)): dim for dim in array.dims}
    signal, time = dims.get(folded(long.signal)), dims.get(folded(long.time))
    if signal is None or time is None or signal == time:
        raise InputError(
            f"{file}: which of the dimensions {listing(array.dims)} are the signal and the time? "
            "Name them, as in `long: {signal: protein, time: minutes}`."
        )
    if array[time].dtype.kind not in "fiu":
        raise InputError(f'{file}: the coordinate "{time}" is not numeric. Give times as numbers.')
    times = array[time].values.astype(str).astype(float)
    labels = [
        time_courses.label(name, at) for name in as_texts(array[signal].values) for at in times
    ]
    cube = array.transpose(..., signal, time)
    return cube.dims[0], Matrix(
        np.array(cube.values, float).reshape(len(cube), -1), np.array(labels)
    )


def _columns(
    dataset: xr.Dataset, along: Hashable, skipped: set[Any]
) -> Iterator[tuple[str, npt.NDArray[Any]]]:
    classes = facts(dataset).get("classes", {})
    for name, variable in dataset.variables.items():
        if variable.dims == (along,) and name not in skipped:
            yield str(name), variable.values
        elif name == "sample_facts" and variable.dims == (along, "fact"):
            facts_by_name = zip(as_texts(dataset["fact"].values), variable.values.T, strict=True)
            yield from (pair for pair in facts_by_name if pair[0] not in dataset.variables)
        elif name == "Y" and variable.ndim == 2 and along in variable.dims:
            responses = dataset["Y"].transpose(along, ...)
            names = as_texts(responses[responses.dims[1]].values)
            for response, values in zip(names, responses.values.T, strict=True):
                if response in classes:
                    codes = np.nan_to_num(values, nan=-1).astype(int)
                    values = np.array([*classes[response], ""], object)[codes]
                yield response, values


def _implied(dataset: xr.Dataset, columns: list[str], expected: Expected) -> dict[str, Any]:
    """The roles that the file's own names give."""
    implied: dict[str, Any] = {role: role for role in ("group", "fold") if role in columns}
    if "weight" in dataset.coords and "plsflow" in dataset.attrs:
        implied["weights"] = "weight"
    if "time" in facts(dataset) and "time" in columns:
        implied["time"] = "time"
    if "Y" in dataset:
        others = {*dataset.variables, *(dataset["fact"].values if "fact" in dataset else ())}
        implied["responses"] = [name for name in columns if name not in others or name == "Y"]
        implied["classes"] = list(facts(dataset).get("classes", {}))
    if "test" in columns and "test" in dataset and "test" not in map(folded, expected.names):
        # NetCDF has no booleans, so other programs write the flag as 0 and 1.
        marks = set(as_texts(dataset["test"].values)) - {"", "0", "False"}
        if marks in ({"1"}, {"True"}):
            implied["test"] = HeldOut(column="test", value=list(marks))
    return implied
