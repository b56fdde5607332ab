"""Independent pieces of work, side by side."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import local
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_thread = local()


def _blas() -> ThreadpoolController:
    return _libraries("scipy.linalg" in sys.modules)


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Finding them is slow, so it is redone only when SciPy has brought its own."""
    return ThreadpoolController().select(user_api="blas")


def workers() -> int:
    """As many as BLAS may use, so that one setting rules both. A worker starts no more."""
    if getattr(_thread, "is_worker", False):
        return 1
    return min((int(library.num_threads) for library in _blas().lib_controllers), default=1)


def in_parallel(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> list[Result]:
    """Map over threads. Unlike BLAS's own threads, these share the element-wise work too."""
    pieces = list(pieces)
    count = min(workers(), len(pieces)) if len(pieces) > 1 else 1
    if count == 1:
        return [work(piece) for piece in pieces]
    pool = ThreadPoolExecutor(count, initializer=lambda: setattr(_thread, "is_worker", True))
    with _blas().limit(limits=1), pool:
        return list(pool.map(work, pieces))
