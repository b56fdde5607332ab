"""One response's model with its limits: all that prediction needs, and one group of `model.nc`."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics.limits import LEVELS, Limits
from plsflow.diagnostics.predictor import Predictor, Target
from plsflow.diagnostics.refits import own_limits
from plsflow.diagnostics.summary import targets_of
from plsflow.metadata import attributes, facts
from plsflow.models import reopening
from plsflow.models.description import state_variables
from plsflow.models.labelling import Variables, axis_of, labelled
from plsflow.preprocessing.axis import Axis
from plsflow.solvers.arrays import Array

_DIMS = {
    "x_mean": ("variable",),
    "x_multipliers": ("variable",),
    "y_mean": ("response",),
    "projection": ("direction", "variable"),
    "reconstruction": ("direction", "variable"),
    "score_sd": ("direction",),
    "q_floor": (),
    "gap_weights": ("direction", "variable"),
    "gap_slopes": ("direction", "response"),
    "centroids": ("class", "response"),
}


@dataclass(frozen=True)
class Finished:
    """`labels` are the classes of a class response. `named` says that inputs had column labels."""

    response: Any
    labels: list[str]
    target: Target
    predictor: Predictor
    limits: Limits
    input_axis: Axis
    axis: Axis
    named: bool = True

    @property
    def intercept(self) -> Array:
        return self.predictor.y_mean - self.predictor.x_mean @ self.predictor.coefficients

    @property
    def columns(self) -> list[Any]:
        width = len(self.predictor.y_mean)
        return [f"{self.response}: {label}" for label in self.labels[-width:]] or [self.response]

    def to_dataset(self) -> xr.Dataset:
        predictor, plan = self.predictor, self.target.plan
        arrays = {name: getattr(predictor, name) for name in _DIMS}
        variables: Variables = {
            "coefficients": (("component", "variable", "response"), predictor.coefficients[None]),
            "intercept": (("component", "response"), self.intercept[None]),
            **{name: (_DIMS[name], array) for name, array in arrays.items() if array is not None},
            **{k: (("level",) * np.ndim(v), v) for k, v in vars(self.limits).items()},
            **state_variables(predictor.states),
        }
        attrs = attributes(
            response=self.response,
            method=plan.method,
            recipe=plan.chain.spec(),
            scale_y=plan.scale_y,
            classes={self.response: self.labels} if self.labels else {},
            named=self.named,
        )
        return labelled(
            variables,
            attrs,
            component=np.array([self.target.count]),
            variable=self.axis,
            input_variable=self.input_axis,
            response=np.array(self.columns),
            level=LEVELS,
        )

    @classmethod
    def from_dataset(cls, group: xr.Dataset) -> "Finished":
        known, plan = facts(group), reopening.plan_of(group)
        arrays = {name: group[name].values for name in _DIMS if name in group}
        coefficients, states = group["coefficients"].values[0], reopening.states_of(group)
        return cls(
            known["response"],
            known["classes"].get(known["response"], []),
            Target(plan, slice(0, coefficients.shape[1]), int(group["component"].values[0])),
            Predictor(plan.chain.tail, states, coefficients=coefficients, **arrays),
            Limits(*(group[field.name].values for field in fields(Limits))),
            reopening.input_axis(group),
            axis_of(group),
            known["named"],
        )


def finish(model: xr.Dataset, components: int | None) -> list[Finished]:
    """Give a model from `fit` its limits. That takes some refits, so the model remembers them."""
    count = reopening.count_of(model, components)
    coefficients = model["coefficients"].sel(component=count).values
    key = (count, hash(coefficients.tobytes()), *model["response"].values.tolist())
    remembered: dict[object, list[Finished]] = model.encoding.setdefault("finished", {})
    if key not in remembered:
        data, finished = reopening.data_of(model), []
        for name, target in targets_of(model, data, count):
            predictor = replace(
                target.predictor(data), coefficients=coefficients[:, target.columns]
            )
            limits = own_limits(target, data, predictor)
            axes = reopening.input_axis(model), axis_of(model)
            labels = data.responses.classes.get(name, [])
            finished.append(
                Finished(name, labels, target, predictor, limits, *axes, facts(model)["named"])
            )
        remembered[key] = finished
    return remembered[key]
