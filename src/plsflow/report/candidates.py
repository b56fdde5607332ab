"""The ranked candidates, as the rows of the page's tables."""

from typing import Any

import numpy as np
import pandas as pd

from plsflow.methods import every_method
from plsflow.report.values import Values
from plsflow.report.wording import number
from plsflow.results.response import CandidateResults, Standings

_LEADERS = 8
_MOST_RECIPES = 60
_MOST_IN_PAGE = 20_000


def ranking(candidates: CandidateResults) -> Values:
    """Best first. Equals keep their order of simplicity."""
    passed_over = np.arange(len(candidates.method)) != candidates.chosen
    standings = candidates.standings
    return np.argsort(standings.place if standings else passed_over, kind="stable")


def best_of(candidates: CandidateResults, column: Values) -> Values:
    """The best candidate with each value of this column, best first."""
    order = ranking(candidates)
    return order[np.sort(np.unique(column[order], return_index=True)[1])]


def candidate_tables(candidates: CandidateResults, responses: int) -> dict[str, Any] | None:
    """The leaders with the chosen one and each method's best; each preprocessing's best; and all.

    The page's script builds that last table on demand, from rows that number their preprocessing.
    """
    if not (standings := candidates.standings):
        return None
    order, by_steps = ranking(candidates), best_of(candidates, candidates.steps)[:_MOST_RECIPES]
    # The mean has no preprocessing either, but is no model to compare with.
    bare = (candidates.steps == "none") & (candidates.components != 0) & candidates.eligible
    plain = order[bare[order]][: 0 if bare[candidates.chosen] else 1]
    leading = [
        *order[:_LEADERS],
        candidates.chosen,
        *best_of(candidates, candidates.method),
        *plain,
    ]
    everyone = _rows(candidates, standings, order[: _MOST_IN_PAGE // responses])
    codes, steps = pd.factorize(np.array([row[1] for row in everyone], dtype=object))
    for row, code in zip(everyone, codes.tolist(), strict=True):
        row[1] = code
    return {
        "total": len(order),
        "ties": int(standings.tie.sum()),
        "leaders": _rows(candidates, standings, order[np.isin(order, leading)]),
        "plain": _rows(candidates, standings, plain),
        "chosen_error": number(standings.error[candidates.chosen], 4),
        "by_steps": _rows(candidates, standings, by_steps) if len(by_steps) > 2 else [],
        "all": {"steps": steps.tolist(), "rows": everyone},
    }


def _rows(candidates: CandidateResults, standings: Standings, shown: Values) -> list[list[Any]]:
    methods, settings = every_method(), candidates.options[shown].tolist()
    labels = [methods[name].label for name in candidates.method[shown].tolist()]
    standing = np.select(
        [shown == candidates.chosen, standings.tie[shown], ~candidates.eligible[shown]],
        ["chosen", "tied", "not eligible"],
        "",
    )
    columns = [
        standings.place[shown].tolist(),
        candidates.steps[shown].tolist(),
        [", ".join(filter(None, parts)) for parts in zip(labels, settings, strict=True)],
        ["" if count < 0 else count for count in candidates.components[shown].tolist()],
        [number(error, 4) for error in standings.error[shown]],
        [number(error, 2) for error in standings.standard_error[shown]],
        [number(error) for error in candidates.calibration_error[shown]],
    ]
    if standings.outer_wins is not None:
        folds = standings.outer_wins.sum()
        columns.append(
            [f"{wins} of {folds}" if wins else "" for wins in standings.outer_wins[shown]]
        )
    return [list(row) for row in zip(*columns, standing.tolist(), strict=True)]
