"""What the engine needs to know of a linear method."""

from collections.abc import Callable
from dataclasses import dataclass

from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Solution


@dataclass(frozen=True)
class Solver:
    """`family` is the engine path that predicts alike. Without one, folds are solved singly."""

    solve: Callable[[Training, int], Solution]
    family: str | None
    joint: bool = False  # the responses shape each other's models
    per_response: bool = False  # each response has its own scores
    has_components: bool = True
