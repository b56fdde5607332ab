"""Models that still have their training data: those of `fit` and of `calibrate`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from plsflow.diagnostics import refits
from plsflow.diagnostics.probabilities import Probabilities
from plsflow.errors import InputError
from plsflow.labelling import axis_of
from plsflow.metadata import facts
from plsflow.methods.linear import Linear
from plsflow.models import reopening
from plsflow.models.data import TrainingSet
from plsflow.models.pipeline import Pipeline
from plsflow.models.solving import Target
from plsflow.prediction.model import Model
from plsflow.validation.partitions import Partition
from plsflow.validation.schemes import random_folds


@dataclass(frozen=True)
class Trained:
    """One response's target and training rows. `model` gives it with its limits."""

    response: Any
    target: Target
    training: TrainingSet
    model: Callable[[], Model]


def trained_models(model: Any, components: int | None) -> list[Trained]:
    """`calibrate` leaves the way to its training data in the model's `encoding`."""
    if isinstance(model, xr.DataTree) and "trained" in model.encoding:
        trained: list[Trained] = list(model.encoding["trained"]())
        refuse_other_count([own.model() for own in trained], components)
        return trained
    count = reopening.count_of(model, components)
    plan = reopening.plan_of(model, count)
    training = TrainingSet.of(reopening.data_of(model))
    responses = training.data.responses
    columns = {name: slice(0, len(responses.names)) for name in responses.classes} or {
        name: slice(column, column + 1) for column, name in enumerate(responses.names.tolist())
    }
    targets = {name: Target(plan, own) for name, own in columns.items()}
    return [
        Trained(name, target, training, partial(_with_limits, model, name, target, training))
        for name, target in targets.items()
    ]


def refuse_other_count(models: list[Model], components: int | None) -> None:
    counts = [own.plan.params.components for own in models]
    if components is not None and any(count not in (None, components) for count in counts):
        raise InputError("This model holds its chosen count only. Leave `components` out.")


def _with_limits(fitted: xr.Dataset, name: Any, target: Target, training: TrainingSet) -> Model:
    """The limits come from the folds that a run would make."""
    data, plan = training.data, target.plan
    pipeline = Pipeline.of(plan, target.fit(data), data)
    if isinstance(pipeline.regressor, Linear):
        # The user may have selected some responses of a joint model, which would refit otherwise.
        stored = fitted["coefficients"].sel(component=plan.params.components or 1).values
        equation = replace(pipeline.regressor, coefficients=stored[:, target.columns])
        pipeline = replace(pipeline, regressor=equation)
    shaping = target.shaping_rows(training.Y, training.weights)
    partition = Partition(np.where(shaping, random_folds(training.within(shaping), None, 0)[0], -1))
    held = refits.held_out(target, training, partition) if len(partition.folds) > 2 else None
    probabilities = None
    if held:
        probabilities = Probabilities.of(
            held.predicted, training.Y, training.weights, pipeline.centroids
        )
    return Model(
        name,
        data.responses.classes.get(name, []),
        plan,
        reopening.input_axis(fitted),
        axis_of(fitted),
        pipeline,
        *refits.limits(target, pipeline, training, held),
        facts(fitted)["named"],
        probabilities=probabilities,
    )


def models_of_fit(fitted: xr.Dataset, components: int | None) -> list[Model]:
    """Finding the limits takes some refits, so the dataset remembers them."""
    count = reopening.count_of(fitted, components)
    equation = fitted["coefficients"].values.tobytes() if "coefficients" in fitted else b""
    key = (count, hash(equation), *fitted["response"].values.tolist())
    remembered: dict[object, list[Model]] = fitted.encoding.setdefault("models", {})
    if key not in remembered:
        remembered[key] = [own.model() for own in trained_models(fitted, count)]
    return remembered[key]
