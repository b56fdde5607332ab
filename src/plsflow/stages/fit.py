"""Fit every candidate to all training rows, for its calibration error."""

from functools import partial

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import CandidateList, VariantGrid, the_mean, variant_grids
from plsflow.analysis.losses import TrainingErrors
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.scoring import Sums, Tally, for_each, score_grid
from plsflow.models.data import TrainingSet
from plsflow.solvers.engine import Folds


def fit(
    data: xr.Dataset, preprocessed: xr.DataTree, svd: xr.DataTree, models: ModelOptions
) -> TrainingErrors:
    samples = Samples(data)
    grids, names = variant_grids(samples, preprocessed, svd, models), np.array(samples.names, str)
    offered = (candidate for grid in grids for candidate in grid.candidates(models))
    candidates = CandidateList.of([the_mean(models), *offered])
    if not grids:
        return TrainingErrors(candidates, names, np.empty((1, 0)), np.empty((1, 0)))

    def one_fold(training: TrainingSet) -> Tally:
        rows = np.arange(len(training.origin))
        return Tally.of(Folds.whole(training.data.weights), rows, rows * 0, np.arange(2))

    def work(own: ResponseSet, grid: VariantGrid) -> list[Sums]:
        return score_grid(samples, own, grid, models, [], one_fold, mean=grid is grids[0])

    by_set = (for_each(grids, partial(work, own), "Fitting") for own in samples.response_sets)
    sums = Sums.joined(samples, [[one for grid in found for one in grid] for found in by_set])
    counts = samples.weights @ ~np.isnan(samples.Y)
    return TrainingErrors(candidates, names, sums.loss[..., 0] / counts, sums.squares[..., 0])
