"""Held-out predictions of locally weighted PLS. Each fold has its own scores and neighbours."""

from collections.abc import Sequence

import numpy as np

from plsflow.solvers import local
from plsflow.solvers.arrays import Array
from plsflow.solvers.engine.batch import Batch
from plsflow.solvers.engine.training_sets import training_sets


def held_out(batch: Batch, grid: Sequence[local.Setting]) -> Array:
    """Predictions (setting, column of Y, evaluated row), with a model for each target."""
    evaluated = batch.folds.evaluated
    out = np.empty((len(grid), batch.y.raw.shape[1], len(evaluated.rows)))
    for fold in range(len(evaluated)):
        X = batch.x.raw[evaluated[fold]]
        for columns, training in training_sets(batch, fold, batch.joint):
            model = local.blend(training, grid, np.full(len(grid), 1 / len(grid)))
            out[:, columns, evaluated.span(fold)] = model.predict_each(X, grid).mT
    return out
