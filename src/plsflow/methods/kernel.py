"""Kernel ridge regression, on the predictors or on their PLS scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import ClassVar

import numpy as np

from plsflow.methods.interface import Blend, Method, Params, Regressor, Size
from plsflow.solvers import kernel
from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, kernel_paths

# No kernel counts as simpler than a linear model of so many components.
_LEAST_COMPLEXITY = 20


class KernelRidge(kernel.Kernel, Regressor):
    @property
    def holds_samples(self) -> bool:
        return True

    def sensitivity(self, X: Array) -> Array:
        return np.asarray(np.linalg.norm(self.gradients(X), axis=(0, 2)))


def params_of(settings: Sequence[kernel.Setting]) -> list[Params]:
    """Options that are 0, and so not in use, are left out."""
    options = (tuple((k, v) for k, v in asdict(own).items() if v) for own in settings)
    return [
        Params(None, _LEAST_COMPLEXITY + own.complexity, chosen)
        for own, chosen in zip(settings, options, strict=True)
    ]


def _settings(grid: Sequence[Params]) -> list[kernel.Setting]:
    return [kernel.Setting(**params.keywords) for params in grid]


@dataclass(frozen=True)
class KernelMethod(Method):
    on_scores: bool = False

    tunes: ClassVar[bool] = True

    def grid(self, size: Size) -> list[Params]:
        if self.on_scores:
            return params_of(kernel.score_grid(size.samples, size.rank))
        return params_of(kernel.grid(size.samples, refitted=size.learns))

    def fit(self, training: Training, params: Params) -> KernelRidge:
        return self.blend(training, ((params, 1.0),))

    def blend(self, training: Training, blend: Blend) -> KernelRidge:
        grid, shares = zip(*blend, strict=True)
        return KernelRidge(**vars(kernel.blend(training, _settings(grid), np.array(shares))))

    def held_out(self, batch: Batch, grid: Sequence[Params], gaps: bool) -> Array:
        own = replace(batch, joint=batch.joint if self.joint else 1)
        return kernel_paths.held_out(own, _settings(grid))


KERNEL = KernelMethod("kernel", "kernel ridge", has_components=False)
KERNEL_ON_SCORES = KernelMethod(
    "kernel_scores", "kernel ridge on PLS scores", True, has_components=False
)
