"""A weighted average of models, each with a recipe of its own."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from plsflow.methods.interface import Method, Regressor
from plsflow.methods.kernel import KernelRidge
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain, Table
from plsflow.records import Coordinate, Dims, Record
from plsflow.solvers.arrays import Array, Index

AVERAGE = Method("average", "average", has_components=False)


class Member(Record):
    """One method on one recipe, with what its steps learned."""

    method: str
    chain: Chain
    states: list[Array]
    regressor: Regressor
    weight: float


class KeptSamples(Record):
    """Training rows as read, by their rising `numbers`.

    Kernels rest on preprocessed copies of these. A file holds them once for all its members.
    """

    axis: Annotated[Axis, Coordinate("variable")]
    numbers: Annotated[Index, Dims("sample")]
    X: Annotated[Array, Dims("sample", "variable")]

    def only(self, numbers: Index) -> KeptSamples:
        return KeptSamples(self.axis, numbers, self.X[np.searchsorted(self.numbers, numbers)])

    @cached_property
    def _coordinates(self) -> dict[object, Array]:
        return {}

    def without_rows(self, member: Member) -> Member:
        """As an average holds it. The rows are remembered, so that they need not be made again."""
        if not isinstance(kernel := member.regressor, KernelRidge):
            return member
        self._coordinates.setdefault(_rows_key(member, kernel), kernel.rows)
        return replace(member, regressor=replace(kernel, rows=np.empty((0, 0))))

    def restored(self, member: Member) -> Member:
        """With its kernel's rows, which responses with the same training rows share."""
        if not isinstance(kernel := member.regressor, KernelRidge):
            return member
        if (key := _rows_key(member, kernel)) not in self._coordinates:
            rows = member.chain.apply(
                as_table(self.only(kernel.numbers).X, self.axis), member.states
            )
            self._coordinates[key] = kernel.coordinates(rows.values)
        return replace(member, regressor=replace(kernel, rows=self._coordinates[key]))


def _rows_key(member: Member, kernel: KernelRidge) -> object:
    learned = kernel.numbers, kernel.x_mean, kernel.multipliers, kernel.rotations, *member.states
    return member.chain, *(own.tobytes() for own in learned)


class Average(Regressor):
    """Its kernels have no rows of their own, and get them from `samples` when first needed."""

    members: list[Member]
    samples: KeptSamples | None

    takes_raw_rows: ClassVar[bool] = True

    @property
    def holds_samples(self) -> bool:
        return any(member.regressor.holds_samples for member in self.members)

    @property
    def sample_numbers(self) -> Index:
        kernels = (own.regressor for own in self.members if isinstance(own.regressor, KernelRidge))
        return np.unique(np.concatenate([np.arange(0), *(own.numbers for own in kernels)]))

    @cached_property
    def ready(self) -> list[Member]:
        assert self.samples
        return [*map(self.samples.restored, self.members)]

    def predict(self, X: Array) -> Array:
        assert self.samples
        return self.predict_rows(as_table(X, self.samples.axis))

    def predict_rows(self, raw: Table) -> Array:
        done = {Chain(): raw}

        def after(head: Chain) -> Table:
            """Members share their leading steps."""
            if head not in done:
                done[head] = Chain(head.steps[-1:]).apply(after(Chain(head.steps[:-1])))
            return done[head]

        parts = []
        for member in self.ready:
            table = member.chain.tail.apply(after(member.chain.head), member.states)
            parts.append(member.weight * member.regressor.predict(table.values))
        return np.asarray(np.sum(parts, axis=0))


def as_table(X: Array, axis: Axis) -> Table:
    return Table(X, np.arange(len(X)), axis, bool(np.isnan(X).any()))
