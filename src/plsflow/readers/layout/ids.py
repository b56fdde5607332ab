"""Which column names the samples, and which columns only number them."""

import re
from collections.abc import Container
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from plsflow.errors import InputError
from plsflow.readers.notation import Texts, folded
from plsflow.readers.table import Table

_EXAMINED_ROWS = 20_000
_THING = r"samples?|specimen|subject|patient|object|file|probe|muestra|amostra|[ée]chantillon"
_ID_NAME = re.compile(rf"(({_THING})[ _.-]*(ids?|names?|no|nr|number|code|#)?|ids?|names?)[ .*:]*")
_COUNTER_NAME = re.compile(
    r"(#|no|nr|n°|num|number|index|idx|row|obs|observation|run|code|unnamed: 0)\.?"
    r"|.*[ _.-](id|no|nr)\.?|id[ _.-].*"
)
_INDIVIDUAL = re.compile(r"animal|donor|mouse|rat|cow|participant|volunteer|individual|person")
# As in "batchid", but not "acid" or "lipid". Trusted only for the first column.
_RUN_TOGETHER = re.compile(r".{3,}(?<!ac)(?<!lip)(?<!sol)(?<!qu)(?<!flu)(?<!o)(?<!ox)id")


def is_id_name(name: str) -> bool:
    """Whether a column's name says that it holds sample ids."""
    return bool(_ID_NAME.fullmatch(folded(name)))


def is_identifier(table: Table, column: int) -> bool:
    """Whether a column of numbers identifies the rows, by its name or its leading zeros."""
    name, values = table.names[column], table.numbers[:, column]
    if not table.has_header and column:
        return False
    if is_id_name(name):
        return True
    if not (values[:100] % 1 == 0).all() or not (values % 1 == 0).all():
        return False
    texts = (table.top_text or table.text)(column)[:1000] if column < 3 else ()
    padded = any(re.match(r"0\d+$", text) for text in texts)
    joined = (
        _RUN_TOGETHER.fullmatch(folded(name)) if column == 0 else re.search("[a-z]I[Dd]$", name)
    )
    named = _COUNTER_NAME.fullmatch(folded(name)) or _INDIVIDUAL.fullmatch(folded(name))
    return bool(padded or joined or named)


def is_counter(table: Table, column: int) -> bool:
    """Whether a column counts the rows."""
    values = table.numbers[:, column]
    if len(values) < 4 or values[1] - values[0] != 1 or values[0] % 1:
        return False
    return bool((np.diff(values) == 1).all() and (values[0] in (0, 1) or len(values) >= 10))


def identified(
    table: Table, name: str | Literal[False] | None, taken: Container[int], labels: Container[int]
) -> tuple[Table, set[int], str]:
    """The table with its ids, the column that they came from if any, and that in words."""
    if name is not None and name is not False and folded(name) != folded(table.axis_name or ""):
        column: int | None = table.column(name, "id")
    else:
        column = _id_column(table, taken, labels) if name is None and table.ids is None else None
    if column is not None:
        origin = f'column "{table.names[column]}"' if table.names[column] else "the unnamed column"
        ids, parts = _read_ids(table, column), [*table.id_parts, table.names[column]]
        return replace(table, ids=ids, id_parts=parts), {column}, origin
    if name is False or table.ids is None:
        return replace(table, ids=None), set(), "none, so the samples are numbered from 1"
    if (blank := table.ids == "").any():
        raise InputError(
            f"{table.file}, {table.place(int(blank.argmax()))}: the sample has no id. "
            "Fill it in, or set `id: false`."
        )
    return table, set(), "the file names" if table.ids_are_files else "the file's own labels"


def _id_column(table: Table, taken: Container[int], labels: Container[int]) -> int | None:
    """The likeliest column of ids. One that is `taken` is never it; `labels` only by its name."""
    width = len(table.names)
    edges: list[int] = sorted({*range(min(width, 30)), *range(max(width - 10, 0), width)})
    free = [
        column
        for column in edges
        if column not in taken
        and (table.words[:, column] | ~np.isnan(table.numbers[:, column])).any()
    ]
    named: list[int] = [column for column in free if is_id_name(table.names[column])]
    if named:
        # Of "Sample" for the material and "ID" for the scan, the first keeps replicates together.
        return next((column for column in named if not is_counter(table, column)), named[0])
    free = [column for column in free if column not in labels]
    for column in free:
        if column < 3 and table.words[:, column].mean() > 0.5 and table.is_text(column):
            texts = table.text(column)[:_EXAMINED_ROWS]
            distinct = len(pd.unique(texts))
            # Few distinct values are categories; a first column may repeat, for replicate scans.
            replicates = column == 0 and distinct >= max(6, len(texts) / 10)
            if all(table.text(column)) and (distinct > 0.9 * len(texts) or replicates):
                return column
    if 0 not in free:
        return None
    unnamed = not table.names[0] and not (table.numbers[:, 0] % 1 > 0).any()
    counts = is_counter(table, 0) and not table.has_header and width > 1
    return 0 if unnamed or counts or is_identifier(table, 0) else None


def _read_ids(table: Table, column: int) -> Texts:
    """A column's text as ids."""
    ids = table.text(column)
    if (blank := ids == "").any():
        raise InputError(
            f"{table.where(int(blank.argmax()), column)}: the sample has no id. Fill it in, "
            "or name another column with `id`, or set `id: false`."
        )
    if (again := ids == table.names[column]).any() and table.has_header and len(ids) > 1:
        raise InputError(
            f"{table.where(int(again.argmax()), column)}: the header is repeated here. "
            "Remove the row, or list it in `skip_rows`."
        )
    return ids


def unique_names(ids: Texts) -> Texts:
    """The ids, with #1, #2 and so on after those that repeat."""
    series = pd.Series(ids, dtype=object)
    while (repeated := series.duplicated(keep=False)).any():
        again = series[repeated]
        numbers = again.groupby(again, sort=False).cumcount() + 1
        series[repeated] = [f"{name}#{n}" for name, n in zip(again, numbers, strict=True)]
    return series.to_numpy()
