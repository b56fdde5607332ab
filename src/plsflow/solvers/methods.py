"""The table of regression methods."""

from collections.abc import Callable
from dataclasses import dataclass

from plsflow.solvers import canonical, mlr, nipals, opls, pcr, pls
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Solution


@dataclass(frozen=True)
class Method:
    """`family` is the engine path that predicts alike. Without one, folds are solved singly."""

    solve: Callable[[Training, int], Solution]
    family: str | None
    joint: bool = False  # the responses shape each other's models
    per_response: bool = False  # each response has its own scores
    has_components: bool = True
    takes_gaps: bool = False


METHODS = {
    "mlr": Method(mlr.solve, "mlr", has_components=False),
    "pcr": Method(pcr.solve, "pcr"),
    "pls": Method(pls.solve, "pls", joint=True),
    "pls1": Method(pls.solve, "pls", per_response=True),
    "nipals": Method(nipals.solve, "pls", joint=True, takes_gaps=True),
    "simpls": Method(pls.solve_simpls, "simpls", joint=True),
    "pls_canonical": Method(canonical.solve, None, joint=True),
    "opls": Method(opls.solve, "pls", per_response=True),
}
