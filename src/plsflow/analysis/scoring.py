"""Sum every candidate's errors over cells of rows. Fitting and cross-validation both do that."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import numpy as np

from plsflow.analysis.candidates import VariantGrid
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.training import condensable, training_set
from plsflow.models.data import TrainingSet
from plsflow.models.responses import Responses
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine import Folds
from plsflow.solvers.threads import in_parallel
from plsflow.validation.errors import Errors, errors
from plsflow.validation.held_out import Search

Result = TypeVar("Result")

_log = logging.getLogger("plsflow")
# Variants run side by side only when each is too small to fill the threads, or the memory.
_SIDE_BY_SIDE_CELLS = range(100_000, 6_000_000)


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


def for_each(
    grids: list[VariantGrid], work: Callable[[VariantGrid], Result], doing: str
) -> list[Result]:
    def logged(number: int) -> Result:
        _log.info("%s: variant %d of %d", doing, number + 1, len(grids))
        return work(grids[number])

    if len(grids) > 1 and grids[0].variant.rows.X.size in _SIDE_BY_SIDE_CELLS:
        return in_parallel(logged, range(len(grids)))
    return [logged(number) for number in range(len(grids))]


def search_of(
    grid: VariantGrid,
    samples: Samples,
    responses: Responses,
    labellings: Iterable[Index],
    options: ModelOptions,
) -> tuple[Search, TrainingSet]:
    """One variant's candidates, and its rows. No labelling may differ within a condensed row."""
    tail, allowed = grid.chain.tail, labellings if condensable(responses, grid.grids) else None
    training = training_set(
        grid.variant.rows, tail, responses, samples.weights, samples.units, allowed
    )
    scores = None if grid.scores is None or training.condensed else grid.scores.values
    return Search(tail, grid.grids, options.scale_y, scores), training


def score(
    samples: Samples,
    grids: list[VariantGrid],
    options: ModelOptions,
    labellings: Sequence[Index],
    tally_for: Callable[[Index, Array], Tally],
    doing: str,
) -> Errors:
    """Sums as (candidate, response, cell), the mean first.

    `tally_for` takes the rows' origins and weights. No labelling may differ within a cell or fold.
    """
    uncondensed = cache(lambda: tally_for(np.arange(len(samples.Y)), samples.weights))

    def summed(own: ResponseSet, grid: VariantGrid) -> list[list[Array]]:
        search, training = search_of(grid, samples, own.responses(samples.Y), labellings, options)
        data, sums = training.data, []
        tally = tally_for(training.origin, data.weights) if training.condensed else uncondensed()
        for found in errors(search, data, own.width, tally.folds, grid is grids[0], tally.final):
            loss = tally.sums(found.loss)
            squares = loss if found.squares is found.loss else tally.sums(found.squares)
            sums.append([loss, squares, tally.sums(found.residuals)])
        return sums

    parts = []
    for own in samples.response_sets:
        sums = [method for grid in for_each(grids, partial(summed, own), doing) for method in grid]
        parts.append([np.concatenate(kind) for kind in zip(*sums, strict=True)])
    order = np.argsort([place for own in samples.response_sets for place in own.places])
    return Errors(*(np.concatenate(kind, axis=1)[:, order] for kind in zip(*parts, strict=True)))
