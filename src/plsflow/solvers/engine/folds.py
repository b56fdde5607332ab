"""Training and evaluation sets over the rows of one X."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask


@dataclass(frozen=True)
class RowSets:
    """Sets of rows, end to end. Set f is rows[starts[f] : starts[f + 1]]."""

    rows: Index
    starts: Index

    @classmethod
    def of(cls, sets: Sequence[Index]) -> RowSets:
        return cls(np.concatenate(sets), np.cumsum([0, *map(len, sets)]))

    @classmethod
    def by_label(cls, labels: Index) -> RowSets:
        """One set for each of the labels 0, 1, 2 and so on."""
        sizes = np.bincount(labels)
        small = labels.astype(np.min_scalar_type(len(sizes)))  # sorted by radix
        return cls(np.argsort(small, kind="stable"), np.concatenate([[0], np.cumsum(sizes)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, fold: int) -> Index:
        return self.rows[self.span(fold)]

    def span(self, fold: int) -> slice:
        return slice(self.starts[fold], self.starts[fold + 1])

    @cached_property
    def sizes(self) -> Index:
        return np.diff(self.starts)

    def padded(self, folds: Index) -> tuple[Index, Mask]:
        """Positions in `rows` as (fold, longest set), and which of them are real."""
        sizes = self.sizes[folds, None]
        steps = np.arange(sizes.max())
        real = steps < sizes
        return np.where(real, self.starts[folds, None] + steps, 0), real


@dataclass(frozen=True)
class Folds:
    """Fold f trains with `weights` on all rows but left_out[f], and predicts evaluated[f]."""

    weights: Array
    left_out: RowSets
    evaluated: RowSets

    @classmethod
    def whole(cls, weights: Array) -> Folds:
        """One fold, which trains on all rows and evaluates them too."""
        rows = np.arange(len(weights))
        return cls(weights, RowSets.of([rows[:0]]), RowSets.of([rows]))

    def __len__(self) -> int:
        return len(self.left_out)

    def training_weights(self, folds: Index) -> Array:
        """As (fold, sample)."""
        weights = np.tile(self.weights, (len(folds), 1))
        positions, real = self.left_out.padded(folds)
        weights[np.nonzero(real)[0], self.left_out.rows[positions[real]]] = 0
        return weights

    def weights_of(self, fold: int) -> Array:
        weights = self.weights.copy()
        weights[self.left_out[fold]] = 0
        return weights

    def training_sums(self, values: Array) -> Array:
        """Each fold's weighted sums of values (sample, column), as (fold, column)."""
        weighted = values * self.weights[:, None]
        running = np.cumsum(weighted[self.left_out.rows], axis=0)
        running = np.concatenate([np.zeros((1, values.shape[1])), running])
        sums: Array = weighted.sum(axis=0) - np.diff(running[self.left_out.starts], axis=0)
        return sums

    def subset(self, folds: Iterable[int]) -> Folds:
        folds = list(folds)
        left_out, evaluated = (
            RowSets.of([sets[f] for f in folds]) for sets in (self.left_out, self.evaluated)
        )
        return Folds(self.weights, left_out, evaluated)

    def few_cells(self, most: int) -> bool:
        """Whether sums by cell pay: the folds are large, and made of at most `most` cells."""
        large = self.left_out.sizes.max() > 8 and len(self) < 500
        return bool(large and len(self.cells) <= min(most, 2 * len(self) + 2))

    def cells_left_out(self, fold: int) -> Index:
        return np.flatnonzero(np.bincount(self._cell_of_row[self.left_out[fold]]))

    @cached_property
    def cells(self) -> RowSets:
        """The rows in sets that no fold divides."""
        return RowSets.by_label(self._cell_of_row)

    @cached_property
    def _cell_of_row(self) -> Index:
        labels = np.zeros(len(self.weights), dtype=np.intp)
        for fold in range(len(self)):
            labels *= 2
            labels[self.left_out[fold]] += 1
            labels = (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
        return labels
