"""`model.nc`: one group for each response's model, a format version and a checksum."""

import hashlib
import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from plsflow import __version__, storage
from plsflow.errors import InputError
from plsflow.metadata import attributes
from plsflow.prediction.finished import Finished, finish
from plsflow.prediction.heaps import heaps_are_sound

FORMAT_VERSION = 1

Model = xr.Dataset | xr.DataTree | str | PathLike[str]


def model_tree(models: Sequence[Finished], reading: dict[str, Any] | None = None) -> xr.DataTree:
    """`reading` holds the layout options with which new files of the same kind are read."""
    groups = {f"model_{number}": model.to_dataset() for number, model in enumerate(models)}
    root = xr.Dataset(attrs=attributes(reading=reading or {}))
    root.attrs |= {
        "format_version": FORMAT_VERSION,
        "checksum": _checksum(root, [*groups.values()]),
    }
    return xr.DataTree.from_dict({"/": root, **groups})


def _checksum(root: xr.Dataset, groups: Sequence[xr.Dataset]) -> str:
    """NetCDF does not notice a changed value, so this covers every value and fact."""
    digest = hashlib.sha256()
    for group in (root, *groups):
        digest.update(group.attrs["plsflow"].encode())
        for name in sorted(map(str, group.variables)):
            digest.update(name.encode() + _content(group[name].values))
    return digest.hexdigest()


def _content(values: NDArray[Any]) -> bytes:
    if values.dtype.kind in "OUTM":
        return json.dumps([str(value) for value in values.flat]).encode()
    # NaNs differ in their bits, and reading a file makes them all alike.
    return np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes()


def _groups(tree: xr.DataTree) -> list[xr.Dataset]:
    return [tree.children[f"model_{n}"].to_dataset() for n in range(len(tree.children))]


def save(
    model: xr.Dataset | xr.DataTree, path: str | PathLike[str], components: int | None = None
) -> None:
    """Write a model file, without the training data. `components` picks a count from `fit`'s."""
    tree = (
        model if isinstance(model, xr.DataTree) else model_tree(finished_models(model, components))
    )
    storage.save(tree, Path(path), {"versions": {"plsflow": __version__, "numpy": np.__version__}})


def load(path: str | PathLike[str]) -> xr.DataTree:
    """Read a model file whole, and refuse one that is damaged or of a newer format."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file. Give the path of a run's model.nc.")
    damaged = InputError(
        f"{path} is damaged, or is not a plsflow model. Copy the model.nc again, or rerun the"
        " calibration."
    )
    if not heaps_are_sound(path.read_bytes()):
        raise damaged
    try:
        with storage.load_tree(path) as opened:
            version = int(opened.attrs["format_version"])
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has the newer model format {version}, and this plsflow reads up to"
                    f" {FORMAT_VERSION}. Upgrade plsflow."
                )
            tree = opened.load()
        intact = tree.attrs["checksum"] == _checksum(tree.to_dataset(), _groups(tree))
    except InputError:
        raise
    except (OSError, RuntimeError, LookupError, ValueError, AttributeError, TypeError) as error:
        raise damaged from error
    if not intact:
        raise damaged
    return tree


def finished_models(model: Model, components: int | None = None) -> list[Finished]:
    """Each response's model, from the result of `fit` or `load`, one group of that, or a path."""
    if isinstance(model, xr.Dataset) and "training_x" in model:
        return finish(model, components)
    tree = load(model) if isinstance(model, str | PathLike) else model
    one_group = isinstance(tree, xr.Dataset) and "projection" in tree
    if not (one_group or (isinstance(tree, xr.DataTree) and "format_version" in tree.attrs)):
        raise InputError(
            f"The first argument, of type {type(model).__name__}, is not a model. Pass the result"
            " of `fit` or `load`, or the path of a model file."
        )
    groups = [tree] if isinstance(tree, xr.Dataset) else _groups(tree)
    models = [Finished.from_dataset(group) for group in groups]
    if not models:
        raise InputError('This model comes from a run with no responses. Name some in "responses".')
    if components is not None and any(own.target.count != components for own in models):
        raise InputError("A saved model holds its chosen count only. Leave `components` out.")
    return models
