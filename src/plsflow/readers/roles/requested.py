"""The columns that an option or a fitted model asks for."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plsflow.errors import InputError, suggestion
from plsflow.labels import Labels, spell
from plsflow.readers import axis
from plsflow.readers.notation import (
    TWO_READINGS,
    Flags,
    Floats,
    Indices,
    Notation,
    Texts,
    folded,
    wildcard,
)
from plsflow.readers.options import ColumnRange, Source
from plsflow.readers.roles import factors
from plsflow.readers.table import ABOUT, Matrix, Table, all_faults, as_run


@dataclass(frozen=True)
class Chosen:
    """Predictors, the columns that they account for, and what is wrong with each row."""

    matrix: Matrix
    columns: list[int]
    faults: Texts | None = None


def asked_columns(
    file: str, names: list[str], positions: dict[int, float], asked: ColumnRange | list[str]
) -> list[int]:
    """The columns that `predictors` names, by their name or their position on the axis."""
    known = {spell(position): column for column, position in positions.items()}
    known |= {folded(name): column for column, name in enumerate(names)}
    known |= {name: column for column, name in enumerate(names)}

    def find(name: str) -> int:
        for spelling in (name, folded(name), name.removesuffix(".0")):
            if spelling in known:
                return known[spelling]
        raise InputError(f'{file}: no column "{name}" for `predictors`. {suggestion(name, names)}')

    if isinstance(asked, list):
        matched = (columns_like(names, name) if "*" in name else () for name in asked)
        pairs = zip(asked, matched, strict=True)
        return list(dict.fromkeys(c for name, some in pairs for c in sorted(some) or [find(name)]))
    ends: Floats = np.sort(Notation().parse([asked.start, asked.to])[0])
    if not positions or np.isnan(ends).any():
        first, last = sorted((find(asked.start), find(asked.to)))
        return list(range(first, last + 1))
    if inside := [column for column, at in positions.items() if ends[0] <= at <= ends[1]]:
        return inside
    raise InputError(
        f"{file}: `predictors` from {asked.start} to {asked.to} lies outside the axis, which runs "
        f"from {min(positions.values()):g} to {max(positions.values()):g}. Correct the range."
    )


def columns_like(names: list[str], pattern: str) -> set[int]:
    """The columns of this very name, or else those that it matches, with * for any text."""
    matcher = re.compile(wildcard(folded(pattern)))
    exact = {column for column, name in enumerate(names) if name == pattern}
    return exact or {c for c, name in enumerate(names) if matcher.fullmatch(folded(name))}


def ignored_columns(file: str, names: list[str], patterns: Sequence[str], strict: bool) -> set[int]:
    """The columns that `ignore` names. If strict, each pattern must name one."""
    columns: set[int] = set()
    for pattern in patterns:
        matched = columns_like(names, pattern)
        if strict and not matched:
            raise InputError(
                f'{file}: no column "{pattern}" for `ignore`. {suggestion(pattern, names)}'
            )
        columns |= matched
    return columns


def model_columns(table: Table, source: Source, free: list[int], model: Labels) -> Chosen | None:
    """The columns that a model needs, or None where only their order can tell."""
    if model.dtype.kind != "f":
        return _by_name(table, free, model.tolist())
    found = axis.series_in(table.names, _of_the_model(table, source, free), table.decimal)
    found = found[:20] if table.has_header else []
    matches = [axis.nearest(series.positions, model, 0.5) for series in found]
    best = max(range(len(found)), key=lambda index: (matches[index] >= 0).sum(), default=None)
    if best is None or (source.spectral and (matches[best] < 0).any()):
        by_order = source.spectral or not table.has_header
        return None if by_order else Chosen(Matrix(table.numbers[:, :0], model[:0]), [])
    # Sound columns beyond the model's stay too, so that a shifted axis can be seen for what it is.
    series, match = found[best], matches[best]
    sound: Flags = ~np.logical_or.reduce(table.words | np.isinf(table.numbers))[series.columns]
    first = np.isin(np.arange(len(sound)), np.unique(series.positions, return_index=True)[1])
    keep = (sound & first) | np.isin(series.positions, series.positions[match[match >= 0]])
    units = series.units or axis.units_in(table.axis_name or "")
    values, faults = _numbers(table, series.columns[keep], "")
    return Chosen(Matrix(values, series.positions[keep], units), series.columns.tolist(), faults)


def _of_the_model(table: Table, source: Source, free: list[int]) -> list[int]:
    """Of several spectra in one table, the columns of the one that the model was fitted on."""
    ignored = ignored_columns(table.file, table.names, source.ignore, strict=False)
    asked = source.predictors or []
    if isinstance(asked, ColumnRange):
        ends = table.found([asked.start, asked.to]) if Notation().parse([asked.start])[1][0] else ()
        picked = {*range(min(ends), max(ends) + 1)} if len(ends) == 2 else set()
    else:
        picked = {c for name in asked if "*" in name for c in columns_like(table.names, name)}
    return [c for c in free if c not in ignored and (not picked or c in picked)] or free


def _by_name(table: Table, free: list[int], names: list[str]) -> Chosen:
    columns = {name: table.find(name) for name in names}
    # Two of the model's names may differ only in case, and must not share a column.
    uses = Counter(columns.values())
    present = {
        column: name
        for name, column in columns.items()
        if column is not None and (uses[column] == 1 or table.names[column] == name)
    }
    if not table.has_header and len(free) == len(names) and all(map(str.isdigit, names)):
        present = dict(zip(free, names, strict=True))
    found = factors.factors_among(table, [name for name in names if columns[name] is None])
    levels = {column: list(variables.values()) for column, variables in found.items()}
    plain = [column for column in present if column not in found]
    chosen = named_matrix(table, [*plain, *found], levels, "")
    labels = [*(present[column] for column in plain), *(n for each in found.values() for n in each)]
    return replace(chosen, matrix=replace(chosen.matrix, labels=np.array(labels, str)))


def named_matrix(
    table: Table, columns: list[int], levels: Mapping[int, list[str]], other_mend: str
) -> Chosen:
    """The columns as variables with names. Those with `levels` are factors."""
    plain = np.array([column for column in columns if column not in levels], np.intp)
    values, faults = _numbers(table, plain, other_mend)
    counts = [len(levels[column]) if column in levels else 1 for column in columns]
    origins = np.repeat(np.array(columns, np.intp), counts)
    labels = np.array(table.names, object)[origins]
    coords = {ABOUT + name: facts[origins] for name, facts in table.variable_facts.items()}
    if levels:
        is_level = np.isin(origins, list(levels))
        coords["factor"] = np.where(is_level, labels, "").astype(str)
        numbers, values = values, np.empty((len(table), len(origins)))
        values[:, ~is_level] = numbers
    for column, names in levels.items():
        values[:, origins == column], unseen = factors.indicators(table, column, names)
        labels[origins == column] = [factors.label(table.names[column], name) for name in names]
        faults = all_faults(faults, unseen)
    return Chosen(Matrix(values, labels.astype(str), coords=coords), columns, faults)


def _numbers(table: Table, columns: Indices, other_mend: str) -> tuple[Floats, Texts | None]:
    """The numbers. A tolerant table has NaN and a fault for a bad cell, unless no row is sound."""
    if table.faults is None:
        return table.checked(columns, other_mend), None
    values = table.numbers[:, as_run(columns)]
    unsound = table.words[:, as_run(columns)] | np.isinf(values)
    rows = np.flatnonzero(np.logical_or.reduce(unsound, axis=1))
    if len(rows) in (0, len(table)):
        return table.checked(columns, other_mend), None
    faults = np.full(len(table), "", object)
    for row, column in zip(rows, columns[unsound[rows].argmax(axis=1)].tolist(), strict=True):
        text = table.text(column)[row]
        if TWO_READINGS.fullmatch(text):  # The doubt is about the whole file.
            table.checked(np.array([column]), other_mend)
        faults[row] = f'"{text}" under "{table.names[column]}" is not a number'
    return np.where(unsound, np.nan, values), faults
