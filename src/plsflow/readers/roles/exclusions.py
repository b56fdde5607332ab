"""What `exclude` leaves out. It is kept apart, only to be shown beside its prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from plsflow.errors import InputError, suggestion
from plsflow.readers.notation import Floats, Indices, Texts, folded
from plsflow.readers.options import ReadOptions, Source
from plsflow.readers.roles.factors import Outcomes
from plsflow.readers.roles.predictors import read_predictors
from plsflow.readers.table import Matrix, Table

_MOST_NAMED = 50


@dataclass(frozen=True)
class Exclusion:
    """One row, with a reason and its cell's text for each response that it is left out of.

    `names` are its ids in `exclude`. A row that stays for other responses has a `row` among the
    samples, and any other has `predictors`.
    """

    names: list[str]
    reasons: dict[str, str]
    references: dict[str, str]
    row: int | None = None
    predictors: Floats | None = None


def excluded_rows(options: ReadOptions, *spellings: Texts) -> dict[int, list[str]]:
    """The rows that `exclude` names, each with those of its ids that it is named by."""
    found: dict[int, list[str]] = {}
    for ids in spellings if options.exclude else ():
        for row in np.flatnonzero(pd.Index(ids, dtype=object).isin(options.exclude)).tolist():
            if ids[row] not in found.setdefault(row, []):
                found[row].append(ids[row])
    return dict(sorted(found.items()))


def reasons_by_response(options: ReadOptions, names: Sequence[str]) -> dict[str, str]:
    """The responses that a row with these ids is left out of, and why."""
    reasons: dict[str, str] = {}
    for given in (options.exclude[name] for name in names):
        if isinstance(given, str):
            return dict.fromkeys(options.responses, given)
        reasons |= {folded(response): why for response, why in given.items()}
    return {name: reasons[folded(name)] for name in options.responses if folded(name) in reasons}


def predictors_like(
    matrix: Matrix, table: Table, rows: Indices, source: Source, others: set[int]
) -> Floats:
    """The matrix's variables in rows that it lacks. A row that is -1 or unsound is all NaN."""
    values = np.full((len(rows), len(matrix.labels)), np.nan)
    if not (present := np.flatnonzero(rows >= 0)).size or not values.size:
        return values
    table = table.take(rows[present])
    if table.faults is None:
        table = replace(table, faults=np.full(len(table), "", object))
    if not table.has_header:
        source = source.model_copy(update={"spectral": matrix.spectral})
    try:
        found = read_predictors(table, source, others, matrix.labels, Outcomes())
    except InputError:  # The fault is often why the rows were excluded.
        return values
    columns = found.matrix.columns_for(matrix.labels, source.axis_tolerance)
    if (columns < 0).any():
        if len(found.matrix.labels) != len(columns):
            return values
        columns = np.arange(len(columns))  # `spectral` has numbered them.
    values[present] = np.asarray(found.matrix.values)[:, columns]
    values[np.isinf(values).any(axis=1)] = np.nan
    if found.faults is not None:
        values[present[found.faults != ""]] = np.nan
    return values


def check_exclusions(
    file: str, options: ReadOptions, found: Sequence[Exclusion], ids: Texts
) -> None:
    """Refuse an id or a response in `exclude` that the dataset lacks."""
    named = {name for own in found for name in own.names}
    responses = set(map(folded, options.responses))
    for name, reason in options.exclude.items():
        if name not in named:
            known = suggestion(name, ids[:10_000])
            raise InputError(f'{file}: no sample has the id "{name}" in `exclude`. {known}')
        if isinstance(reason, str) and reason in options.responses:
            raise InputError(
                f'`exclude` gives the response "{reason}" as the reason for "{name}". To leave out '
                f"only that value, write [{reason}] or {{{reason}: why}}. Or reword the reason."
            )
        for response in () if isinstance(reason, str) else reason:
            if folded(response) not in responses:
                raise InputError(
                    f'`exclude` leaves "{name}" out of "{response}", which is not in `responses`. '
                    f"{suggestion(response, options.responses) if responses else 'Add it.'}"
                )


def exclusion_notes(options: ReadOptions) -> list[str]:
    told = [
        f'"{name}"' + f' for "{response}"' * bool(response) + f' ("{why}")' * bool(why)
        for name, reason in options.exclude.items()
        for response, why in ({"": reason} if isinstance(reason, str) else reason).items()
    ]
    more = f" and {len(told) - _MOST_NAMED:,} more" * (len(told) > _MOST_NAMED)
    return [f"Left out by `exclude`: {', '.join(told[:_MOST_NAMED])}{more}."] if told else []
