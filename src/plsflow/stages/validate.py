"""Cross-validate every candidate, for the final choice and inside each outer fold."""

from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import (
    Candidate,
    CandidateList,
    VariantGrid,
    the_mean,
    variant_grids,
)
from plsflow.analysis.losses import Families, HeldOutLosses
from plsflow.analysis.members import is_averaged, member_grids
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.scoring import Sums, Tally, for_each, in_response_order, score_grid
from plsflow.analysis.splits import Splits
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import Schedule
from plsflow.validation.weights import error_score, weights_for


@dataclass(frozen=True)
class _Family:
    """One method on one recipe: its scores (setting, response, level), and their blend's
    predictions (column, sample) of the outer folds."""

    candidates: list[Candidate]
    scores: Array
    blended: Array


def validate(
    data: xr.Dataset,
    splits: Splits,
    preprocessed: xr.DataTree,
    svd: xr.DataTree,
    models: ModelOptions,
) -> HeldOutLosses:
    samples = Samples(data)
    names = np.array(samples.names, dtype=str)
    if not splits.validated:
        return HeldOutLosses.none(names)
    grids, averaged = (
        variant_grids(samples, preprocessed, svd, models),
        is_averaged(samples, models),
    )
    members = member_grids(samples, preprocessed, grids) if averaged else []

    # Levels whose screens agree share their training sets. Each screen fills its own levels.
    screens = [
        _Screened(
            Samples(data, refused), splits, splits.screen_of_level == number, models, averaged
        )
        for number, refused in enumerate(splits.screens)
    ]
    found = [screen.validate(grids, members) for screen in screens]
    sums = reduce(Sums.plus, (own for own, _ in found))
    repeats, families = np.count_nonzero(splits.levels == 0), None
    if averaged:
        by_family = list(zip(*(own for _, own in found), strict=True))
        sizes = [len(own[0].candidates) for own in by_family]
        families = Families(
            candidates=CandidateList.of([one for own in by_family for one in own[0].candidates]),
            family_of=np.repeat(np.arange(len(sizes)), sizes),
            scores=np.concatenate([sum(part.scores for part in own) for own in by_family]),
            blended=np.array([sum(part.blended for part in own) for own in by_family]),
        )
    return HeldOutLosses(
        responses=names,
        levels=np.unique(splits.levels),
        edges=screens[0].edges,
        loss=xr.Variable(("response", "searched", "cell"), sums.loss.swapaxes(0, 1) / repeats),
        press=sums.squares / repeats,
        residual_sum=sums.residuals / repeats,
        absolute_sum=sums.absolute / repeats,
        count=np.sum([screen.counts for screen in screens], axis=0) / repeats,
        independent=np.sum([screen.independent for screen in screens], axis=0),
        families=families,
    )


class _Screened:
    """The levels of nesting that share one screen for gross errors. Other levels' sums are 0."""

    def __init__(
        self, samples: Samples, splits: Splits, owned: Mask, models: ModelOptions, averaged: bool
    ) -> None:
        self.samples, self.splits, self.models, self.averaged = samples, splits, models, averaged
        levels, level_of = np.unique(splits.levels, return_inverse=True)
        own, blocks = owned[splits.levels], int(splits.blocks.max()) + 1
        judged, keys = splits.judged.astype(bool), level_of[:, None] * blocks + splits.blocks
        used = np.unique(keys[judged])
        self.edges = np.searchsorted(used, np.arange(len(levels) + 1) * blocks)
        self.partitions, self.judged = splits.partitions[own], judged[own]
        self.cells, self.owned = np.searchsorted(used, keys[own]), owned[levels]
        self.counts = np.zeros((len(samples.names), len(used)))
        self.independent = np.zeros((len(samples.names), len(levels)))
        for level, rows, cells in zip(level_of[own], self.judged, self.cells, strict=True):
            for response, y in enumerate(samples.Y.T):
                known = samples.weights[rows] * ~np.isnan(y[rows])
                self.counts[response] += np.bincount(cells[rows], known, len(used))
                self.independent[response, level] = np.count_nonzero(
                    np.bincount(splits.units[rows], known)
                )
        self.judging = np.searchsorted(levels, splits.judging_level)
        self.uncondensed = cache(lambda: self._tally(np.arange(len(samples.Y)), samples.weights))

    def _tally(self, origin: Index, weights: Array) -> Tally:
        splits, partitions = self.splits, self.partitions[:, origin]
        # The average also needs the outer folds, whose training sets are mostly there already.
        outer = splits.outer_fold[None][: self.averaged, origin]
        judged = np.vstack([self.judged, self.owned[self.judging]])[:, origin]
        schedule = Schedule.of(np.vstack([partitions, outer]), weights, splits.forward, judged)
        partition, row = np.nonzero(schedule.entries[: len(partitions)] >= 0)
        cells = self.cells[partition, origin[row]]
        tally = Tally.of(schedule.folds, schedule.entries[partition, row], cells, self.edges)
        final = np.flatnonzero(splits.partitions[0, origin] >= splits.forward)
        return replace(tally, final=final, kept=schedule.entries[-1] if self.averaged else None)

    def validate(
        self, grids: list[VariantGrid], members: list[VariantGrid]
    ) -> tuple[Sums, list[_Family]]:
        def work(own: ResponseSet, grid: VariantGrid) -> tuple[list[Sums], list[_Family]]:
            searched, first = any(grid is other for other in grids), grid is grids[0]
            by_method = score_grid(
                self.samples,
                own,
                grid,
                self.models,
                [*self.splits.partitions, self.splits.blocks],
                lambda rows: (
                    self._tally(rows.origin, rows.data.weights)
                    if rows.condensed
                    else self.uncondensed()
                ),
                mean=first,
                classify=searched,
            )
            offered = [[the_mean(self.models)]] * first + grid.by_method(self.models)
            pairs = zip(offered, by_method, strict=True) if self.averaged else ()
            families = [self._family(own, candidates, sums, searched) for candidates, sums in pairs]
            return [replace(sums, kept=None) for sums in by_method if searched], [
                *filter(None, families)
            ]

        sets = self.samples.response_sets
        by_set = [for_each(grids + members, partial(work, own), "Cross-validating") for own in sets]
        sums = Sums.joined(
            self.samples, [[one for own, _ in found for one in own] for found in by_set]
        )
        by_family = zip(
            *([one for _, own in found for one in own] for found in by_set), strict=True
        )
        return sums, [
            _Family(
                own[0].candidates,
                in_response_order(self.samples, [part.scores for part in own]),
                np.concatenate([part.blended for part in own]),
            )
            for own in by_family
        ]

    def _family(
        self, own: ResponseSet, candidates: list[Candidate], sums: Sums, searched: bool
    ) -> _Family | None:
        """Each outer fold is predicted with the weights that the other rows give."""
        taking_part = np.array(
            [(one.eligible or not searched) and not one.params.log for one in candidates]
        )
        if not taking_part.any():
            return None
        assert sums.kept is not None
        scores = error_score(sums.squares, sums.absolute)[taking_part]
        weights = weights_for(scores, self.independent[own.places]) * self.owned
        blended = np.einsum(
            "s...,s...->...", weights[..., self.judging], np.nan_to_num(sums.kept[taking_part])
        )
        members = [one for one, used in zip(candidates, taking_part, strict=True) if used]
        return _Family(members, np.where(self.owned, scores, 0), blended)
