"""Forward interval PLS."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trial_grams import TrialGrams
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Index, Mask, spans
from plsflow.solvers.pls_gram import AMPLIFICATION, GUARD

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_PART_CELLS = 1_000_000
_MOST_GRAM_CELLS = 20_000_000


class Intervals(Search):
    """Cut the variables into intervals, and add the one that helps most, round by round."""

    name = "select_intervals"
    intervals: int = Field(20, ge=2, le=1000)
    """The number of equally long intervals."""
    top: int | None = Field(None, ge=1)
    """Keep this many intervals. By default, intervals are added while each lowers the error."""

    def cells_per_fold(self, samples: int, variables: int) -> int:
        # The Gram matrices are read only in small parts, and so need not fit the cache.
        grams = self._gram_cells(samples, variables) // 4
        return max(super().cells_per_fold(samples, variables), grams)

    def _gram_cells(self, samples: int, variables: int) -> int:
        """Of one fold's Gram matrices, or 0 if the trials are better solved without."""
        cells = self.folds * variables**2
        return cells if variables < 2 * samples and cells <= _MOST_GRAM_CELLS else 0

    def choose(self, trials: Trials) -> Mask:
        folds, variables = trials.offered.shape
        count = min(self.intervals, variables)
        intervals = np.arange(variables) * count // variables == np.arange(count)[:, None]
        kept, lowest = np.zeros_like(trials.offered), np.full(folds, np.inf)
        growing, trials = np.arange(folds), trials.part(sets=slice(1, None))
        grams = TrialGrams.of(trials) if self._gram_cells(len(trials.y), variables) else None
        for _ in range(min(self.top or count, count)):
            untried = intervals & (trials.offered & ~kept[growing])[:, None]
            errors = _press(grams, trials, kept[growing], untried)
            best, error = first_lowest(errors), errors.min(axis=-1)
            helps = error < (np.inf if self.top else _WORTH_ADDING * lowest[growing])
            growing, best, trials = growing[helps], best[helps], trials.part(helps)
            kept[growing] |= untried[helps, best]
            lowest[growing], grams = error[helps], grams.part(helps) if grams else None
            if not len(growing):
                break
        return kept


def _press(grams: TrialGrams | None, trials: Trials, kept: Mask, untried: Mask) -> Array:
    """The PRESS (fold, interval), exact where it may be the lowest, and infinite if empty."""
    subsets, empty = kept[:, None] | untried, np.asarray(~untried.any(axis=-1))
    errors, loss = np.full((2, *empty.shape), np.nan)
    with np.errstate(all="ignore"):
        if grams:
            for part in _parts(trials, subsets, ~empty):
                errors[:, part], loss[:, part] = grams.press(trials, subsets[:, part])
        errors[empty], loss[empty] = np.inf, 0
        # A trial that has lost digits need not be redone if it is clearly beaten.
        roots = np.sqrt(errors)
        margin = AMPLIFICATION * loss * (roots + trials.y_length()[:, None])
        beaten = roots - margin > np.fmin.reduce(roots + margin, axis=-1, keepdims=True)
    for part in _parts(trials, subsets, ~((loss < GUARD) | beaten)):
        errors[:, part] = trials.fit(subsets[:, part, None]).press
    press: Array = np.where(empty, np.inf, errors)
    return press


def _parts(trials: Trials, subsets: Mask, wanted: Mask) -> list[Index]:
    """The subsets that any fold wants, in groups that fit the cache."""
    (folds, sets, samples), width = trials.weights.shape, int(subsets.sum(axis=-1).max())
    cells = folds * (samples * width + sets * trials.counts[-1] * (samples + width))
    numbers = np.flatnonzero(wanted.any(axis=0))
    return [numbers[span] for span in spans(len(numbers), _PART_CELLS // cells)]
