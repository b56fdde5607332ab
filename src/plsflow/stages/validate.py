"""Cross-validate every candidate, for the final choice and inside each outer fold."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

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
from plsflow.analysis.nesting import Nesting
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.scoring import Sums, for_each, in_response_order
from plsflow.analysis.splits import Splits
from plsflow.solvers.arrays import Array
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
    nesting = Nesting(data, splits, models, kept=averaged)

    def work(own: ResponseSet, grid: VariantGrid) -> tuple[list[Sums], list[_Family]]:
        searched, first = any(grid is other for other in grids), grid is grids[0]
        by_method = nesting.score(own, grid, mean=first, classify=searched)
        offered = [[the_mean(models)]] * first + grid.by_method(models)
        pairs = zip(offered, by_method, strict=True) if averaged else ()
        found = (_family(nesting, own, candidates, sums, searched) for candidates, sums in pairs)
        return [replace(sums, kept=None) for sums in by_method if searched], [*filter(None, found)]

    sets = samples.response_sets
    by_set = [for_each(grids + members, partial(work, own), "Cross-validating") for own in sets]
    sums = Sums.joined(samples, [[one for own, _ in found for one in own] for found in by_set])
    families = [[one for _, own in found for one in own] for found in by_set]
    repeats = np.count_nonzero(splits.levels == 0)
    return HeldOutLosses(
        responses=names,
        levels=nesting.levels,
        edges=nesting.edges,
        loss=xr.Variable(("response", "searched", "cell"), sums.loss.swapaxes(0, 1) / repeats),
        press=sums.squares / repeats,
        residual_sum=sums.residuals / repeats,
        absolute_sum=sums.absolute / repeats,
        count=nesting.counts / repeats,
        independent=nesting.independent,
        families=_joined(samples, families) if averaged else None,
    )


def _family(
    nesting: Nesting, own: ResponseSet, candidates: list[Candidate], sums: Sums, searched: bool
) -> _Family | None:
    """Each outer fold is predicted with the weights that the other rows give."""
    taking_part = np.array(
        [(one.eligible or not searched) and not one.params.log for one in candidates]
    )
    if not taking_part.any():
        return None
    assert sums.kept is not None
    scores = error_score(sums.squares, sums.absolute)[taking_part]
    weights = weights_for(scores, nesting.independent[own.places])
    blended = np.einsum(
        "s...,s...->...", weights[..., nesting.judging], np.nan_to_num(sums.kept[taking_part])
    )
    return _Family([*compress(candidates, taking_part)], scores, blended)


def _joined(samples: Samples, by_set: list[list[_Family]]) -> Families:
    by_family = list(zip(*by_set, strict=True))
    sizes = [len(own[0].candidates) for own in by_family]
    scores = [in_response_order(samples, [part.scores for part in own]) for own in by_family]
    return Families(
        candidates=CandidateList.of([one for own in by_family for one in own[0].candidates]),
        family_of=np.repeat(np.arange(len(sizes)), sizes),
        scores=np.concatenate(scores),
        blended=np.array([np.concatenate([part.blended for part in own]) for own in by_family]),
    )
