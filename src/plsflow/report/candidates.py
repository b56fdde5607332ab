"""The candidates that the page lists. candidates.csv has them all."""

from typing import Any

import numpy as np

from plsflow.report.results import Response, Values

_LEADERS = 8
_MOST_RECIPES = 40


def candidate_tables(response: Response) -> dict[str, Any]:
    """The leaders with the chosen one and each method's best, and each preprocessing's best."""
    ranking = response.ranking
    wanted = [*ranking[:_LEADERS], response.chosen, *response.best_of("candidate_method")]
    by_steps = response.best_of("candidate_steps")
    return {
        "total": len(ranking),
        "ties": int(response["tie"].sum()) if "tie" in response else 0,
        "folds": int(response["outer_wins"].sum()) if "outer_wins" in response else 0,
        "leaders": _rows(response, ranking[np.isin(ranking, wanted)]),
        "by_steps": _rows(response, by_steps[:_MOST_RECIPES]) if len(by_steps) > 2 else [],
    }


def _rows(response: Response, candidates: Values) -> list[dict[str, Any]]:
    names = [f"candidate_{name}" for name in ("steps", "method", "components")]
    names += ["place", "cv_error", "cv_standard_error", "calibration_error"]
    names += ["tie", "chosen", "eligible", "outer_wins"]
    return [
        {
            name.removeprefix("candidate_"): response[name][candidate] if name in response else None
            for name in names
        }
        for candidate in candidates
    ]
