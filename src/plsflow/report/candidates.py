"""The ranked candidates, as the rows of the page's tables."""

from typing import Any

import numpy as np
import pandas as pd

from plsflow.report.results import Response, Results, Values
from plsflow.report.wording import method_name, number

_LEADERS = 8
_MOST_RECIPES = 60
_MOST_IN_PAGE = 20_000


def candidate_tables(results: Results, response: Response) -> dict[str, Any] | None:
    """The leaders with the chosen one and each method's best; each preprocessing's best; and all.

    The page's script builds that last table on demand, from rows that number their preprocessing.
    """
    if "cv_error" not in response:
        return None
    ranking, by_steps = response.ranking, response.best_of("candidate_steps")
    leading = [*ranking[:_LEADERS], response.chosen, *response.best_of("candidate_method")]
    everyone = _rows(response, ranking[: _MOST_IN_PAGE // len(results.responses)])
    codes, steps = pd.factorize(np.array([row[1] for row in everyone], dtype=object))
    for row, code in zip(everyone, codes.tolist(), strict=True):
        row[1] = code
    return {
        "total": len(ranking),
        "ties": int(response["tie"].sum()),
        "leaders": _rows(response, ranking[np.isin(ranking, leading)]),
        "by_steps": _rows(response, by_steps[:_MOST_RECIPES]) if len(by_steps) > 2 else [],
        "all": {"steps": steps.tolist(), "rows": everyone},
    }


def _rows(response: Response, candidates: Values) -> list[list[Any]]:
    def column(name: str) -> list[Any]:
        return list(response[name][candidates].tolist())

    methods, counts = column("candidate_method"), column("candidate_components")
    standing = np.select(
        [response["chosen"], response["tie"], ~response["eligible"]],
        ["chosen", "tied", "not eligible"],
        "",
    )
    columns = [
        column("place"),
        column("candidate_steps"),
        [method_name(method) for method in methods],
        ["" if method == "mlr" else count for method, count in zip(methods, counts, strict=True)],
        [number(error, 4) for error in column("cv_error")],
        [number(error, 2) for error in column("cv_standard_error")],
        [number(error) for error in column("calibration_error")],
    ]
    if "outer_wins" in response:
        folds = response["outer_wins"].sum()
        columns.append([f"{wins} of {folds}" if wins else "" for wins in column("outer_wins")])
    return [list(row) for row in zip(*columns, standing[candidates].tolist(), strict=True)]
