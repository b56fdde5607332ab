"""PLS from cross-products alone: quick, but it squares the condition number."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import EPS, Array, leading_direction, project_out

# Shortcuts must estimate their error below this, in standard deviations of y. The promise is 1e-7.
GUARD = 1e-8


@dataclass(frozen=True)
class GramComponents:
    """Arrays over (fold, target, component, ...), for scores of unit length from unscaled X."""

    rotations: Array
    loadings: Array
    y_loadings: Array

    def loss(self, magnitudes: Array) -> Array:
        """Each component's relative error, from the sums of squares that the products rounded.

        It is NaN where the fold ran out of components.
        """
        loss: Array = 8 * EPS * (np.square(self.rotations) @ magnitudes)
        return loss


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
    R = np.empty((*batch, components, variables))
    P = np.empty_like(R)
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
    return GramComponents(R, P, Q)
