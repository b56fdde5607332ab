"""Locally weighted PLS: a model for each new sample, from the training rows nearest to it.

The local models work within the span of one global PLS model, where each is a small Gram matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, Index, reciprocal, row_blocks
from plsflow.solvers.centring import Training
from plsflow.solvers.distances import pls_directions, squared_distances
from plsflow.solvers.pls_gram import gram_pls

NEIGHBOURS = (300, 100, 30)
# The global components that the local models work in, and those that distances are measured in.
SPAN = 25
DISTANCE_COMPONENTS = 8
# All the training rows together weigh this much for each neighbour. That keeps every local model
# determined, and takes over far from the training rows, where the neighbours' weights vanish.
BACKGROUND = 1e-4
# A squared distance below this may be rounding.
_SAME_PLACE = 1e-9
_BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Setting:
    neighbours: int
    components: int

    @property
    def complexity(self) -> float:
        """Fewer components are simpler, and among equals more neighbours."""
        return self.components + 1 / (self.neighbours + 1)


def grid(samples: int, variables: int) -> list[Setting]:
    sizes = [size for size in NEIGHBOURS if size < samples] or [samples]
    most = max(1, min(SPAN, variables, samples - 2))
    return [Setting(size, count) for size in sizes for count in range(1, most + 1)]


@dataclass(frozen=True)
class Local:
    """`shares` (size of neighbourhood, count of components) blends the local models."""

    x_mean: Array
    projection: Array  # (coordinate, variable)
    metric: Array  # (score, coordinate)
    rows: Array  # training samples: their coordinates, their scaled Y, and a 1
    scores: Array
    weights: Array
    moments: Array  # the weighted mean of the rows' outer products
    y_mean: Array
    y_unit: Array
    neighbours: Index
    shares: Array

    def predict(self, X: Array) -> Array:
        """As (sample, column)."""
        predictions = np.empty((len(X), len(self.y_mean)))
        for block in self._blocks(len(X)):
            predictions[block] = np.tensordot(self.shares, self._predict_block(X[block]), 2)
        return predictions

    def predict_each(self, X: Array, settings: Sequence[Setting]) -> Array:
        """As (setting, sample, column), for settings of the blend."""
        places = _places(self.neighbours, settings)
        predictions = np.empty((len(settings), len(X), len(self.y_mean)))
        for block in self._blocks(len(X)):
            predictions[:, block] = self._predict_block(X[block])[places]
        return predictions

    def _blocks(self, samples: int) -> list[slice]:
        cells = len(self.rows) + self._reach() * self.rows.shape[1]
        return list(row_blocks(samples, cells, _BLOCK_CELLS))

    def _reach(self) -> int:
        """How many rows surely weigh more than the largest neighbourhood, or else all of them."""
        return int(min(self.neighbours.max() // self.weights.min() + 2, len(self.rows)))

    def _predict_block(self, X: Array) -> Array:
        """As (size, count of components, sample, column)."""
        coordinates = (X - self.x_mean) @ self.projection.T
        span = len(self.projection)
        moments = self._local_moments(coordinates @ self.metric.T)
        mean = moments[..., -1, :-1] / moments[..., -1, -1:]
        centred = moments[..., :-1, :span] - moments[..., :-1, -1:] * mean[..., None, :span]
        gram, cross = centred[..., :span, :], centred[..., span:, :]
        model = gram_pls(lambda r: np.matvec(gram, r), cross, self.shares.shape[1])
        with np.errstate(all="ignore"):
            scores = np.matvec(model.rotations, coordinates - mean[..., :span])
            steps = scores[..., None] * model.y_loadings
        # Components that the neighbours do not have come out as 0 / 0, and add nothing.
        steps[~np.isfinite(steps)] = 0
        scaled = np.cumsum(steps, axis=2) + mean[..., None, span:]
        scaled[:, ~np.isfinite(coordinates).all(axis=1)] = np.nan
        predictions: Array = scaled.swapaxes(1, 2) * self.y_unit + self.y_mean
        return predictions

    def _local_moments(self, scores: Array) -> Array:
        """The weighted sums (size, sample, ...) of the rows' outer products.

        A row weighs (1 - (distance / radius)^2)^2 times its own weight. The radius is the
        distance of the first row that the neighbourhood has no room for.
        """
        squares, reach = squared_distances(scores, self.scores), self._reach()
        nearest = np.argpartition(squares, reach - 1, axis=1)[:, :reach]
        order = np.take_along_axis(squares, nearest, axis=1).argsort(axis=1)
        nearest = np.take_along_axis(nearest, order, axis=1)
        rising, weights = np.take_along_axis(squares, nearest, axis=1), self.weights[nearest]
        rows, totals = self.rows[nearest], weights.cumsum(axis=1)
        moments = np.empty((len(self.neighbours), len(scores), *self.moments.shape))
        for own, size in zip(moments, self.neighbours, strict=True):
            edge = np.minimum((totals <= size).sum(axis=1, keepdims=True), reach - 1)
            limit, inside = np.take_along_axis(rising, edge, axis=1), slice(edge.max())
            closeness = np.maximum(1 - rising[:, inside] * reciprocal(limit), 0)
            own[:] = _outer_sums(rows[:, inside], closeness**2 * weights[:, inside])
            # Where even the edge is a copy of the sample, its neighbours are all its copies.
            for sample in np.flatnonzero(limit < _SAME_PLACE):
                copies = squares[sample] < _SAME_PLACE
                own[sample] = _outer_sums(self.rows[copies], self.weights[copies])
            own += BACKGROUND * size * self.moments
        return moments


def _outer_sums(rows: Array, weights: Array) -> Array:
    sums: Array = (rows * weights[..., None]).mT @ rows
    return sums


def _places(neighbours: Index, settings: Sequence[Setting]) -> tuple[Index, Index]:
    sizes = np.searchsorted(neighbours, [setting.neighbours for setting in settings])
    return sizes, np.array([setting.components - 1 for setting in settings])


def fit(training: Training, setting: Setting) -> Local:
    return blend(training, [setting], np.ones(1))


def blend(training: Training, settings: Sequence[Setting], shares: Array) -> Local:
    """One model that predicts the sum of the settings' predictions times their shares."""
    neighbours = np.unique([setting.neighbours for setting in settings])
    table = np.zeros((len(neighbours), max(setting.components for setting in settings)))
    np.add.at(table, _places(neighbours, settings), shares)
    x_weights, rotations = pls_directions(training, min(SPAN, len(training.multipliers)))
    metric = rotations[:DISTANCE_COMPONENTS] @ x_weights.T
    used = np.flatnonzero(training.weights)
    coordinates, weights = training.Z[used] @ x_weights.T, training.weights[used]
    rows = np.column_stack([coordinates, training.Y[used], np.ones(len(used))])
    return Local(
        x_mean=training.x.mean,
        projection=x_weights * training.multipliers,
        metric=metric,
        rows=rows,
        scores=coordinates @ metric.T,
        weights=weights,
        moments=_outer_sums(rows, weights) / weights.sum(),
        y_mean=training.y.mean,
        y_unit=reciprocal(training.y_scale),
        neighbours=neighbours,
        shares=table,
    )
