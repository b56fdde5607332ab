"""Pairing the samples of one file with the rows of another."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from plsflow.errors import InputError, listing
from plsflow.readers.id_matching import best_match
from plsflow.readers.notation import Indices, Texts
from plsflow.readers.table import Table


def pair(
    file: str,
    ids: Texts | None,
    count: int,
    other: Table,
    columns: Iterable[int],
    from_names: bool = False,
) -> tuple[Indices, str, list[str]]:
    """Each sample's row in the other table or -1, how it was found, and any note on that.

    Rows of the other table that share an id must agree in `columns`.
    """
    if ids is None or other.ids is None:
        return _by_order(file, ids, count, other), "by row order, as neither has ids", []
    if np.array_equal(ids, other.ids):
        return np.arange(count), "by id", []

    match = best_match(ids, other.ids, from_names)
    rows = match.rows
    if (rows < 0).all():
        raise InputError(
            f"{other.file}: none of its ids ({listing(other.ids, 3)}) is in {file} "
            f"({listing(ids, 3)}). Spell them alike, or name each file's id column with `id`."
        )
    _refuse_conflicts(other, match.firsts, rows, list(columns))
    if not match.respelled:
        return rows, match.how, []
    row = int(((rows >= 0) & (other.ids[rows] != ids)).argmax())
    example = f'"{ids[row]}" is "{other.ids[rows[row]]}"'
    return rows, match.how, [f"{file} and {other.file} are joined {match.how}: {example}."]


def without_row(other: Table, ids: Texts, rows: Indices) -> list[str]:
    """A note on the samples that the other table lacks."""
    alone = listing(pd.unique(ids[rows < 0]), 20)
    return [f"{other.file} has no row for {alone}, so their values are missing."] if alone else []


def unused(other: Table, used: Indices) -> list[str]:
    """A note on the ids of the other file that no sample has."""
    if other.ids is None:
        return []
    spare = pd.unique(other.ids[~pd.Index(other.ids).isin(other.ids[used[used >= 0]])])
    if not len(spare):
        return []
    return [
        f"{other.file}: no sample has these ids, so their rows are unused: {listing(spare, 20)}."
    ]


def _by_order(file: str, ids: Texts | None, count: int, other: Table) -> Indices:
    if ids is not None or other.ids is not None:
        has, lacks = (file, other.file) if ids is not None else (other.file, file)
        raise InputError(
            f"{has} has sample ids and {lacks} has none, so their rows cannot be matched safely. "
            "Name its id column with `id`, or set `id: false` to match the rows in order."
        )
    if len(other) != count:
        raise InputError(
            f"{file} has {count:,} samples and {other.file} has {len(other):,}, and there are no "
            "ids to match them by. Add an id column to both, or give them the same rows."
        )
    return np.arange(count)


def _refuse_conflicts(other: Table, firsts: Indices, used: Indices, columns: list[int]) -> None:
    repeats = np.flatnonzero((firsts != np.arange(len(firsts))) & np.isin(firsts, used))
    for row in repeats.tolist():
        first = int(firsts[row])
        ours, theirs = other.numbers[row, columns], other.numbers[first, columns]
        worded = [c for c in columns if other.words[row, c] or other.words[first, c]]
        alike = np.array_equal(ours, theirs, equal_nan=True) and other.matrix is None
        if not alike or any(other.text(c)[row] != other.text(c)[first] for c in worded):
            raise InputError(
                f"{other.file}, {other.place(row)}: the id is repeated from {other.place(first)} "
                "with other values. Keep one row for each id, or list the others in `skip_rows`."
            )
