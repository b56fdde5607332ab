"""The mean of the response: the model to beat."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from plsflow.methods.interface import Blend, Method, Params, Size
from plsflow.methods.linear import Linear
from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns

NO_COMPONENTS = Params(0, 0)


class Mean(Method):
    needs_sums_only: ClassVar[bool] = True
    domain_components: ClassVar[int] = 2

    def grid(self, size: Size) -> list[Params]:
        return [NO_COMPONENTS]

    def fit(self, training: Training, params: Params) -> Linear:
        slopes = np.zeros((len(training.x.mean), len(training.y.mean)))
        return Linear(slopes, training.x.mean, training.y.mean, None, None)

    def blend(self, training: Training, blend: Blend) -> Linear:
        return self.fit(training, NO_COMPONENTS)

    def held_out(self, batch: Batch, grid: Sequence[Params], gaps: bool) -> Array:
        folds, y = batch.folds, Columns(np.nan_to_num(batch.y.raw))
        means = folds.training_sums(y.shifted) / folds.training_sums(np.ones((len(y.raw), 1)))
        return np.repeat((means + y.shift).T, folds.evaluated.sizes, axis=1)[None]


MEAN = Mean("mean", "the mean", has_components=False, takes_gaps=True)
