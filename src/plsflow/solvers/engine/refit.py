"""One fold solved alone: for methods with no batched form, and when a guard distrusts one."""

from dataclasses import replace

import numpy as np

from plsflow.solvers.arrays import Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.engine.batch import Batch
from plsflow.solvers.nipals import scores_with_gaps
from plsflow.solvers.solver import Solver


def predict(batch: Batch, method: Solver, fold: int, out: Array) -> None:
    weights = batch.folds.weights_of(fold)
    rows, evaluated = np.flatnonzero(weights), batch.folds.evaluated
    # The evaluated rows ride along without weight, and so are centred to the last digit.
    both = np.concatenate([rows, evaluated[fold]])
    X, Y = batch.x.raw[both], batch.y.raw[both]
    weights = np.concatenate([weights[rows], np.zeros(len(both) - len(rows))])
    width = batch.joint if method.joint or method.per_response else Y.shape[1]
    for first in range(0, Y.shape[1], width):
        columns = slice(first, first + width)
        training = Training.of(X, Y[:, columns], weights, batch.rescale_of(fold), batch.scale_y)
        training = replace(training, inherited=batch.x.inherited)
        solution, Z = method.solve(training, batch.components), training.Z[len(rows) :]
        if (factors := solution.factors) and np.isnan(Z).any():
            scores = scores_with_gaps(Z, factors.x_weights, factors.x_loadings)
            predictions = np.cumsum(factors.y_loadings[..., None] * scores.T[:, None], axis=0)
        elif factors and method.family:
            scores = factors.x_rotations @ Z.T
            predictions = np.cumsum(factors.y_loadings[..., None] * scores[:, None], axis=0)
        else:
            predictions = solution.coefficients.mT @ Z.T
        unscaled = predictions * reciprocal(training.y_scale)[:, None] + training.y.mean[:, None]
        out[:, columns, evaluated.span(fold)] = unscaled
