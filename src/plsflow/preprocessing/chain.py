"""A sequence of steps, cut where it stops being safe to apply to all rows at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import (
    LearnedStep,
    LinearStep,
    RowFault,
    RowStep,
    ScalingStep,
    SelectionStep,
    Step,
)
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.centring import Rescale
from plsflow.solvers.engine import Batch, Columns


@dataclass(frozen=True)
class Table:
    """Predictors with their labels. `gaps` says whether any cell is missing."""

    values: Array
    samples: Labels
    axis: Axis
    gaps: bool = False

    def rows(self, index: Index | slice) -> Table:
        return replace(self, values=self.values[index], samples=self.samples[index])

    def refuse_gaps(self, mend: str) -> None:
        if self.gaps and (missing := np.isnan(self.values)).any():
            row, column = np.argwhere(missing)[0]
            raise InputError(
                f'Sample "{self.samples[row]}" has no value for variable'
                f' "{self.axis.labels[column]}". {mend}'
            )


@dataclass(frozen=True)
class Chain:
    """Leading row steps (`head`), then steps that change X per fold, then column multipliers."""

    steps: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        for step in self.changing:
            if isinstance(step, SelectionStep):
                raise InputError(
                    f"{step.name}: only scaling may follow variable selection. Move it to the end."
                )

    @property
    def changing(self) -> tuple[Step, ...]:
        """Every step but the column scaling and selection at the end."""
        steps = self.steps
        while steps and isinstance(steps[-1], ScalingStep | SelectionStep):
            steps = steps[:-1]
        return steps

    @property
    def head(self) -> Chain:
        learned = [not isinstance(step, RowStep) for step in self.steps]
        return Chain(self.steps[: [*learned, True].index(True)])

    @property
    def tail(self) -> Chain:
        return Chain(self.steps[len(self.head.steps) :])

    @property
    def selects(self) -> bool:
        return any(isinstance(step, SelectionStep) for step in self.steps)

    @property
    def linear(self) -> bool:
        return all(isinstance(step, LinearStep) for step in self.changing)

    def without_selection(self) -> Chain:
        return Chain(tuple(step for step in self.steps if not isinstance(step, SelectionStep)))

    def spec(self) -> list[dict[str, Any]]:
        return [step.spec() for step in self.steps]

    def label(self) -> str:
        return " + ".join(step.label() for step in self.steps) or "none"

    def axis_after(self, axis: Axis) -> Axis:
        for step in self.steps:
            with _blaming(step):
                axis = step.axis_after(axis)
        return axis

    def learn(self, table: Table, weights: Array) -> tuple[Table, list[Array]]:
        """X after the changing steps, and the states that they learned from the weighted rows."""
        states: list[Array] = []
        for step in self.changing:
            state = None
            if isinstance(step, LearnedStep):
                with _blaming(step, table):
                    state = step.learn(table.values, table.axis, weights)
                states.append(state)
            table = _apply(step, table, state)
        return table, states

    def apply(self, table: Table, states: Sequence[Array] = ()) -> Table:
        """X after the changing steps."""
        unused = iter(states)
        for step in self.changing:
            table = _apply(step, table, next(unused) if isinstance(step, LearnedStep) else None)
        return table

    def rescale(self, axis: Axis, stop: int | None = None) -> Rescale | None:
        """The final scaling steps, up to step number `stop`, as one function."""
        steps = [s for s in self.steps[len(self.changing) : stop] if isinstance(s, ScalingStep)]

        def multipliers(sd: Array) -> Array:
            product = steps[0].multipliers(sd, axis)
            for step in steps[1:]:
                product = product * step.multipliers(sd * product, axis)
            return product

        return multipliers if steps else None

    def select(self, batch: Batch, axis: Axis, units: Index) -> Array:
        """1 for the variables (fold, variable) kept for the batch's one column of Y, else 0."""
        if (missing := np.isnan(batch.y.raw)).any():
            folds = replace(batch.folds, weights=batch.folds.weights * ~missing[:, 0])
            filled = np.where(missing, batch.y.raw[missing.argmin()], batch.y.raw)
            batch = replace(batch, y=Columns(filled), folds=folds)
        kept = np.ones((len(batch.folds), len(axis)))
        for place, step in enumerate(self.steps):
            if isinstance(step, SelectionStep):
                seen = replace(batch, rescale=self.rescale(axis, place), kept=kept)
                with _blaming(step):
                    kept = kept * step.keep(seen, axis, units)
        return kept

    def on_raw_data(self, coefficients: Array, axis: Axis) -> Array:
        """For a linear chain, rows of coefficients for the variables before any step."""
        axes = [axis]
        for step in self.changing:
            axes.append(step.axis_after(axes[-1]))
        for step, before in reversed(list(zip(self.changing, axes, strict=False))):
            assert isinstance(step, LinearStep)
            coefficients = step.transposed(coefficients, before)
        return coefficients


def _apply(step: Step, table: Table, state: Array | None) -> Table:
    with _blaming(step, table):
        if isinstance(step, RowStep):
            values = step.apply(table.values, table.axis)
        else:
            assert isinstance(step, LearnedStep) and state is not None
            values = step.apply(table.values, table.axis, state)
        gaps = table.gaps and bool(np.isnan(values).any())
        return Table(values, table.samples, step.axis_after(table.axis), gaps)


@contextmanager
def _blaming(step: Step, table: Table | None = None) -> Iterator[None]:
    if table is not None and not step.takes_gaps:
        table.refuse_gaps(f'Fill it in, or put "interpolate" or "impute" before "{step.name}".')
    try:
        yield
    except RowFault as fault:
        assert table is not None
        sample = table.samples[fault.row]
        raise InputError(f'{step.label()} cannot treat sample "{sample}": {fault.cause}') from None
    except InputError as error:
        raise InputError(f"{step.label()}: {error}") from None
