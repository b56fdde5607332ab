"""What the selection steps share: their options, and the inner folds of each training set."""

from typing import Any

import numpy as np
from pydantic import Field

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.selection.trials import Trials
from plsflow.preprocessing.steps import SelectionStep
from plsflow.solvers.arrays import Index, Mask, spans
from plsflow.solvers.engine import Batch
from plsflow.solvers.threads import in_parallel

_FEWEST_UNITS = 3
_PART_CELLS = 1_000_000


class Search(SelectionStep):
    """The batch's own count of components is ignored.

    That is the largest count in cross-validation but the chosen one in the final fit, and both
    must select alike.
    """

    components: int | None = Field(None, ge=1, le=500)
    """The trial models' count of components. By default the inner folds choose it."""
    max_components: int = Field(10, ge=1, le=500)
    """The most components that the inner folds may choose."""
    folds: int = Field(5, ge=2, le=1000)
    """The number of inner folds."""

    def choose(self, trials: Trials) -> Mask:
        """The kept variables (fold, variable): some of those offered, and never none."""
        raise NotImplementedError

    def cells_per_fold(self, samples: int, variables: int) -> int:
        """About how many values a fold's search holds, which decides how many run together."""
        return (self.folds + 1) * (self.components or self.max_components) * (samples + variables)

    def shown_options(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def keep(self, batch: Batch, axis: Axis, units: Index) -> Mask:
        counts = range(self.components or 1, (self.components or self.max_components) + 1)
        # A training set too small to divide has no grounds to drop anything.
        kept = np.ones((len(batch.folds), len(axis)), dtype=bool)

        def search(span: slice) -> None:
            folds = np.arange(span.start, span.stop)
            ranks = _unit_ranks(batch.folds.training_weights(folds) > 0, units)
            available = ranks.max(axis=1) + 1
            sizes = np.minimum(available, self.folds) * (available >= _FEWEST_UNITS)
            for size in np.unique(sizes[sizes > 0]):
                alike = sizes == size
                trials = Trials.of(batch, folds[alike], ranks[alike] % size, counts)
                kept[folds[alike]] = self.choose(trials)

        cells = self.cells_per_fold(*batch.x.raw.shape)
        in_parallel(search, spans(len(kept), _PART_CELLS // cells))
        return kept


def _unit_ranks(training: Mask, units: Index) -> Index:
    """Number each fold's units from 0, counting its training rows (fold, sample) alone."""
    present = np.zeros((len(training), units.max() + 1), dtype=bool)
    folds, rows = np.nonzero(training)
    present[folds, units[rows]] = True
    ranks: Index = np.cumsum(present, axis=1) - 1
    return ranks[:, units]
