"""PLS from cross-products alone: quick, but it squares the condition number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from plsflow.solvers.arrays import EPS, Array, Mask, leading_direction, project_out
from plsflow.solvers.threads import in_parallel, workers

# Shortcuts must estimate their error below this, in standard deviations of y. The promise is 1e-7.
GUARD = 1e-8
# Measured on hard data: PLS can amplify the first-order error of its products this much.
AMPLIFICATION = 100


@dataclass(frozen=True)
class GramComponents:
    """Arrays over (fold, target, component, ...), for scores of unit length from unscaled X."""

    rotations: Array
    loadings: Array
    y_loadings: Array
    leftover: Array

    def trusted(self, magnitudes: Array, noise: Array, reach: Array, y_sd: Array) -> Mask:
        """Whether each (fold, target) predicts within the guard.

        X'X was rounded at the size of `magnitudes`, and `noise` is the squared length that a
        column may owe to rounding. `reach` is each component's largest evaluated score.
        """
        squares = np.square(self.rotations)
        loss = EPS * (squares @ magnitudes)
        pull = (np.abs(self.y_loadings) / y_sd).max(axis=-1)
        # To first order, an error E in X'X moves the prediction of x by x' inv(X'X) E b.
        error = np.sqrt(np.vecdot(loss, reach**2) * np.vecdot(loss, pull**2))
        # What the scores still explain of the residual shows how far from orthogonal they are.
        error += 10 * np.vecdot(reach, (np.abs(self.leftover) / y_sd).max(axis=-1))
        # A component made of rounding means that the fold has run out of real ones.
        real = (loss + squares @ noise).max(axis=-1) < 1e-4
        trusted: Mask = real & (error < GUARD)
        return trusted


def gram_matrix(X: Array) -> Array:
    """X'X. BLAS shares a long, narrow product badly among its threads, so these share the rows."""
    parts = workers() if X.size * X.shape[1] > 30_000_000 else 1
    gram: Array = reduce(iadd, in_parallel(lambda A: A.T @ A, np.array_split(X, parts)))
    return gram


def gram_pls(
    gram_times: Callable[[Array], Array],
    cross: Array,
    components: int,
    metric: Array | None = None,
    y_scale: Array | None = None,
) -> GramComponents:
    """`cross` (fold, target, response, variable) is centred Y'X, and is used up.

    `gram_times` multiplies (fold, target, variable) by each fold's centred X'X. Column scaling
    enters only as `metric` (fold, variable), the squared multipliers.
    """
    *batch, responses, variables = cross.shape
    R, P = np.empty((2, *batch, components, variables))
    Q = np.empty((*batch, components, responses))
    with np.errstate(all="ignore"):
        for a in range(components):
            weighted = cross if metric is None else cross * metric[:, None, None]
            r = leading_direction(cross, weighted, y_scale)
            if a:
                project_out(r, P[:, :, :a], R[:, :, :a])
            product = gram_times(r)
            unit = (np.vecdot(r, product) ** -0.5)[..., None]
            r = np.multiply(r, unit, out=R[:, :, a])
            loading = np.multiply(product, unit, out=P[:, :, a])
            q = np.matvec(cross, r, out=Q[:, :, a])
            cross -= q[..., None] * loading[:, :, None]
        return GramComponents(R, P, Q, R @ cross.mT)
