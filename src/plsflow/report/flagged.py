"""The samples that exceed a limit, worst first, and why."""

from typing import Any

import numpy as np

from plsflow.diagnostics.samples import SampleDiagnostics
from plsflow.report.values import Values, as_text, largest
from plsflow.report.view import View

_MOST_LISTED = 25
_REASONS = {
    "T2": "extreme scores (T²)",
    "Q": "unusual predictors (Q)",
    "residual": "far from its reference value",
}


def flags(found: SampleDiagnostics) -> dict[str, Values]:
    every = {"T2": found.t2_flag, "Q": found.q_flag, "residual": found.residual_flag}
    return {name: flag for name, flag in every.items() if flag is not None}


def has_q(found: SampleDiagnostics) -> bool:
    """When the components span all of X, Q is rounding noise and both limits are its floor."""
    return bool(found.q_limit[-1] > found.q_limit[0])


def excess(values: Values, limits: Values) -> Values:
    """As multiples of the 99% limit."""
    return np.asarray(np.abs(values) / (limits[-1] if limits[-1] > 0 else np.nan))


def _is_flagged(view: View) -> Values:
    outside = [view.results.test & (view.response.predictions.doubts > 0)] if view.response else []
    return np.asarray(np.any([*flags(view.space.diagnostics).values(), *outside], axis=0))


def worst_rows(view: View) -> Values:
    found = view.space.diagnostics
    severity = np.fmax(excess(found.t2, found.t2_limit), excess(found.q, found.q_limit))
    if found.studentised is not None and found.residual_limit is not None:
        severity = np.fmax(severity, excess(found.studentised, found.residual_limit))
    return largest(np.where(_is_flagged(view), np.nan_to_num(severity), np.nan), _MOST_LISTED)


def flagged_table(view: View) -> dict[str, Any]:
    space, found = view.space, view.space.diagnostics
    listed = []
    for row in worst_rows(view).tolist():
        parts = space.q_contribution if found.q_flag[row] else space.t2_contribution
        leading = largest(parts[space.flagged_row == row].ravel(), 3)
        why = ", ".join(_REASONS[name] for name, flag in flags(found).items() if flag[row])
        listed.append((row, why, as_text(space.axis.labels[leading])))
    return {"rows": listed, "total": int(_is_flagged(view).sum()), "has_q": has_q(found)}
