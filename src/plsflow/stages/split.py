"""Make a dataset's folds once, for every recipe."""

import numpy as np
import xarray as xr

from plsflow.analysis.options import FoldOptions
from plsflow.analysis.samples import Samples, linked_units, strata
from plsflow.analysis.splits import Splits
from plsflow.errors import InputError
from plsflow.solvers.arrays import Array, Index
from plsflow.validation.partitions import Partition, renumbered
from plsflow.validation.schemes import Partitioner, usable_rows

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


def split(data: xr.Dataset, folding: FoldOptions, seed: int = 0) -> Splits:
    samples = Samples(data)
    usable = usable_rows(samples.Y, samples.weights)
    rows, scheme = samples.train[usable], _scheme(data, folding)
    units = samples.units if folding.together else linked_units(data, samples.train, together=False)
    units = units[usable]
    count = len(np.unique(units))

    def spread(labels: Index) -> Index:
        whole = np.full((*labels.shape[:-1], len(usable)), -1, dtype=np.int32)
        whole[..., usable] = labels
        return whole

    names = samples.training_rows.samples
    if not count or (count < 3 and not folding.folds):
        nothing, notes = np.full(len(usable), -1), _too_few(count, len(rows))
        return Splits(
            names, nothing[None][:0], nothing[:0], nothing, nothing, nothing, False, None, notes
        )

    given = data["fold"].values[rows] if scheme == "column" else None
    partitioner = Partitioner(
        scheme, units, strata(data)[rows], seed, folding.folds, given, "validation.folds"
    )
    final = [partitioner.partition(repeat) for repeat in range(folding.repeats)]
    outer = Partition(partitioner.outer(final[0]), scheme == "forward")
    partitions, levels = list(final), [0] * len(final)
    for fold in outer.folds if folding.nested else []:
        partitions += [partitioner.inner(own, outer.trains(fold), r) for r, own in enumerate(final)]
        levels += [fold + 1] * len(final)
    _check_responses(samples.names, samples.Y[usable], [outer.labels, *partitions], outer.forward)

    description = _DESCRIPTIONS[
        "loo" if partitioner.folds == count and scheme == "kfold" else scheme
    ]
    description += f", repeated {folding.repeats} times" if folding.repeats > 1 else ""
    notes = partitioner.notes
    if count < len(rows) and scheme != "column":
        notes.append(
            f"The {len(rows)} training samples form {count} sets that share an id, a group or"
            " identical predictors. Each set stays in one fold."
        )
    return Splits(
        samples=names,
        partitions=spread(np.array(partitions)),
        levels=np.array(levels),
        outer_fold=spread(outer.labels),
        blocks=spread(_blocks(partitioner.units, outer.labels)),
        units=spread(partitioner.units),
        forward=outer.forward,
        description=description.format(folds=partitioner.folds),
        notes=notes,
    )


def _scheme(data: xr.Dataset, folding: FoldOptions) -> str:
    scheme = folding.scheme or ("column" if "fold" in data.coords else "kfold")
    for needed, key in (("group", "group"), ("column", "fold")):
        if scheme == needed and key not in data.coords:
            raise InputError(
                f'validation: the scheme "{scheme}" needs a column. Add "{key}: COLUMN" to the'
                " dataset."
            )
    if "fold" in data.coords and (scheme != "column" or folding.folds or folding.repeats > 1):
        raise InputError(
            'validation: the dataset\'s "fold" column sets the folds. Remove it, or "scheme",'
            ' "folds" and "repeats".'
        )
    return scheme


def _too_few(units: int, rows: int) -> list[str]:
    if not units:
        return []
    amount = {1: "One sample", 2: "Two samples"}[units]
    amount += "" if units == rows else " (with replicates, or groups of them)"
    notes = [f"{amount} cannot be cross-validated, so no error on new samples can be given."]
    if units < rows:
        notes.append(
            "If the rows are separate, remove `group` or set `validation: {together: false}`."
        )
    return notes


def _check_responses(names: list[str], Y: Array, partitions: list[Index], forward: bool) -> None:
    """Every training set needs a value of every response."""
    for name, known in zip(names, ~np.isnan(Y.T), strict=True):
        for labels in partitions if not known.all() else []:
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
