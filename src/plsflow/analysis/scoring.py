"""Sum every candidate's errors over cells of rows. Fitting and cross-validation both do that."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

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

_log = logging.getLogger("plsflow")
# Variants run side by side only when each is too small to fill the threads, or the memory.
_SIDE_BY_SIDE_CELLS = range(100_000, 6_000_000)


@dataclass(frozen=True)
class Tally:
    """Folds, and the cells into which their evaluated rows are summed. A row may be in several.

    Level k has the cells from edges[k] to edges[k + 1]. `final` and `kept` are as in `errors`.
    """

    folds: Folds
    entries: Index
    starts: Index
    filled: Index
    edges: Index
    final: Index | None = None
    kept: Index | None = None

    @classmethod
    def of(cls, folds: Folds, entries: Index, cells: Index, edges: Index) -> Tally:
        order = np.argsort(cells, kind="stable")
        filled, starts = np.unique(cells[order], return_index=True)
        return cls(folds, entries[order], starts, filled, edges)

    def by_cell(self, values: Array) -> Array:
        """From (..., evaluated row)."""
        sums = np.zeros((*values.shape[:-1], self.edges[-1]))
        sums[..., self.filled] = np.add.reduceat(
            values.take(self.entries, axis=-1), self.starts, axis=-1
        )
        return sums

    def by_level(self, by_cell: Array) -> Array:
        return np.stack([own.sum(axis=-1) for own in np.split(by_cell, self.edges[1:-1], -1)], -1)


@dataclass(frozen=True)
class Sums:
    """`Errors` as (candidate, response, level), but the loss by cell."""

    loss: Array
    squares: Array
    residuals: Array
    absolute: Array
    kept: Array | None = None

    @classmethod
    def of(cls, found: Errors, tally: Tally) -> Sums:
        loss = tally.by_cell(found.loss)
        squares = loss if found.squares is found.loss else tally.by_cell(found.squares)
        others = squares, tally.by_cell(found.residuals), tally.by_cell(found.absolute)
        squares, residuals, absolute = map(tally.by_level, others)
        return cls(loss, squares, residuals, absolute, found.kept)

    @property
    def arrays(self) -> list[Array]:
        return [self.loss, self.squares, self.residuals, self.absolute]

    @classmethod
    def joined(cls, samples: Samples, by_set: Sequence[Sequence[Sums]]) -> Sums:
        """From each response set's sums for each method."""
        stacked = [zip(*(own.arrays for own in parts), strict=True) for parts in by_set]
        kinds = zip(*stacked, strict=True)
        return cls(*(in_response_order(samples, [*map(np.concatenate, kind)]) for kind in kinds))


def in_response_order(samples: Samples, by_set: Sequence[Array]) -> Array:
    """Join each response set's array along the second axis."""
    if len(by_set) == 1:
        return by_set[0]
    order = np.argsort([place for own in samples.response_sets for place in own.places])
    return np.concatenate(by_set, axis=1)[:, order]


def for_each[Result](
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
    return Search(tail, grid.grids, options.scale_y, scores, logged=grid.logged), training


def score_grid(
    samples: Samples,
    own: ResponseSet,
    grid: VariantGrid,
    options: ModelOptions,
    labellings: Sequence[Index],
    tally_for: Callable[[TrainingSet], Tally],
    mean: bool,
    classify: bool = True,
) -> list[Sums]:
    """For the `mean` if asked, then for each method. No labelling may differ in a cell or fold."""
    search, training = search_of(grid, samples, own.responses(samples.Y), labellings, options)
    tally = tally_for(training)
    found = errors(
        search, training.data, own.width, tally.folds, mean, classify, tally.final, tally.kept
    )
    return [Sums.of(method, tally) for method in found]
