"""Solves and leading eigenvectors of symmetric matrices.

SciPy is slow to import, so it serves only the sizes at which it is clearly quicker than NumPy.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from plsflow.solvers.arrays import Array

LARGE = 200
# For whole inverses and eigenvectors, NumPy keeps up for longer.
_VERY_LARGE = 320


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


def triangle_inverse(lower: Array) -> Array:
    if len(lower) <= LARGE:
        return np.asarray(np.linalg.inv(lower))
    from scipy.linalg.lapack import dtrtri

    return np.asarray(dtrtri(lower.T)[0].T)


def solved(gram: Array, right: Array) -> Array:
    """For a positive definite matrix."""
    solve = solver_for(gram) if len(gram) > LARGE else None
    return solve(right) if solve else np.linalg.solve(gram, right)


def inverse_of(gram: Array) -> Array:
    """Of a positive definite matrix."""
    if len(gram) <= _VERY_LARGE:
        inverse: Array = np.linalg.inv(gram)
        return (inverse + inverse.T) / 2
    from scipy.linalg.lapack import dpotri

    triangle = dpotri(np.linalg.cholesky(gram).T, overwrite_c=True)[0]
    inverse = triangle.T + triangle
    inverse[np.diag_indices_from(inverse)] /= 2
    return inverse


def leading_eigenpairs(gram: Array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, falling, and their vectors as columns."""
    found = _by_lanczos(gram, count) if len(gram) > max(_VERY_LARGE, 5 * count) else None
    values, vectors = found or np.linalg.eigh(gram)
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()


def _by_lanczos(gram: Array, count: int) -> tuple[Array, Array] | None:
    """None if it may have missed one, as it can where eigenvalues repeat."""
    from scipy.sparse.linalg import ArpackError, eigsh

    start = np.random.default_rng(0).standard_normal(len(gram))
    try:
        values, vectors = eigsh(gram, count, which="LA", v0=start, maxiter=50)
    except ArpackError:
        return None
    # All that is left of the matrix must lie below the last eigenvalue but one.
    margin = vectors * values @ vectors.T - gram
    margin[np.diag_indices_from(margin)] += values[:2].mean()
    return (values, vectors) if solver_for(margin) else None
