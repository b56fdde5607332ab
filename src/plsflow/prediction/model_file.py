"""`model.nc`: one group for each response's model, a format version and a checksum."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from plsflow import __version__, storage
from plsflow.errors import InputError
from plsflow.metadata import attributes, facts
from plsflow.methods.average import Average, KeptSamples
from plsflow.methods.interface import Regressor
from plsflow.prediction.correction import Correction
from plsflow.prediction.model import Model
from plsflow.prediction.trained import models_of_fit, refuse_other_count

FORMAT_VERSION = 2
_SAMPLES = "/training_samples"

AnyModel = xr.Dataset | xr.DataTree | str | PathLike[str]


def model_tree(models: Sequence[Model], reading: dict[str, Any] | None = None) -> xr.DataTree:
    """`reading` holds the layout options with which new files of the same kind are read."""
    groups = {"/": xr.Dataset(attrs=attributes(reading=reading or {}))}
    averages = []
    for number, model in enumerate(models):
        groups[f"/model_{number}"] = model.to_dataset()
        regressor = model.pipeline.regressor
        if isinstance(regressor, Average):
            averages.append(regressor)
            regressor = replace(regressor, samples=None)
        if not model.equation:
            groups |= regressor.to_groups(f"/regressor_{number}")
        for place, correction in enumerate(model.corrections):
            groups |= correction.to_groups(f"/correction_{number}_{place}")
    if averages and (samples := averages[0].samples):
        used = np.unique(np.concatenate([own.sample_numbers for own in averages]))
        groups |= samples.only(used).to_groups(_SAMPLES)
    tree = xr.DataTree.from_dict(groups)
    tree.attrs |= {"format_version": FORMAT_VERSION, "checksum": _checksum(tree)}
    return tree


def root_facts(tree: xr.DataTree) -> dict[str, Any]:
    """What concerns the whole file: `reading`, and any `units`, `accept`, `parent`, `transfer`."""
    return facts(tree.to_dataset())


def with_facts(tree: xr.DataTree, **known: Any) -> xr.DataTree:
    """A copy with more root facts. Empty ones are left out."""
    tree, given = tree.copy(), {key: value for key, value in known.items() if value}
    tree.attrs = {**tree.attrs, **attributes(**root_facts(tree) | given)}
    tree.attrs["checksum"] = _checksum(tree)
    return tree


def model_id(tree: xr.DataTree) -> str:
    """The start of the checksum. The letter keeps a spreadsheet from taking it for a number."""
    return f"m{tree.attrs['checksum'][:8]}"


def tree_of(model: AnyModel) -> xr.DataTree:
    """As in a model file, from anything that `predict` takes."""
    if isinstance(model, str | PathLike):
        return load(model)
    models = models_in(model)
    return model if isinstance(model, xr.DataTree) else model_tree(models)


def _checksum(tree: xr.DataTree) -> str:
    """NetCDF does not notice a changed value, so this covers every value and fact."""
    digest = hashlib.sha256()
    for group in _groups(tree).values():
        digest.update(group.attrs["plsflow"].encode())
        for name in sorted(map(str, group.variables)):
            digest.update(name.encode() + _content(group[name].values))
    return digest.hexdigest()


def _content(values: NDArray[Any]) -> bytes:
    if values.dtype.kind in "OUTM":
        return json.dumps([str(value) for value in values.flat]).encode()
    # NaNs differ in their bits, and reading a file makes them all alike.
    return np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes()


def _groups(tree: xr.DataTree) -> dict[str, xr.Dataset]:
    """By path, with model_2 before model_10."""
    nodes = sorted(tree.subtree, key=lambda node: (len(node.path), node.path))
    return {node.path: node.to_dataset(inherit=False) for node in nodes}


def save(
    model: xr.Dataset | xr.DataTree, path: str | PathLike[str], components: int | None = None
) -> None:
    """Write a model file, without the training data. `components` picks a count from `fit`'s."""
    tree = model if isinstance(model, xr.DataTree) else model_tree(models_in(model, components))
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
        intact = tree.attrs["checksum"] == _checksum(tree)
    except InputError:
        raise
    except (OSError, RuntimeError, LookupError, ValueError, AttributeError, TypeError) as error:
        raise damaged from error
    if not intact:
        raise damaged
    return tree


def models_in(model: AnyModel, components: int | None = None) -> list[Model]:
    """Each response's model, from the result of `fit` or `load`, one group of that, or a path."""
    if isinstance(model, xr.Dataset) and "training_x" in model:
        return models_of_fit(model, components)
    tree = load(model) if isinstance(model, str | PathLike) else model
    if isinstance(tree, xr.Dataset) and "projection" in tree and "coefficients" in tree:
        models = [Model.from_dataset(tree)]
    elif isinstance(tree, xr.DataTree) and "format_version" in tree.attrs:
        models = _remembered_models(tree)
    else:
        raise InputError(
            f"The first argument, of type {type(model).__name__}, is not a model. Pass the result"
            " of `fit` or `load`, or the path of a model file."
        )
    if not models:
        raise InputError("This file holds no model: its run had no responses. Run it again.")
    refuse_other_count(models, components)
    return models


def _remembered_models(tree: xr.DataTree) -> list[Model]:
    """Unpacking takes longer than predicting a sample, so it is repeated only after a change."""
    content: list[object] = []
    for node in tree.subtree:
        content += [node.name, node.attrs.get("plsflow")]
        for name, own in node.variables.items():
            values = own.values
            content += [name, values.tolist() if values.dtype == object else values.tobytes()]
    known, models = tree.encoding.get("models", (None, []))
    if content != known:
        models = _models(_groups(tree))
        tree.encoding["models"] = content, models
    return list(models)


def _models(groups: dict[str, xr.Dataset]) -> list[Model]:
    models, samples = [], KeptSamples.from_groups(groups, _SAMPLES) if _SAMPLES in groups else None
    for path in (path for path in groups if path.startswith("/model_")):
        apart = path.replace("model", "regressor")
        regressor = Regressor.from_groups(groups, apart) if apart in groups else None
        if isinstance(regressor, Average):
            regressor = replace(regressor, samples=samples)
        stem = f"{path.replace('model', 'correction')}_"
        corrections = (Correction.from_groups(groups, at) for at in groups if at.startswith(stem))
        model = Model.from_dataset(groups[path], regressor)
        models.append(replace(model, corrections=tuple(corrections)))
    return models
