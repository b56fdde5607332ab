"""Shuffle responses against predictors, keeping the structure of the units."""

import numpy as np

from plsflow.solvers.arrays import Array, Index
from plsflow.validation.partitions import renumbered


def shuffled_response(y: Array, units: Index, seed: int, number: int, is_class: bool) -> Array:
    """Shuffle `number` of y. Missing values stay where they are.

    Units trade their levels, and rows trade places only within a unit, so replicates stay alike.
    Responses with no gaps all move the same way.
    """
    rows = np.flatnonzero(~np.isnan(y))
    own, values = renumbered(units[rows]), y[rows]
    generator = np.random.default_rng([seed, number])
    count = own.max() + 1
    trade = generator.permutation(count)
    result = y.copy()
    level = np.empty(count)
    level[own] = values
    if count == len(rows):
        result[rows] = level[trade][own]
        return result
    by_unit = np.argsort(own, kind="stable")
    within = values.copy()
    within[by_unit] = values[by_unit[np.lexsort((generator.random(len(rows)), own[by_unit]))]]
    mixed = np.bincount(own, values != level[own]) > 0
    if is_class:
        # A unit of several classes has no level to trade.
        traded = level.copy()
        traded[~mixed] = level[trade[~mixed[trade]]]
        result[rows] = np.where(mixed[own], within, traded[own])
    else:
        level = np.where(mixed, np.bincount(own, values) / np.bincount(own), level)
        result[rows] = level[trade][own] + (within - level[own])
    return result
