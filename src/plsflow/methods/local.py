"""Locally weighted PLS."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import ClassVar

import numpy as np

from plsflow.methods.interface import Blend, Method, Params, Regressor, Size
from plsflow.solvers import local
from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, local_paths

# Choosing the neighbours is worth about so many components.
_LEAST_COMPLEXITY = 10


class LocalPls(local.Local, Regressor):
    @property
    def holds_samples(self) -> bool:
        return True


def _settings(grid: Sequence[Params]) -> list[local.Setting]:
    return [local.Setting(**params.keywords) for params in grid]


class LocalMethod(Method):
    tunes: ClassVar[bool] = True

    def grid(self, size: Size) -> list[Params]:
        return [
            Params(None, _LEAST_COMPLEXITY + own.complexity, tuple(asdict(own).items()))
            for own in local.grid(size.samples, max(size.rank, 1))
        ]

    def fit(self, training: Training, params: Params) -> LocalPls:
        return self.blend(training, ((params, 1.0),))

    def blend(self, training: Training, blend: Blend) -> LocalPls:
        grid, shares = zip(*blend, strict=True)
        return LocalPls(**vars(local.blend(training, _settings(grid), np.array(shares))))

    def held_out(self, batch: Batch, grid: Sequence[Params], gaps: bool) -> Array:
        own = replace(batch, joint=batch.joint if self.joint else 1)
        return local_paths.held_out(own, _settings(grid))


LOCAL = LocalMethod("local", "local PLS", has_components=False)
