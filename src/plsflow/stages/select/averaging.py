"""One response's average: its members and weights, its held-out predictions and its model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.analysis.candidates import Candidate
from plsflow.analysis.losses import RecipeScores
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.training import TrainingSets
from plsflow.analysis.variants import LARGE_CELLS
from plsflow.methods.average import Average, KeptSamples, Member
from plsflow.methods.interface import Method, Params
from plsflow.methods.linear import LinearMethod
from plsflow.models import classes
from plsflow.models.solving import Plan, Target
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.stages.select.space import shown_rows
from plsflow.stages.select.validating import Predicted
from plsflow.validation.weights import weights_for

# On a large table, further members add seconds to the run, and hardly anything to the accuracy.
_MOST_MEMBERS = 12


@dataclass(frozen=True)
class Family:
    """Scores are (setting, response, level), and `blended` is (column, sample)."""

    candidates: list[Candidate]
    scores: Array
    blended: Array


def families_of(recipes: Mapping[str, RecipeScores]) -> list[Family]:
    """Of all recipes. One that several offer, as they all do the mean, counts once."""
    found: dict[object, Family] = {}
    for own in filter(None, (recipe.held_out.families for recipe in recipes.values())):
        candidates = list(own.candidates)
        for number, blended in enumerate(own.blended):
            rows = np.flatnonzero(own.family_of == number)
            family = Family([candidates[row] for row in rows], own.scores[rows], blended)
            found.setdefault((family.candidates[0].chain, family.candidates[0].method), family)
    return list(found.values())


def family_weights(
    families: list[Family], place: int, independent: Array, samples: Samples
) -> Array:
    """As (family, level). A family counts by its best setting, not by how many it has."""
    scores = np.array([own.scores[:, place].min(axis=0) for own in families])
    if samples.training_rows.X.size * len(samples.names) > LARGE_CELLS:
        # Linear methods on one recipe predict much the same, so the best stands for them all.
        kinds = pd.Series([_kind(own.candidates[0]) for own in families]).factorize()[0]
        scores[pd.DataFrame(scores).groupby(kinds).rank(method="first").to_numpy() > 1] = np.inf
        scores[pd.DataFrame(scores).rank(method="first").to_numpy() > _MOST_MEMBERS] = np.inf
    return weights_for(scores, independent)


def _kind(candidate: Candidate) -> tuple[Chain, Method | None]:
    return candidate.chain, None if isinstance(candidate.method, LinearMethod) else candidate.method


def held_out(
    families: list[Family], weights: Array, levels: Index, sets: TrainingSets, place: int
) -> Predicted:
    """Each outer fold, by the average that the other rows give."""
    samples, splits = sets.samples, sets.splits
    by_row = weights[:, np.searchsorted(levels, splits.judging_level)]
    blended = np.array([own.blended[samples.columns_of(place)] for own in families])
    columns = np.einsum("fs,fcs->sc", by_row, blended)
    columns[splits.outer_fold < splits.forward] = np.nan
    if not sets.responses.classes:
        return Predicted(columns, columns[:, 0])
    outcome = np.full(len(columns), np.nan)
    for fold in splits.outer.folds:
        rows, trains = splits.outer_fold == fold, splits.outer.trains(fold)
        centres = classes.shifted_priors(sets.responses.values, samples.weights * trains)
        outcome[rows] = classes.nearest(columns[rows], centres)
    return Predicted(columns, outcome)


def fit_average(
    families: list[Family],
    weights: Array,
    independent: float,
    sets: TrainingSets,
    place: int,
    options: ModelOptions,
    kept: KeptSamples,
) -> Average:
    """To all training rows, with these `weights` of the families. The heaviest member is first."""
    members, columns = [], sets.samples.set_of(place).columns(place)
    for number in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]:
        candidates, shares = (
            families[number].candidates,
            weights_for(families[number].scores[:, place, 0], independent),
        )
        blend = tuple(
            (own.params, float(share))
            for own, share in zip(candidates, shares, strict=True)
            if share
        )
        # Variable selection was validated with the largest count in view.
        most = Params(candidates[-1].params.components, 0)
        plan = Plan(candidates[0].chain, candidates[0].method, most, options.scale_y, blend)
        fit = Target(plan, columns).fit(sets.of(plan).data)
        share = float(weights[number])
        member = Member(plan.method.name, plan.chain, fit.states, fit.wanted, share)
        members.append(kept.without_rows(member))
    return Average(members, kept)


def dependence(average: Average, samples: Samples) -> Array:
    """Each variable's share in what moves the prediction, after the members' own preprocessing."""
    raw = samples.training_rows.subset(shown_rows(samples.training_rows)).whole()
    labels, total = pd.Index(raw.axis.labels), np.zeros(len(raw.axis))
    for member in average.ready:
        table = member.chain.apply(raw, member.states)
        X = np.nan_to_num(table.values) if table.gaps else table.values
        if (slopes := member.regressor.sensitivity(X)) is not None:
            effects, places = (
                slopes * X.std(axis=0),
                labels.get_indexer(pd.Index(table.axis.labels)),
            )
            effects *= member.weight * reciprocal(np.asarray(effects.sum()))
            total[places[places >= 0]] += effects[places >= 0]
    return total * reciprocal(np.asarray(total.sum()))
