"""Fit every candidate to all training rows, for its calibration error."""

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import candidate_coordinates, entrants
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.scoring import Tally, score
from plsflow.analysis.study import Study
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine import Folds, RowSets


def calibrate(
    data: xr.Dataset, preprocessed: xr.DataTree, svd: xr.DataTree, models: ModelOptions
) -> xr.Dataset:
    study = Study(data)
    field = entrants(study, preprocessed, svd, models)
    if not field:
        return xr.Dataset()

    def one_fold(origin: Index, weights: Array) -> Tally:
        rows = np.arange(len(origin))
        folds = Folds(weights, RowSets.of([rows[:0]]), RowSets.of([rows]))
        return Tally.of(folds, rows, rows * 0, 1)

    sums = score(study, field, models, [], one_fold, "Fitting")
    counts = study.weights @ ~np.isnan(study.Y)
    variables = {
        "fit_loss": (("candidate", "response"), sums.loss[..., 0] / counts),
        "fit_squares": (("candidate", "response"), sums.squares[..., 0]),
    }
    return xr.Dataset(variables, {"response": study.names, **candidate_coordinates(field, models)})
