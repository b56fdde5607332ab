"""NetCDF in and out. A file appears whole or not at all."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import netCDF4
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from plsflow.storage.long_names import long_name

_BLOCK_CELLS = 8_000_000
_LONGEST_INDEX = 250_000
_LAZILY: dict[str, Any] = {"engine": "netcdf4", "cache": False, "decode_timedelta": False}


@dataclass(frozen=True)
class Streamed:
    """A dataset whose X(sample, variable) arrives in blocks of rows, never whole in memory."""

    dataset: xr.Dataset
    blocks: Iterable[NDArray[Any]]


Groups = Iterable[tuple[str, xr.Dataset | Streamed]]


def row_spans(X: xr.DataArray) -> Iterator[slice]:
    """Slices of X's rows that are small enough to load."""
    step = max(1, _BLOCK_CELLS // max(X.shape[1], 1))
    return (slice(start, min(start + step, len(X))) for start in range(0, len(X), step))


def is_one_span(X: xr.DataArray) -> bool:
    """Whether all of X is small enough to load."""
    return len(list(row_spans(X))) == 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.part{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@runtime_checkable
class Storable(Protocol):
    def to_groups(self) -> Groups: ...


def save(
    thing: xr.Dataset | xr.DataTree | Storable | Groups,
    path: Path,
    provenance: dict[str, Any] | None = None,
) -> None:
    """The root group ("/") comes first."""
    groups: Groups
    if isinstance(thing, xr.DataTree):
        groups = [(node.path, node.to_dataset(inherit=False)) for node in thing.subtree]
    elif isinstance(thing, xr.Dataset):
        groups = [("/", _streamed(thing) if "X" in thing else thing)]
    else:
        groups = thing.to_groups() if isinstance(thing, Storable) else thing
    with replacing(path) as temporary, netCDF4.Dataset(temporary, "w") as file:
        values = _Values()
        for name, group in groups:
            _write(group, file if name == "/" else file.createGroup(name), values)
        for source, target in values:
            target[...] = source
        if provenance is not None:
            file.setncattr("provenance", json.dumps(provenance, sort_keys=True))


def _streamed(dataset: xr.Dataset) -> Streamed:
    X = dataset["X"]
    return Streamed(dataset.drop_vars("X"), (X.variable[rows].values for rows in row_spans(X)))


class _Values(list[tuple[Any, Any]]):
    """A `writer` for xarray that waits until all variables are defined.

    NetCDF goes over the whole file's layout whenever values follow a definition, so taking turns
    costs the square of the number of variables.
    """

    def add(self, source: Any, target: Any) -> None:
        self.append((source, target))


def _write(group: xr.Dataset | Streamed, target: netCDF4.Dataset, values: _Values) -> None:
    dataset = group.dataset if isinstance(group, Streamed) else group
    # An encoding inherited from the user's file could round new values to float32.
    dataset = dataset.copy()
    dataset.encoding = {}
    for name, variable in dataset.variables.items():
        # Millions of names go as characters, which are read only when asked for. Strings are not.
        many_names = variable.dtype.kind in "OU" and variable.size >= _LONGEST_INDEX
        variable.encoding = {"dtype": "S1"} if many_names else {}
        variable.attrs = {"long_name": long_name(str(name)), **variable.attrs}
    dataset.dump_to_store(xr.backends.NetCDF4DataStore(target), writer=values)  # type: ignore[no-untyped-call]
    if isinstance(group, Streamed):
        X = target.createVariable("X", np.float64, ("sample", "variable"), fill_value=False)
        X.setncattr("long_name", long_name("X"))
        start = 0
        for block in group.blocks:
            X[start : start + len(block)] = block
            start += len(block)


def load(path: Path) -> xr.Dataset:
    """Values are read when they are asked for, and not kept."""
    dataset = xr.open_dataset(path, create_default_indexes=False, **_LAZILY)
    # An index of millions of names takes more memory than a block of X, and no stage needs it.
    short = [dim for dim, size in dataset.sizes.items() if dim in dataset and size < _LONGEST_INDEX]
    return dataset.assign_coords({dim: dataset.variables[dim].load() for dim in short})


def load_tree(path: Path) -> xr.DataTree:
    return xr.open_datatree(path, **_LAZILY)


@contextmanager
def open_groups(path: Path) -> Iterator[dict[str, xr.Dataset]]:
    """Each group by its path."""
    groups = xr.open_groups(path, create_default_indexes=False, **_LAZILY)
    try:
        yield groups
    finally:
        for group in groups.values():
            group.close()


def as_tree(groups: Groups) -> xr.DataTree:
    """What `save` and then `load_tree` would give, without the file."""

    def whole(group: xr.Dataset | Streamed) -> xr.Dataset:
        if not isinstance(group, Streamed):
            return group
        return group.dataset.assign(X=(("sample", "variable"), np.vstack(list(group.blocks))))

    return xr.DataTree.from_dict({name: whole(group) for name, group in groups})
