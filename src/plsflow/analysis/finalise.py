"""Validate, fit and describe one response's winner."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis import portrait, verdict
from plsflow.analysis.decision import Decision
from plsflow.diagnostics.refits import HeldOut, limits_of
from plsflow.diagnostics.variables import jackknife_intervals
from plsflow.metadata import attributes
from plsflow.models import classes
from plsflow.models.description import fit_notes
from plsflow.models.labelling import Variables, labelled
from plsflow.prediction.finished import Finished
from plsflow.prediction.predicting import judged
from plsflow.solvers.arrays import Array, Mask
from plsflow.validation.figures import class_figures, regression_figures


class Finaliser:
    def __init__(self, decision: Decision) -> None:
        bench, place = decision.bench, decision.place
        self.decision, self.field, self.target = decision, decision.field, decision.target
        self.bench, self.place, self.study = bench, place, bench.study
        self.name, self.columns = self.study.names[place], bench.task.columns(place)
        self.labels = bench.task.labels
        self.variables: Variables = {}
        self.ratios: Array | None = None
        self.figures: dict[str, Any] = {}

    def finish(self, repeats: Mask) -> tuple[Finished, xr.Dataset]:
        bench, study, target = self.bench, self.study, self.target
        # Refits come first, so that their copies of X are gone when the final fit makes its own.
        validated = self._validate() if self.decision.contests else None
        data = bench.data(target.plan)
        fit = target.fit(data)
        predictor = target.predictor(data, fit)
        measures = bench.measure(target.plan, predictor, study.everything)
        own = portrait.rows_of(measures, study.train)
        reference = target.reference(bench.responses.values)
        if validated:
            held, estimates = validated
            self.variables |= jackknife_intervals(predictor.coefficients, estimates)
            limits = limits_of(predictor, held, reference, study.weights)
            limits = replace(limits, margin=limits.margin * self._optimism())
        else:
            limits = limits_of(predictor, own, reference, study.weights)
        axes = study.everything.axis, fit[0].axis
        model = Finished(self.name, self.labels, target, predictor, limits, *axes)

        judgement = judged(model, measures)
        outcome = judgement["predicted"][1]
        sets = {"calibration": ~study.test, "test": study.test}
        if repeats.any():
            sets["test_without_repeats"] = study.test & ~repeats
        for name, rows in sets.items():
            self.figures[name] = self._figures(
                measures.predicted, outcome, study.all_weights * rows
            )
        described, labels = portrait.describe(bench, model, data, fit, measures, reference)
        self.variables |= described | judgement | self.decision.candidates()
        self.variables["reference"] = (("sample",), study.all_y[:, self.place])
        summary = self._summary()
        summary |= verdict.verdict(
            summary,
            self.variables,
            study.test,
            self.decision.still_falling(),
            int(bench.splits.units.max()) + 1,
        )
        notes = fit_notes(target.plan, fit[0]) if target.count else []
        if self.labels:
            notes += classes.scarcity_notes(bench.responses.values, study.weights, self.labels)
        attrs = attributes(
            notes,
            response=self.name,
            classes=self.labels,
            summary=summary,
            linear=target.plan.chain.linear,
        )
        return model, labelled(self.variables, attrs, **labels)

    def _spread(self, values: Array) -> Array:
        """From the training rows to all rows."""
        whole = np.full((len(self.study.test), *values.shape[1:]), np.nan)
        whole[self.study.train] = values
        return whole

    def _figures(self, predicted: Array, outcome: Array, weights: Array) -> dict[str, Any]:
        reference = self.study.all_y[:, self.place]
        if self.labels:
            return class_figures(reference, outcome, classes.memberships(predicted), weights)
        return regression_figures(reference, outcome, weights)

    def _record(self, name: str, predicted: Array, outcome: Array) -> None:
        predicted, outcome = self._spread(predicted), self._spread(outcome)
        self.variables[name] = (("sample",), outcome)
        self.figures[name] = self._figures(predicted, outcome, self.study.all_weights)

    def _validate(self) -> tuple[HeldOut, Array]:
        """The winner's held-out rows, and its jackknife estimates."""
        bench, target, folds = self.bench, self.target, self.bench.outer_folds
        width = self.columns.stop - self.columns.start
        held = bench.held_out(dict.fromkeys(folds, target), width)
        self._record("cross_validated", *bench.cross_validated(target, held))
        estimates = bench.jackknife_estimates(target, held)
        self.ratios = bench.sequential_ratios(target, 0)
        if target.plan.chain.selects:
            self.variables["selection_frequency"] = (("variable",), np.mean(held.used, axis=0))
        if len(self.decision.choices) > 1:
            picks = [self.decision.choices[fold + 1] for fold in folds]
            others = {
                f: self.decision.target_of(pick)
                for f, pick in zip(folds, picks, strict=True)
                if pick != self.decision.chosen
            }
            nested, differs = bench.held_out(others, width), np.isin(bench.splits.outer, [*others])
            self._record(
                "nested",
                np.where(differs[:, None], nested.predicted, held.predicted),
                np.where(differs, nested.outcome, held.outcome),
            )
            counts = np.bincount(picks, minlength=len(self.field.table))
            self.variables["outer_wins"] = (("candidate",), counts)
        self.variables["shuffled_error"] = (
            ("shuffle",),
            self.decision.error(self.field.lowest_shuffled(self.place)),
        )
        return held, estimates

    def _optimism(self) -> float:
        """By how much the choice has flattered the winner's own cross-validation."""
        nested, own = (self.figures.get(k, {}).get("rmse") for k in ("nested", "cross_validated"))
        return max(1.0, nested / own) if nested and own else 1.0

    def _summary(self) -> dict[str, Any]:
        chosen, figures, target = self.decision.chosen, self.figures, self.target
        row = self.field.table.iloc[chosen]
        steps = target.plan.chain.label() if target.count else "none"
        alone = len(self.field.recipes[row["recipe"]].svd.children) == 1 and row["recipe"] != "auto"
        summary: dict[str, Any] = {
            "recipe": "none"
            if not target.count
            else row["recipe"]
            if alone
            else f"{row['recipe']}: {steps}",
            "steps": steps,
            "method": row["method"],
            "components": None if row["method"] == "mlr" else target.count,
        }

        def figure(name: str, kind: str) -> Any:
            return figures.get(name, {}).get(kind)

        error = self.variables["cv_error"][1][chosen] if self.decision.contests else None
        if self.labels:
            summary |= {
                "balanced_error_cv": error,
                "accuracy_nested": figure("nested", "accuracy"),
                "balanced_accuracy_nested": figure("nested", "balanced_accuracy"),
                "accuracy_test": figure("test", "accuracy"),
                "classes": self.labels,
            }
        else:
            summary |= {
                "rmsec": figure("calibration", "rmse"),
                "rmsecv": error,
                "rmse_nested": figure("nested", "rmse"),
                "q2_nested": figure("nested", "r2"),
                "rmsep": figure("test", "rmse"),
                "rmsep_without_repeats": figure("test_without_repeats", "rmse"),
            }
        return summary | self._against_chance() | {"figures": figures}

    def _against_chance(self) -> dict[str, Any]:
        """R2 and Q2 of the winner, and the permutation test of the best."""
        fit = self.field.calibration("fit_squares", self.place)
        found = dict.fromkeys(["r2", "q2", "q2_cumulative", "permutation_p", "lowest_cv_error"])
        if fit[0] > 0:
            found["r2"] = 1 - fit[self.decision.chosen] / fit[0]
        if contest := self.decision.contests.get(0):
            if fit[0] > 0:
                held_out = contest.press[self.decision.chosen] / contest.counts.sum()
                found["q2"] = 1 - held_out / (fit[0] / self._count())
                if self.ratios is not None:
                    found["q2_cumulative"] = 1 - np.prod(self.ratios)
            lowest = self.decision.error(contest.total[contest.best] / contest.counts.sum())
            found["lowest_cv_error"] = lowest
            if len(shuffled := self.variables["shuffled_error"][1]):
                as_good = np.count_nonzero(shuffled <= lowest * (1 + 1e-7))
                found["permutation_p"] = (1 + as_good) / (1 + len(shuffled))
        return found

    def _count(self) -> float:
        return float(self.study.weights @ ~np.isnan(self.study.Y[:, self.place]))
