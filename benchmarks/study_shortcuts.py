"""Switch off what the defaults leave out to save time, so that a study can show what that costs."""

import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from plsflow.analysis.candidates import methods_for

_NO_LIMIT = sys.maxsize
_THOROUGH = {
    "analysis.candidates.methods_for": lambda *given, first: methods_for(*given, first=True),
    "analysis.candidates.LARGE_CELLS": _NO_LIMIT,
    "analysis.members._MOST_ROWS_FOR_ALL_KERNELS": 10**9,
    "stages.decompose.LARGE_CELLS": _NO_LIMIT,
    "stages.select.averaging.LARGE_CELLS": _NO_LIMIT,
    "stages.split._BLOCKS_IN_ALL": _NO_LIMIT,
}


@contextmanager
def without_shortcuts():
    """Every method on every variant, every kernel, and every member of the average."""
    with ExitStack() as stack:
        for name, value in _THOROUGH.items():
            stack.enter_context(patch(f"plsflow.{name}", value))
        yield
