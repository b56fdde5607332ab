"""Sum candidates' held-out errors at every level of nesting, each after its own screen."""

from dataclasses import replace
from functools import cache

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import VariantGrid
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.scoring import Sums, Tally, score_grid
from plsflow.analysis.splits import Splits
from plsflow.models.data import TrainingSet
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import Schedule


class Nesting:
    """A cell is one block of a level's judging rows. Level k's are edges[k] to edges[k + 1].

    `counts` (response, cell) are weights of known values, and `independent` (response, level) the
    units that have any. `judging` is the level that predicts each row, if those are to be `kept`.
    """

    def __init__(self, data: xr.Dataset, splits: Splits, models: ModelOptions, kept: bool) -> None:
        self.splits, self.models, self.kept = splits, models, kept
        self.levels, self._level_of = np.unique(splits.levels, return_inverse=True)
        blocks = int(splits.blocks.max()) + 1
        self._judged = splits.judged.astype(bool)
        keys = self._level_of[:, None] * blocks + splits.blocks
        used = np.unique(keys[self._judged])
        self._cells = np.searchsorted(used, keys)
        self.edges = np.searchsorted(used, np.arange(len(self.levels) + 1) * blocks)
        self.judging = np.searchsorted(self.levels, splits.judging_level)
        self._screened = [Samples(data, refused) for refused in splits.screens]
        self._screen_of = splits.screen_of_level[self.levels]
        self._uncondensed = cache(lambda screen: self._tally(screen, None))

        responses = len(self._screened[0].names)
        self.counts = np.zeros((responses, len(used)))
        self.independent = np.zeros((responses, len(self.levels)))
        for level, rows, cells in zip(self._level_of, self._judged, self._cells, strict=True):
            samples = self._screened[self._screen_of[level]]
            for response, y in enumerate(samples.Y.T):
                known = samples.weights[rows] * ~np.isnan(y[rows])
                self.counts[response] += np.bincount(cells[rows], known, len(used))
                units = np.bincount(splits.units[rows], known)
                self.independent[response, level] = np.count_nonzero(units)

    def score(self, own: ResponseSet, grid: VariantGrid, mean: bool, classify: bool) -> list[Sums]:
        """As `score_grid`. A level with a screen of its own redoes only what that could change."""

        def scored(screen: int, some: ResponseSet) -> list[Sums]:
            def tally_for(rows: TrainingSet) -> Tally:
                return self._tally(screen, rows) if rows.condensed else self._uncondensed(screen)

            labellings = [*self.splits.partitions, self.splits.blocks]
            samples = self._screened[screen]
            return score_grid(
                samples, some, grid, self.models, labellings, tally_for, mean, classify
            )

        found, screens = scored(0, own), self.splits.screens[:, :, own.places]
        for screen in range(1, len(screens)):
            redone = (screens[screen] != screens[0]).any(axis=0)
            if not redone.any():
                continue
            redone |= any(method.joint for method in grid.grids)
            for sums, new in zip(found, scored(screen, own.only(redone)), strict=True):
                self._overwrite(sums, new, redone, self._screen_of == screen)
        return found

    def _overwrite(self, sums: Sums, new: Sums, responses: Mask, levels: Mask) -> None:
        def put(target: Array, source: Array, places: Mask) -> None:
            # A class response has several columns of predictions, and is redone whole.
            redone = slice(None) if responses.all() else responses
            target[:, redone] = np.where(places, source, target[:, redone])

        put(sums.loss, new.loss, np.repeat(levels, np.diff(self.edges)))
        for target, source in zip(sums.arrays[1:], new.arrays[1:], strict=True):
            put(target, source, levels)
        if sums.kept is not None and new.kept is not None:
            put(sums.kept, new.kept, levels[self.judging])

    def _tally(self, screen: int, condensed: TrainingSet | None) -> Tally:
        """Of the screen's levels. The final model's screen takes all, as others change little."""
        splits, weights = self.splits, self._screened[screen].weights
        origin: Index = np.arange(len(weights))
        if condensed:
            origin, weights = condensed.origin, condensed.data.weights
        levels = (self._screen_of == screen) | (screen == 0)
        own = levels[self._level_of]
        partitions = splits.partitions[own][:, origin]
        # The average also needs the outer folds, whose training sets are mostly there already.
        outer = splits.outer_fold[None][: self.kept, origin]
        judged = np.vstack([self._judged[own], levels[self.judging]])[:, origin]
        schedule = Schedule.of(np.vstack([partitions, outer]), weights, splits.forward, judged)
        partition, row = np.nonzero(schedule.entries[: len(partitions)] >= 0)
        cells = self._cells[own][partition, origin[row]]
        tally = Tally.of(schedule.folds, schedule.entries[partition, row], cells, self.edges)
        final = np.flatnonzero(splits.partitions[0, origin] >= splits.forward)
        return replace(tally, final=final, kept=schedule.entries[-1] if self.kept else None)
