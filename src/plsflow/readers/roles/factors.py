"""Columns of labels as predictors: one variable of 0 and 1 for each level."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from plsflow.labels import spell
from plsflow.readers import limits
from plsflow.readers.labels import Response, coded
from plsflow.readers.layout.ids import names_individuals
from plsflow.readers.notation import Flags, Floats, Indices, Texts, folded, name_words
from plsflow.readers.table import Table

MOST_LEVELS = 20
_OUTCOME = re.compile(
    r"(.* )?(class|label|diagnosis|outcome|status|result|response|responder|target|verdict"
    r"|quality|rating|prognosis|survival|relapse|pass( fail)?)"
    r"|(sample )?group|grade"
)


@dataclass(frozen=True)
class Outcomes:
    """The responses, by which a factor is told from another outcome, and the test rows."""

    responses: Mapping[str, Response] = field(default_factory=dict)
    test: Flags | None = None

    def at(self, rows: Indices, length: int) -> Outcomes:
        """For another table of `length` rows, in which `rows` gives each sample's, or -1."""
        samples = np.full(length, -1)
        samples[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
        responses = {
            name: np.where(samples < 0, "" if values.dtype == object else np.nan, values[samples])
            for name, values in self.responses.items()
        }
        return Outcomes(responses, (samples < 0) | (self.test is not None and self.test[samples]))

    def training(self, values: Response) -> Response:
        """The values of the rows that a model may learn from."""
        return values if self.test is None else values[~self.test]


def why_no_factor(table: Table, column: int, outcomes: Outcomes) -> str | None:
    """Why a column of text is no predictor, or None if it is a factor."""
    name = name_words(table.names[column])
    if names_individuals(table.names[column]):
        return "an id"
    # In a PCA, a column of classes would part the scores by itself.
    if not outcomes.responses or len(pd.unique(table.text(column)[:1000])) > 2 * MOST_LEVELS:
        return "text"
    cells = outcomes.training(_levels_of_rows(table, column))
    known = cells != ""
    if not 2 <= len(pd.unique(cells[known])) <= min(MOST_LEVELS, known.sum() / 2):
        return "text"
    if known.mean() < 0.5:
        return "text, mostly empty"
    responses = [words for words in map(name_words, outcomes.responses) if len(words) > 1]
    if _OUTCOME.fullmatch(name) or any(f" {words} " in f" {name} " for words in responses):
        return "named like an outcome or a group"
    for response, values in outcomes.responses.items():
        if _fixes(cells, outcomes.training(values)):
            return f'"{response}" never changes within its labels'
    return None


def _fixes(cells: Texts, values: Response) -> bool:
    """Whether a label settles the response, as it does for replicates or the answer respelled."""
    known = (cells != "") & (values != "" if values.dtype == object else ~pd.isna(values))
    levels, responses = pd.factorize(cells[known])[0], pd.factorize(values[known])[0]
    one = np.zeros(len(levels), np.intp)
    one[levels] = responses
    return bool(len(levels) > levels.max(initial=0) + 1 and (one[levels] == responses).all())


def levels_in(table: Table, column: int, outcomes: Outcomes) -> list[str]:
    """A factor's levels among the training rows, in order."""
    levels = coded(pd.unique(outcomes.training(_levels_of_rows(table, column))))[1]
    if table.words[:, column].any():
        levels.sort(key=folded)
    mend = f'Leave "{table.names[column]}" out with `ignore`.'
    limits.check(table.file, len(levels) * len(table), limits.TABLE_CELLS, "cells of levels", mend)
    return levels


def indicators(table: Table, column: int, levels: Sequence[str]) -> tuple[Floats, Texts]:
    """A column of 0 and 1 for each level, and for each row with another level a fault."""
    codes, distinct = pd.factorize(_levels_of_rows(table, column))
    places = {_key(level): place for place, level in enumerate(levels)}
    rows, faults = np.zeros((len(distinct), len(levels))), np.full(len(distinct), "", object)
    for row, cell in enumerate(distinct):
        if not cell:
            rows[row] = np.nan
        elif (place := places.get(_key(cell))) is not None:
            rows[row, place] = 1
        else:
            rows[row] = 1 / len(levels)
            faults[row] = f'{table.names[column]} "{cell}" was not in the calibration'
    return rows[codes], faults[codes]


def label(factor: str, level: str) -> str:
    """The name of a level's variable."""
    return f"{factor}={level}"


def factors_among(table: Table, variables: Sequence[str]) -> dict[int, dict[str, str]]:
    """For each column that is one of a model's factors, the level of each of its variables."""
    found: dict[int, dict[str, str]] = {}
    for variable in variables:
        for sign in re.finditer("=", variable):
            if (column := table.find(variable[: sign.start()])) is not None:
                found.setdefault(column, {})[variable] = variable[sign.end() :]
                break
    return found


def _levels_of_rows(table: Table, column: int) -> Texts:
    """Each row's level in one spelling, with "" for a missing value."""
    codes, distinct = pd.factorize(table.text(column))
    numbers, words = table.notation.parse(distinct.tolist())
    commonest: dict[str, str] = {}
    for text in distinct[np.argsort(-np.bincount(codes), kind="stable")]:
        commonest.setdefault(_key(text), text)
    spelled = [
        commonest[_key(text)] if is_word else spell(number)
        for text, number, is_word in zip(distinct, numbers.tolist(), words, strict=True)
    ]
    return np.array(spelled, object)[codes]


def _key(level: str) -> str:
    """Levels that differ in case or a full stop are one, but the genotypes Aa and aa are two."""
    genotype = len(level) == 2 and folded(level[0]) == folded(level[1])
    return level if genotype else folded(level).rstrip(".")
