"""Forward interval PLS."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Mask, spans

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_PART_CELLS = 1_000_000


class Intervals(Search):
    """Cut the variables into runs of neighbours, and add the run that helps most, one by one."""

    name = "select_intervals"
    intervals: int = Field(20, ge=2, le=1000)
    """The number of equally long runs."""
    top: int | None = Field(None, ge=1)
    """Keep this many runs. By default, runs are added while each lowers the error."""

    def choose(self, trials: Trials) -> Mask:
        folds, variables = trials.offered.shape
        count = min(self.intervals, variables)
        runs = np.arange(variables) * count // variables == np.arange(count)[:, None]
        untried = runs & trials.offered[:, None]
        kept, lowest = np.zeros_like(trials.offered), np.full(folds, np.inf)
        growing = np.arange(folds)
        for _ in range(self.top or count):
            growing = growing[untried[growing].any(axis=(1, 2))]
            if not len(growing):
                break
            inner = trials.part(growing, sets=slice(1, None))
            errors = _errors_with_each(inner, kept[growing], untried[growing])
            best, error = first_lowest(errors), errors.min(axis=-1)
            if not self.top:
                helps = error < _WORTH_ADDING * lowest[growing]
                growing, best, error = growing[helps], best[helps], error[helps]
            kept[growing] |= untried[growing, best]
            untried[growing, best], lowest[growing] = False, error
        return kept


def _errors_with_each(trials: Trials, kept: Mask, runs: Mask) -> Array:
    """The PRESS (fold, run) once a run (fold, run, variable) is added. Infinite for empty runs."""
    subsets = (kept[:, None] | runs)[:, :, None]
    folds, sets, samples = trials.weights.shape
    width = int(subsets.sum(axis=-1).max())
    cells = folds * (samples * width + sets * trials.counts[-1] * (samples + width))
    errors = [trials.fit(subsets[:, s]).press for s in spans(runs.shape[1], _PART_CELLS // cells)]
    return np.where(runs.any(axis=-1), np.hstack(errors), np.inf)
