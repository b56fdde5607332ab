"""Forward interval PLS."""

from functools import partial

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.interval_products import IntervalProducts
from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Mask, spans
from plsflow.solvers.pls_gram import AMPLIFICATION, GUARD

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_PART_CELLS = 1_000_000


class Intervals(Search):
    """Cut the variables into intervals, and add the one that helps most, round by round."""

    name = "select_intervals"
    intervals: int = Field(20, ge=2, le=1000)
    """The number of equally long intervals."""
    top: int | None = Field(None, ge=1)
    """Keep this many intervals. By default, intervals are added while each lowers the error."""

    def choose(self, trials: Trials) -> Mask:
        folds, variables = trials.offered.shape
        count = min(self.intervals, variables)
        intervals = np.arange(variables) * count // variables == np.arange(count)[:, None]
        kept, lowest = np.zeros_like(trials.offered), np.full(folds, np.inf)
        growing, trials = np.arange(folds), trials.part(sets=slice(1, None))
        suits = partial(IntervalProducts.suit, width=int(intervals.sum(axis=1).max()))
        shortcut = IntervalProducts(trials, intervals) if suits(trials, intervals=1) else None
        for size in range(1, min(self.top or count, count) + 1):
            untried = intervals & (trials.offered & ~kept[growing])[:, None]
            errors = _press(shortcut, trials, kept[growing], untried)
            best, error = first_lowest(errors), errors.min(axis=-1)
            helps = error < (np.inf if self.top else _WORTH_ADDING * lowest[growing])
            growing, best, trials = growing[helps], best[helps], trials.part(helps)
            kept[growing] |= untried[helps, best]
            lowest[growing] = error[helps]
            if not len(growing):
                break
            if shortcut and suits(trials, intervals=size + 1):
                shortcut.narrow(helps)
                shortcut.add(trials, best)
            else:
                shortcut = None
        return kept


def _press(shortcut: IntervalProducts | None, trials: Trials, kept: Mask, untried: Mask) -> Array:
    """The PRESS (fold, interval), exact where it may be the lowest, and infinite if empty."""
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
