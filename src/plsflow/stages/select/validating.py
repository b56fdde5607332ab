"""Refit one response's winners in the folds, for their held-out predictions."""

from dataclasses import dataclass

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.analysis.training import TrainingSets
from plsflow.diagnostics import refits
from plsflow.diagnostics.refits import HeldOut
from plsflow.diagnostics.variables import Jackknife
from plsflow.models.solving import Target
from plsflow.solvers.arrays import Array, Mask
from plsflow.stages.select.choosing import Choice, target_of
from plsflow.validation.held_out import Search, by_row
from plsflow.validation.partitions import Partition


@dataclass(frozen=True)
class Predicted:
    """The regressor's columns (sample, column), and the value or class that they amount to."""

    columns: Array
    outcome: Array

    def on_all_rows(self, samples: Samples) -> Predicted:
        return Predicted(samples.spread(self.columns), samples.spread(self.outcome))

    def filled_from(self, other: Predicted, rows: Mask) -> Predicted:
        """With the other's predictions for those of these rows that have none."""
        lacking = rows & np.isnan(self.outcome)
        columns = np.where(lacking[:, None], other.columns, self.columns)
        return Predicted(columns, np.where(lacking, other.outcome, self.outcome))


def cross_validated(target: Target, sets: TrainingSets, outer: HeldOut) -> Predicted:
    """In the final choice's first partition."""
    splits, plan = sets.splits, target.plan
    if np.array_equal(splits.partitions[0], splits.outer_fold):
        return Predicted(outer.predicted, outer.outcome)
    search = Search(plan.chain.tail, {plan.method: [plan.params]}, plan.scale_y)
    partition = Partition(splits.partitions[0], splits.forward)
    values, codes = by_row(search, sets.of(plan, condensing=False).data, partition)
    columns = values[0, target.columns].T
    return Predicted(columns, columns[:, 0] if codes is None else codes[0])


def nested(choice: Choice, sets: TrainingSets, outer: HeldOut) -> Predicted:
    """Each outer fold as predicted by the winner among the other rows."""
    partition, columns, outcome = sets.splits.outer, outer.predicted.copy(), outer.outcome.copy()
    refitted: dict[tuple[int, int], list[int]] = {}
    for fold in partition.folds:
        winner, screen = choice.winners[fold + 1], sets.splits.screen_of_level[fold + 1]
        if winner != choice.chosen or screen:
            refitted.setdefault((winner, screen), []).append(fold)
    for (winner, _), folds in refitted.items():
        target = target_of(choice.table, winner, sets, choice.place, choice.options)
        training = sets.at(folds[0] + 1).of(target.plan)
        held = refits.held_out(target, training, partition, folds, distances=False)
        rows = np.isin(partition.labels, folds)
        columns[rows], outcome[rows] = held.predicted[rows], held.outcome[rows]
    return Predicted(columns, outcome)


def jackknife(target: Target, sets: TrainingSets, coefficients: Array, outer: HeldOut) -> Jackknife:
    """Over the final choice's folds, whose fits are often the outer folds' own."""
    labels, splits = sets.splits.refitted(0), sets.splits
    same = np.array_equal(labels, splits.outer_fold) and not splits.forward
    known = outer.coefficients if same else None
    return refits.jackknife(target, sets.of(target.plan), coefficients, labels, known)
