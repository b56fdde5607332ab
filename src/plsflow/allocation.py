"""A nudge to the memory allocator, for work that makes and frees arrays of some megabytes."""

import numpy as np


def keep_freed_memory() -> None:
    """Freeing one large block makes glibc keep smaller ones for reuse.

    Otherwise it returns each to the system, and up to half of the time goes to page faults.
    """
    np.empty(32_000_000, np.uint8)
