"""Why a prediction is in doubt, as a sum of flags and in words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsflow.diagnostics.limits import Doubt
from plsflow.errors import counted
from plsflow.solvers.arrays import Index

OK = "ok"
_REASONS = {
    Doubt.T2: "more extreme than the training samples (T2)",
    Doubt.Q: "unlike the training samples (Q)",
    Doubt.BELOW: "below the calibrated range",
    Doubt.ABOVE: "above the calibrated range",
}
_WORDS = [
    "; ".join(reason for flag, reason in _REASONS.items() if flag & doubts) or OK
    for doubts in range(2 * max(Doubt))
]


def in_words(doubts: Index) -> NDArray[Any]:
    words: NDArray[Any] = np.array(_WORDS, dtype=object)[doubts]
    return words


def outside_the_domain(outside: int, total: int, noun: str) -> str:
    verb = "is" if outside == 1 else "are"
    return f"{outside:,} of {counted(total, noun)} {verb} outside the model's domain."
