"""Forward interval PLS."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.run_kernels import RunKernels
from plsflow.preprocessing.selection.run_products import RunProducts
from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Mask, spans
from plsflow.solvers.pls_gram import AMPLIFICATION, GUARD

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_CACHED_CELLS = 1_000_000

Shortcut = RunKernels | RunProducts | None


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
        width, most = int(runs.sum(axis=1).max()), min(self.top or count, count)
        kept, lowest = np.zeros_like(trials.offered), np.full(folds, np.inf)
        growing, trials = np.arange(folds), trials.part(sets=slice(1, None))
        suitable = (kind for kind in (RunKernels, RunProducts) if kind.suit(trials, width, 1))
        shortcut: Shortcut = next((kind(trials, runs) for kind in suitable), None)
        for size in range(1, most + 1):
            untried = runs & (trials.offered & ~kept[growing])[:, None]
            errors = _press(shortcut, trials, kept[growing], untried)
            best, error = first_lowest(errors), errors.min(axis=-1)
            helps = error < (np.inf if self.top else _WORTH_ADDING * lowest[growing])
            growing, best, trials = growing[helps], best[helps], trials.part(helps)
            kept[growing] |= untried[helps, best]
            lowest[growing] = error[helps]
            if not len(growing) or size == most:
                break
            if shortcut and shortcut.suit(trials, width, size + 1):
                if not helps.all():
                    shortcut.narrow(helps)
                shortcut.add(trials, best)
            else:
                shortcut = None
        return kept


def _press(shortcut: Shortcut, trials: Trials, kept: Mask, untried: Mask) -> Array:
    """The PRESS (fold, run), exact wherever it may be the lowest. An empty run's is infinite."""
    empty = np.asarray(~untried.any(axis=-1))
    errors, loss = np.full(empty.shape, np.nan), np.full(empty.shape, np.nan)
    if shortcut:
        places = np.arange(len(empty))[:, None], shortcut.order
        errors[places], loss[places] = shortcut.press(trials)
    errors[empty], loss[empty] = np.inf, 0
    # A trial that has lost digits need not be redone if it is clearly beaten.
    with np.errstate(invalid="ignore"):
        roots = np.sqrt(errors)
        margin = AMPLIFICATION * loss * (roots + trials.y_length()[:, None])
        beaten = roots - margin > np.fmin.reduce(roots + margin, axis=-1, keepdims=True)
    doubtful = np.flatnonzero(~((loss < GUARD) | beaten).all(axis=0))
    if len(doubtful):
        errors[:, doubtful] = _from_rows(trials, kept[:, None] | untried[:, doubtful])
        errors[empty] = np.inf
    return errors


def _from_rows(trials: Trials, subsets: Mask) -> Array:
    """The PRESS (fold, subset) in the stable form."""
    (folds, sets, samples), width = trials.weights.shape, int(subsets.sum(axis=-1).max())
    cells = folds * (samples * width + sets * trials.counts[-1] * (samples + width))
    parts = spans(subsets.shape[1], _CACHED_CELLS // cells)
    return np.hstack([trials.fit(subsets[:, part, None]).press for part in parts])
