"""The table of unusual samples."""

from typing import Any

import numpy as np

from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.report.values import Values, as_text, largest
from plsflow.report.view import View
from plsflow.report.wording import ABSENT, number
from plsflow.results.response import ResponseResults

_MOST_MISCLASSIFIED = 100
_REASONS = {
    "gross error": "gross error",
    "misclassified": "misclassified",
    "residual": "far from its reference value",
    "T2": "outlier in the predictors (T²)",
    "Q": "high residual of the predictors (Q)",
    "below": "below the calibrated range",
    "above": "above the calibrated range",
}
_OF_SPECTRA = {"T2": "spectral outlier (T²)", "Q": "high spectral residual (Q)"}


def flags(found: SampleDiagnostics) -> dict[str, Values]:
    every = {"T2": found.t2_flag, "Q": found.q_flag, "residual": found.residual_flag}
    return {name: flag for name, flag in every.items() if flag is not None}


def has_q(found: SampleDiagnostics) -> bool:
    """When the components span all of X, Q is rounding noise and both limits are its floor."""
    return bool(found.q_limit[-1] > found.q_limit[0])


def outcome(response: ResponseResults, value: float) -> str:
    """A reference value or a prediction, which may be a class's number."""
    if response.classes:
        return ABSENT if np.isnan(value) else response.classes[int(value)]
    return number(value, 4)


def flagged_table(view: View) -> dict[str, Any]:
    [unusual], test = view.unusual, view.results.test
    parts = zip(("Training", "Test"), (~test, test), unusual.listed, strict=True)
    return {
        "sets": [
            {
                "name": name,
                "total": int(unusual.flagged[members].sum()),
                "rows": [_row(view, row) for row in rows.tolist()],
            }
            for name, members, rows in parts
            if len(rows)
        ],
        "total": int(unusual.flagged.sum()),
        "has_q": has_q(unusual.diagnostics),
    }


def _row(view: View, row: int) -> dict[str, Any]:
    [unusual], space, response = view.unusual, view.space, view.response
    words = _REASONS | (_OF_SPECTRA if view.results.data.spectral else {})
    if np.isfinite(off := abs(unusual.standard_errors_off[row])):
        words["residual"] += f" ({off:,.1f} \N{MULTIPLICATION SIGN} SECV)"
    reasons = [name for name, marked in unusual.reasons.items() if marked[row]]
    parts = space.q_contribution if "Q" in reasons else space.t2_contribution
    values = (response.predictions.reference[row], unusual.predicted[row]) if response else ()
    return {
        "row": row,
        "sample": as_text(view.results.samples[[row]])[0],
        "outcomes": [outcome(response, value) for value in values] if response else [],
        "reasons": reasons,
        "why": ", ".join(words[name] for name in reasons),
        "variables": as_text(
            space.axis.labels[largest(parts[space.flagged_row == row].ravel(), 3)]
        ),
    }


def misclassified(view: View) -> dict[bool, dict[str, Any]]:
    """For the test rows (True) and for the training rows: how many, and the first by name."""
    [unusual], found = view.unusual, {}
    for test in (False, True) if view.response and view.response.classes else ():
        wrong = unusual.reasons["misclassified"] & (unusual.test == test)
        rows = np.flatnonzero(wrong & (unusual.test | ~unusual.reasons["gross error"]))
        named = [_row(view, row) for row in rows[:_MOST_MISCLASSIFIED].tolist()]
        found[test] = {"total": len(rows), "rows": named}
    return found
