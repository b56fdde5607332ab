"""Canonical PLS, after Höskuldsson: each block is deflated by its own scores."""

import numpy as np

from plsflow.solvers.arrays import RANK_TOLERANCE
from plsflow.solvers.centring import Training, rounding
from plsflow.solvers.solution import Factors, Solution, padded, rotations
from plsflow.solvers.svd import thin_svd


def solve(training: Training, components: int) -> Solution:
    """B = pinv(P') diag(b) Q', from scores of unit length."""
    E, F, weights = training.Z.copy(), training.Y.copy(), training.weights
    x_floor = RANK_TOLERANCE * training.lengths + training.noise
    y = training.y
    y_floor = (RANK_TOLERANCE * np.sqrt(y.squares) + rounding(y.mean, y.count)) * training.y_scale
    most = min(components, *E.shape, F.shape[1])
    W, P = np.zeros((2, most, E.shape[1]))
    C, Q = np.zeros((2, most, F.shape[1]))
    T, U = np.zeros((2, most, len(E)))
    lengths = np.zeros((most, 1))
    found = 0
    for a in range(most):
        left, _, right = thin_svd((E.T * weights) @ F)
        W[a], C[a] = left[:, 0], right[0]
        t, u = E @ W[a], F @ C[a]
        t_length, u_length = np.sqrt(weights @ t**2), np.sqrt(weights @ u**2)
        if t_length <= np.linalg.norm(W[a] * x_floor) or u_length <= np.linalg.norm(C[a] * y_floor):
            break
        found += 1
        T[a], U[a], lengths[a] = t / t_length, u / u_length, t_length
        P[a], Q[a] = (weights * T[a]) @ E, (weights * U[a]) @ F
        E -= np.outer(T[a], P[a])
        F -= np.outer(U[a], Q[a])
    W, P, Q, T, U, lengths = (part[:found] for part in (W, P, Q, T, U, lengths))
    inner = (T * U) @ weights
    coefficients = np.zeros((components, E.shape[1], F.shape[1]))
    for a in range(1, found + 1):
        # Dividing rows of P' by their length changes no solution, and spares the rank decision.
        size = np.linalg.norm(P[:a], axis=1, keepdims=True)
        coefficients[a - 1 :] = np.linalg.pinv(P[:a] / size) @ (inner[:a, None] * Q[:a] / size)
    factors = Factors(W, rotations(W, P / lengths) / lengths, P, Q, T, U).signed(components)
    extras = {"inner_coefficients": (("component",), padded(inner, components))}
    return Solution(coefficients, found, factors, dict(extras))
