"""`model.nc`: one group for each response's model, a format version and a checksum."""

import hashlib
import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from plsflow import __version__, storage
from plsflow.errors import InputError
from plsflow.metadata import attributes, facts
from plsflow.prediction.finished import Finished, finish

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
            values = group[name].values
            text = values.dtype.kind in "OUTM"
            content = json.dumps([str(v) for v in values.flat]).encode() if text else None
            digest.update(name.encode() + (content or values.astype("<f8").tobytes()))
    return digest.hexdigest()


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
    if isinstance(model, xr.Dataset) and "projection" not in model:
        if "method" not in facts(model) or "coefficients" not in model:
            raise InputError("This dataset is not a model. Pass the result of `fit` or `load`.")
        return finish(model, components)
    tree = load(model) if isinstance(model, str | PathLike) else model
    groups = [tree] if isinstance(tree, xr.Dataset) else _groups(tree)
    models = [Finished.from_dataset(group) for group in groups]
    if not models:
        raise InputError('This model comes from a run with no responses. Name some in "responses".')
    if components is not None and any(own.target.count != components for own in models):
        raise InputError("A saved model holds its chosen count only. Leave `components` out.")
    return models
