"""The samples that pass a limit, worst first, and why."""

from typing import Any

import numpy as np

from plsflow.report.results import FLAGS, Group, Results, Values, as_text, largest

_MOST_LISTED = 25
_REASONS = {
    "t2_flag": "extreme scores (T²)",
    "q_flag": "unusual predictors (Q)",
    "residual_flag": "far from its reference value",
}


def excess(group: Group, kind: str) -> Values:
    """Each sample's T2, Q or studentised residual, as a multiple of the 99% limit."""
    limit = group["residual_limit" if kind == "studentised" else f"{kind}_limit"][-1]
    return np.abs(group[kind]) / (limit if limit > 0 else np.nan)


def _is_flagged(results: Results, group: Group) -> Values:
    flags = [group[name] for name in FLAGS if name in group]
    if "in_domain" in group:
        flags.append(results.test & ~group["in_domain"])
    return np.asarray(np.any(flags, axis=0))


def worst_rows(results: Results, group: Group) -> Values:
    kinds = [kind for kind in ("t2", "q", "studentised") if kind in group]
    severity = np.nan_to_num(np.fmax.reduce([excess(group, kind) for kind in kinds]))
    return largest(np.where(_is_flagged(results, group), severity, np.nan), _MOST_LISTED)


def flagged_table(results: Results, group: Group) -> dict[str, Any]:
    rows = worst_rows(results, group)
    names = ["t2", "q", "dmodx", "leverage", "studentised", *FLAGS]
    columns = {name: group[name][rows] for name in names if name in group}
    explained = {row: place for place, row in enumerate(group["flagged_row"].tolist())}
    parts = {kind: group[f"{kind}_contribution"] for kind in ("q", "t2")}
    listed = []
    for place, row in enumerate(rows.tolist()):
        own = {name: column[place] for name, column in columns.items()}
        reasons = [reason for flag, reason in _REASONS.items() if own.get(flag)]
        leading = rows[:0]
        if row in explained:
            leading = largest(parts["q" if own["q_flag"] else "t2"][explained[row]], 3)
        own["variables"] = as_text(group["variable"][leading]).tolist()
        own["why"] = ", ".join(reasons) or "test sample outside the domain"
        listed.append(own | {"sample": str(results.samples[row])})
    return {"rows": listed, "total": int(_is_flagged(results, group).sum())}
