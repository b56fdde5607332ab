"""Make a dataset's folds once, for every recipe.

`fold(partition, sample)` is each row's fold, or -1 where the row takes no part. A partition's
`level` is 0 for the final choice and k for the choice inside outer fold k - 1. `outer` holds the
outer folds, and `block` the sets of rows over which losses are summed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.options import FoldOptions
from plsflow.analysis.partitioner import Partitioner
from plsflow.analysis.study import linked_units
from plsflow.errors import InputError
from plsflow.metadata import attributes, facts
from plsflow.solvers.arrays import Index, Mask
from plsflow.validation.partitions import renumbered

_MOST_BLOCKS = 100
_DESCRIPTIONS = {
    "kfold": "{folds}-fold cross-validation",
    "loo": "leave-one-out cross-validation",
    "interleaved": "cross-validation in {folds} interleaved folds",
    "blocks": "cross-validation in {folds} contiguous blocks",
    "forward": "forward validation in {folds} steps",
    "group": "cross-validation by group, in {folds} folds",
    "column": "cross-validation in the {folds} folds of the fold column",
}


@dataclass(frozen=True)
class Splits:
    """A splits dataset, over the training rows."""

    partitions: Index
    levels: Index
    outer: Index
    blocks: Index
    units: Index
    forward: bool

    @classmethod
    def of(cls, splits: xr.Dataset, train: Index) -> "Splits":
        fold, outer, block, unit = (
            splits[name].values[..., train] for name in ("fold", "outer", "block", "unit")
        )
        return cls(fold, splits["level"].values, outer, block, unit, facts(splits)["forward"])


def split(data: xr.Dataset, folding: FoldOptions, seed: int = 0) -> xr.Dataset:
    test = data["test"].values
    # Rows with nothing to predict would only thin out the folds.
    usable = ~test & (data["weight"].values > 0) & ~np.isnan(data["Y"].values).all(axis=1)
    rows = np.flatnonzero(usable)
    scheme = folding.scheme or ("column" if "fold" in data.coords else "kfold")
    units = linked_units(data, rows, seed, folding.together) if len(rows) else rows
    count = int(units.max(initial=-1)) + 1
    notes, by_level = [], []
    known: dict[str, object] = {"description": None, "folds": None}
    outer = blocks = np.full(len(rows), -1)
    if count >= 3 or (count and folding.folds):
        partitioner = Partitioner(data, rows, units, scheme, folding, seed)
        final = [partitioner.partition(repeat) for repeat in range(folding.repeats)]
        outer, notes = partitioner.outer(final[0]), partitioner.notes
        by_level = [(0, labels) for labels in final]
        for fold in range(scheme == "forward", outer.max() + 1 if folding.nested else 0):
            inside = outer < fold if scheme == "forward" else outer != fold
            by_level += [
                (fold + 1, partitioner.inner(labels, inside, r)) for r, labels in enumerate(final)
            ]
        _check_responses(data, rows, by_level, outer, scheme == "forward")
        blocks = _blocks(units, outer)
        description = _DESCRIPTIONS[
            "loo" if partitioner.folds == count and scheme == "kfold" else scheme
        ]
        description += f", repeated {folding.repeats} times" if folding.repeats > 1 else ""
        known = {
            "description": description.format(folds=partitioner.folds),
            "folds": partitioner.folds,
        }
        if count < len(rows) and scheme != "column":
            notes.append(
                f"The {len(rows)} training samples form {count} sets that share an id, a group or"
                " identical predictors. Each set stays in one fold."
            )
    elif count:
        amount = {1: "One sample", 2: "Two samples"}[count]
        amount += "" if count == len(rows) else " (with replicates, or groups of them)"
        notes = [f"{amount} cannot be cross-validated, so no error on new samples can be given."]
        if count < len(rows):
            notes.append(
                "If the rows are separate, remove `group` or set `validation: {together: false}`."
            )

    def spread(labels: Index) -> Index:
        whole: Index = np.full(
            len(test), -1, dtype=np.int16 if labels.max(initial=0) < 30_000 else np.int32
        )
        whole[rows] = labels
        return whole

    folds = np.array([spread(labels) for _, labels in by_level], ndmin=2)[: len(by_level)]
    variables = {
        "fold": (
            ("partition", "sample"),
            folds if by_level else np.zeros((0, len(test)), np.int16),
        ),
        "outer": ("sample", spread(outer)),
        "block": ("sample", spread(blocks)),
        "unit": ("sample", spread(units)),
        "repeats_training": ("sample", _repeats_training(data, test)),
    }
    levels = np.array([level for level, _ in by_level], dtype=np.int16)
    coordinates = {"sample": data["sample"].variable, "level": ("partition", levels)}
    attrs = attributes(notes, forward=scheme == "forward", scheme=scheme, **known)
    return xr.Dataset(variables, coordinates, attrs)


def _check_responses(
    data: xr.Dataset, rows: Index, by_level: list[tuple[int, Index]], outer: Index, forward: bool
) -> None:
    """Every training set needs a value of every response."""
    for name, y in zip(data["response"].values, data["Y"].values.T, strict=True):
        known = ~np.isnan(y[rows])
        for labels in [outer, *(labels for _, labels in by_level)] if not known.all() else []:
            having = np.unique(labels[known & (labels >= 0)])
            if labels.max() >= 0 and (0 not in having if forward else len(having) < 2):
                raise InputError(
                    f'"{name}" is known for {known.sum()} training samples, in too few folds or'
                    " groups: some training sets have none. Measure it for more, or remove it from"
                    " `responses`."
                )


def _blocks(units: Index, outer: Index) -> Index:
    """A block for each unit or, if those are many, a share of each outer fold."""
    if units.max() < _MOST_BLOCKS:
        return units
    per_fold = _MOST_BLOCKS // (outer.max() + 1)
    _, first, pair = np.unique(
        outer * (units.max() + 1) + units, return_index=True, return_inverse=True
    )
    return renumbered(outer * per_fold + np.arange(len(first))[pair] % per_fold)


def _repeats_training(data: xr.Dataset, test: Mask) -> Mask:
    """Test rows whose predictors, id or group a training row has."""
    repeats = np.zeros(len(test), dtype=bool)
    for name in ("fingerprint", "id", "group"):
        if test.any() and name in data.variables and (name != "id" or facts(data)["has_ids"]):
            values = data[name].values
            repeats[test] |= pd.Index(values[test]).isin(values[~test])
    return repeats
