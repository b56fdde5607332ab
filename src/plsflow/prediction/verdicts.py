"""What validation can conclude of a model."""

from typing import Literal

Outcome = Literal[
    "predictive",
    "weak",
    "too few samples",
    "fails on the test set",
    "no predictive model",
    "not validated",
]
# The `predict` command uses these only when forced to.
REJECTED: tuple[Outcome, ...] = ("fails on the test set", "no predictive model")
