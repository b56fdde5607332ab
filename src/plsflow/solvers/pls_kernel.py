"""PLS of one response from XX' alone: quick for wide X, but it squares the condition number."""

from collections.abc import Callable

import numpy as np

from plsflow.solvers.arrays import Array


def kernel_pls(
    kernel_times: Callable[[Array], Array], y: Array, weights: Array, components: int
) -> tuple[Array, Array, Array]:
    """Unit scores (..., component, sample), y loadings (..., component), and a gain.

    `y` (..., sample) is centred. `kernel_times` multiplies such an array by each problem's XX',
    for which X need not be centred. The gain turns the rounding of XX' into a relative error.
    Rows of weight 0 get scores, but never shape the model.
    """
    *batch, samples = y.shape
    # Score 0 is the constant, so that orthogonalising also centres.
    T = np.empty((*batch, components + 1, samples))
    T[..., 0, :] = weights.sum(axis=-1, keepdims=True) ** -0.5
    Q, gains = np.empty((2, *batch, components))
    residual = y * weights
    for a in range(components):
        t, earlier = kernel_times(residual), T[..., : a + 1, :]
        t -= np.vecmat(np.matvec(earlier, t * weights), earlier)
        weighted = t * weights
        unit = np.vecdot(weighted, t) ** -0.5
        gains[..., a] = np.sqrt(np.vecdot(residual, residual)) * unit
        Q[..., a] = np.vecdot(residual, t) * unit
        np.multiply(t, unit[..., None], out=T[..., a + 1, :])
        weighted *= (Q[..., a] * unit)[..., None]
        residual -= weighted
    return T[..., 1:, :], Q, gains.max(axis=-1)
