"""A batch's folds, one at a time, as the solvers of single models take them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plsflow.solvers.centring import Training
from plsflow.solvers.engine.batch import Batch


def training_sets(batch: Batch, fold: int, width: int) -> Iterator[tuple[slice, Training]]:
    """The fold's training rows with `width` columns of Y at a time, and which columns."""

    weights = batch.folds.weights_of(fold)
    rows = np.flatnonzero(weights)
    X, Y = batch.x.raw[rows], batch.y.raw[rows]
    for first in range(0, Y.shape[1], width):
        columns = slice(first, first + width)
        training = Training.of(
            X, Y[:, columns], weights[rows], batch.rescale_of(fold), batch.scale_y
        )
        yield columns, replace(training, inherited=batch.x.inherited)
