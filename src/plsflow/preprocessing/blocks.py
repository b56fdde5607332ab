"""Steps that treat one block of the variables, and leave the others as they are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsflow.errors import InputError, suggestion
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.steps import LearnedStep, LinearStep, RowStep, ScalingStep, Step
from plsflow.solvers.arrays import Array


class InBlock(Step):
    """The step sees the block alone, with `nir:900` as 900."""

    name = "in_block"
    block: str
    step: Any

    @staticmethod
    def of(block: str, step: Step) -> InBlock:
        kind = next(own for plain, own in _KINDS.items() if isinstance(step, plain))
        return kind(block=block, step=step)

    @property
    def takes_gaps(self) -> bool:  # type: ignore[override]
        return bool(self.step.takes_gaps)

    def spec(self) -> dict[str, Any]:
        return {self.name: {self.block: [self.step.spec()]}}

    def shown(self) -> tuple[str, str]:
        name, options = self.step.shown()
        return name, f"{options}{', ' if options else ''}in {self.block}"

    def part(self, axis: Axis) -> tuple[slice, Axis]:
        """The block's columns, and its own axis."""
        if "block" not in axis.extras:
            raise InputError('these data have no blocks. Add "blocks:" to the dataset.')
        blocks = axis.extras["block"].astype(str)
        inside = np.flatnonzero(blocks == self.block)
        if not len(inside):
            raise InputError(f'there is no block "{self.block}". {suggestion(self.block, blocks)}')
        if np.ptp(inside) >= len(inside):
            raise InputError("the block's variables are not side by side. Sort them by block.")
        own, prefix = axis.take(inside), self._prefix(axis)
        labels = (
            np.array([name.removeprefix(prefix) for name in own.labels]) if prefix else own.labels
        )
        return slice(inside[0], inside[-1] + 1), Axis(labels, own.extras, own.units)

    def _prefix(self, axis: Axis) -> str:
        prefix = f"{self.block}:"
        named = axis.labels.dtype.kind == "U" and np.strings.startswith(axis.labels, prefix).any()
        return prefix if named else ""

    def axis_after(self, axis: Axis) -> Axis:
        columns, before = self.part(axis)
        after = self.step.axis_after(before)
        if after is before:
            return axis
        labels, prefix = after.labels, self._prefix(axis)
        if axis.labels.dtype.kind == "U":
            texts = (f"{name:.12g}" if isinstance(name, float) else name for name in labels)
            labels = np.array([prefix + text for text in texts])
        extras = {
            name: _spliced(
                values, columns, after.extras.get(name, [values[columns.start]] * len(after))
            )
            for name, values in axis.extras.items()
        }
        return Axis(_spliced(axis.labels, columns, labels), extras, axis.units)


def _spliced(whole: NDArray[Any], columns: slice, part: Any) -> NDArray[Any]:
    """A copy in which `part` takes the place of these columns."""
    pieces = [whole[..., : columns.start], part, whole[..., columns.stop :]]
    return np.concatenate(pieces, axis=-1)


class _RowInBlock(InBlock, RowStep):
    def apply(self, X: Array, axis: Axis) -> Array:
        columns, own = self.part(axis)
        return _spliced(X, columns, self.step.apply(X[:, columns], own))


class _LinearInBlock(_RowInBlock, LinearStep):
    def transposed(self, coefficients: Array, axis: Axis) -> Array:
        before, own = self.part(axis)
        columns = slice(before.start, before.stop + coefficients.shape[1] - len(axis))
        return _spliced(coefficients, columns, self.step.transposed(coefficients[:, columns], own))


class _LearnedInBlock(InBlock, LearnedStep):
    def learn(self, X: Array, axis: Axis, weights: Array) -> Array:
        columns, own = self.part(axis)
        state: Array = self.step.learn(X[:, columns], own, weights)
        return state

    def apply(self, X: Array, axis: Axis, state: Array) -> Array:
        columns, own = self.part(axis)
        return _spliced(X, columns, self.step.apply(X[:, columns], own, state))


class _ScalingInBlock(_LearnedInBlock, ScalingStep):  # type: ignore[override]
    def multipliers(self, sd: Array, axis: Axis) -> Array:
        columns, own = self.part(axis)
        return _spliced(np.ones_like(sd), columns, self.step.multipliers(sd[..., columns], own))


_KINDS: dict[type[Step], type[InBlock]] = {
    ScalingStep: _ScalingInBlock,
    LearnedStep: _LearnedInBlock,
    LinearStep: _LinearInBlock,
    RowStep: _RowInBlock,
}
