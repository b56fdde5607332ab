"""The regression methods. A new one is a file beside this, and a line in METHODS."""

from typing import Any

from plsflow.errors import InputError, suggestion
from plsflow.methods.average import AVERAGE
from plsflow.methods.interface import Method
from plsflow.methods.kernel import KERNEL, KERNEL_ON_SCORES
from plsflow.methods.linear import LinearMethod
from plsflow.methods.local import LOCAL
from plsflow.methods.mean import MEAN
from plsflow.solvers import canonical, mlr, nipals, opls, pcr, pls

# Plainest first: of candidates that are otherwise as simple, the earlier method is chosen.
_ALL: list[Method] = [
    LinearMethod("mlr", "MLR", mlr.solve, "mlr", has_components=False),
    LinearMethod("pls1", "PLS1", pls.solve, "pls", per_response=True, sequential=True),
    LinearMethod("pls", "PLS", pls.solve, "pls", joint=True, sequential=True),
    LinearMethod("opls", "OPLS", opls.solve, "pls", per_response=True, two_classes_only=True),
    LinearMethod(
        "nipals", "NIPALS PLS", nipals.solve, "pls", joint=True, takes_gaps=True, sequential=True
    ),
    LinearMethod("simpls", "SIMPLS", pls.solve_simpls, "simpls", joint=True),
    LinearMethod("pcr", "PCR", pcr.solve, "pcr"),
    LinearMethod(
        "pls_canonical", "canonical PLS", canonical.solve, None, joint=True, deflates_y=True
    ),
    LOCAL,
    KERNEL,
    KERNEL_ON_SCORES,
]
METHODS = {method.name: method for method in _ALL}


def method_named(name: Any) -> Method:
    """One that a user may ask for."""
    if not isinstance(name, str) or name not in METHODS:
        raise InputError(f'There is no method "{name}". {suggestion(str(name), METHODS)}')
    return METHODS[name]


def every_method() -> dict[str, Method]:
    """With the mean, which competes in every search, and the average."""
    return {MEAN.name: MEAN} | METHODS | {AVERAGE.name: AVERAGE}
