"""Distances between samples, and the PLS scores in which they can be measured."""

import numpy as np

from plsflow.solvers import pls
from plsflow.solvers.arrays import Array, reciprocal
from plsflow.solvers.centring import Training, deviations


def squared_distances(A: Array, B: Array) -> Array:
    """As (row of A, row of B). Both should be centred alike, or the products lose digits."""
    squares: Array = A @ B.T
    squares *= -2
    squares += np.vecdot(A, A)[:, None]
    squares += np.vecdot(B, B)
    return np.maximum(squares, 0, out=squares)


def pls_directions(training: Training, components: int) -> tuple[Array, Array]:
    """Orthonormal PLS weights, and the rotations that give scores of unit variance from Z.

    Both are (component, variable). Components that the data do not have are zero.
    """
    factors = pls.solve(training, components).factors
    assert factors is not None
    sd = deviations(factors.x_scores**2 @ training.weights, training.x.count)
    return factors.x_weights, factors.x_rotations * reciprocal(sd)[:, None]
