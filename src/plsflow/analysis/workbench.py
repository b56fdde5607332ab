"""Fit chosen models, and measure the dataset's real rows with them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from plsflow.analysis.rows import Rows, training_rows
from plsflow.analysis.split import Splits
from plsflow.analysis.study import Source, Study, Task
from plsflow.diagnostics.predictor import Measures, Predictor, Target
from plsflow.diagnostics.refits import HeldOut, without_fold
from plsflow.models.solving import Data, Plan
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index
from plsflow.validation import held_out, sequential
from plsflow.validation.partitions import Schedule

DRAWN_COMPONENTS = 3
_KEPT_CELLS = 20_000_000
_MOST_REFITTED_FOLDS = 250


class Workbench:
    def __init__(self, study: Study, splits: Splits, task: Task, condensing: bool = True) -> None:
        self.study, self.splits, self.task, self.condensing = study, splits, task, condensing
        self.responses = task.responses(study.Y)
        self._rows: dict[tuple[Chain, bool], Rows] = {}

    @property
    def outer_folds(self) -> range:
        return range(self.splits.forward, self.splits.outer.max() + 1)

    def rows(self, plan: Plan) -> Rows:
        Y, splits = self.responses.values, self.splits
        condensing = self.condensing and self.task.condensable(Y, [plan.method])
        if (key := (plan.chain, condensing)) not in self._rows:
            if sum(rows.table.values.size for rows in self._rows.values()) > _KEPT_CELLS:
                self._rows.clear()
            labellings = [splits.outer, *splits.partitions[:1]] if condensing else None
            source, weights = self.study.training, self.study.weights
            self._rows[key] = training_rows(source, plan.chain, Y, weights, labellings)
        return self._rows[key]

    def data(self, plan: Plan, outer_fold: int | None = None) -> Data:
        """All training rows, or those that an outer fold trains on."""
        rows = self.rows(plan)
        units = self.study.units_for(plan.chain)
        data = Data(rows.table, replace(self.responses, values=rows.Y), rows.weights, units)
        if outer_fold is None:
            return data
        return without_fold(data, self.splits.outer[rows.origin], outer_fold, self.splits.forward)

    def measure(self, plan: Plan, predictor: Predictor, source: Source) -> Measures:
        """Of the scores, only the few that are drawn are kept."""
        parts = []
        for block in source.blocks():
            found = predictor.measure(block, plan.chain.head)
            parts.append(
                (found.predicted, found.t2, found.q, found.scores[:, :DRAWN_COMPONENTS].copy())
            )
        return Measures(*(np.concatenate(kind) for kind in zip(*parts, strict=True)))

    def held_out(self, targets: Mapping[int, Target], width: int) -> HeldOut:
        """The rows of these outer folds, each measured by its own target."""

        def refit(fold: int, rows: Index) -> tuple[Predictor, Measures]:
            plan = targets[fold].plan
            predictor = targets[fold].predictor(self.data(plan, fold))
            if (own := self.rows(plan)).condensed:
                return predictor, self.measure(plan, predictor, self.study.training.subset(rows))
            return predictor, predictor.measure(own.table.rows(rows))

        # In this order each recipe's rows are made once.
        folds = sorted(targets, key=lambda fold: targets[fold].plan.chain.label())
        return HeldOut.of(folds, self.splits.outer, width, refit)

    def cross_validated(self, target: Target, outer: HeldOut) -> tuple[Array, Array]:
        """Predictions and outcomes in the final choice's first partition."""
        final, plan, splits = self.splits.partitions[0], target.plan, self.splits
        if np.array_equal(final, splits.outer):
            return outer.predicted, outer.outcome
        study, Y = self.study, self.responses.values
        schedule = Schedule.of(final[None], study.weights, splits.forward)
        rows = self.rows(plan)
        table = study.training.whole(plan.chain.head) if rows.condensed else rows.table
        units = study.units_for(plan.chain)
        setting = held_out.Setting(table, plan.chain.tail, plan.components, plan.scale_y, units)
        problem = (setting, [plan.method], Y, Y.shape[1], schedule.folds)
        if not target.count:
            predicted = held_out.mean_predictions(Y, schedule.folds)[-1, target.columns]
            outcome = predicted[0] * (not self.task.labels)
        elif self.task.labels:
            scores, codes = held_out.classifications(*problem)[plan.method]
            predicted, outcome = scores[-1], codes[-1, 0] * 1.0
        else:
            predicted = held_out.predictions(*problem)[plan.method][-1, target.columns]
            outcome = predicted[0]
        entries = schedule.entries[0]
        evaluated = np.where(entries >= 0, 1, np.nan)
        return predicted.T[entries] * evaluated[:, None], outcome[entries] * evaluated

    def jackknife_estimates(self, target: Target, outer: HeldOut) -> Array:
        """Coefficients (fold, variable, column), each without one of the final choice's folds."""
        final, splits = self._refitted_partition(0), self.splits
        if np.array_equal(final, splits.outer) and not splits.forward:
            return np.array(outer.coefficients)
        data, labels = self.data(target.plan), final[self.rows(target.plan).origin]
        return np.array(
            [target.coefficients(without_fold(data, labels, f)) for f in range(final.max() + 1)]
        )

    def _refitted_partition(self, level: int) -> Index:
        """The level's first partition or, if its folds are too many, the outer folds in it."""
        labels: Index = self.splits.partitions[np.argmax(self.splits.levels == level)]
        many = labels.max() >= _MOST_REFITTED_FOLDS
        return np.where(labels >= 0, self.splits.outer, -1) if many else labels

    def sequential_ratios(self, target: Target, level: int) -> Array | None:
        """SIMCA's PRESS / SS for each of the target's components, where that has a meaning."""
        if not target.count or self.splits.forward or not sequential.applies(target.plan):
            return None
        fit = target.fit(self.data(target.plan, level - 1 if level else None))
        partition = self._refitted_partition(level)[self.rows(target.plan).origin]
        return sequential.press_ratios(*fit, partition)

    def fit_errors(self, target: Target, outer_fold: int | None) -> Array:
        """Training sums of squares, from 0 components to the target's."""
        data = self.data(target.plan, outer_fold)
        fitted, columns = target.fit(data)
        training = fitted.training
        y, X = np.nan_to_num(training.y.values[:, columns]), np.nan_to_num(training.x.values)
        coefficients = fitted.equation()[0]
        slopes = [0 * coefficients[0], *coefficients]
        return np.array([np.sum(training.weights @ (y - X @ B[:, columns]) ** 2) for B in slopes])
