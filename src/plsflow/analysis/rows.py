"""The rows that the engine gets: the training rows themselves or, if very many, a condensate."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.analysis.study import Source
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.condensing import condense

FEWEST_TO_CONDENSE = 50_000
_MOST_STRATA = 2000


@dataclass(frozen=True)
class Rows:
    """Row i takes its folds, block and unit from training row origin[i]."""

    table: Table
    Y: Array
    weights: Array
    origin: Index
    condensed: bool = False


def can_condense(source: Source, chain: Chain) -> bool:
    """Sums and cross-products settle a model only if no step learns from single rows."""
    learns = chain.tail.changing or chain.selects
    return len(source.index) >= FEWEST_TO_CONDENSE and not (source.gaps or learns)


def training_rows(
    source: Source, chain: Chain, Y: Array, weights: Array, labellings: Iterable[Index] | None
) -> Rows:
    """After the chain's head. Rows that agree in all `labellings` may be condensed together."""
    rows = None
    if labellings is not None and can_condense(source, chain):
        rows = _condensed(source, chain.head, Y, weights, labellings)
    return rows or Rows(source.whole(chain.head), Y, weights, np.arange(len(Y)))


def _condensed(
    source: Source, head: Chain, Y: Array, weights: Array, labellings: Iterable[Index]
) -> Rows | None:
    """None unless that makes far fewer rows."""
    strata = np.zeros(len(Y), dtype=np.intp)
    patterns = [pd.factorize(gaps)[0] for gaps in np.isnan(Y.T) if gaps.any()]
    for labels in (*labellings, *patterns):
        strata = pd.factorize(strata * (int(labels.max()) + 2) + labels + 1)[0]
    count = int(strata.max()) + 1
    if count > _MOST_STRATA or 4 * count * (len(source.axis) + Y.shape[1] + 1) > len(Y):
        return None
    axis = head.axis_after(source.axis)

    def blocks() -> Iterable[Array]:
        start = 0
        for block in source.blocks(head):
            y = Y[start : (start := start + len(block.values))]
            yield np.hstack([block.values, np.nan_to_num(y)])

    rows, shares = condense(blocks(), strata, weights)
    origin = np.repeat(np.unique(strata, return_index=True)[1], rows.shape[1])
    X, y = np.hsplit(rows.reshape(len(origin), -1), [len(axis)])
    table = Table(np.ascontiguousarray(X), np.arange(len(X)), axis)
    return Rows(table, np.where(np.isnan(Y[origin]), np.nan, y), shares.ravel(), origin, True)
