"""Sum every candidate's errors over cells of rows. Fitting and cross-validation both do that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from plsflow.analysis.candidates import Entrant, Errors, errors, for_each
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.study import Study, Task
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine import Folds


@dataclass(frozen=True)
class Tally:
    """Folds, and the cells into which their evaluated rows are summed. A row may be in several."""

    folds: Folds
    entries: Index
    starts: Index
    filled: Index
    size: int
    final: Index | None = None

    @classmethod
    def of(cls, folds: Folds, entries: Index, cells: Index, size: int) -> "Tally":
        order = np.argsort(cells, kind="stable")
        filled, starts = np.unique(cells[order], return_index=True)
        return cls(folds, entries[order], starts, filled, size)

    def sums(self, values: Array) -> Array:
        """From (..., evaluated row) to (..., cell)."""
        sums = np.zeros((*values.shape[:-1], self.size))
        sums[..., self.filled] = np.add.reduceat(
            values.take(self.entries, axis=-1), self.starts, axis=-1
        )
        return sums


def score(
    study: Study,
    field: list[Entrant],
    options: ModelOptions,
    labellings: Sequence[Index],
    tally_for: Callable[[Index, Array], Tally],
    doing: str,
) -> Errors:
    """Sums as (candidate, response, cell), the mean first.

    `tally_for` takes the rows' origins and weights. No labelling may differ within a cell or fold.
    """
    uncondensed = cache(lambda: tally_for(np.arange(len(study.Y)), study.weights))

    def summed(task: Task, entrant: Entrant) -> list[list[Array]]:
        rows = entrant.rows(study, task, task.responses(study.Y).values, labellings)
        tally = tally_for(rows.origin, rows.weights) if rows.condensed else uncondensed()
        setting = entrant.setting(study, rows, options)
        sums, mean = [], entrant is field[0]
        for own in errors(task, rows.Y, tally.folds, setting, entrant.counts, mean, tally.final):
            loss = tally.sums(own.loss)
            squares = loss if own.squares is own.loss else tally.sums(own.squares)
            sums.append([loss, squares, tally.sums(own.residuals)])
        return sums

    parts = []
    for task in study.tasks:
        sums = [own for entrant in for_each(field, partial(summed, task), doing) for own in entrant]
        parts.append([np.concatenate(kind) for kind in zip(*sums, strict=True)])
    order = np.argsort([place for task in study.tasks for place in task.places])
    return Errors(*(np.concatenate(kind, axis=1)[:, order] for kind in zip(*parts, strict=True)))
