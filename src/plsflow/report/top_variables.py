"""The variables that matter most to a model, as a table."""

from typing import Any

import numpy as np
import pandas as pd

from plsflow.report.figures.variables import Layout
from plsflow.report.values import Values, largest
from plsflow.report.view import View
from plsflow.results.response import ResponseResults

_MOST_LISTED = 15
# A peak is the highest point within this share of the axis, on either side.
_PEAK_REACH = 0.02


def top_variables(view: View, response: ResponseResults) -> dict[str, Any] | None:
    """By VIP, or else by the effect of one standard deviation. A factor has one row."""
    if not (equation := response.equation) or response.model.is_constant:
        return None
    layout, importance = Layout(view), response.importance
    names, vip = layout.names, importance.vip if importance else None
    effects = np.abs(equation.coefficients).max(axis=1) * equation.x_sd
    strength = names.pooled(effects if vip is None else vip, "rms")
    shown = largest(_peaks(strength) if layout.spectral else strength, _MOST_LISTED)
    shown = shown[strength[shown] > 0]
    facts, rows = names.facts(shown), []
    for k, (place, label) in enumerate(zip(shown, names.labels(shown, pooled=True), strict=True)):
        members = np.flatnonzero(names.owners == place)
        levels = names.labels(members) if names.factors[place] else [""]
        rows.append(
            {
                "label": label,
                "facts": [own[k] for own in facts.values()],
                "strength": strength[place],
                "terms": list(zip(levels, members.tolist(), strict=True)),
            }
        )
    return {
        "rows": rows,
        "headings": list(facts),
        "measure": "Effect of one SD" if vip is None else "VIP",
        "peaks": layout.spectral,
        "interval": equation.bootstrap or equation.jackknife,
    }


def _peaks(values: Values) -> Values:
    """NaN elsewhere, or one band's neighbouring points would fill the table."""
    window = 2 * max(1, round(_PEAK_REACH * len(values))) + 1
    highest = pd.Series(values).rolling(window, min_periods=1, center=True).max()
    return np.where(values == highest, values, np.nan)
