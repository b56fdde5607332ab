"""Held-out predictions for a whole batch of folds and responses at once."""

from dataclasses import replace

import numpy as np

from plsflow.solvers.arrays import Array
from plsflow.solvers.engine import linear_paths, pls_paths
from plsflow.solvers.engine.batch import Batch, Columns
from plsflow.solvers.engine.folds import Folds, RowSets
from plsflow.solvers.solver import Solver
from plsflow.solvers.threads import own_threads

__all__ = ["Batch", "Columns", "Folds", "RowSets", "held_out"]


@own_threads()
def held_out(batch: Batch, method: Solver, gaps: bool = False) -> Array:
    """Predictions (component, column of Y, evaluated row), with the folds' rows end to end.

    `gaps` says that X or Y has missing cells, which the method must then be able to skip.
    """
    samples, variables = batch.x.raw.shape
    count = batch.components if method.has_components else 1
    most = max(1, min(count, variables, samples - 1 - int(batch.folds.left_out.sizes.min())))
    batch = replace(batch, components=most, joint=batch.joint if method.joint else 1)
    predictions = np.empty((count, batch.y.raw.shape[1], len(batch.folds.evaluated.rows)))
    out = predictions[:most]
    if gaps or method.family is None:
        linear_paths.refit_each(batch, method, np.arange(len(batch.folds)), out)
    elif method.family == "pcr":
        linear_paths.pcr(batch, out)
    elif method.family == "mlr":
        linear_paths.mlr(batch, out)
    else:
        pls_paths.predict(batch, out, simpls=method.family == "simpls" and batch.joint > 1)
    predictions[most:] = out[-1]
    return predictions
