"""Assemble the dataset."""

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, suggestion
from plsflow.metadata import attributes
from plsflow.readers.options import ReadOptions


def build(options: ReadOptions) -> xr.Dataset:
    """Read a clean CSV whose first column is the id."""
    options.input_files()
    frame = pd.read_csv(options.file, dtype={0: str})
    roles = {
        "group": options.group,
        "fold": options.fold,
        "test": options.test and options.test.column,
    }
    for name in [*options.responses, *filter(None, roles.values())]:
        if name not in frame:
            raise InputError(f'{options.file.name}: no column "{name}". {suggestion(name, frame)}')
    ids = frame.pop(options.id or frame.columns[0])
    used = {*options.responses, *options.ignore, *roles.values()}
    names = [name for name in frame.select_dtypes("number") if name not in used]
    axis = [name for name in names if name.replace(".", "").isdigit()]
    classes = {}
    for name in options.responses:
        if name in options.classes or frame[name].dtype.kind not in "if":
            codes, labels = pd.factorize(frame[name].astype(str), sort=True)
            frame[name], classes[name] = codes, list(labels)
    unique = ids if ids.is_unique else ids + "#" + (ids.groupby(ids).cumcount() + 1).astype(str)
    coords = {
        "sample": np.array(unique, str),
        "id": ("sample", np.array(ids, str)),
        "variable": np.array(axis, float) if axis else np.array(names, str),
        "response": np.array(options.responses, str),
    }
    coords |= {role: ("sample", np.array(frame[c], str)) for role, c in roles.items() if c}
    if "test" in coords:
        coords["test"] = ("sample", np.isin(coords["test"][1], options.test.value))
    X = np.ascontiguousarray(frame[axis or names], float)
    Y = np.ascontiguousarray(frame[options.responses], float)
    facts = {"has_ids": True, "spectral": bool(axis), "file": options.file.name, "classes": classes}
    return xr.Dataset(
        {"X": (("sample", "variable"), X), "Y": (("sample", "response"), Y)},
        coords,
        attributes(layout=[["Format", "delimited text"]], **facts),
    )
