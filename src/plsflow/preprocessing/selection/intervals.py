"""Forward interval PLS."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.run_kernels import RunKernels
from plsflow.preprocessing.selection.run_products import RunProducts
from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Index, Mask, spans
from plsflow.solvers.pls_gram import AMPLIFICATION, GUARD

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_PART_CELLS = 1_000_000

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
        kept, lowest = np.zeros_like(trials.offered), np.full(folds, np.inf)
        growing, trials = np.arange(folds), trials.part(sets=slice(1, None))
        chosen: Index = np.zeros((folds, 0), dtype=np.intp)
        shortcut: Shortcut = None
        for _ in range(min(self.top or count, count)):
            shortcut = _for_next_round(shortcut, trials, runs, chosen)
            untried = runs & (trials.offered & ~kept[growing])[:, None]
            errors = _press(shortcut, trials, kept[growing], untried)
            best, error = first_lowest(errors), errors.min(axis=-1)
            helps = error < (np.inf if self.top else _WORTH_ADDING * lowest[growing])
            growing, best, trials = growing[helps], best[helps], trials.part(helps)
            kept[growing] |= untried[helps, best]
            lowest[growing], chosen = error[helps], np.column_stack([chosen[helps], best])
            if not len(growing):
                break
            if shortcut and not helps.all():
                shortcut.narrow(helps)
        return kept


def _for_next_round(last: Shortcut, trials: Trials, runs: Mask, chosen: Index) -> Shortcut:
    """The first shortcut that suits, with the `chosen` runs (fold, round) in it."""
    width, size = int(runs.sum(axis=1).max()), chosen.shape[1] + 1
    kinds = (RunKernels,) if isinstance(last, RunKernels) else (RunProducts, RunKernels)
    kind = next((kind for kind in kinds if kind.suit(trials, width, size)), None)
    if kind is None:
        return None
    shortcut = last if isinstance(last, kind) else kind(trials, runs)
    for run in chosen.T[-1:] if shortcut is last else chosen.T:
        shortcut.add(trials, run)
    return shortcut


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
    parts = spans(subsets.shape[1], _PART_CELLS // cells)
    return np.hstack([trials.fit(subsets[:, part, None]).press for part in parts])
