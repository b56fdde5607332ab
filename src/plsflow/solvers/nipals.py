"""Wold's iteration. Each product is a small regression, which can skip missing cells."""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.solvers.arrays import EPS, RANK_TOLERANCE, Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Factors, Solution, rotations

MOST_ITERATIONS = 2000
_SETTLED = 1e-12


@dataclass
class _Gappy:
    """A matrix with zeros in its gaps. `present` is None when it has none."""

    values: Array
    present: Array | None

    @classmethod
    def of(cls, matrix: Array) -> _Gappy:
        missing = np.isnan(matrix)
        return cls(np.where(missing, 0, matrix), 1.0 - missing if missing.any() else None)

    def column_slopes(self, scores: Array, weights: Array) -> Array:
        squares = weights * scores**2
        size = squares.sum() if self.present is None else squares @ self.present
        slopes: Array = (weights * scores) @ self.values * reciprocal(np.asarray(size))
        return slopes

    def row_slopes(self, loadings: Array) -> Array:
        size = loadings @ loadings if self.present is None else self.present @ loadings**2
        slopes: Array = self.values @ loadings * reciprocal(np.asarray(size))
        return slopes

    def deflate(self, scores: Array, loadings: Array) -> None:
        part = np.outer(scores, loadings)
        self.values -= part if self.present is None else part * self.present

    def with_gaps(self) -> Array:
        return self.values if self.present is None else np.where(self.present, self.values, np.nan)


def solve(training: Training, components: int) -> Solution:
    E, F, weights = _Gappy.of(training.Z), _Gappy.of(training.Y), training.weights
    samples, variables = E.values.shape
    floor = RANK_TOLERANCE * training.lengths + training.noise
    y_size = np.sqrt(np.sum(weights @ F.values**2))
    most = min(components, variables, np.count_nonzero(weights) - 1)
    W, P = np.zeros((2, most, variables))
    T, U = np.zeros((2, most, samples))
    C = np.zeros((most, F.values.shape[1]))
    found, unconverged = 0, []
    for a in range(most):
        W[a], T[a], C[a], U[a], settled = _iterate(E, F, weights)
        length = np.sqrt(weights @ T[a] ** 2)
        exhausted = length <= np.linalg.norm(W[a] * floor)
        if exhausted or length * np.linalg.norm(C[a]) <= 4 * EPS * y_size:
            break
        found += 1
        if not settled:
            unconverged.append(found)
        P[a] = E.column_slopes(T[a], weights)
        E.deflate(T[a], P[a])
        F.deflate(T[a], C[a])
    W, P, C, T, U = (part[:found] for part in (W, P, C, T, U))
    return replace(
        Solution.of(Factors(W, rotations(W, P), P, C, T, U), components),
        extras={
            "x_residuals": (("sample", "variable"), E.with_gaps()),
            "y_residuals": (("sample", "response"), F.with_gaps()),
        },
        unconverged=tuple(unconverged),
    )


def _iterate(E: _Gappy, F: _Gappy, weights: Array) -> tuple[Array, Array, Array, Array, bool]:
    """w, t, c and u of the next component, and whether t settled."""
    cross = (F.values.T * weights) @ E.values
    # A column of Y can be blind to the leading direction, as in an orthogonal design, and the
    # iteration would never find it. So start from the column that sees most of it.
    u = F.values[:, np.abs(np.linalg.eigh(cross @ cross.T)[1][:, -1]).argmax()]
    t = np.zeros_like(u)
    for _ in range(MOST_ITERATIONS):
        w = E.column_slopes(u, weights)
        w *= reciprocal(np.asarray(np.linalg.norm(w)))
        previous, t = t, E.row_slopes(w)
        c = F.column_slopes(t, weights)
        u = F.row_slopes(c)
        if len(c) == 1 or weights @ (t - previous) ** 2 <= _SETTLED**2 * (weights @ t**2):
            return w, t, c, u, True
    return w, t, c, u, False


def scores_with_gaps(Z: Array, x_weights: Array, x_loadings: Array) -> Array:
    """Scores (sample, component) of rows with missing cells, found as in training."""
    E = _Gappy.of(Z)
    scores = np.empty((len(Z), len(x_weights)))
    for a, (w, p) in enumerate(zip(x_weights, x_loadings, strict=True)):
        scores[:, a] = E.row_slopes(w)
        E.deflate(scores[:, a], p)
    return scores
