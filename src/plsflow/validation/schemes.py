"""The partitions of one validation scheme: for the final choice, and nested inside it."""

import numpy as np
import pandas as pd

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.models.data import Data
from plsflow.models.units import shuffled
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation import partitions
from plsflow.validation.partitions import DEFAULT_FOLDS, dealt, renumbered

_MOST_OUTER_FOLDS = 20


class Partitioner:
    """Makes partitions of one scheme, for rows with these units and strata.

    `folds` is the count that was asked for, under the name `key`. The scheme "column" takes its
    folds from `given`. "blocks" and "forward" go by the rows' order, or by their units' `times`.
    Going forward, the first `lead_in` of the units only ever train.
    """

    def __init__(
        self,
        scheme: str,
        units: Index,
        strata: Index,
        seed: int,
        folds: int | None = None,
        given: Labels | None = None,
        key: str = "folds",
        times: Array | None = None,
        lead_in: float = 0.0,
    ) -> None:
        self.times, self.lead_in = times, lead_in
        self.scheme, self.units, self.strata, self.seed = (
            scheme,
            shuffled(units, seed),
            strata,
            seed,
        )
        self.notes: list[str] = []
        count = int(self.units.max()) + 1
        if given is not None:
            self.given = pd.factorize(given, sort=True)[0]
            self.folds = int(self.given.max()) + 1
            if self.folds < 2:
                raise InputError(
                    "fold: that column has one value only. Name a column with two or more."
                )
            if len(np.unique(self.units * self.folds + self.given)) > count:
                self.notes.append(
                    "The fold column separates samples that share an id or a group, or are"
                    " replicates, which can make the errors optimistic."
                )
        elif scheme == "loo" or (scheme == "group" and not folds):
            self.folds = count
        else:
            available = count - (scheme == "forward")
            self.folds, self.notes = partitions.fold_count(
                folds, available, len(units) - count + available, key
            )

    def partition(
        self, repeat: int, rows: Mask | slice = slice(None), stratified: bool = True
    ) -> Index:
        units, folds = self.units[rows], self.folds
        if self.scheme == "column":
            return self.given[rows]
        if self.scheme == "interleaved":
            return partitions.in_row_order(units) % folds
        if self.scheme in ("blocks", "forward"):
            forward = self.scheme == "forward"
            ranks = self.ranks(rows)
            if self.lead_in:
                return renumbered(partitions.after_lead_in(ranks, folds, self.lead_in))
            return renumbered(partitions.contiguous(ranks, folds + forward))
        if repeat:
            units = shuffled(units, [self.seed, repeat])
        return dealt(units, max(folds, 1), self.strata[rows] if stratified else None)

    def ranks(self, rows: Mask | slice = slice(None)) -> Index:
        """Each row's unit's place in time or, for want of times, in the file."""
        if self.times is None:
            return partitions.in_row_order(self.units[rows], by_last_row=self.scheme == "forward")
        return partitions.in_time_order(self.units[rows], self.times[rows])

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


def usable_rows(Y: Array, weights: Array) -> Mask:
    """Rows with nothing to teach would only thin out the folds."""
    usable: Mask = (weights > 0) & ~np.isnan(Y).all(axis=1)
    return usable


def random_folds(data: Data, folds: int | None, seed: int) -> tuple[Index, list[str]]:
    """A run's default folds, and any notes. Rows that it would leave out join their unit's fold."""
    usable = usable_rows(data.responses.values, data.weights)
    partitioner = Partitioner(
        "kfold", data.units[usable], data.responses.strata[usable], seed, folds
    )
    by_unit = np.arange(data.units.max() + 1) % max(partitioner.folds, 1)
    by_unit[data.units[usable]] = partitioner.partition(0)
    return by_unit[data.units], partitioner.notes
