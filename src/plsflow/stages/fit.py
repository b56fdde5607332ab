"""Fit every candidate to all training rows, for its calibration error."""

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import CandidateList, the_mean, variant_grids
from plsflow.analysis.losses import TrainingErrors
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.scoring import Tally, score
from plsflow.solvers.arrays import Array, Index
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

    def one_fold(origin: Index, weights: Array) -> Tally:
        rows = np.arange(len(origin))
        return Tally.of(Folds.whole(weights), rows, rows * 0, 1)

    sums = score(samples, grids, models, [], one_fold, "Fitting")
    counts = samples.weights @ ~np.isnan(samples.Y)
    return TrainingErrors(candidates, names, sums.loss[..., 0] / counts, sums.squares[..., 0])
