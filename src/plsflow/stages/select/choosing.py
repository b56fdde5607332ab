"""One response's choice among the candidates, and the same choice in each outer fold."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from plsflow.analysis.options import ModelOptions, Rule
from plsflow.analysis.ranking import CandidateTable
from plsflow.analysis.training import TrainingSets, is_streamed
from plsflow.analysis.variants import imputing
from plsflow.methods.interface import Params
from plsflow.models.data import Data
from plsflow.models.solving import Plan, Target
from plsflow.results.response import CandidateResults, Standings
from plsflow.solvers.arrays import Array
from plsflow.solvers.engine import Folds
from plsflow.validation import sequential
from plsflow.validation.choice import Losses, choose
from plsflow.validation.errors import errors
from plsflow.validation.held_out import Search
from plsflow.validation.weights import error_score


@dataclass(frozen=True)
class Choice:
    """For response number `place`. `winners` and `losses` are by level of nesting."""

    table: CandidateTable
    options: ModelOptions
    place: int
    losses: dict[int, Losses]
    winners: dict[int, int]

    @property
    def chosen(self) -> int:
        return self.winners[0]

    def still_falling(self, samples: int) -> bool:
        if not self.losses or self.options.components:
            return False
        best = self.table.candidates[self.losses[0].best]
        return best.params.components == self.options.most_components(samples)


def choose_model(
    table: CandidateTable,
    sets: TrainingSets,
    place: int,
    options: ModelOptions,
    rule: Rule,
    seed: int,
) -> Choice:
    if not sets.splits.validated:
        # With nothing to judge by: the first recipe and method, with all its components.
        fullest = table.members(table.first_listed(table.eligible))[-1]
        return Choice(table, options, place, {}, {0: int(fullest)})

    def target(candidate: int) -> Target:
        return target_of(table, candidate, sets, place, options)

    def fit_errors(level: int, last: int) -> Array:
        grid = [table.candidates[member].params for member in table.members(last)]
        return _training_squares(target(last), grid, sets, level) * sets.splits.judged_share(level)

    def ratios(level: int, last: int) -> Array | None:
        return sequential_ratios(target(last), sets, level)

    loss = table.gather(lambda own: own.held_out.loss[place].values)
    press = table.gather(lambda own: own.held_out.press[:, place])
    sums = table.gather(lambda own: own.held_out.residual_sum[:, place])
    score, shared = press, table.shared
    if not is_streamed(sets.samples):
        score = error_score(press, table.gather(lambda own: own.held_out.absolute_sum[:, place]))
    departures = table.departures(sets.samples.all_rows.axis)
    losses = {
        level: Losses(
            loss[:, shared.cells(k)],
            shared.count[place, shared.cells(k)],
            press[:, k],
            sums[:, k],
            table.family,
            table.eligible,
            partial(fit_errors, level),
            seed,
            partial(ratios, level),
            None if sets.responses.classes else score[:, k],
            table.columns.complexity,
            shared.independent[place, k],
            departures,
        )
        for k, level in enumerate(shared.levels.tolist())
    }
    winners = {level: choose(own, rule) for level, own in losses.items()}
    return Choice(table, options, place, losses, winners)


def target_of(
    table: CandidateTable, candidate: int, sets: TrainingSets, place: int, options: ModelOptions
) -> Target:
    own, samples = table.candidates[candidate], sets.samples
    chain = own.chain
    if not candidate:
        # The mean needs no recipe, but the principal plane that says what is in domain does.
        chain = table.candidates[table.first_listed()].chain.without_selection()
        chain = imputing(chain) if samples.training_rows.gaps else chain
    plan = Plan(chain, own.method, own.params, options.scale_y)
    return Target(plan, samples.set_of(place).columns(place))


def _data_at(level: int, plan: Plan, sets: TrainingSets) -> Data:
    training = sets.at(level).of(plan)
    return training.within(sets.splits.outer.trains(level - 1)) if level else training.data


def sequential_ratios(target: Target, sets: TrainingSets, level: int) -> Array | None:
    """SIMCA's PRESS / SS for each of the target's components, where that has a meaning."""
    if sets.splits.forward or not sequential.applies(target.plan):
        return None
    partition = sets.splits.refitted(level)[sets.at(level).of(target.plan).origin]
    return sequential.press_ratios(target.fit(_data_at(level, target.plan, sets)), partition)


def _training_squares(target: Target, grid: list[Params], sets: TrainingSets, level: int) -> Array:
    """The residual sums of squares of the mean and of the grid, on the level's training rows."""
    plan, data = target.plan, _data_at(level, target.plan, sets)
    search = Search(plan.chain.tail, {plan.method: grid}, plan.scale_y)
    found = errors(search, data, len(data.responses.names), Folds.whole(data.weights), mean=True)
    return np.concatenate([own.squares[:, target.columns.start].sum(axis=-1) for own in found])


def as_error(mean_loss: Any, classes: bool) -> Any:
    """RMSE, or the balanced error of classes."""
    return mean_loss if classes else np.sqrt(mean_loss)


def candidate_results(choice: Choice, classes: bool) -> CandidateResults:
    table, standings = choice.table, None
    if losses := choice.losses.get(0):
        mean_loss = losses.total / losses.counts.sum()
        spread = losses.standard_error(losses.loss) / losses.counts.sum()
        error, nested = as_error(mean_loss, classes), [*choice.winners.values()][1:]
        standings = Standings(
            error=error,
            standard_error=as_error(mean_loss + spread, classes) - error,
            tie=losses.ties,
            place=losses.places(),
            outer_wins=np.bincount(nested, minlength=len(error)) if nested else None,
        )
    columns = table.columns
    fitted = table.gather(lambda own: own.training.loss[:, choice.place])
    return CandidateResults(
        recipe=np.array(table.recipe_names),
        steps=np.array([chain.label() for chain in columns.chains])[columns.chain],
        method=columns.method,
        options=np.array([own.params.label for own in table.candidates]),
        components=columns.components,
        family=table.family,
        eligible=table.eligible,
        calibration_error=as_error(fitted, classes),
        chosen=choice.chosen,
        standings=standings,
    )
