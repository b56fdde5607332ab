"""Pick a method's settings from its training rows, where no search has picked them."""

from dataclasses import replace

import numpy as np

from plsflow.methods.interface import Method, Params, Size
from plsflow.models.units import shuffled
from plsflow.solvers.arrays import Index
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets

_FOLDS = 10
# Of more independent samples than this, only some folds are held out.
_ENOUGH_TO_JUDGE = 500


def tuned(method: Method, training: Training, units: Index) -> Params:
    """Those with the lowest cross-validated error, for all the columns of Y together."""
    rows = np.flatnonzero(training.weights)
    Z, Y, weights = training.Z[rows], training.Y[rows], training.weights[rows]
    labels = shuffled(units[rows], 0) % _FOLDS
    grid = method.grid(Size(len(rows), min(Z.shape), Y.shape[1], 1))
    if not labels.any():
        return grid[0]
    needed = -(-_FOLDS * _ENOUGH_TO_JUDGE // len(np.unique(units[rows])))
    sets = RowSets.of([np.flatnonzero(labels == fold) for fold in np.unique(labels)[:needed]])
    batch = Batch(Columns(Z), Columns(Y), Folds(weights, sets, sets), 1, joint=Y.shape[1])
    residuals = replace(method, joint=True).held_out(batch, grid, False) - Y[sets.rows].T
    press = np.nan_to_num((residuals**2 @ weights[sets.rows]).sum(axis=1), nan=np.inf)
    return grid[int(np.argmax(press <= press.min() * (1 + 1e-7)))]
