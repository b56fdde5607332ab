"""From a recipe as written to its variants: one chain of steps for each point of its grid."""

from collections.abc import Iterable, Sequence
from itertools import product, takewhile
from math import prod
from typing import Any, NamedTuple

from plsflow.errors import InputError, suggestion
from plsflow.preprocessing import (
    baseline,
    columns,
    intensities,
    logarithms,
    regridding,
    savgol,
    scatter,
    tolerant,
)
from plsflow.preprocessing.blocks import InBlock
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.selection import backward, intervals, thresholds
from plsflow.preprocessing.steps import RowStep, ScalingStep, SelectionStep, Step

MOST_VARIANTS = 500

_KINDS: list[type[Step]] = [
    scatter.SNV,
    tolerant.TolerantSNV,
    scatter.Normalise,
    scatter.Detrend,
    baseline.Baseline,
    scatter.MSC,
    scatter.EMSC,
    savgol.SavitzkyGolay,
    regridding.Crop,
    regridding.Resample,
    regridding.Interpolate,
    logarithms.Log,
    logarithms.Absorbance,
    intensities.FlooredLog,
    intensities.PQN,
    columns.Autoscale,
    columns.Pareto,
    columns.BlockScale,
    columns.Impute,
    thresholds.ByVIP,
    thresholds.BySelectivityRatio,
    thresholds.ByJackknife,
    backward.Backward,
    intervals.Intervals,
]
STEPS = {kind.name: kind for kind in _KINDS}

Written = Sequence[str | dict[str, Any]] | str | dict[str, Any] | None


class _Grid(NamedTuple):
    """One written step: the values that each option spans, and any block that it is for."""

    kind: type[Step]
    options: dict[str, list[Any]]
    block: str | None = None

    def steps(self) -> list[Step]:
        points = (
            dict(zip(self.options, own, strict=True)) for own in product(*self.options.values())
        )
        steps = [self.kind.parse(point, self.kind.name) for point in points]
        return steps if self.block is None else [InBlock.of(self.block, step) for step in steps]


def variants(recipe: Written) -> list[Chain]:
    grids = _grids(recipe)
    size = prod(len(values) for grid in grids for values in grid.options.values())
    if not 0 < size <= MOST_VARIANTS:
        raise InputError(
            f"the recipe's lists span {size:,} variants, and it may have from 1 to {MOST_VARIANTS}."
            " Change the lists."
        )
    return [Chain(steps) for steps in dict.fromkeys(product(*(grid.steps() for grid in grids)))]


def one_chain(recipe: Written) -> Chain:
    chains = variants(recipe)
    if len(chains) > 1:
        raise InputError(
            f"The recipe's lists span {len(chains)} variants, and one model takes one."
            " Give each option one value, or let `plsflow run` search the grid."
        )
    return chains[0]


def _grids(recipe: Written) -> list[_Grid]:
    if recipe is None:
        return []
    if isinstance(recipe, str | dict) or not isinstance(recipe, Iterable):
        return _of_step(recipe)
    return [grid for step in recipe for grid in _of_step(step)]


def _of_step(step: object) -> list[_Grid]:
    entries = {step: None} if isinstance(step, str) else step
    if not isinstance(entries, dict) or len(entries) != 1:
        raise InputError(
            f"{step!r} is not a step. Write a name such as snv, or a name with its options, such as"
            " {savgol: {window: 11}}."
        )
    [(name, options)] = entries.items()
    if str(name).casefold() == InBlock.name:
        return _of_blocks(options)
    kind = STEPS.get(str(name).casefold())
    if name == "auto":
        raise InputError('"auto" is a search, not a step. Give it alone, in a config.')
    if kind is None:
        mend = suggestion(str(name), [*STEPS, InBlock.name])
        raise InputError(f'there is no step "{name}". {mend}')
    try:
        return [_Grid(kind, kind.grid({} if options is None else options))]
    except ValueError as error:
        raise InputError(f"{kind.name}: {error}") from None


def _of_blocks(recipes: object) -> list[_Grid]:
    """Blocks do not affect each other, so their row steps can all come first and scaling last."""
    if not isinstance(recipes, dict) or not recipes:
        raise InputError("in_block: give each block's steps, as in {in_block: {nir: [snv]}}.")
    first: list[_Grid] = []
    between: list[_Grid] = []
    last: list[_Grid] = []
    for block, recipe in recipes.items():
        grids = _grids(recipe)
        if any(grid.block or issubclass(grid.kind, SelectionStep) for grid in grids):
            raise InputError(
                f"in_block, {block}: a selection or another in_block cannot stand here."
                " Move it after this step."
            )
        grids = [grid._replace(block=str(block)) for grid in grids]
        rows = [*takewhile(lambda grid: issubclass(grid.kind, RowStep), grids)]
        scalings = [*takewhile(lambda grid: issubclass(grid.kind, ScalingStep), grids[::-1])][::-1]
        first, last = first + rows, last + scalings
        between += grids[len(rows) : len(grids) - len(scalings)]
    return first + between + last
