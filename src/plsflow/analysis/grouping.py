"""Look for replicates in a dataset, and say what was found."""

import numpy as np
import xarray as xr

from plsflow.analysis.samples import linked_units, observed
from plsflow.labels import Labels
from plsflow.metadata import annotate, facts
from plsflow.solvers.arrays import Index
from plsflow.validation.replicates import Replicates, find_replicates


def with_replicates(data: xr.Dataset) -> xr.Dataset:
    """Add `replicate`, a number that a set of replicates shares, and the reasons as facts.

    A given test set has no say in how the training rows are grouped. So it is searched apart, for
    `replicate_anywhere`.
    """
    everything = np.arange(data.sizes["sample"])
    training = everything[~data["test"].values] if "test" in data.coords else everything
    numbers, found = _search(data, training)
    anywhere = numbers if len(training) == len(everything) else _search(data, everything)[0]
    data = data.assign(replicate=("sample", numbers), replicate_anywhere=("sample", anywhere))
    return annotate(data, found.notes, replicates=found.reason, related_rows=found.doubts)


def _search(data: xr.Dataset, rows: Index) -> tuple[Index, Replicates]:
    numbers, known = np.arange(data.sizes["sample"]), facts(data)
    if known.get("independent") or not len(rows):
        return numbers, Replicates(rows)
    seen = observed(data, rows)
    ids = data["id"].values[seen.index] if known["has_ids"] else None
    columns = {name: text[seen.index] for name, text in label_columns(data).items()}
    time = known.get("time", "")
    clocks = [name for name in columns if f'"{name}"' in time] + ["id"] * ("the ids" in time)
    found = find_replicates(seen, linked_units(data, seen.index), ids, columns, clocks)
    if found.reasons:
        numbers[seen.index] = seen.index[found.sets]
    return numbers, found


def label_columns(data: xr.Dataset) -> dict[str, Labels]:
    """The columns that are neither predictors nor responses, as text."""
    if "sample_facts" not in data:
        return {}
    columns = data["sample_facts"].values.T
    return {str(name): own for name, own in zip(data["fact"].values, columns, strict=True)}
