"""The singular value decomposition, and what counts as rank."""

import numpy as np

from plsflow.solvers.arrays import EPS, Array, spans


def triangular_factor(A: Array) -> Array:
    """R of A = QR: fewer rows with the same cross-products."""
    return np.asarray(np.linalg.qr(A, mode="r"))


def thin_svd(A: Array, left: bool = True) -> tuple[Array, Array, Array]:
    """U, s and V'. Without `left`, a tall matrix's U is not worked out and is meaningless."""
    if A.shape[0] < A.shape[1]:
        # LAPACK is several times faster on the tall transpose.
        V, values, Ut = np.linalg.svd(A.T, full_matrices=False)
        return Ut.T, values, V.T
    # With the longest columns first, one huge column does not blur the small singular values.
    order = np.argsort(-np.einsum("ij,ij->j", A, A))
    A = A.take(order, axis=1)
    if not left and len(A) > 1.2 * A.shape[1]:
        A = triangular_factor(A)
    U, values, Vt = np.linalg.svd(A, full_matrices=False)
    return U, values, Vt.take(np.argsort(order), axis=1)


def leading_svd(A: Array, count: int) -> tuple[Array, Array, Array | None]:
    """All singular values, the first rows of V', and A V if that came on the way.

    A wide matrix is taken in blocks of columns, since LAPACK would copy it three times.
    """
    rows, columns = A.shape
    if columns < 2 * rows:
        _, values, Vt = thin_svd(A, left=False)
        return values, Vt, None
    R: Array = np.empty((0, rows))
    for block in spans(columns, 16 * rows):
        R = triangular_factor(np.vstack([R, A[:, block].T]))
    U, values, turn = thin_svd(R.T)
    # In order, so that small directions lose the trace that rounding leaves of large ones.
    V, triangle = np.linalg.qr((U[:, :count].T @ A).T)
    return values, V.T * np.where(np.diag(triangle) < 0, -1, 1)[:, None], R.T @ turn.T


def numerical_rank(
    values: Array, Vt: Array, rows: int, noise: Array | None = None, tolerance: float = 0
) -> int:
    """Count singular values above the rounding of the SVD and of the stored columns (`noise`)."""
    limit = max(tolerance, max(rows, Vt.shape[1]) * EPS) * values.max(initial=0)
    if noise is not None:
        along = np.full(len(values), np.mean(noise**2))
        along[: len(Vt)] = Vt**2 @ noise**2
        limit = limit + np.sqrt(along)
    return int(np.logical_and.accumulate(values > limit).sum())


def null_basis(row_basis: Array) -> Array:
    """Orthonormal columns that span what the orthonormal rows of `row_basis` do not."""
    basis: Array = np.linalg.qr(row_basis.T, mode="complete")[0][:, len(row_basis) :]
    return basis


def sparse_basis(basis: Array) -> Array:
    """Recombine columns so that each has a 1 where the others have 0, as one would by hand."""
    basis = basis.copy()
    for column in range(basis.shape[1]):
        size = np.abs(basis[:, column])
        pivot = np.argmax(size >= size.max() * (1 - 1e-9))
        scaled = basis[:, column] / basis[pivot, column]
        basis -= np.outer(scaled, basis[pivot])
        basis[:, column] = scaled
    return np.where(np.abs(basis) < 1e-8, 0, basis)
