"""Refit one chosen model without each fold, for its limits and its coefficients' errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from plsflow.diagnostics.limits import Limits
from plsflow.diagnostics.predictor import Measures, Predictor, Target
from plsflow.models.solving import Data
from plsflow.models.units import units_of
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import DEFAULT_FOLDS, dealt, renumbered


@dataclass(frozen=True)
class HeldOut:
    """What models that never saw each row make of it. NaN where no fold evaluates the row.

    Of each fold's model only the `coefficients` and the variables that it `used` are kept.
    """

    predicted: Array
    outcome: Array
    t2: Array
    q: Array
    coefficients: list[Array]
    used: list[Mask]

    @classmethod
    def of(
        cls,
        folds: Iterable[int],
        partition: Index,
        width: int,
        refit: Callable[[int, Index], tuple[Predictor, Measures]],
    ) -> "HeldOut":
        predicted = np.full((len(partition), width), np.nan)
        outcome, t2, q = np.full((3, len(partition)), np.nan)
        coefficients, used = [], []
        for fold in folds:
            rows = np.flatnonzero(partition == fold)
            predictor, found = refit(fold, rows)
            predicted[rows], t2[rows], q[rows] = found.predicted, found.t2, found.q
            outcome[rows] = predictor.outcome(found.predicted)[:, 0]
            coefficients.append(predictor.coefficients)
            used.append(predictor.x_multipliers != 0)
        return cls(predicted, outcome, t2, q, coefficients, used)


def without_fold(data: Data, partition: Index, fold: int, forward: bool = False) -> Data:
    trains = (partition >= 0) & ((partition < fold) if forward else (partition != fold))
    return replace(data, weights=data.weights * trains)


def limits_of(
    predictor: Predictor, held: HeldOut | Measures, reference: Array, weights: Array
) -> Limits:
    """If no rows could be held out, `held` is their own measures, and gives no interval."""
    rows = ~np.isnan(held.t2) & (weights > 0)
    residuals = reference - held.predicted[:, 0]
    if isinstance(held, Measures) or predictor.centroids is not None:
        residuals = residuals * np.nan
    return Limits.of(
        residuals[rows],
        held.t2[rows],
        held.q[rows],
        weights[rows],
        float(weights[~np.isnan(reference)].sum()),
        len(predictor.score_sd),
        float(predictor.q_floor),
    )


def units_in(data: Data) -> Index:
    return units_of(data.table.samples, [], data.table.values) if data.units is None else data.units


def own_limits(target: Target, data: Data, predictor: Predictor) -> Limits:
    """Limits for a model that comes with no folds of its own."""
    reference = target.reference(data.responses.values)
    usable = target.fit_rows(data)
    units = units_in(data)
    partition = np.full(len(units), -1)
    partition[usable] = dealt(units[usable], DEFAULT_FOLDS if usable.sum() < 500 else 5)
    if partition.max() < 2:
        return limits_of(predictor, predictor.measure(data.table), reference, data.weights)

    def refit(fold: int, rows: Index) -> tuple[Predictor, Measures]:
        own = target.predictor(without_fold(data, partition, fold))
        return own, own.measure(data.table.rows(rows))

    held = HeldOut.of(range(partition.max() + 1), partition, len(predictor.y_mean), refit)
    return limits_of(predictor, held, reference, data.weights)


def bootstrap_coefficients(
    target: Target, data: Data, units: Index, seed: int, draws: Iterable[int]
) -> Array:
    """As (draw, variable, column). A draw takes whole units, by its seed and number alone."""
    usable = target.fit_rows(data)
    units = renumbered(units[usable])
    count, estimates = units.max() + 1, []
    for draw in draws:
        picks = np.random.default_rng([seed, draw]).integers(count, size=count)
        weights = np.zeros(len(usable))
        weights[usable] = data.weights[usable] * np.bincount(picks, minlength=count)[units]
        estimates.append(target.coefficients(replace(data, weights=weights)))
    return np.array(estimates)
