"""Kernel ridge regression, on the predictors or on their PLS scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log10

import numpy as np

from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.centring import Training
from plsflow.solvers.distances import pls_directions, squared_distances
from plsflow.solvers.kernel_ridge import (
    LandmarkBasis,
    draw_landmarks,
    exact_duals,
    kernel_times,
    lottery,
    ridge,
    rounded_scale,
    similarity,
)

GAMMAS = (1 / 32, 1 / 4, 2.0)
# In an average, another recipe earns more than another gamma.
AVERAGED_GAMMAS = (1 / 4,)
PENALTIES = (3.0, 0.1, 3e-3, 1e-4, 3e-6, 1e-7)
LANDMARKS = 300
_MOST_EXACT_ROWS = 1200
_MOST_EXACT_ROWS_REFITTED = 400
_SCORE_COUNTS = (5, 10, 20)


@dataclass(frozen=True)
class Setting:
    """The RBF is exp(-gamma * squared distance / the training set's total variance).

    With `components`, distances are between that many standardised PLS scores. With `landmarks`,
    the model rests on at most that many training rows.
    """

    gamma: float
    penalty: float
    components: int = 0
    landmarks: int = 0

    @property
    def complexity(self) -> float:
        """Rises with the freedom of the fit. It orders kernel settings only."""
        return log10(self.gamma * max(self.components, 1) / self.penalty)


def grid(samples: int, gammas: Sequence[float] = GAMMAS, refitted: bool = False) -> list[Setting]:
    """`refitted` says that folds cannot share a kernel, as after autoscaling or selection."""
    exact = samples <= (_MOST_EXACT_ROWS_REFITTED if refitted else _MOST_EXACT_ROWS)
    landmarks = 0 if exact else LANDMARKS
    return [Setting(gamma, penalty, 0, landmarks) for gamma in gammas for penalty in PENALTIES]


def score_grid(samples: int, variables: int) -> list[Setting]:
    most = max(1, min(variables, samples // 3))
    counts = sorted({min(count, most) for count in _SCORE_COUNTS})
    plain = grid(samples, GAMMAS[:2], refitted=True)
    return [replace(setting, components=count) for count in counts for setting in plain]


@dataclass(frozen=True)
class Kernel:
    """A sum of terms. Each has an absolute gamma, and sees the first `dimensions` coordinates."""

    x_mean: Array
    multipliers: Array
    rotations: Array  # (component, variable), and empty unless the coordinates are scores
    rows: Array  # (row, coordinate): training samples
    numbers: Index  # which rows of the training table they are
    gammas: Array
    dimensions: Index
    duals: Array  # (term, row, column)
    intercept: Array

    def coordinates(self, X: Array) -> Array:
        Z = (X - self.x_mean) * self.multipliers
        return Z @ self.rotations.T if len(self.rotations) else Z

    def gradients(self, X: Array) -> Array:
        """Of the predictions, as (sample, variable, column)."""
        Z = self.coordinates(X)
        slopes = np.zeros((*Z.shape, len(self.intercept)))
        for gamma, count, duals in zip(self.gammas, self.dimensions, self.duals, strict=True):
            own, rows = Z[:, :count], self.rows[:, :count]
            pull = 2 * gamma * (np.exp(-gamma * squared_distances(own, rows)) + 1)
            for column, dual in enumerate(duals.T):
                slopes[:, :count, column] += pull * dual @ rows - own * (pull @ dual)[:, None]
        slopes = self.rotations.T @ slopes if len(self.rotations) else slopes
        return slopes * self.multipliers[:, None]

    def predict(self, X: Array) -> Array:
        """As (sample, column)."""
        Z = self.coordinates(X)
        predictions = np.tile(self.intercept, (len(X), 1))
        for gamma, count, duals in zip(self.gammas, self.dimensions, self.duals, strict=True):
            predictions += kernel_times(Z[:, :count], self.rows[:, :count], gamma, duals)
        return predictions


def fit(training: Training, setting: Setting) -> Kernel:
    return blend(training, [setting], np.ones(1))


def blend(training: Training, settings: Sequence[Setting], shares: Array) -> Kernel:
    """One model that predicts the sum of the settings' predictions times their shares."""
    each = fit_each(training, settings)
    duals = each.duals.reshape(*each.duals.shape[:2], len(settings), -1)
    intercept = each.intercept.reshape(len(settings), -1)
    return replace(each, duals=shares @ duals, intercept=shares @ intercept)


def terms_of(settings: Sequence[Setting]) -> dict[tuple[float, int], list[int]]:
    """The places of the settings that differ only in their penalty, by gamma and components."""
    if len({(setting.components > 0, setting.landmarks) for setting in settings}) != 1:
        raise ValueError("The settings must agree in their landmarks, and in their use of scores.")
    terms = defaultdict(list)
    for place, setting in enumerate(settings):
        terms[setting.gamma, setting.components].append(place)
    return terms


def fit_each(training: Training, settings: Sequence[Setting]) -> Kernel:
    """A model whose columns are those of the first setting, then of the second, and so on."""
    terms, used = terms_of(settings), np.flatnonzero(training.weights)
    Z, Y, weights = training.Z[used], training.y.values[used], training.weights[used]
    scale = rounded_scale(float(np.sum((training.x.sd * training.multipliers) ** 2)))
    kept: Index = np.arange(len(used))
    if landmarks := settings[0].landmarks:
        tickets = lottery(training.x.values + training.x.mean, training.multipliers, scale)
        kept = draw_landmarks(tickets[used], weights, landmarks)
    rotations: Array = np.empty((0, Z.shape[1]))
    if components := max(setting.components for setting in settings):
        rotations = pls_directions(training, components)[1]
        Z = Z @ rotations.T

    gammas = np.array([gamma / (count or scale) for gamma, count in terms])
    dimensions = np.array([count or Z.shape[1] for _, count in terms])
    duals = np.zeros((len(terms), len(kept), len(settings), Y.shape[1]))
    intercept = np.empty(duals.shape[2:])
    for term, places in enumerate(terms.values()):
        penalties = np.array([settings[place].penalty for place in places])
        problem = Z[:, : dimensions[term]], Y, weights, gammas[term], penalties
        found, offsets = _on_landmarks(kept, *problem) if landmarks else _on_all_rows(*problem)
        duals[term][:, places] = found.swapaxes(0, 1)
        intercept[places] = training.y.mean - offsets
    return Kernel(
        x_mean=training.x.mean,
        multipliers=training.multipliers,
        rotations=rotations,
        rows=Z[kept],
        numbers=used[kept],
        gammas=gammas,
        dimensions=dimensions,
        duals=duals.reshape(len(terms), len(kept), -1),
        intercept=intercept.ravel(),
    )


def _on_all_rows(
    Z: Array, Y: Array, weights: Array, gamma: float, penalties: Array
) -> tuple[Array, Array]:
    """Duals (penalty, row, column), and the mean of what they predict for the training rows."""
    kernel = similarity(squared_distances(Z, Z), gamma)
    duals = exact_duals(kernel, Y, weights, penalties)
    return duals, weights @ kernel / weights.sum() @ duals


def _on_landmarks(
    landmarks: Index, Z: Array, Y: Array, weights: Array, gamma: float, penalties: Array
) -> tuple[Array, Array]:
    rows = Z[landmarks]
    basis = LandmarkBasis.of(similarity(squared_distances(rows, rows), gamma))
    features = kernel_times(Z, rows, gamma, basis.duals)
    mean, roots = weights @ features / weights.sum(), np.sqrt(weights)[:, None]
    features -= mean
    features *= roots
    coefficients = ridge(features.T @ features, features.T @ (Y * roots), penalties)
    return basis.duals @ coefficients, mean @ coefficients
