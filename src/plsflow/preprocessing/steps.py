"""The four kinds of recipe step. Only a `RowStep` may see all rows at once."""

from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict

from plsflow.preprocessing.axis import Axis
from plsflow.settings import Settings
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.solvers.centring import centre
from plsflow.solvers.engine import Batch


class RowFault(Exception):
    """A step cannot treat a row. The chain, which knows the row's name, words the error."""

    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


def refuse_rows(faulty: Mask, cause: str) -> None:
    if faulty.any():
        raise RowFault(int(np.argmax(faulty)), cause)


class Step(Settings):
    # No schema shows a step's options, and reading their source would slow every job's start.
    model_config = ConfigDict(use_attribute_docstrings=False)

    name: ClassVar[str]
    takes_gaps: ClassVar[bool] = False

    @classmethod
    def grid(cls, options: Any) -> dict[str, list[Any]]:
        """The values that each option spans."""
        if not isinstance(options, dict):
            raise ValueError(f"options go in braces, as in {{{cls.name}: {{option: value}}}}.")
        return {
            key: list(value) if isinstance(value, list | tuple) else [value]
            for key, value in options.items()
        }

    def spec(self) -> dict[str, Any]:
        """The step as it is written in a recipe."""
        return {self.name: self.model_dump(mode="json", exclude_none=True)}

    def shown_options(self) -> dict[str, Any]:
        return dict(self.spec()[self.name])

    def shown(self) -> tuple[str, str]:
        """The name and the settings, as a reader sees them."""
        options = self.shown_options().items()
        shown = ", ".join(f"{k} {f'{v:g}' if isinstance(v, float) else v}" for k, v in options)
        return self.name, shown

    def label(self) -> str:
        name, settings = self.shown()
        return f"{name}({settings})" if settings else name

    def axis_after(self, axis: Axis) -> Axis:
        return axis


class RowStep(Step):
    """Uses one sample alone, so it is applied once."""

    def apply(self, X: Array, axis: Axis) -> Array:
        raise NotImplementedError


class LinearStep(RowStep):
    """A row step that is a matrix, so that a model can be written for the data before it."""

    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        """From rows of coefficients for the step's output to those for its input."""
        raise NotImplementedError


class LearnedStep(Step):
    """Gives a new X from a state learned in each fold, on the rows that have weight."""

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        raise NotImplementedError

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        raise NotImplementedError


class ScalingStep(LearnedStep):
    """Gives column multipliers, which the engine applies without a copy of X per fold.

    It makes a new X only when a step that changes X follows it.
    """

    takes_gaps = True

    def multipliers(self, sd: Array, axis: Axis) -> Array:
        """From the folds' standard deviations (..., variable)."""
        raise NotImplementedError

    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        columns = centre(X, weights)
        return np.stack([columns.mean, self.multipliers(columns.sd, axis)])

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        scaled: Array = (X - state[0]) * state[1]
        return scaled


class SelectionStep(Step):
    """Looks at y to choose variables, so it is redone per fold, response and shuffle."""

    def keep(self, batch: Batch, axis: Axis, units: Index) -> Mask:
        """The kept variables (fold, variable), for a batch with one column of Y.

        Rows that share a number in `units` belong together, and the numbers are in random order.
        """
        raise NotImplementedError
