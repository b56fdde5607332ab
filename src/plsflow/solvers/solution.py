"""What every single-model solver returns."""

from dataclasses import dataclass, field, replace

import numpy as np

from plsflow.solvers.arrays import Array, fixed_signs


@dataclass(frozen=True)
class Factors:
    """Z = scores' @ x_loadings + residual. The first axis of each array is the component."""

    x_weights: Array
    x_rotations: Array
    x_loadings: Array
    y_loadings: Array
    x_scores: Array
    y_scores: Array

    def signed(self, length: int) -> Factors:
        """With the fixed signs, and with zeros for the components that the data do not have."""
        signs = fixed_signs(self.x_weights)[:, None]
        return replace(
            self, **{name: padded(part * signs, length) for name, part in vars(self).items()}
        )

    def coefficients(self) -> Array:
        """B = W* C' for each count of components, as (component, variable, response)."""
        return np.cumsum(self.x_rotations[:, :, None] * self.y_loadings[:, None, :], axis=0)


@dataclass(frozen=True)
class Solution:
    """A model of scaled Y on Z. `found` counts the components, or the rank, that the data have."""

    coefficients: Array
    found: int
    factors: Factors | None = None
    extras: dict[str, tuple[tuple[str, ...], Array]] = field(default_factory=dict)
    unconverged: tuple[int, ...] = ()

    @classmethod
    def of(cls, factors: Factors, components: int) -> Solution:
        signed = factors.signed(components)
        return cls(signed.coefficients(), len(factors.x_weights), signed)


def padded(array: Array, length: int) -> Array:
    """Extend the first axis with zeros."""
    if len(array) == length:
        return array
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]))])


def response_scores(Y: Array, x_scores: Array, y_loadings: Array) -> Array:
    """u = Y c / c'c for each component, with Y deflated by the earlier ones."""
    overlap = y_loadings @ y_loadings.T
    scores: Array = y_loadings @ Y.T - np.tril(overlap, -1) @ x_scores
    size = np.diag(overlap)[:, None]
    return scores / np.where(size > 0, size, 1)


def rotations(x_weights: Array, x_loadings: Array) -> Array:
    """W* = W inv(P'W), which gives the scores from undeflated Z."""
    triangle = np.tril(x_weights @ x_loadings.T, -1) + np.eye(len(x_weights))
    result: Array = np.linalg.solve(triangle, x_weights)
    return result
