"""Which columns are the predictors, and why the others are not."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels, is_monotonic, spell
from plsflow.readers import axis
from plsflow.readers.layout import time_courses
from plsflow.readers.layout.ids import is_identifier
from plsflow.readers.options import ReadOptions, Source
from plsflow.readers.roles.bookkeeping import bookkeeping_columns
from plsflow.readers.roles.requested import asked_columns, ignored_columns, model_columns
from plsflow.readers.roles.times import is_time
from plsflow.readers.table import Matrix, Table, repeated_name

_OR_IGNORE = ', or `ignore: ["{name}"]` to leave the column out'


@dataclass(frozen=True)
class Predictors:
    """The predictors, what the layout and the notes say of them, and the columns left over."""

    matrix: Matrix
    layout: list[list[str]]
    notes: list[str]
    unused: list[int]


@dataclass
class _Choice:
    """The predictors, the names left out for each reason, and the columns that are no points."""

    matrix: Matrix
    left_out: dict[str, list[str]] = field(default_factory=dict)
    unused: list[int] = field(default_factory=list)


def read_predictors(
    table: Table, source: Source, taken: set[int], model: Labels | None
) -> Predictors:
    """The predictors among the columns not `taken`."""
    choice = _choose(table, source, taken, model)
    matrix = _in_axis_order(table.file, choice.matrix)
    if model is None:
        matrix = time_courses.with_features(table.file, matrix, source.derive)
    elif source.derive and not matrix.spectral and not {*model} <= {*matrix.labels}:
        # Features must come from the times that the model saw, and no others.
        matrix = matrix.take(np.flatnonzero(np.isin(matrix.labels, model.astype(str))))
        matrix = time_courses.with_features(table.file, matrix, source.derive)
    count = len(matrix.labels)
    used = f"{counted(count, 'column')}: {listing(matrix.labels, 30)}"
    if matrix.spectral and count:
        ends = f"from {matrix.labels[0]:g} to {matrix.labels[-1]:g} {matrix.units or ''}"
        used = f"a spectral axis of {count:,} points {ends}".strip()
    left_out = [f"{listing(some, 30)} ({why})" for why, some in choice.left_out.items() if some]
    layout = [["Predictors", used], *(["Columns left out", text] for text in left_out)]
    notes = [f"{table.file}: not used as predictors: {'; '.join(left_out)}."]
    return Predictors(matrix, layout, notes if left_out and model is None else [], choice.unused)


def _choose(table: Table, source: Source, taken: set[int], model: Labels | None) -> _Choice:
    """The predictors among the columns not `taken`: a model's, the user's, or else a guess."""
    free = [column for column in range(len(table.names)) if column not in taken]
    if table.matrix is not None:
        if model is not None:
            return _Choice(table.matrix, unused=free)
        beside = [table.names[c] for c in free if table.names[c] not in table.id_parts]
        return replace(_narrow(table.file, table.matrix, source, beside), unused=free)
    if model is not None and (found_for_model := model_columns(table, source, free, model)):
        matrix, used = found_for_model
        return _Choice(matrix, unused=sorted({*free} - {*used}))

    ignored = ignored_columns(table.file, table.names, source.ignore, strict=model is None)
    reasons = {column: "by `ignore`" for column in free if column in ignored}
    free = [column for column in free if column not in ignored]
    _refuse_repeats(table, free)
    found = axis.series_in(table.names, free, table.decimal) if table.has_header else []
    if source.predictors is not None:
        positions = _positions(found[0]) if found and found[0].is_axis() else {}
        asked = asked_columns(table.file, table.names, positions, source.predictors)
        if isinstance(source.predictors, list) and (both := sorted(taken.intersection(asked))):
            raise InputError(
                f'{table.file}: "{table.names[both[0]]}" is in `predictors`, but is also a '
                "response, the id or a column that splits the samples. Give it one role."
            )
        columns = [column for column in asked if column not in taken and column not in ignored]
        reasons |= dict.fromkeys(sorted({*free} - {*columns}), "not in `predictors`")
    else:
        columns, guessed = _guess(table, source, free, found)
        reasons |= guessed
    left_out: dict[str, list[str]] = {}
    for column, reason in sorted(reasons.items()):
        left_out.setdefault(reason, []).append(table.names[column] or f"column {column + 1}")
    matrix = _label(table, source, columns, found)
    points = _axis_columns(table, columns, list(reasons)) if matrix.spectral else set()
    return _Choice(matrix, left_out, sorted(reasons.keys() - points))


def _axis_columns(table: Table, chosen: list[int], others: list[int]) -> set[int]:
    """The columns of the axis that the chosen ones are a part of."""
    found = axis.series_in(table.names, [chosen[0], *others], table.decimal)
    return {int(c) for series in found if series.columns[0] == chosen[0] for c in series.columns}


def _in_axis_order(file: str, matrix: Matrix) -> Matrix:
    """The matrix with a strictly monotonic axis. A falling axis stays so."""
    if not matrix.spectral or is_monotonic(matrix.labels):
        return matrix
    matrix = matrix.take(np.argsort(matrix.labels))
    if (again := ~(np.diff(matrix.labels) > 0)).any():
        raise InputError(
            f"{file}: the axis position {spell(matrix.labels[again.argmax() + 1])} is repeated "
            "or missing. Keep one value for each position."
        )
    return matrix


def _guess(
    table: Table, source: Source, free: list[int], found: list[axis.Series]
) -> tuple[list[int], dict[int, str]]:
    if courses := time_courses.columns_in(table.names, free):
        return courses, dict.fromkeys(sorted({*free} - {*courses}), "not a time course")
    # Many columns that are only numbered belong together, even if they are no curves.
    axes = [
        series
        for series in found
        if _is_spectrum(table, series, len(free))
        or (not series.prefix and len(series.columns) >= 20)
    ]
    if axes and source.spectral is not False:
        columns = sorted(int(column) for series in axes for column in series.columns)
        others = sorted({*free} - {*columns})
        for column in others:
            if any(_belongs_to(table, series, column) for series in axes):
                name, beside = table.names[column], table.names[column - 1 if column else 1]
                raise InputError(
                    f'{table.file}: "{name}", beside "{beside}", stands inside the spectrum but '
                    f'is no position on its axis. Correct it, or set `ignore: ["{name}"]`.'
                )
        return columns, dict.fromkeys(others, "not on the spectral axis")

    reasons = {}
    worded, empty = np.logical_or.reduce(table.words), np.isnan(np.fmax.reduce(table.numbers))
    whole = table.numbers[0] % 1 == 0
    bookkeeping = set(bookkeeping_columns(table, free)) if len(free) > 1 else set()
    time = table.find(source.time) if isinstance(source, ReadOptions) and source.time else None
    for column in free:
        if not table.names[column]:
            reasons[column] = "no name"
        elif column == time or is_time(table, column):
            reasons[column] = "a time"
        elif column in bookkeeping:
            reasons[column] = "bookkeeping"
        elif worded[column]:
            if table.is_text(column) or is_identifier(table, column):
                reasons[column] = "text"
        elif empty[column]:
            if table.has_header:
                reasons[column] = "empty"
        elif whole[column] and is_identifier(table, column):
            reasons[column] = "an id"
    return [column for column in free if column not in reasons], reasons


def _belongs_to(table: Table, series: axis.Series, column: int) -> bool:
    """Whether a column of numbers lies within the spectrum, or carries on from one of its ends."""
    first, last = series.columns[[0, -1]]
    if not first - 1 <= column <= last + 1 or np.isfinite(table.numbers[:, column]).mean() <= 0.5:
        return False
    if first < column < last:
        return True
    ends = series.columns[:2] if column < first else series.columns[:-3:-1]
    rows = table.numbers[:200, [column, *ends]]
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < 3:
        return False
    outer, inner = np.sqrt(np.mean(np.diff(rows) ** 2, axis=0))
    return bool(outer <= 5 * inner and outer < 0.5 * rows[:, 1].std())


def _is_spectrum(table: Table, series: axis.Series, width: int) -> bool:
    size = len(series.columns)
    if size < 3 or (
        table.words[:, series.columns[:50]].mean() > 0.9 and table.is_text(series.columns[0])
    ):
        return False
    if not series.is_axis():
        # Channels that are merely numbered are a spectrum if their values are curves.
        return size >= 20 and axis.is_smooth(table.numbers[:50, series.columns])
    return bool(series.units) or series.prefix in ("", "x") or size >= min(20, 0.7 * width)


def _label(table: Table, source: Source, columns: list[int], found: list[axis.Series]) -> Matrix:
    values = table.checked(np.array(columns, np.intp), _OR_IGNORE)
    names = np.array([table.names[column] for column in columns], str)
    if source.spectral is False or not columns:
        return Matrix(values, names)
    for series in found:
        position = _positions(series)
        covers = all(column in position for column in columns)
        if covers and (source.spectral or _is_spectrum(table, series, len(columns))):
            labels = np.array([position[column] for column in columns])
            return Matrix(values, labels, series.units or axis.units_in(table.axis_name or ""))
    if source.spectral or (not table.has_header and axis.is_smooth(values)):
        return Matrix(values, np.arange(1.0, len(columns) + 1))
    return Matrix(values, names)


def _narrow(file: str, matrix: Matrix, source: Source, beside: list[str]) -> _Choice:
    """Apply the user's options to predictors that the format itself set apart."""
    names = matrix.names
    ignored = ignored_columns(file, [*names, *beside], source.ignore, strict=True)
    asked = list(range(len(names)))
    if source.predictors is not None:
        positions = dict(enumerate(matrix.labels.tolist())) if matrix.spectral else {}
        asked = asked_columns(file, names, positions, source.predictors)
    columns = [column for column in asked if column not in ignored]
    left_out = [names[column] for column in sorted({*range(len(names))} - {*columns})]
    matrix = matrix.take(np.array(columns, np.intp))
    if source.spectral is not None and source.spectral != matrix.spectral:
        labels = np.arange(1.0, len(columns) + 1) if source.spectral else np.array(matrix.names)
        matrix = Matrix(matrix.values, labels)
    return _Choice(matrix, {"by `predictors` or `ignore`": left_out, "not in the matrix": beside})


def _positions(series: axis.Series) -> dict[int, float]:
    return dict(zip(series.columns.tolist(), series.positions.tolist(), strict=True))


def _refuse_repeats(table: Table, columns: list[int]) -> None:
    for name, count in Counter(table.names[column] for column in columns).items():
        if name and count > 1:
            raise repeated_name(table.file, name, (c for c in columns if table.names[c] == name))
