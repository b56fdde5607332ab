"""Shuffle responses against predictors, keeping the structure of the units."""

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import renumbered
from plsflow.validation.serial import surrogate


def shuffled_response(
    y: Array, units: Index, seed: int, number: int, is_class: bool, serial: bool = False
) -> Array:
    """Shuffle `number` of y. Missing values stay where they are.

    Units trade their levels, and rows trade places only within a unit, so replicates stay alike.
    Responses with no gaps all move the same way. If `serial`, the units are numbered in time order,
    and their new levels drift as the old ones do.
    """
    rows = np.flatnonzero(~np.isnan(y))
    own, values = renumbered(units[rows]), y[rows]
    generator = np.random.default_rng([seed, number])
    count = own.max() + 1
    trade = generator.permutation(count)
    result = y.copy()

    def traded(levels: Array, among: Mask | None = None) -> Array:
        if serial:
            return surrogate(levels if among is None else levels[among], generator, is_class)
        return levels.take(trade if among is None else trade[among[trade]])

    level = np.empty(count)
    level[own] = values
    if count == len(rows):
        result[rows] = traded(level)[own]
        return result
    by_unit = np.argsort(own, kind="stable")
    within = values.copy()
    within[by_unit] = values[by_unit[np.lexsort((generator.random(len(rows)), own[by_unit]))]]
    mixed = np.bincount(own, values != level[own]) > 0
    if is_class:
        # A unit of several classes has no level to trade.
        if not mixed.all():
            level[~mixed] = traded(level, ~mixed)
        result[rows] = np.where(mixed[own], within, level[own])
    else:
        level = np.where(mixed, np.bincount(own, values) / np.bincount(own), level)
        result[rows] = traded(level)[own] + (within - level[own])
    return result
