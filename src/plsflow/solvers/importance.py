"""How much each variable matters to a model. Leading axes are a batch."""

import numpy as np

from plsflow.solvers.arrays import RANK_TOLERANCE, Array, reciprocal


def vip(weights: Array, explained: Array, variables: Array | int) -> Array:
    """From unit weights (..., component, variable) and y's sum of squares that each explains.

    The squares average 1 over `variables`, the number that took part.
    """
    shares = explained * reciprocal(explained.sum(axis=-1, keepdims=True))
    result: Array = np.sqrt(variables * np.vecmat(shares, weights**2))
    return result


def selectivity_ratio(covariances: Array, fitted_squares: Array, squares: Array) -> Array:
    """Each variable's variation along the fitted values t, over the rest of its variation.

    The arguments are Z't (..., variable), t't (..., 1) and the centred columns' sums of squares.
    """
    explained = covariances**2 * reciprocal(fitted_squares)
    return explained * reciprocal(np.maximum(squares - explained, RANK_TOLERANCE * squares))


def jackknife_error(estimates: Array) -> Array:
    """The standard error from estimates (fold, ...) that each left one fold out."""
    error: Array = np.sqrt((len(estimates) - 1) * estimates.var(axis=0))
    return error
