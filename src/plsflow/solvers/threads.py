"""Independent pieces of work, side by side."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from threading import local

from threadpoolctl import ThreadpoolController

_thread = local()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def workers() -> int:
    """As many as BLAS may use, so that one setting rules both. A worker starts no more."""
    if count := getattr(_thread, "workers", 0):
        return int(count)
    return min((int(library.num_threads) for library in _blas().lib_controllers), default=1)


@contextmanager
def own_threads() -> Iterator[None]:
    """Keep BLAS to one thread, and leave the cores to `in_parallel`.

    After any product, BLAS's idle threads spin for a tenth of a second, and take a core from ours.
    """
    before, _thread.workers = getattr(_thread, "workers", 0), workers()
    try:
        if _thread.workers == 1:
            yield
        else:
            with _blas().limit(limits=1):
                yield
    finally:
        _thread.workers = before


@contextmanager
def blas_threads() -> Iterator[None]:
    """Give the cores back to BLAS, for work that cannot be cut into pieces."""
    if workers() == 1:
        yield
    else:
        with _blas().limit(limits=workers()):
            yield


def in_parallel[Piece, Result](
    work: Callable[[Piece], Result], pieces: Iterable[Piece]
) -> list[Result]:
    """Map over threads. Unlike BLAS's own threads, these share the element-wise work too."""
    pieces = list(pieces)
    count = min(workers(), len(pieces)) if len(pieces) > 1 else 1
    if count == 1:
        return [work(piece) for piece in pieces]
    pool = ThreadPoolExecutor(count, initializer=partial(setattr, _thread, "workers", 1))
    with own_threads(), pool:
        return list(pool.map(work, pieces))


def on_all_cores[Piece, Result](
    work: Callable[[Piece], Result], pieces: list[Piece]
) -> list[Result]:
    """As `in_parallel`, but a lone piece gets BLAS's threads."""
    if len(pieces) > 1:
        return in_parallel(work, pieces)
    with blas_threads():
        return [work(piece) for piece in pieces]
