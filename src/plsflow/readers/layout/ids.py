"""Which column names the samples, and which columns only number them."""

import re
from collections.abc import Collection, Container
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from plsflow.errors import InputError
from plsflow.readers.notation import Floats, Texts, folded, name_words
from plsflow.readers.table import Table

_EXAMINED_ROWS = 20_000
_WIDEST_DESIGN, _MOST_LEVELS = 20, 12
_THING = r"samples?|specimen|subject|patient|object|file|probe|muestra|amostra|[ée]chantillon"
_ID_NAME = re.compile(rf"(({_THING})[ _.-]*(ids?|names?|no|nr|number|code|#)?|ids?|names?)[ .*:]*")
_INDIVIDUAL = re.compile(
    rf"({_THING}|animal|donor|mouse|rat|cow|pig|participant|volunteer|individual|person)"
    r"( (id|name|no|nr|number|code))?|.+ (id|no|nr)|id .+"
)
_COUNTER_NAME = re.compile(r"(#|n°|idx|row|obs|observation|unnamed: 0)\.?")
# These also name measurements: NO is a gas, a probe has a reading, and "humid" ends in "id".
_DOUBTFUL_NAME = re.compile(r"probe|object|no|nr|num|number|index|code|.{3,}id")
_ORDINARY_WORD = re.compile(r".*(ac|lip|sol|qu|flu|o|ox|hum|turb|rap|val|hybr|gr)id")


def is_id_name(name: str) -> bool:
    """Whether a column's name says that it holds sample ids."""
    return bool(_ID_NAME.fullmatch(folded(name)))


def names_individuals(name: str) -> bool:
    """Whether a column's name says that it tells samples or subjects apart."""
    return is_id_name(name) or bool(_INDIVIDUAL.fullmatch(name_words(name)))


def is_identifier(table: Table, column: int) -> bool:
    """Whether a column of numbers identifies the rows, by its name and values or leading zeros."""
    name, values = table.names[column], table.numbers[:_EXAMINED_ROWS, column]
    if not table.has_header and column:
        return False
    words, whole = name_words(name), not (values % 1 > 0).any()
    if is_id_name(name) and not _DOUBTFUL_NAME.fullmatch(words):
        # 3.1 and 3.2 can be two scans of a sample, but ID is also an inner diameter.
        return whole or words != "id" or _are_labels(values)
    if not whole:
        return is_id_name(name) and bool((np.diff(values) > 0).all())
    if np.isnan(values).all():
        return False
    texts = (table.top_text or table.text)(column)[:1000] if column < 3 else ()
    if any(re.match(r"0\d+$", text) for text in texts) or _COUNTER_NAME.fullmatch(folded(name)):
        return True
    if _DOUBTFUL_NAME.fullmatch(words) and " " not in words:
        placed = not words.endswith("id") or not (column or _ORDINARY_WORD.fullmatch(words))
        return placed and _are_labels(values) and (not column or _is_sorted(values))
    return names_individuals(name)


def _are_labels(values: Floats) -> bool:
    """Whether each value is there once, or as often as the others, or in one run of rows."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(np.ptp(counts) == 0 or np.count_nonzero(np.diff(values)) + 1 == len(counts))


def _is_sorted(values: Floats) -> bool:
    return bool((np.diff(values) >= 0).all())


def is_counter(table: Table, column: int) -> bool:
    """Whether a column counts the rows."""
    values = table.numbers[:, column]
    if len(values) < 4 or values[1] - values[0] != 1 or values[0] % 1:
        return False
    return bool((np.diff(values) == 1).all() and (values[0] in (0, 1) or len(values) >= 10))


def identified(
    table: Table,
    name: str | Literal[False] | None,
    taken: Container[int],
    labels: Container[int],
    responses: Collection[int] = (),
) -> tuple[Table, set[int], str]:
    """The table with its ids, the column that they came from if any, and that in words."""
    if name is not None and name is not False and folded(name) != folded(table.axis_name or ""):
        column: int | None = table.column(name, "id")
    else:
        column = _id_column(table, taken, labels) if name is None and table.ids is None else None
        if column is not None and _is_design_factor(table, column, responses):
            column = None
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
    return (
        table,
        set(),
        "the file names" if table.ids_are_files else "the samples' names in the file",
    )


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
    named = [column for column in free if is_id_name(table.names[column])]
    named = [c for c in named if table.words[:, c].any() or is_identifier(table, c)]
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


def _is_design_factor(table: Table, column: int, responses: Collection[int]) -> bool:
    """Whether repeating labels are a few levels under which a response varies, and no samples."""
    name = table.names[column]
    if len(table.names) > _WIDEST_DESIGN or not (table.has_header and name and responses):
        return False
    if names_individuals(name) or not table.words[:, column].all():
        return False
    levels = pd.factorize(table.text(column)[:_EXAMINED_ROWS])[0]
    if levels.max() >= min(_MOST_LEVELS, len(levels) / 2):
        return False
    values = pd.Series(table.text(next(iter(responses)))[:_EXAMINED_ROWS])
    return bool((values.groupby(levels).nunique() > 1).mean() > 0.5)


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


def repeat_count(ids: Texts) -> int:
    """How many ids equal an earlier one. Sorted hashes show soonest that none does."""
    hashes = np.sort(np.fromiter(map(hash, ids), np.int64, len(ids)))
    return len(ids) - len(pd.unique(ids)) if (hashes[1:] == hashes[:-1]).any() else 0


def unique_names(ids: Texts) -> Texts:
    """The ids, with #1, #2 and so on after those that repeat."""
    series = pd.Series(ids, dtype=object)
    while (repeated := series.duplicated(keep=False)).any():
        again = series[repeated]
        numbers = again.groupby(again, sort=False).cumcount() + 1
        series[repeated] = [f"{name}#{n}" for name, n in zip(again, numbers, strict=True)]
    return series.to_numpy()
