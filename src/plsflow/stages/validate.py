"""Cross-validate every candidate, for the final choice and inside each outer fold."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import variant_grids
from plsflow.analysis.losses import HeldOutLosses
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.scoring import Tally, score
from plsflow.analysis.splits import Splits
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.errors import Errors
from plsflow.validation.partitions import Schedule


def validate(
    data: xr.Dataset,
    splits: Splits,
    preprocessed: xr.DataTree,
    svd: xr.DataTree,
    models: ModelOptions,
) -> HeldOutLosses:
    samples = Samples(data)
    names = np.array(samples.names, dtype=str)
    if not splits.validated:
        return HeldOutLosses.none(names)
    grids = variant_grids(samples, preprocessed, svd, models)
    levels, level_of = np.unique(splits.levels, return_inverse=True)
    shape, repeats = (
        (len(levels), int(splits.blocks.max()) + 1),
        np.count_nonzero(splits.levels == 0),
    )

    def tally_for(chosen: Mask, origin: Index, weights: Array) -> Tally:
        schedule = Schedule.of(splits.partitions[chosen][:, origin], weights, splits.forward)
        partition, row = np.nonzero(schedule.entries >= 0)
        cells = level_of[chosen][partition] * shape[1] + splits.blocks[origin][row]
        entries = schedule.entries[partition, row]
        tally = Tally.of(schedule.folds, entries, cells, shape[0] * shape[1])
        return replace(tally, final=np.flatnonzero(splits.partitions[0, origin] >= splits.forward))

    # Levels whose screens agree share their training sets. Each screen fills its own levels' cells.
    labellings, counts = [*splits.partitions, splits.blocks], np.zeros((len(names), *shape))
    parts = []
    for number, refused in enumerate(splits.screens):
        chosen, own = splits.screen_of_level[splits.levels] == number, Samples(data, refused)
        tally = partial(tally_for, chosen)
        parts.append(score(own, grids, models, labellings, tally, "Cross-validating"))
        for level, labels in zip(level_of[chosen], splits.partitions[chosen], strict=True):
            rows = np.flatnonzero(labels >= splits.forward)
            for response, y in enumerate(own.Y.T):
                known = own.weights[rows] * ~np.isnan(y[rows])
                counts[response, level] += np.bincount(splits.blocks[rows], known, shape[1])
    sums = reduce(Errors.plus, parts)

    def by_level(values: Array) -> Array:
        return values.reshape(*values.shape[:2], *shape) / repeats

    return HeldOutLosses(
        names,
        levels,
        xr.Variable(("candidate", "response", "level", "block"), by_level(sums.loss)),
        by_level(sums.squares).sum(axis=-1),
        by_level(sums.residuals).sum(axis=-1),
        counts / repeats,
    )
