"""Validated MLR, PCR and PLS regression."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that `plsflow --help` and each job pay only for what they call.
_HOMES = {
    "InputError": "errors",
    "bootstrap": "prediction.inspection",
    "calibrate": "calibration",
    "check": "routine.checking",
    "compare": "routine.comparing",
    "cross_covariance": "models.decomposition",
    "cross_validate": "validation.cross_validation",
    "decompose": "models.decomposition",
    "describe_model": "routine.inspecting",
    "diagnose": "prediction.inspection",
    "export": "routine.exporting",
    "fit": "models.fitting",
    "jackknife": "prediction.inspection",
    "left_null_space": "models.decomposition",
    "load": "prediction.model_file",
    "notes": "metadata",
    "null_space": "models.decomposition",
    "pick": "routine.picking",
    "predict": "prediction.predicting",
    "predict_files": "routine.batches",
    "pseudoinverse": "models.decomposition",
    "read": "readers",
    "save": "prediction.model_file",
    "transfer": "routine.transfer",
    "transform": "prediction.predicting",
    "wide_table": "report.wide",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plsflow' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"plsflow.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
