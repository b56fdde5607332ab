"""The variants that the recipe `auto` tries on a table. They depend on X, and never on y."""

from collections.abc import Iterator

import numpy as np

from plsflow.preprocessing.blocks import InBlock
from plsflow.preprocessing.chain import Chain, Table
from plsflow.preprocessing.columns import Autoscale, BlockScale, Impute, Pareto
from plsflow.preprocessing.intensities import PQN, FlooredLog, measured
from plsflow.preprocessing.steps import Step
from plsflow.solvers.arrays import Array, Index

_EXAMINED_ROWS = 1000
_EXAMINED_CELLS = 5_000_000
_EXAMINED_VARIABLES = 2000
# Subtracting a blank leaves a few values below zero.
_MOST_NEGATIVE = 0.01
_LEAST_SKEWNESS = 0.5
# Over a narrower spread, relative to the mean, a logarithm is close to a straight line.
_LEAST_SPREAD = 0.2
# With fewer variables, their median quotient is too much of the signal to remove.
_FEWEST_FOR_PQN = 20
# A learned step copies X in every fold, which a table that stays on disk cannot afford.
_MOST_CELLS_TO_COPY = 25_000_000
_LOG, _LOW = FlooredLog(), Impute(by="low")


def table_variants(examined: Table, samples: int) -> list[Chain]:
    """Autoscaling and, for intensities, more. `examined` holds some of the `samples`."""
    blocked = "block" in examined.axis.extras
    scaling: tuple[Step, ...] = (Autoscale(), BlockScale()) if blocked else (Autoscale(),)
    parts = intensity_parts(examined)
    if not parts:
        return [Chain(scaling)]

    def in_parts(step: Step, fewest: int = 1) -> tuple[Step, ...]:
        names = [name for name, X in parts.items() if X.shape[1] >= fewest]
        return tuple(step if name is None else InBlock.of(name, step) for name in names)

    small = samples * len(examined.axis) <= _MOST_CELLS_TO_COPY
    log, pqn = (in_parts(_LOG), in_parts(PQN(), _FEWEST_FOR_PQN)) if small else ((), ())
    pareto = (Pareto(), *scaling[1:])
    low = in_parts(_LOW) if examined.gaps else ()
    # What the low fill leaves is in the other blocks.
    rest = (Impute(),) if examined.gaps and blocked else ()
    recipes = [
        (*low, *rest, *scaling),
        (*low, *rest, *pareto),
        (*low, *log, *rest, *scaling),
        (*low, *log, *rest, *pareto),
        (*pqn, *low, *rest, *pareto),
        (*pqn, *low, *log, *rest, *scaling),
    ]
    if any(np.isnan(X).any() and not _gaps_are_in_weak_variables(X) for X in parts.values()):
        recipes += [(Impute(), *scaling), (*log, Impute(), *scaling)]
    return [Chain(steps) for steps in dict.fromkeys(recipes)]


def intensity_parts(examined: Table) -> dict[str | None, Array]:
    """The blocks that hold intensities. A table without blocks is called None."""
    return {name: X for name, X in _parts(examined) if _are_intensities(X)}


def examined_rows(weights: Array, variables: int) -> Index:
    """Enough of the rows that have weight to show what kind of table this is."""
    rows = np.flatnonzero(weights > 0)
    most = min(_EXAMINED_ROWS, max(_EXAMINED_CELLS // variables, 30))
    return rows[_evenly_spread(len(rows), most)]


def _evenly_spread(count: int, most: int) -> Index:
    """At most this many indices, from all over the range."""
    return np.arange(0, count, -(-count // most) or 1)


def _parts(table: Table) -> Iterator[tuple[str | None, Array]]:
    """The measured variables of each block, or of the whole table."""
    blocks = table.axis.extras.get("block")
    for name in [None] if blocks is None else dict.fromkeys(map(str, blocks)):
        inside = measured(table.axis) & (name is None or blocks == name)
        columns = np.flatnonzero(inside)
        yield name, table.values[:, columns[_evenly_spread(len(columns), _EXAMINED_VARIABLES)]]


def _are_intensities(X: Array) -> bool:
    """Whether hardly a value is negative, and most variables have a long tail of high values."""
    if not X.size or np.mean(X < 0) > _MOST_NEGATIVE:
        return False
    detected = np.ma.masked_where(~(X > 0), X)
    deviations = detected / detected.mean(axis=0) - 1
    spread = np.ma.sqrt((deviations * deviations).mean(axis=0))
    skewness = (deviations * deviations * deviations).mean(axis=0) / spread**3
    tailed = (spread > _LEAST_SPREAD) & (skewness > _LEAST_SKEWNESS)
    return bool(tailed.filled(False).mean() > 0.5)


def _gaps_are_in_weak_variables(X: Array) -> bool:
    """Whether cells are plainly missing for being below a limit of detection."""
    missing = np.isnan(X)
    seen = ~missing.all(axis=0)
    counts = missing[:, seen].sum(axis=0)
    if not counts.std():
        return False
    ranks = np.nanmedian(X[:, seen], axis=0).argsort().argsort()
    # Three standard errors of a correlation that is due to chance.
    return bool(np.corrcoef(ranks, counts)[0, 1] < -3 / np.sqrt(len(counts)))
