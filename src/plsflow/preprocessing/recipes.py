"""From a recipe as written to its variants: one chain of steps for each point of its grid."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from plsflow.errors import InputError, suggestion
from plsflow.preprocessing import columns, logarithms, regridding, savgol, scatter, tolerant
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.selection import backward, intervals, thresholds
from plsflow.preprocessing.steps import Step

MOST_VARIANTS = 500

_KINDS: list[type[Step]] = [
    scatter.SNV,
    tolerant.TolerantSNV,
    scatter.Normalise,
    scatter.Detrend,
    scatter.Baseline,
    scatter.MSC,
    scatter.EMSC,
    savgol.SavitzkyGolay,
    regridding.Crop,
    regridding.Resample,
    regridding.Interpolate,
    logarithms.Log,
    logarithms.Absorbance,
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


def variants(recipe: Written) -> list[Chain]:
    written = [recipe] if isinstance(recipe, str | dict) else list(recipe or [])
    grids = [_grid(step) for step in written]
    size = prod(len(values) for _, grid in grids for values in grid.values())
    if not 0 < size <= MOST_VARIANTS:
        raise InputError(
            f"the recipe's lists span {size:,} variants, and it may have from 1 to {MOST_VARIANTS}."
            " Change the lists."
        )
    choices = [
        [
            kind.parse(dict(zip(grid, point, strict=True)), kind.name)
            for point in product(*grid.values())
        ]
        for kind, grid in grids
    ]
    return [Chain(steps) for steps in dict.fromkeys(product(*choices))]


def one_chain(recipe: Written) -> Chain:
    chains = variants(recipe)
    if len(chains) > 1:
        raise InputError(
            f"The recipe's lists span {len(chains)} variants, and one model takes one."
            " Give each option one value, or let `plsflow run` search the grid."
        )
    return chains[0]


def _grid(step: object) -> tuple[type[Step], dict[str, list[Any]]]:
    entries = {step: None} if isinstance(step, str) else step
    if not isinstance(entries, dict) or len(entries) != 1:
        raise InputError(
            f"{step!r} is not a step. Write a name such as snv, or a name with its options, such as"
            " {savgol: {window: 11}}."
        )
    [(name, options)] = entries.items()
    kind = STEPS.get(str(name).casefold())
    if name == "auto":
        raise InputError('"auto" is a search, not a step. Give it alone, in a config.')
    if kind is None:
        raise InputError(f'there is no step "{name}". {suggestion(str(name), STEPS)}')
    try:
        return kind, kind.grid({} if options is None else options)
    except ValueError as error:
        raise InputError(f"{kind.name}: {error}") from None
