"""Refit one chosen model without each fold, for its limits and its coefficients' errors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from plsflow.diagnostics.limits import Domain, Intervals
from plsflow.diagnostics.variables import Jackknife
from plsflow.errors import InputError
from plsflow.methods.linear import Linear
from plsflow.models.data import Data, TrainingSet
from plsflow.models.pipeline import Measures, Pipeline
from plsflow.models.solving import Target
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import Partition, renumbered

_RANGE_SLACK = 0.05


@dataclass(frozen=True)
class HeldOut:
    """What models that never saw each row make of it. NaN where no fold evaluates the row.

    Of each fold's model only any `coefficients` and the variables that it `used` are kept.
    """

    predicted: Array
    outcome: Array
    t2: Array
    q: Array
    coefficients: dict[int, Array]
    used: list[Mask]


def held_out(
    target: Target,
    training: TrainingSet,
    partition: Partition,
    folds: Iterable[int] | None = None,
    distances: bool = True,
) -> HeldOut:
    """For these of the partition's folds, or for all. T2 and Q mean nothing without `distances`."""
    width = target.columns.stop - target.columns.start
    predicted = np.full((len(partition.labels), width), np.nan)
    outcome, t2, q = np.full((3, len(predicted)), np.nan)
    coefficients, used = {}, []
    for fold in partition.folds if folds is None else folds:
        rows, data = (
            np.flatnonzero(partition.labels == fold),
            training.within(partition.trains(fold)),
        )
        pipeline = Pipeline.of(target.plan, target.fit(data), data, distances)
        found = Measures.joined(map(pipeline.measure, training.blocks(rows)))
        predicted[rows], t2[rows], q[rows] = found.predicted, found.t2, found.q
        outcome[rows] = pipeline.outcome(found.predicted)
        used.append(pipeline.space.x_multipliers != 0)
        if isinstance(pipeline.regressor, Linear):
            coefficients[fold] = pipeline.regressor.coefficients
    return HeldOut(predicted, outcome, t2, q, coefficients, used)


def limits(
    target: Target, pipeline: Pipeline, training: TrainingSet, held: HeldOut | None
) -> tuple[Domain, Intervals]:
    """If no rows could be held out, the domain comes from their fit, and there is no interval."""
    reference, weights = target.reference(training.Y), training.weights
    found = held or Measures.joined(map(pipeline.measure, training.blocks(np.arange(len(weights)))))
    residuals = pipeline.on_model_scale(reference) - pipeline.on_model_scale(found.predicted[:, 0])
    if held is None or pipeline.centroids is not None:
        residuals[:] = np.nan
    rows, samples = ~np.isnan(found.t2) & (weights > 0), float(weights[~np.isnan(reference)].sum())
    domain = Domain.of(found.t2[rows], found.q[rows], weights[rows], samples, pipeline.space)
    intervals = Intervals.of(residuals[rows], found.t2[rows], weights[rows], samples)
    if pipeline.centroids is None:
        known = reference[target.shaping_rows(training.Y, weights)]
        # A sample at the very end of the range is predicted beyond it half of the time.
        margin = intervals.margin * (known.max() if target.plan.params.log else 1)
        slack = np.fmax(margin, _RANGE_SLACK * np.ptp(known)) + 1e-9 * np.abs(known).max()
        domain = replace(domain, y_border=np.array([known.min() - slack, known.max() + slack]))
    return domain, intervals


def jackknife(
    target: Target,
    training: TrainingSet,
    coefficients: Array,
    labels: Index,
    known: Mapping[int, Array] | None = None,
) -> Jackknife:
    """From a fit without each of the folds in `labels`. Some folds' coefficients may be `known`."""
    partition, known = Partition(labels), known or {}
    # A fold with no row that shapes the model would count as one more, perfect, estimate.
    telling = np.unique(labels[target.shaping_rows(training.Y, training.weights) & (labels >= 0)])
    if len(telling) < 2:
        raise InputError("One fold holds all the samples that have values. Use more folds.")
    estimates = [
        known[fold]
        if fold in known
        else target.coefficients(training.within(partition.trains(fold)))
        for fold in telling.tolist()
    ]
    return Jackknife.of(coefficients, np.array(estimates))


def bootstrap_coefficients(
    target: Target, data: Data, units: Index, seed: int, draws: Iterable[int]
) -> Array:
    """As (draw, variable, column). A draw takes whole units, by its seed and number alone."""
    usable = target.shaping_rows(data.responses.values, data.weights)
    units = renumbered(units[usable])
    count, estimates = units.max() + 1, []
    for draw in draws:
        picks = np.random.default_rng([seed, draw]).integers(count, size=count)
        weights = np.zeros(len(usable))
        weights[usable] = data.weights[usable] * np.bincount(picks, minlength=count)[units]
        estimates.append(target.coefficients(replace(data, weights=weights)))
    return np.array(estimates)
