"""The technician's table: one row for each sample, ready to be read."""

import math
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError
from plsflow.metadata import facts
from plsflow.prediction.status import OK
from plsflow.report.wording import titled
from plsflow.solvers.arrays import Array


def wide_table(predictions: xr.Dataset) -> pd.DataFrame:
    """From `predict_files`. Values are rounded, and distances are shares of their limits."""
    known, names = facts(predictions), predictions["response"].values.tolist()
    if "borders" not in known:
        raise InputError("wide_table takes the result of `predict_files`.")
    columns = {
        name: predictions[name].values
        for name in ("sample", "file", "scans")
        if name in predictions.coords
    }
    values, distances = {}, {}
    for name, borders in zip(names, known["borders"], strict=True):
        own, units = predictions.sel(response=name), known["units"].get(name, "")
        if name in known["classes"]:
            values[name] = own["predicted_class"].values
            values[f"{name} probability"] = own["probability"].values.round(2)
        elif known["predicts"]:
            half_widths = (own["upper"].values - own["lower"].values) / 2
            digits = _decimals(half_widths, own["predicted"].values)
            values[titled(name, units)] = own["predicted"].values.round(digits)
            values[titled(f"{name} +/-", units)] = half_widths.round(digits)
        for key, border in zip(("t2", "q"), borders, strict=True):
            distances[f"{name} {key.upper()} / limit"] = (own[key].values / border).round(2)
    status = [_in_one(names, row) for row in predictions["status"].values.tolist()]
    parts: list[dict[str, Any]] = [columns, values, {"status": status}, distances]
    # Not one dict, since a response may be named like another column.
    table = pd.concat([pd.DataFrame(part) for part in parts], axis=1)
    table.insert(table.shape[1], "model", known["model"], allow_duplicates=True)
    return table


def _decimals(half_widths: Array, predicted: Array) -> int:
    """Two digits of the narrowest interval or, with none, four of the largest value."""
    if (widths := half_widths[half_widths > 0]).size:
        return 1 - math.floor(math.log10(widths.min()))
    largest = np.abs(np.nan_to_num(predicted)).max()
    return 3 - math.floor(math.log10(largest)) if largest else 0


def _in_one(responses: list[str], statuses: list[str]) -> str:
    """Each doubt once, with the responses that it concerns unless that is all of them."""
    if len(set(statuses)) == 1:
        return statuses[0]
    concerned: dict[str, list[str]] = {}
    for name, status in zip(responses, statuses, strict=True):
        concerned.setdefault(status, []).append(str(name))
    return ". ".join(f"{', '.join(own)}: {why}" for why, own in concerned.items() if why != OK)
