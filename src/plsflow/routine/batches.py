"""A day's predictions: several files at once, and the mean of each sample's scans."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.labels import Labels
from plsflow.metadata import annotate, facts, notes
from plsflow.prediction.model_file import AnyModel, model_id, models_in, root_facts, tree_of
from plsflow.prediction.status import OK
from plsflow.routine.measurements import checked_layout, mean_of_scans
from plsflow.stages.predict import predict_file


def predict_files(
    model: AnyModel,
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    average_scans: bool = False,
    force: bool = False,
    **layout: Any,
) -> xr.Dataset:
    """As `predict`, for files or folders. With several, the coordinate `file` names each row's.

    `average_scans` gives one row for the rows of a file that share an id or, if `group` is among
    the layout's keys, a group. A rejected model predicts only with `force`.
    """
    tree, layout = tree_of(model), checked_layout(layout)
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    averaged = _averaged if average_scans else None
    parts = [predict_file(tree, path, layout, force, averaged) for path in paths]
    parts = [part.drop_vars("scan_of", errors="ignore") for part in parts]
    joined = parts[0]
    if len(parts) > 1:
        pairs = list(zip(map(str, paths), parts, strict=True))
        named = [
            part.assign_coords(file=("sample", np.full(part.sizes["sample"], name)))
            for name, part in pairs
        ]
        told = [f"{name}: {note}" for name, part in pairs for note in notes(part)]
        joined = annotate(xr.concat(named, "sample").assign_attrs(notes=""), told)
    models = models_in(tree)
    return annotate(
        joined,
        model=model_id(tree),
        units=root_facts(tree).get("units", {}),
        borders=[own.domain.borders for own in models],
        predicts=models[0].predicts,
    )


def _averaged(scans: xr.Dataset) -> xr.Dataset:
    """Each scan is judged alone, so that a faulty one cannot hide in the mean."""
    ids = scans["scan_of"].values
    codes, names = pd.factorize(ids)
    by_sample = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    means = scans.drop_vars("scan_of").isel(sample=[rows[0] for rows in by_sample])
    means = means.assign_coords(sample=np.asarray(names), scans=("sample", np.bincount(codes)))
    for name in [name for name, own in scans.data_vars.items() if own.dtype.kind == "f"]:
        means[name] = (scans[name].dims, mean_of_scans(scans[name].values, ids))
    inside, dims = scans["in_domain"].values, scans["status"].dims
    status = [[*map(_joint_status, scans["status"].values[rows].T)] for rows in by_sample]
    means["in_domain"] = (dims, [inside[rows].all(axis=0) for rows in by_sample])
    means["status"] = (dims, np.array(status, dtype=object))
    means = means.copy(deep=True)
    for response, classes in facts(scans)["classes"].items():
        place = scans.indexes["response"].get_loc(response)
        numbers = scans["predicted"].values[:, place]
        for row, rows in enumerate(by_sample):
            votes = np.bincount(numbers[rows][~np.isnan(numbers[rows])].astype(int))
            if votes.size:
                winner = classes[votes.argmax()]
                chances = means["class_probability"].sel({"class": f"{response}: {winner}"})
                means["predicted"].values[row, place] = votes.argmax()
                means["predicted_class"].values[row, place] = winner
                means["probability"].values[row, place] = chances.values[row]
            if np.count_nonzero(votes) > 1:
                means["status"].values[row, place] = "the scans are of different classes"
    return means


def _joint_status(of_scans: Labels) -> str:
    doubted = [status for status in of_scans.tolist() if status != OK]
    reasons = "; ".join(dict.fromkeys(doubted)) or OK
    some = 0 < len(doubted) < len(of_scans)
    return f"{len(doubted)} of {len(of_scans)} scans: {reasons}" if some else reasons
