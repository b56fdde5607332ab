"""One response's model: all that prediction needs, and one group of a model file."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics.limits import LEVELS, Domain, Intervals
from plsflow.diagnostics.probabilities import Probabilities
from plsflow.errors import InputError
from plsflow.labelling import Variables, axis_of, labelled
from plsflow.metadata import attributes, facts
from plsflow.methods.interface import Regressor
from plsflow.methods.linear import Linear
from plsflow.methods.space import LatentSpace
from plsflow.models import reopening
from plsflow.models.description import state_variables
from plsflow.models.pipeline import Measures, Pipeline
from plsflow.models.solving import Plan
from plsflow.prediction.correction import Correction
from plsflow.prediction.expectation import ExpectedError
from plsflow.prediction.verdicts import REJECTED, Outcome
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.within import Within
from plsflow.records import Record
from plsflow.solvers.arrays import Array


@dataclass(frozen=True)
class Model:
    """`classes` are those of a class response. `named` says that the inputs had column labels.

    A run gives its models their `verdict` and `error`. Each transfer to another instrument adds to
    the `corrections`, and `input_axis` is then the last instrument's. A model `within` subjects
    refuses rows as they were measured.
    """

    response: Any
    classes: list[str]
    plan: Plan
    input_axis: Axis
    axis: Axis
    pipeline: Pipeline
    domain: Domain
    intervals: Intervals
    named: bool = True
    verdict: Outcome | None = None
    error: ExpectedError | None = None
    corrections: tuple[Correction, ...] = ()
    probabilities: Probabilities | None = None
    within: Within | None = None

    @property
    def equation(self) -> Linear | None:
        regressor = self.pipeline.regressor
        return regressor if isinstance(regressor, Linear) else None

    @property
    def columns(self) -> list[Any]:
        """What the regressor predicts: the response, or indicators. Two classes need only one."""
        shown = self.classes[1:] if len(self.classes) == 2 else self.classes
        own = f"ln({self.response})" if self.plan.params.log else self.response
        return [f"{self.response}: {label}" for label in shown] or [own]

    @property
    def rejected(self) -> bool:
        return self.verdict in REJECTED

    @property
    def predicts(self) -> bool:
        """False for a PCA, which only measures distances."""
        return not (self.equation and np.isnan(self.equation.y_mean).all())

    @property
    def expected_error(self) -> ExpectedError | None:
        return self.error or ExpectedError.behind(self.intervals, len(self.pipeline.space.score_sd))

    def refuse_single_rows(self) -> None:
        if self.within:
            raise InputError(
                "This is a within-subject model, which needs each subject's rows together. It can"
                " only predict a file that names the subjects: use `plsflow predict` or"
                " `plsflow.predict_files`."
            )

    def standardised(self, raw: Table) -> Table:
        """As the instrument of the calibration would have measured them."""
        self.refuse_single_rows()
        for correction in reversed(self.corrections):
            raw = correction.spectra(raw)
        return raw

    def measure(self, raw: Table) -> Measures:
        measures = self.pipeline.measure(self.standardised(raw), self.plan.chain.head)
        for correction in self.corrections:
            measures = replace(measures, predicted=correction.predictions(measures.predicted))
        return measures

    def judge(self, measures: Measures) -> dict[str, Any]:
        """Each row's prediction with its interval, and its doubts."""
        predicted = self.pipeline.outcome(measures.predicted)
        half_width = self.intervals.half_width(measures.t2)
        lower: Array = predicted - half_width
        upper: Array = predicted + half_width
        if self.plan.params.log:
            lower, upper = predicted * np.exp(-half_width), predicted * np.exp(half_width)
        return {
            "predicted": predicted,
            "lower": lower,
            "upper": upper,
            "doubts": self.domain.doubts(measures.t2, measures.q, predicted),
        }

    def class_probabilities(self, predicted: Array) -> Array:
        """As (sample, class). NaN if no held-out rows were there to calibrate them."""
        if self.probabilities is None:
            return np.full((len(predicted), len(self.classes)), np.nan)
        return self.probabilities.given(predicted)

    def to_dataset(self) -> xr.Dataset:
        """Without the regressor, unless that is an equation."""
        pipeline, plan = self.pipeline, self.plan
        variables = state_variables(pipeline.states)
        for part in (pipeline.space, self.domain, self.intervals):
            variables |= part.variables()
        if self.probabilities:
            variables |= self.probabilities.variables()
        if self.equation:
            variables |= _equation_variables(self.equation)
        if pipeline.centroids is not None:
            variables["centroids"] = (("class", "response"), pipeline.centroids)
        if pipeline.log_ceiling is not None:
            variables["log_ceiling"] = (("response",), pipeline.log_ceiling)
        attrs = attributes(
            response=self.response,
            method=plan.method.name,
            options=dict(plan.params.options),
            log=plan.params.log,
            recipe=plan.chain.spec(),
            scale_y=plan.scale_y,
            classes={self.response: self.classes} if self.classes else {},
            named=self.named,
            verdict=self.verdict,
            error=asdict(self.error) if self.error else None,
            within=asdict(self.within) if self.within else None,
        )
        return labelled(
            variables,
            attrs,
            component=np.array([1 if plan.params.components is None else plan.params.components]),
            variable=self.axis,
            input_variable=self.input_axis,
            response=np.array(self.columns),
            level=LEVELS,
        )

    @classmethod
    def from_dataset(cls, group: xr.Dataset, regressor: Regressor | None = None) -> Model:
        known, plan = facts(group), reopening.plan_of(group)
        arrays = {str(name): variable.values for name, variable in group.variables.items()}

        def part[Part: Record](kind: type[Part]) -> Part:
            return kind(**{own.name: arrays.get(own.name) for own in fields(kind)})

        space, slopes = part(LatentSpace), arrays.get("gap_slopes")
        regressor = regressor or Linear(
            arrays["coefficients"][0],
            space.x_mean,
            arrays["y_mean"],
            None if slopes is None else space,
            slopes,
        )
        states = reopening.states_of(group)
        return cls(
            known["response"],
            known["classes"].get(known["response"], []),
            plan,
            reopening.input_axis(group),
            axis_of(group),
            Pipeline(
                plan.chain.tail,
                states,
                space,
                regressor,
                arrays.get("centroids"),
                arrays.get("log_ceiling"),
            ),
            part(Domain),
            part(Intervals),
            known["named"],
            known.get("verdict"),
            ExpectedError(**known["error"]) if known.get("error") else None,
            probabilities=part(Probabilities) if "class_slopes" in arrays else None,
            within=Within(**known["within"]) if known.get("within") else None,
        )


def _equation_variables(equation: Linear) -> Variables:
    variables: Variables = {
        "coefficients": (("component", "variable", "response"), equation.coefficients[None]),
        "intercept": (("component", "response"), equation.intercept[None]),
        "y_mean": (("response",), equation.y_mean),
    }
    if equation.gap_slopes is not None:
        variables["gap_slopes"] = (("direction", "response"), equation.gap_slopes)
    return variables
