"""Cross-validate every candidate, for the final choice and inside each outer fold."""

from dataclasses import replace

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import candidate_coordinates, entrants
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.scoring import Tally, score
from plsflow.analysis.split import Splits
from plsflow.analysis.study import Study
from plsflow.solvers.arrays import Array, Index
from plsflow.validation.partitions import Schedule


def validate(
    data: xr.Dataset,
    splits: xr.Dataset,
    preprocessed: xr.DataTree,
    svd: xr.DataTree,
    models: ModelOptions,
) -> xr.Dataset:
    """Losses by candidate, response, level and block, averaged over the repeats."""
    study = Study(data)
    plan, field = Splits.of(splits, study.train), entrants(study, preprocessed, svd, models)
    if not field or not len(plan.partitions):
        return xr.Dataset()
    levels, level_of = np.unique(plan.levels, return_inverse=True)
    shape, repeats = (len(levels), int(plan.blocks.max()) + 1), np.count_nonzero(plan.levels == 0)

    def tally_for(origin: Index, weights: Array) -> Tally:
        schedule = Schedule.of(plan.partitions[:, origin], weights, plan.forward)
        partition, row = np.nonzero(schedule.entries >= 0)
        cells = level_of[partition] * shape[1] + plan.blocks[origin][row]
        entries = schedule.entries[partition, row]
        tally = Tally.of(schedule.folds, entries, cells, shape[0] * shape[1])
        return replace(tally, final=row[partition == 0])

    labellings = [*plan.partitions, plan.blocks]
    sums = score(study, field, models, labellings, tally_for, "Cross-validating")
    counts = np.zeros((len(study.names), *shape))
    for level, labels in zip(level_of, plan.partitions, strict=True):
        rows = np.flatnonzero(labels >= plan.forward)
        for response, y in enumerate(study.Y.T):
            known = study.weights[rows] * ~np.isnan(y[rows])
            counts[response, level] += np.bincount(plan.blocks[rows], known, shape[1])

    def by_level(values: Array) -> Array:
        return values.reshape(*values.shape[:2], *shape) / repeats

    variables = {
        "loss": (("candidate", "response", "level", "block"), by_level(sums.loss)),
        "press": (("candidate", "response", "level"), by_level(sums.squares).sum(axis=-1)),
        "residual_sum": (("candidate", "response", "level"), by_level(sums.residuals).sum(axis=-1)),
        "count": (("response", "level", "block"), counts / repeats),
    }
    coordinates = {"response": study.names, "level": levels, **candidate_coordinates(field, models)}
    return xr.Dataset(variables, coordinates)
