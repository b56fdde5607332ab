"""One response's choice among the candidates, and the same choice in each outer fold."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from plsflow.analysis.preprocess import imputing
from plsflow.analysis.ranking import Field
from plsflow.analysis.workbench import Workbench
from plsflow.diagnostics.predictor import Target
from plsflow.models.labelling import Variables
from plsflow.solvers.arrays import Array
from plsflow.solvers.methods import METHODS
from plsflow.validation.choice import Contest, choose


class Decision:
    """`chosen` is the winning candidate, and `choices` are those at each level of nesting."""

    def __init__(self, bench: Workbench, field: Field, place: int, rule: str, seed: int) -> None:
        self.bench, self.field, self.place = bench, field, place
        self.contests: dict[int, Contest] = {}
        if field.validated:
            self.contests = {
                level: replace(own, sequential_ratios=partial(self._sequential_ratios, level))
                for level, own in field.contests(place, seed, self._fit_errors).items()
            }
        self.choices = {level: choose(own, rule) for level, own in self.contests.items()}
        self.chosen = self.choices[0] if self.choices else field.unvalidated_choice()
        self.target = self.target_of(self.chosen)

    def target_of(self, candidate: int) -> Target:
        target = self.field.target(candidate, self.bench.task.columns(self.place))
        if target.count or not self.bench.study.training.gaps:
            return target
        # The mean's principal plane cannot skip missing cells, though every method tried may.
        return replace(target, plan=replace(target.plan, chain=imputing(target.plan.chain)))

    def _fit_errors(self, level: int, candidate: int) -> Array:
        return self.bench.fit_errors(self.target_of(candidate), level - 1 if level else None)

    def _sequential_ratios(self, level: int, candidate: int) -> Array | None:
        return self.bench.sequential_ratios(self.target_of(candidate), level)

    def error(self, mean_loss: Any) -> Any:
        """RMSE, or the balanced error of classes."""
        return mean_loss if self.bench.task.labels else np.sqrt(mean_loss)

    def candidates(self) -> Variables:
        field, table = self.field, self.field.table
        columns = {
            "candidate_recipe": table["recipe"].to_numpy(str),
            "candidate_steps": np.array([field.chains[steps].label() for steps in table["steps"]]),
            "candidate_method": table["method"].to_numpy(str),
            "candidate_components": table["components"].to_numpy(),
            "eligible": table["eligible"].to_numpy(),
            "chosen": np.arange(len(table)) == self.chosen,
            "calibration_error": self.error(field.calibration("fit_loss", self.place)),
        }
        if contest := self.contests.get(0):
            mean_loss = contest.total / contest.counts.sum()
            spread = contest.standard_error(contest.loss) / contest.counts.sum()
            columns |= {
                "cv_error": self.error(mean_loss),
                "cv_standard_error": self.error(mean_loss + spread) - self.error(mean_loss),
                "tie": contest.ties,
                "place": contest.places(),
            }
        return {name: (("candidate",), values) for name, values in columns.items()}

    def still_falling(self) -> bool:
        if not self.contests or self.field.options.components:
            return False
        best = self.field.table.iloc[self.contests[0].best]
        counted = best["method"] != "mean" and METHODS[best["method"]].has_components
        return bool(counted and best["components"] == self.field.options.max_components)
