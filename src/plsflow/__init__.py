"""Validated MLR, PCR and PLS regression."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `plsflow --help` and each job pay only for what they call.
_HOMES = {
    "InputError": "errors",
    "read": "readers",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plsflow' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"plsflow.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
