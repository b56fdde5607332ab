"""The components of X in which a model measures how unusual a sample is."""

from typing import Annotated

import numpy as np

from plsflow.records import Dims, PerVariable, Record, Scalar
from plsflow.solvers.arrays import Array, fixed_signs
from plsflow.solvers.centring import Training, deviations
from plsflow.solvers.nipals import scores_with_gaps
from plsflow.solvers.pcr import principal_axes

# Residuals this much smaller than a typical row are rounding.
_ROUNDING = 1e-18

Directions = Annotated[Array, Dims("direction", "variable")]


class LatentSpace(Record):
    """With z = (x - x_mean) * x_multipliers, the scores are projection @ z.

    NIPALS's `gap_weights` give scores to rows with missing cells.
    """

    x_mean: PerVariable
    x_multipliers: PerVariable
    projection: Directions
    reconstruction: Directions
    score_sd: Annotated[Array, Dims("direction")]
    q_floor: Scalar
    gap_weights: Directions | None = None

    @classmethod
    def of(
        cls, training: Training, projection: Array, reconstruction: Array, score_squares: Array
    ) -> LatentSpace:
        total = training.weights.sum()
        rounding = (_ROUNDING * training.lengths**2 + 1e4 * training.noise**2).sum() / total
        return cls(
            training.x.mean,
            training.multipliers,
            projection,
            reconstruction,
            deviations(score_squares, total),
            np.array(rounding),
        )

    @classmethod
    def principal(
        cls, training: Training, components: int, known: tuple[Array, Array] | None = None
    ) -> LatentSpace:
        loadings, scores = principal_axes(training, components, known)
        loadings = loadings * fixed_signs(loadings)[:, None]
        return cls.of(training, loadings, loadings, scores**2 @ training.weights)

    @classmethod
    def empty(cls, training: Training) -> LatentSpace:
        nothing = np.empty((0, len(training.multipliers)))
        return cls.of(training, nothing, nothing, np.empty(0))

    def project(self, X: Array, gaps: bool) -> tuple[Array, Array]:
        """The scores, and what they leave of z."""
        Z = X - self.x_mean
        if (self.x_multipliers != 1).any():
            Z *= self.x_multipliers
        scores = Z @ self.projection.T
        if gaps and self.gap_weights is not None:
            gappy = np.isnan(Z).any(axis=1)
            scores[gappy] = scores_with_gaps(Z[gappy], self.gap_weights, self.reconstruction)
        Z -= scores @ self.reconstruction
        return scores, Z
