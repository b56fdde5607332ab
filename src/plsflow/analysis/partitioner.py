"""The partitions of one validation scheme: for the final choice, and nested inside it."""

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.options import FoldOptions
from plsflow.analysis.study import strata
from plsflow.errors import InputError
from plsflow.models.units import shuffled
from plsflow.solvers.arrays import Index, Mask
from plsflow.validation import partitions
from plsflow.validation.partitions import DEFAULT_FOLDS, dealt, renumbered

_MOST_OUTER_FOLDS = 20


class Partitioner:
    """Makes partitions of one scheme."""

    def __init__(
        self,
        data: xr.Dataset,
        rows: Index,
        units: Index,
        scheme: str,
        folding: FoldOptions,
        seed: int,
    ) -> None:
        self.units, self.scheme, self.seed, self.notes = units, scheme, seed, []
        for needed, key in (("group", "group"), ("column", "fold")):
            if scheme == needed and key not in data.coords:
                raise InputError(
                    f'validation: the scheme "{scheme}" needs a column. Add "{key}: COLUMN" to'
                    " the dataset."
                )
        if (scheme == "column") != ("fold" in data.coords) or (
            scheme == "column" and (folding.folds or folding.repeats > 1)
        ):
            raise InputError(
                'validation: the dataset\'s "fold" column sets the folds. Remove it, or'
                ' "scheme", "folds" and "repeats".'
            )
        self.strata = strata(data)[rows]
        count = int(units.max()) + 1
        if scheme == "column":
            self.given = pd.factorize(data["fold"].values[rows], sort=True)[0]
            self.folds = int(self.given.max()) + 1
            if self.folds < 2:
                raise InputError(
                    "fold: that column has one value only. Name a column with two or more."
                )
            if len(np.unique(units * self.folds + self.given)) > count:
                self.notes.append(
                    "The fold column parts samples that share an id, a group or identical"
                    " predictors, which can flatter the errors."
                )
        elif scheme == "loo" or (scheme == "group" and not folding.folds):
            self.folds = count
        else:
            available = count - (scheme == "forward")
            self.folds, self.notes = partitions.fold_count(
                folding.folds, available, len(rows) - count + available, "validation.folds"
            )

    def partition(self, repeat: int, rows: Mask | slice = slice(None)) -> Index:
        units, folds = self.units[rows], self.folds
        if self.scheme == "column":
            return self.given[rows]
        if self.scheme == "interleaved":
            return partitions.in_row_order(units) % folds
        if self.scheme in ("blocks", "forward"):
            forward = self.scheme == "forward"
            return renumbered(partitions.contiguous(units, folds + forward, by_last_row=forward))
        if repeat:
            units = shuffled(units, np.random.default_rng([self.seed, repeat]))
        return dealt(units, folds, self.strata[rows])

    def outer(self, final: Index) -> Index:
        """The final choice's own folds or, if those are many, ten sets of them."""
        if self.folds <= _MOST_OUTER_FOLDS:
            return final
        if self.scheme in ("blocks", "forward"):
            return final * (DEFAULT_FOLDS + (self.scheme == "forward")) // (int(final.max()) + 1)
        return np.remainder(final, DEFAULT_FOLDS)

    def inner(self, final: Index, inside: Mask, repeat: int) -> Index:
        """Reusing the other folds lets outer folds share training sets. Too few are cut anew."""
        labels = np.where(inside, final, -1)
        left = len(np.unique(final[inside]))
        if left < min(self.folds, 4) and self.scheme != "column":
            labels[inside] = self.partition(repeat, inside)
        elif left < 2:
            labels[inside] = dealt(self.units[inside], DEFAULT_FOLDS)
        return labels if len(np.unique(labels[inside])) > 1 else np.full(len(labels), -1)
