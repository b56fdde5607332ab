"""Forward interval PLS."""

import numpy as np
from pydantic import Field

from plsflow.preprocessing.selection.run_products import RunProducts
from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Trials, first_lowest
from plsflow.solvers.arrays import Array, Mask, spans

# A further interval must leave less than this share of the inner PRESS.
_WORTH_ADDING = 0.99
_CACHED_CELLS = 1_000_000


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
        products = RunProducts.of(trials, runs) if RunProducts.suit(trials, width) else None
        for size in range(1, most + 1):
            untried = runs & (trials.offered & ~kept[growing])[:, None]
            errors = products.errors(trials) if products else np.full(untried.shape[:2], np.nan)
            _complete(errors, trials, kept[growing], untried)
            best, error = first_lowest(errors), errors.min(axis=-1)
            helps = error < (np.inf if self.top else _WORTH_ADDING * lowest[growing])
            growing, best, trials = growing[helps], best[helps], trials.part(helps)
            kept[growing] |= untried[helps, best]
            lowest[growing] = error[helps]
            if not len(growing):
                break
            if products and size < most and RunProducts.suit(trials, width * (size + 1)):
                products = products.part(helps).adding(trials, best)
            else:
                products = None
        return kept


def _complete(errors: Array, trials: Trials, kept: Mask, untried: Mask) -> None:
    """Fill the gaps in the PRESS (fold, run) from the rows. It is infinite for an empty run."""
    empty, subsets = ~untried.any(axis=-1), (kept[:, None] | untried)[:, :, None]
    missing = np.flatnonzero((np.isnan(errors) & ~empty).any(axis=0))
    (folds, sets, samples), width = trials.weights.shape, int(subsets.sum(axis=-1).max())
    cells = folds * (samples * width + sets * trials.counts[-1] * (samples + width))
    for span in spans(len(missing), _CACHED_CELLS // cells):
        errors[:, missing[span]] = trials.fit(subsets[:, missing[span]]).press
    errors[empty] = np.inf
