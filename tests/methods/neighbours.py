"""A method that is not linear, as a contributor would write it: the nearest neighbours' mean."""

import numpy as np

from plsflow.methods.interface import Method, Params, Regressor
from plsflow.solvers.arrays import Array


class NearestMean(Regressor):
    x_mean: Array
    x_multipliers: Array
    Z: Array
    Y: Array
    count: int

    def predict(self, X):
        z = (X - self.x_mean) * self.x_multipliers
        distances = np.linalg.norm(z[:, None] - self.Z, axis=2)
        return self.Y[np.argsort(distances, axis=1)[:, : self.count]].mean(axis=1)


class Neighbours(Method):
    def grid(self, size):
        return [Params(None, size.samples / k, (("neighbours", k),)) for k in (1, 3, 9)]

    def fit(self, training, params):
        rows, count = training.weights > 0, dict(params.options).get("neighbours", 3)
        Y = training.y.values[rows] + training.y.mean
        return NearestMean(training.x.mean, training.multipliers, training.Z[rows], Y, count)


NEIGHBOURS = Neighbours("neighbours", "nearest neighbours", has_components=False)
