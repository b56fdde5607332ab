"""The columns that an option or a fitted model asks for."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from plsflow.errors import InputError, suggestion
from plsflow.labels import Labels, spell
from plsflow.readers import axis
from plsflow.readers.notation import Flags, Floats, Notation, folded, wildcard
from plsflow.readers.options import ColumnRange, Source
from plsflow.readers.table import Matrix, Table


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
        return list(dict.fromkeys(map(find, asked)))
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


def ignored_columns(file: str, names: list[str], patterns: Sequence[str], strict: bool) -> set[int]:
    """The columns that `ignore` names. If strict, each pattern must name one."""
    keys = list(map(folded, names)) if patterns else []
    columns: set[int] = set()
    for pattern in patterns:
        matcher = re.compile(wildcard(folded(pattern)))
        matched = {column for column, name in enumerate(names) if name == pattern}
        matched = matched or {column for column, key in enumerate(keys) if matcher.fullmatch(key)}
        if strict and not matched:
            raise InputError(
                f'{file}: no column "{pattern}" for `ignore`. {suggestion(pattern, names)}'
            )
        columns |= matched
    return columns


def model_columns(
    table: Table, source: Source, free: list[int], model: Labels
) -> tuple[Matrix, list[int]] | None:
    """What a model needs and the columns that hold it, or None where only their order can tell."""
    if model.dtype.kind != "f":
        return _by_name(table, free, model.tolist())
    found = axis.series_in(table.names, free, table.decimal)[:20] if table.has_header else []
    matches = [axis.nearest(series.positions, model, 0.5) for series in found]
    best = max(range(len(found)), key=lambda index: (matches[index] >= 0).sum(), default=None)
    if best is None or (source.spectral and (matches[best] < 0).any()):
        by_order = source.spectral or not table.has_header
        return None if by_order else (Matrix(table.numbers[:, :0], model[:0]), [])
    # Sound columns beyond the model's stay too, so that a shifted axis can be seen for what it is.
    series, match = found[best], matches[best]
    sound: Flags = ~np.logical_or.reduce(table.words | np.isinf(table.numbers))[series.columns]
    first = np.isin(np.arange(len(sound)), np.unique(series.positions, return_index=True)[1])
    keep = (sound & first) | np.isin(series.positions, series.positions[match[match >= 0]])
    units = series.units or axis.units_in(table.axis_name or "")
    values = table.checked(series.columns[keep], "")
    return Matrix(values, series.positions[keep], units), series.columns.tolist()


def _by_name(table: Table, free: list[int], names: list[str]) -> tuple[Matrix, list[int]]:
    columns = {name: table.find(name) for name in names}
    # Two of the model's names may differ only in case, and must not share a column.
    uses = Counter(columns.values())
    present = {
        name: column
        for name, column in columns.items()
        if column is not None and (uses[column] == 1 or table.names[column] == name)
    }
    if not table.has_header and len(free) == len(names) and all(map(str.isdigit, names)):
        present = dict(zip(names, free, strict=True))
    values = table.checked(np.array(list(present.values()), np.intp), "")
    return Matrix(values, np.array(list(present), str)), list(present.values())
