"""Solves and leading eigenvectors of symmetric matrices.

SciPy is slow to import, so it serves only the sizes at which it is clearly quicker than NumPy.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from plsflow.solvers.arrays import Array

LARGE = 200


def solver_for(gram: Array) -> Callable[[Array], Array] | None:
    """A function that multiplies by the inverse, or None if `gram` is not positive definite."""
    try:
        lower = np.linalg.cholesky(gram)
    except np.linalg.LinAlgError:
        return None
    if len(gram) <= LARGE:
        inverse = np.linalg.inv(lower)
        return lambda right: inverse.T @ (inverse @ right)
    from scipy.linalg import cho_solve

    return partial(cho_solve, (lower.T, False), check_finite=False)


def leading_eigenpairs(gram: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, falling, and their vectors as columns."""
    size = len(gram)
    if size <= LARGE:
        values, vectors = np.linalg.eigh(gram)
    else:
        from scipy.linalg import eigh

        values, vectors = eigh(gram, subset_by_index=(size - count, size - 1), check_finite=False)
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()
