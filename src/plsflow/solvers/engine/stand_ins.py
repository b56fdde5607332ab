"""Matrices whose rows have the inner products of X's, and so give the same unscaled models."""

import numpy as np

from plsflow.solvers.arrays import EPS, Array
from plsflow.solvers.engine.batch import Columns, Unshifted
from plsflow.solvers.pls_gram import gram_matrix

# The SVD's scores err in the first power of the condition number, and products in the second.
_SVD_BLUR = 3e-4


class Orthogonal(Unshifted):
    """Columns whose X'X is diagonal."""


def principal_scores(x: Columns, known: Array | None = None) -> Orthogonal:
    """Unless they are `known`, from the smaller of X's two Gram matrices."""
    inherited = np.abs(x.shift).max()
    if known is not None:
        return Orthogonal(known, inherited, _SVD_BLUR * float(known[:, 0] @ known[:, 0]))
    wide = len(x.raw) < x.raw.shape[1]
    values, vectors = np.linalg.eigh(x.row_products if wide else gram_matrix(x.shifted))
    scores = vectors * np.sqrt(np.maximum(values, 0)) if wide else x.shifted @ vectors
    return Orthogonal(scores, inherited, 3 * values[-1])


def square_factor(x: Columns) -> Columns:
    """Of wide X. Adding its own rounding error to XX' lets it be factored if rows repeat."""
    kernel = x.row_products.copy()
    blur = 4 * kernel.diagonal().max()
    kernel[np.diag_indices_from(kernel)] += EPS * blur
    try:
        return Columns(np.linalg.cholesky(kernel), np.abs(x.shift).max(), 3 * blur)
    except np.linalg.LinAlgError:
        return principal_scores(x)
