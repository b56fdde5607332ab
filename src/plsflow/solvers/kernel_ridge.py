"""The algebra of ridge regression with a kernel: on all rows, or on landmarks among them.

The intercept has no penalty, so duals sum to zero and the kernel need only depend on distances.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import EPS, Array, Index, row_blocks
from plsflow.solvers.distances import squared_distances
from plsflow.solvers.symmetric import inverse_of, solved, triangle_inverse

# Added to the landmarks' own kernel, so that nearly equal landmarks do not make it singular.
_JITTER = 1e-8
_BLOCK_CELLS = 500_000


def similarity(squares: Array, gamma: float) -> Array:
    """An RBF kernel plus a linear one, from squared distances.

    Far from the training rows the RBF part dies away. Alone it would leave the mean, or swing
    wildly on the way there; with the linear part it leaves a linear model.
    """
    exponent = -gamma * squares
    kernel: Array = np.expm1(exponent) + exponent
    return kernel


def kernel_times(Z: Array, rows: Array, gamma: float, duals: Array) -> Array:
    """The kernel between Z and `rows`, times duals (row, column), a block at a time."""
    product = np.empty((len(Z), duals.shape[1]))
    for block in row_blocks(len(Z), len(rows), _BLOCK_CELLS):
        product[block] = similarity(squared_distances(Z[block], rows), gamma) @ duals
    return product


def rounded_scale(variance: float) -> float:
    """The power of two nearest to a training set's total variance.

    Rounding lets nearly all the folds of a validation share one kernel, and so one decomposition.
    """
    return float(2 ** np.round(np.log2(variance))) if variance > 0 else 1.0


def _penalised(gram: Array, penalties: Array, weights: Array | float = 1) -> Iterator[Array]:
    """One matrix after another, in gram's place. No penalty is less than gram's rounding."""
    diagonal = gram.diagonal().copy()
    for penalty in penalties:
        np.fill_diagonal(gram, diagonal + np.maximum(penalty / weights, 10 * EPS * diagonal.sum()))
        yield gram


def ridge(gram: Array, cross: Array, penalties: Array, weights: Array | float = 1) -> Array:
    """Coefficients (penalty, feature, column) from centred cross-products. It uses gram up."""
    return np.array([solved(own, cross) for own in _penalised(gram, penalties, weights)])


def _definite(kernel: Array, weights: Array) -> Array:
    """A positive definite kernel with the same fits, which constants in a row do not change."""
    shares = weights / weights.sum()
    centred: Array = kernel - shares @ kernel
    centred -= (centred @ shares - 1 / weights.sum())[:, None]
    return centred


def exact_duals(kernel: Array, Y: Array, weights: Array, penalties: Array) -> Array:
    """As (penalty, row, column)."""
    right = np.column_stack([np.ones(len(Y)), Y])
    constant, duals = np.split(ridge(_definite(kernel, weights), right, penalties, weights), [1], 2)
    intercepts = duals.sum(axis=1, keepdims=True) / constant.sum(axis=1, keepdims=True)
    return np.asarray(duals - constant * intercepts)


def exact_inverses(kernel: Array, weights: Array, penalties: Array) -> Array:
    """The matrices (penalty, row, row) that turn any Y into its duals."""
    inverses = np.empty((len(penalties), *kernel.shape))
    for out, own in zip(
        inverses, _penalised(_definite(kernel, weights), penalties, weights), strict=True
    ):
        inverse = inverse_of(own)
        constant = inverse.sum(axis=0)
        np.subtract(inverse, np.outer(constant, constant / constant.sum(), out=out), out=out)
    return inverses


def lottery(X: Array, multipliers: Array, scale: float) -> Array:
    """A number from 0 to 1 for each row of uncentred X, as good as random.

    It comes from the row's own values. So the landmarks depend neither on the order of the rows
    nor on held-out ones, and overlapping training sets draw mostly the same.
    """
    direction = np.random.default_rng(0).normal(size=X.shape[1]) * multipliers
    tickets: Array = np.round(np.vecdot(X, direction * 1000 / np.sqrt(scale)) % 1, 9)
    return tickets


def draw_landmarks(tickets: Array, weights: Array, count: int) -> Index:
    """The rows with weight that hold the lowest tickets. Equal rows are drawn once."""
    rows = np.flatnonzero(weights)
    return rows[np.unique(tickets[rows], return_index=True)[1][:count]]


@dataclass(frozen=True)
class LandmarkBasis:
    """Columns of duals (landmark, feature) that each sum to zero and cost one unit of penalty.

    Plain ridge regression on kernel @ duals is then kernel ridge regression on the landmarks.
    """

    duals: Array
    lower: Array

    @classmethod
    def of(cls, kernel: Array) -> LandmarkBasis:
        kernel = kernel + _JITTER * np.eye(len(kernel))
        # Of the differences between each landmark and the first.
        lower = np.linalg.cholesky(kernel[1:, 1:] - kernel[1:, :1] - kernel[:1, 1:] + kernel[0, 0])
        others = triangle_inverse(lower).T
        return cls(np.vstack([-others.sum(axis=0), others]), lower)

    def express(self, landmarks: Index, duals: Array) -> Array:
        """The coefficients in this basis of duals that sum to zero over some of its landmarks."""
        later = landmarks > 0
        coefficients: Array = self.lower[landmarks[later] - 1].T @ duals[later]
        return coefficients
