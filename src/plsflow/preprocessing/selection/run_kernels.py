"""Trials that each add one run of variables to those kept, solved from the rows' inner products."""

from functools import partial

import numpy as np

from plsflow.preprocessing.selection.trials import MOST_CELLS, Trials, packed
from plsflow.solvers.arrays import EPS, Array, Index, Mask, spans
from plsflow.solvers.pls_kernel import kernel_pls
from plsflow.solvers.threads import in_parallel, workers

_FEWEST_CELLS_TO_SHARE = 300_000
# A part's columns should stay in the cache, but its product with the kept ones needs some width.
_PART_CELLS, _FEWEST_IN_A_PART = 1_200_000, 5


class RunKernels:
    """For long runs. A trial's XX' is the sum of its runs' XX'.

    `order` names the runs that some fold may still add. For each there are `columns` (run,
    variable, sample), `scale` (run, fold, set, variable) unless it is 1 throughout, and `own`, its
    XX', if that is the quicker to multiply by. `kept` (fold, set or 1, ..., sample) holds the
    chosen runs' scaled columns or, once those are many, their XX'.
    """

    @staticmethod
    def suit(trials: Trials, width: int, runs: int) -> bool:
        """Whether trials of this many runs of `width` variables fit the memory."""
        folds, sets, samples = trials.weights.shape
        copies = folds * (sets if _is_scaled(trials) else 1)
        return bool(copies * samples * min(samples, width * runs) <= MOST_CELLS)

    def __init__(self, trials: Trials, runs: Mask) -> None:
        """`runs` is (run, variable)."""
        places, real = packed(runs)
        self.order: Index = np.arange(len(runs))
        self.columns = trials.columns[places]
        self.columns[~real] = 0
        scale, scaled = trials.multipliers * trials.offered[:, None], _is_scaled(trials)
        self.scale = np.moveaxis(scale[..., places], 2, 0).copy() if scaled else None
        shared = not scaled and 2 * places.shape[1] > len(trials.y)
        self.own = self.columns.mT @ self.columns if shared else None
        squares = np.tensordot(trials.weights, np.square(self.columns), (2, 2))
        if scaled:
            squares *= scale[..., places] ** 2
        self.rounding = EPS * squares.sum(axis=-1) + trials.noise[..., places].max(axis=-1) ** 2
        self.kept: Array = np.zeros((len(scale), scale.shape[1] if scaled else 1, 0, len(trials.y)))
        self.squared = False

    def narrow(self, folds: Mask) -> None:
        self.rounding, self.kept = self.rounding[folds], self.kept[folds]
        self.scale = None if self.scale is None else self.scale[:, folds]

    def add(self, trials: Trials, run: Index) -> None:
        """Choose one more run in each fold."""
        folds, place = np.arange(len(run)), np.searchsorted(self.order, run)
        columns = self.columns[place, None]
        if self.scale is not None:
            columns = columns * self.scale[place, folds, ..., None]
        if self.squared:
            self.kept += columns.mT @ columns if self.own is None else self.own[place, None]
        else:
            kept = np.concatenate([self.kept, columns], axis=2)
            self.squared = 2 * kept.shape[2] > kept.shape[3]
            self.kept = kept.mT @ kept if self.squared else kept
        self.rounding += self.rounding[folds, :, place, None]
        if (run == run[0]).all():
            others = self.order != run[0]
            self.order, self.rounding = self.order[others], self.rounding[..., others]
            self.columns = self.columns[others]
            self.scale = None if self.scale is None else self.scale[others]
            self.own = None if self.own is None else self.own[others]

    def press(self, trials: Trials) -> tuple[Array, Array]:
        """The PRESS (fold, run) in `order`, and the relative error that rounding may cause."""
        threads = workers() if self.columns.size > _FEWEST_CELLS_TO_SHARE else 1
        cached = max(_PART_CELLS // self.columns[0].size, _FEWEST_IN_A_PART)
        parts = spans(len(self.order), min(-(-len(self.order) // threads), cached))
        errors, losses = zip(*in_parallel(partial(self._solve, trials), parts), strict=True)
        return np.hstack(errors), np.hstack(losses)

    def _solve(self, trials: Trials, runs: slice) -> tuple[Array, Array]:
        columns = self.columns[runs]
        metric = None if self.scale is None else self.scale[runs] ** 2

        def kernel_times(vectors: Array) -> Array:
            by_run = vectors.reshape(-1, *vectors.shape[2:]).swapaxes(0, 1)
            product = np.empty_like(by_run)
            if self.own is not None:
                np.matmul(by_run, self.own[runs], out=product)
            else:
                directions = by_run @ columns.mT
                if metric is not None:
                    directions *= metric.reshape(directions.shape)
                np.matmul(directions, columns, out=product)
            product = product.swapaxes(0, 1).reshape(vectors.shape)
            if self.kept.size:
                left = vectors.reshape(*self.kept.shape[:2], -1, vectors.shape[-1])
                left = left if self.squared else left @ self.kept.mT
                product += (left @ self.kept).reshape(vectors.shape)
            return product

        y = np.repeat((trials.y - trials.y_mean)[:, :, None], len(columns), axis=2)
        most = min(trials.counts[-1], len(trials.y))
        with np.errstate(all="ignore"):
            scores, loadings, gain = kernel_pls(kernel_times, y, trials.weights[:, :, None], most)
            errors = trials.errors(trials.of_judged(scores.swapaxes(1, 2)), loadings.swapaxes(1, 2))
            return errors.min(axis=-1), (gain * self.rounding[..., runs]).max(axis=1)


def _is_scaled(trials: Trials) -> bool:
    """A column that is constant in a set gets no weight there, whatever its multiplier."""
    scale = trials.multipliers * trials.offered[:, None]
    return bool(((scale != 1) & (trials.lengths > 0)).any())
