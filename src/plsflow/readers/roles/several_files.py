"""The tables of several files, one below the other, with their columns matched by label."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from plsflow.errors import InputError, counted, listing
from plsflow.readers import limits
from plsflow.readers.axis import nearest, series_in
from plsflow.readers.notation import Indices, Texts, folded
from plsflow.readers.table import Matrix, Table, as_texts


def stacked(tables: list[Table], paths: list[Path], tolerance: float) -> Table:
    """One table, with a column that names each row's file. Each table has its ids, if any."""
    files = _distinct_names(tables, paths)
    if not all(table.matrix is not None for table in tables):
        tables = [_with_matrix_as_columns(table) for table in tables]
    first, lengths = tables[0], [len(table) for table in tables]
    names, places = _matched_columns(tables, tolerance)
    limits.check(first.file, sum(lengths) * len(names), limits.TABLE_CELLS, "cells in all files")
    starts = np.r_[0, np.cumsum(lengths)]
    numbers = np.full((starts[-1], len(names) + 1), np.nan)
    words = np.zeros_like(numbers, bool)
    words[:, -1] = True
    for table, own, start in zip(tables, places, starts, strict=False):
        rows, used = slice(start, start + len(table)), own >= 0
        numbers[rows, own[used]], words[rows, own[used]] = (
            table.numbers[:, used],
            table.words[:, used],
        )

    @cache
    def text(column: int) -> Texts:
        if column == len(names):
            return np.repeat(np.array(files, object), lengths)
        found = zip(tables, (np.flatnonzero(own == column) for own in places), strict=True)
        parts = [t.text(int(at[0])) if len(at) else np.full(len(t), "", object) for t, at in found]
        return np.concatenate(parts)

    def place(row: int) -> str:
        part = int(np.searchsorted(starts, row, "right")) - 1
        return f"{tables[part].place(row - int(starts[part]))} of {files[part]}"

    ids, notes = _ids(tables, files)
    told = ", ".join(f"{file} ({count:,})" for file, count in zip(files, lengths, strict=True))
    same = all(np.array_equal(own, np.arange(len(names))) for own in places)
    return replace(
        first,
        file=f"{files[0]} and {counted(len(files) - 1, 'more file')}",
        names=[*names, "source file" if "file" in map(folded, names) else "file"],
        numbers=numbers,
        words=words,
        text=text,
        top_text=None,
        place=place,
        margin={int(places[0][column]) for column in first.margin},
        variable_facts=first.variable_facts if same else {},
        matrix=first.matrix and _stacked_matrix(tables, tolerance),
        ids=ids,
        file_column=len(names),
        saved_attributes={},
        layout=[["Files", told], *first.layout],
        notes=[note for table in tables for note in table.notes] + notes,
    )


def refuse_gaps(matrix: Matrix, files: Texts) -> None:
    """Refuse predictors that one of the files does not have at all."""
    for file in dict.fromkeys(files.tolist()):
        absent = np.isnan(np.fmax.reduce(np.asarray(matrix.values)[files == file]))
        if absent.any():
            names = np.array(matrix.names)
            if "factor" in matrix.coords:
                names = np.where(matrix.coords["factor"] == "", names, matrix.coords["factor"])
            raise InputError(
                f"{file}: it lacks {listing(dict.fromkeys(names[absent]))}, which another of the "
                "files has. Give all the same variables, or set `predictors` or `ignore`."
            )


def _distinct_names(tables: list[Table], paths: list[Path]) -> list[str]:
    names = [table.file for table in tables]
    if len(set(names)) < len(names):
        names = [f"{path.parent.name}/{name}" for path, name in zip(paths, names, strict=True)]
    if again := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'`file` lists "{again[0]}" twice. Remove one, or rename it.')
    return names


def _with_matrix_as_columns(table: Table) -> Table:
    if (matrix := table.matrix) is None:
        return table
    values, width = matrix.in_memory(table.file), len(table.names)
    return replace(
        table,
        names=[*table.names, *matrix.names],
        numbers=np.hstack([table.numbers, values]),
        words=np.hstack([table.words, np.zeros(values.shape, bool)]),
        text=lambda c: table.text(c) if c < width else as_texts(values[:, c - width]),
        matrix=None,
    )


def _matched_columns(tables: list[Table], tolerance: float) -> tuple[list[str], list[Indices]]:
    """All the names, and each table's columns' places among them, with -1 for its ids."""
    names: list[str] = []
    places = []
    for table in tables:
        known = {folded(name): place for place, name in enumerate(names)}
        known |= {name: place for place, name in enumerate(names)}
        own = np.array([known.get(n, known.get(folded(n), -1)) for n in table.names], np.intp)
        ours, theirs = (
            series_in(n, range(len(n)), table.decimal)[:1] for n in (names, table.names)
        )
        if ours and theirs and ours[0].is_axis() and theirs[0].is_axis():
            closest = nearest(ours[0].positions, theirs[0].positions, tolerance)
            own[theirs[0].columns[closest >= 0]] = ours[0].columns[closest[closest >= 0]]
        own[np.setdiff1d(np.arange(len(own)), np.unique(own, return_index=True)[1])] = -1
        is_id = np.array([[name] == list(table.id_parts) for name in table.names], bool)
        added = np.flatnonzero((own < 0) & ~is_id)
        own[added], own[is_id] = len(names) + np.arange(len(added)), -1
        names += [table.names[column] for column in added]
        places.append(own)
    return names, places


def _stacked_matrix(tables: list[Table], tolerance: float) -> Matrix:
    """The first file's variables, with NaN where another file lacks one."""
    first, *others = [(table.file, table.matrix) for table in tables if table.matrix]
    parts = [first[1].in_memory(first[0])]
    for file, matrix in others:
        columns = matrix.columns_for(first[1].labels, tolerance)
        parts.append(np.where(columns >= 0, matrix.in_memory(file)[:, columns], np.nan))
    return replace(first[1], values=np.concatenate(parts))


def _ids(tables: list[Table], files: list[str]) -> tuple[Texts | None, list[str]]:
    if all(table.ids is None for table in tables):
        return None, []
    parts = [
        f"{file}:" + table.ids_or_numbers() if table.ids is None else table.ids
        for table, file in zip(tables, files, strict=True)
    ]
    counts = Counter(name for part in parts for name in dict.fromkeys(part.tolist()))
    shared = [name for name, count in counts.items() if count > 1]
    note = f"These ids are in several files, and count as one sample each: {listing(shared)}."
    return np.concatenate(parts), [note] if shared else []
