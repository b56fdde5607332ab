"""Make a dataset's folds once, for every recipe."""

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.options import FoldOptions
from plsflow.analysis.samples import Samples, linked_units, strata
from plsflow.analysis.screening import screens_by_level
from plsflow.analysis.seating import Seating
from plsflow.analysis.splits import Splits
from plsflow.analysis.timing import timing_of
from plsflow.errors import InputError
from plsflow.models.units import shuffled
from plsflow.solvers.arrays import Array, Index
from plsflow.validation.partitions import Partition, enough_folds, judging_folds, renumbered
from plsflow.validation.schemes import Partitioner

_MOST_BLOCKS = 100
# Losses are kept for every response and block, so many responses get fewer blocks.
_FEWEST_BLOCKS, _BLOCKS_IN_ALL = 20, 120
_RANDOM_SCHEMES = ("kfold", "loo", "group")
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
    scheme = _scheme(data, folding)
    units = samples.units if folding.together else linked_units(data, samples.train, together=False)
    seating = Seating.of(samples, units, scheme)
    dealt, spread = seating.dealt, seating.spread
    rows, units = samples.train[dealt], units[dealt]
    count = len(np.unique(units))
    if not count or (count < 3 and not folding.folds):
        return _unvalidated(samples, _too_few(count, len(rows)))

    timing = timing_of(samples, dealt, shuffled(units, seed), folding)
    scheme, repeats = (timing.scheme, 1) if timing.scheme else (scheme, folding.repeats)
    given = data["fold"].values[rows] if scheme == "column" else None
    partitioner = Partitioner(
        scheme,
        units,
        strata(data)[rows],
        seed,
        folding.folds,
        given,
        "validation.folds",
        timing.times,
        timing.lead_in,
    )
    final = [partitioner.partition(repeat) for repeat in range(repeats)]
    unstratified = [partitioner.partition(r, stratified=False) for r in range(repeats)]
    outer = Partition(partitioner.outer(final[0]), scheme == "forward")
    partitions, levels = list(final), [0] * len(final)
    for fold in outer.folds if folding.nested else []:
        partitions += [partitioner.inner(own, outer.trains(fold), r) for r, own in enumerate(final)]
        levels += [fold + 1] * len(final)
    outer, seated = Partition(spread(outer.labels), outer.forward), spread(np.array(partitions))
    _check_responses(samples.names, samples.Y, [outer.labels, *seated], outer.forward)
    judged = seated >= outer.forward
    if scheme in _RANDOM_SCHEMES and folding.nested:
        telling, inner = _telling_samples(samples), np.arange(repeats, len(seated))
        # Only the first repeat has the outer folds for its own.
        first, later = inner[::repeats], inner[inner % repeats > 0]
        judged[first] &= judging_folds(outer, telling)
        judged[later] &= enough_folds(seated[later], telling - telling // len(outer.folds))
    screens, screen_of_level = screens_by_level(samples, outer, np.array(levels))

    notes, cautions = partitioner.notes, list(samples.facts["related_rows"])
    if count < len(rows) and scheme != "column":
        found = samples.facts["replicates"] if folding.together else ""
        (cautions if found else notes).append(_grouped(len(rows), count, found))
    return Splits(
        samples=samples.training_rows.samples,
        partitions=seated,
        judged=judged,
        unstratified=spread(np.array(unstratified)),
        levels=np.array(levels),
        outer_fold=outer.labels,
        blocks=spread(_blocks(partitioner.units, outer.labels[dealt], len(samples.names))),
        units=seating.spread_units(partitioner.units),
        forward=outer.forward,
        description=_description(partitioner, repeats),
        notes=notes + cautions,
        screens=screens,
        screen_of_level=screen_of_level,
        time_rank=spread(partitioner.ranks()),
        drifting=timing.drifting,
        cautions=cautions,
        time_caution=timing.caution,
    )


def _telling_samples(samples: Samples) -> int:
    """The independent samples of the scarcest response. A class counts as half of a response."""
    units, counts = pd.Series(samples.units), []
    for place, y in enumerate(np.where(samples.weights > 0, samples.Y.T, np.nan)):
        by_class = bool(samples.set_of(place).classes)
        sizes = units.groupby(y if by_class else y * 0).nunique()
        counts.append(int(min(sizes, default=0)) * (1 + by_class))
    return min(counts, default=0)


def _unvalidated(samples: Samples, notes: list[str]) -> Splits:
    nothing = np.full(len(samples.train), -1)
    return Splits(
        samples=samples.training_rows.samples,
        partitions=nothing[None][:0],
        judged=nothing[None][:0] >= 0,
        unstratified=nothing[None][:0],
        levels=nothing[:0],
        outer_fold=nothing,
        blocks=nothing,
        units=nothing,
        forward=False,
        description=None,
        notes=notes,
        screens=samples.screened[samples.train][None],
        screen_of_level=np.zeros(1, dtype=np.intp),
        time_rank=nothing,
        drifting=[False] * len(samples.names),
        cautions=[],
        time_caution="",
    )


def _description(partitioner: Partitioner, repeats: int) -> str:
    scheme, folds = partitioner.scheme, partitioner.folds
    one_each = scheme == "kfold" and folds == partitioner.units.max() + 1
    in_time = partitioner.times is not None and scheme in ("blocks", "forward")
    return (
        _DESCRIPTIONS["loo" if one_each else scheme].format(folds=folds)
        + ", in time order" * in_time
        + f", repeated {repeats} times" * (repeats > 1)
    )


def _grouped(rows: int, units: int, replicates: str) -> str:
    if replicates:
        return (
            f"The {rows:,} training rows were taken as replicates of {units:,} samples:"
            f" {replicates}. Replicates stay in one fold. If the rows are independent, set"
            " `group: false`."
        )
    return (
        f"The {rows} training samples form {units} sets that share an id, a group or identical"
        " predictors. Each set stays in one fold."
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
        notes.append("If the rows are separate, set `group: false`.")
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


def _blocks(units: Index, outer: Index, responses: int) -> Index:
    """A block for each unit or, if those are many, a share of each outer fold."""
    most = int(np.clip(_BLOCKS_IN_ALL // responses, _FEWEST_BLOCKS, _MOST_BLOCKS))
    if units.max() < most:
        return units
    per_fold = max(most // (outer.max() + 1), 1)
    _, first, pair = np.unique(
        outer * (units.max() + 1) + units, return_index=True, return_inverse=True
    )
    return renumbered(outer * per_fold + np.arange(len(first))[pair] % per_fold)
