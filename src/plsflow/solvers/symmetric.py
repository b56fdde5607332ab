"""Solves and leading eigenvectors of symmetric matrices.

SciPy is slow to import, so it serves only the sizes at which it is clearly quicker than NumPy.
"""

import ctypes
from collections.abc import Callable
from functools import cache, partial
from typing import Any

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
        return values[::-1][:count], vectors[:, ::-1][:, :count].copy()
    found, rows = np.empty(size), np.empty((count, size))
    work, spare, status = np.empty(64 * size), np.empty(10 * size, np.intc), np.zeros(1, np.intc)
    given = [
        *(b"V", b"I", b"L", size, np.array(gram, order="C"), size, 0.0, 0.0),
        *(size - count + 1, size, 0.0, 0, found, rows, size, np.empty(2 * count, np.intc)),
        *(work, len(work), spare, len(spare), status),
    ]
    arrays = [np.asarray(value, np.intc if isinstance(value, int) else None) for value in given]
    _dsyevr()(*(array.ctypes.data for array in arrays))
    if status[0]:
        raise np.linalg.LinAlgError(f"dsyevr failed with status {status[0]}")
    return found[:count][::-1], rows[::-1].T.copy()


@cache
def _dsyevr() -> Any:
    """LAPACK's routine. `scipy.linalg.eigh` holds the GIL, so folds could not share the cores."""
    from scipy import LowLevelCallable
    from scipy.linalg import cython_lapack  # type: ignore[attr-defined,unused-ignore]

    routine = LowLevelCallable.from_cython(cython_lapack, "dsyevr")
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))
    address = pointer(routine.function, routine.signature.encode())
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 21)(address)


def load_for(size: int) -> None:
    """Load SciPy before threads start, so that its own BLAS is limited along with NumPy's."""
    if size > LARGE:
        _dsyevr()
