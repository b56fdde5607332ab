"""Which columns are the predictors, and why the others are not."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels, is_monotonic, spell
from plsflow.readers import axis
from plsflow.readers.layout import time_courses
from plsflow.readers.layout.ids import is_identifier
from plsflow.readers.notation import Texts
from plsflow.readers.options import ReadOptions, Source
from plsflow.readers.roles import factors
from plsflow.readers.roles.bookkeeping import bookkeeping_columns
from plsflow.readers.roles.factors import Outcomes
from plsflow.readers.roles.requested import (
    Chosen,
    asked_columns,
    ignored_columns,
    model_columns,
    named_matrix,
)
from plsflow.readers.roles.spectra import is_spectrum, spectrum_columns
from plsflow.readers.roles.times import is_time
from plsflow.readers.table import Matrix, Table, repeated_name

_OR_IGNORE = ", or `ignore: {names}` to leave out the whole of each column"


@dataclass(frozen=True)
class Predictors:
    """The predictors, what the layout and the notes say of them, and the columns left over."""

    matrix: Matrix
    layout: list[list[str]]
    notes: list[str]
    unused: list[int]
    faults: Texts | None


def read_predictors(
    table: Table, source: Source, taken: set[int], model: Labels | None, outcomes: Outcomes
) -> Predictors:
    """The predictors among the columns not `taken`: a model's, the user's, or else a guess."""
    free = [column for column in range(len(table.names)) if column not in taken]
    reasons: dict[str, list[str]] = {}
    if table.matrix is not None:
        chosen: Chosen | None = Chosen(table.matrix, [])
        if model is None:
            chosen, reasons = _narrow(table, table.matrix, source, free)
    else:
        chosen = None if model is None else model_columns(table, source, free, model)
    if chosen is None:
        chosen, reasons = _choose(table, source, free, outcomes, strict=model is None)
    matrix = _in_axis_order(table.file, chosen.matrix)
    if model is None:
        matrix = time_courses.with_features(table.file, matrix, source.derive)
    elif source.derive and not matrix.spectral and not {*model} <= {*matrix.labels}:
        # Features must come from the times that the model saw, and no others.
        matrix = matrix.take(np.flatnonzero(np.isin(matrix.labels, model.astype(str))))
        matrix = time_courses.with_features(table.file, matrix, source.derive)
    left_out = [f"{listing(some, 30)} ({why})" for why, some in reasons.items() if some]
    layout = [*_described(matrix), *(["Columns left out", text] for text in left_out)]
    notes = [f"{table.file}: not used as predictors: {'; '.join(left_out)}."]
    notes = notes if left_out and model is None else []
    return Predictors(matrix, layout, notes, sorted({*free} - {*chosen.columns}), chosen.faults)


def _described(matrix: Matrix) -> list[list[str]]:
    count = len(matrix.labels)
    if matrix.spectral and count:
        ends = f"from {matrix.labels[0]:g} to {matrix.labels[-1]:g} {matrix.units or ''}"
        return [["Predictors", f"a spectral axis of {count:,} points {ends}".strip()]]
    layout = [["Predictors", f"{counted(count, 'column')}: {listing(matrix.labels, 30)}"]]
    levels = Counter(filter(None, matrix.coords.get("factor", ())))
    told = ", ".join(f'"{factor}" ({count} levels)' for factor, count in levels.items())
    return [*layout, ["Factors", told]] if levels else layout


def _choose(
    table: Table, source: Source, free: list[int], outcomes: Outcomes, strict: bool
) -> tuple[Chosen, dict[str, list[str]]]:
    """The columns that the options ask for, or else a guess, and the names left out by reason."""
    taken = {*range(len(table.names))} - {*free}
    ignored = ignored_columns(table.file, table.names, source.ignore, strict)
    reasons = {column: "by `ignore`" for column in free if column in ignored}
    free = [column for column in free if column not in ignored]
    declared = [table.column(name, "factors") for name in source.factors] if strict else []
    found = axis.series_in(table.names, free, table.decimal) if table.has_header else []
    if source.predictors is None:
        columns, guessed = _guess(table, source, free, found, outcomes)
    else:
        positions = _positions(found[0]) if found and found[0].is_axis() else {}
        columns = asked_columns(table.file, table.names, positions, source.predictors)
        guessed = dict.fromkeys(free, "not in `predictors`")
    listed = table.found(source.predictors) if isinstance(source.predictors, list) else set()
    if both := sorted(taken & {*listed, *declared}):
        raise InputError(
            f'{table.file}: "{table.names[both[0]]}" is in `predictors` or `factors`, but is '
            "also a response, the id or a column that splits the samples. Give it one role."
        )
    columns = [
        c for c in dict.fromkeys([*columns, *declared]) if c not in taken and c not in ignored
    ]
    _refuse_repeats(table, columns, free)
    reasons |= {column: guessed[column] for column in {*free} - {*columns}}
    left_out: dict[str, list[str]] = {}
    for column, reason in sorted(reasons.items()):
        if column != table.file_column:
            left_out.setdefault(reason, []).append(table.names[column] or f"column {column + 1}")
    left_out = {reason: list(dict.fromkeys(names)) for reason, names in left_out.items()}
    if spectra := _as_spectra(table, source, columns, found, declared):
        return spectra, left_out
    worded = np.flatnonzero(np.logical_or.reduce(table.words)).tolist()
    labelled = {*declared, *(c for c in {*worded} & {*columns} if table.is_text(c))}
    levels = {column: factors.levels_in(table, column, outcomes) for column in labelled}
    return named_matrix(table, columns, levels, _OR_IGNORE), left_out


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
    table: Table, source: Source, free: list[int], found: list[axis.Series], outcomes: Outcomes
) -> tuple[list[int], dict[int, str]]:
    if courses := time_courses.columns_in(table.names, free):
        return courses, dict.fromkeys(free, "not a time course")
    if source.spectral is not False and (points := spectrum_columns(table, found, free)):
        return points, dict.fromkeys(free, "not on the spectral axis")
    if source.spectral and found and len(found[0].columns) > len(free) / 2:
        return found[0].columns.tolist(), dict.fromkeys(free, "not on the spectral axis")

    reasons = {}
    worded, empty = np.logical_or.reduce(table.words), np.isnan(np.fmax.reduce(table.numbers))
    whole = table.numbers[0] % 1 == 0
    bookkeeping = set(bookkeeping_columns(table, free)) if len(free) > 1 else set()
    time = table.find(source.time) if isinstance(source, ReadOptions) and source.time else None
    # Without names, or beside curves, nothing says that a column of text is a factor.
    may_have_factors = table.has_header and not source.spectral
    for column in free:
        if not table.names[column]:
            reasons[column] = "no name"
        elif column == time or is_time(table, column):
            reasons[column] = "a time"
        elif column in bookkeeping:
            reasons[column] = "bookkeeping"
        elif column in table.margin:
            reasons[column] = "a fact of the samples"
        elif worded[column] and table.is_text(column):
            why = factors.why_no_factor(table, column, outcomes) if may_have_factors else "text"
            reasons |= {column: why} if why else {}
        elif empty[column] and not worded[column] and table.has_header:
            reasons[column] = "empty"
        elif (whole[column] or worded[column]) and is_identifier(table, column):
            reasons[column] = "an id"
    return [column for column in free if column not in reasons], reasons


def _as_spectra(
    table: Table, source: Source, columns: list[int], found: list[axis.Series], declared: list[int]
) -> Chosen | None:
    """The columns on an axis, if they form one."""
    if source.spectral is False or not columns or declared:
        return None
    places = np.array(columns, np.intp)
    for series in found:
        position = _positions(series)
        covers = all(column in position for column in columns)
        if covers and (source.spectral or is_spectrum(table, series, len(columns))):
            labels = np.array([position[column] for column in columns])
            units = series.units or axis.units_in(table.axis_name or "")
            matrix = Matrix(table.checked(places, _OR_IGNORE), labels, units)
            return Chosen(matrix, series.columns.tolist())
    if source.spectral or (not table.has_header and axis.is_smooth(table.numbers[:50, places])):
        numbered = np.arange(1.0, len(columns) + 1)
        return Chosen(Matrix(table.checked(places, _OR_IGNORE), numbered), columns)
    return None


def _narrow(
    table: Table, matrix: Matrix, source: Source, free: list[int]
) -> tuple[Chosen, dict[str, list[str]]]:
    """Apply the user's options to predictors that the format itself set apart."""
    names = matrix.names
    beside = [table.names[c] for c in free if table.names[c] not in table.id_parts]
    if table.file_column is not None:
        beside = [name for name in beside if name != table.names[table.file_column]]
    if source.factors:
        raise InputError(f"{table.file}: `factors` needs the predictors in a table. Remove it.")
    ignored = ignored_columns(table.file, [*names, *beside], source.ignore, strict=True)
    asked = list(range(len(names)))
    if source.predictors is not None:
        positions = dict(enumerate(matrix.labels.tolist())) if matrix.spectral else {}
        asked = asked_columns(table.file, names, positions, source.predictors)
    columns = [column for column in asked if column not in ignored]
    left_out = [names[column] for column in sorted({*range(len(names))} - {*columns})]
    matrix = matrix.take(np.array(columns, np.intp))
    if source.spectral is not None and source.spectral != matrix.spectral:
        labels = np.arange(1.0, len(columns) + 1) if source.spectral else np.array(matrix.names)
        matrix = Matrix(matrix.values, labels)
    reasons = {"by `predictors` or `ignore`": left_out, "not in the matrix": beside}
    return Chosen(matrix, []), reasons


def _positions(series: axis.Series) -> dict[int, float]:
    return dict(zip(series.columns.tolist(), series.positions.tolist(), strict=True))


def _refuse_repeats(table: Table, columns: list[int], free: list[int]) -> None:
    counts = Counter(table.names[column] for column in free)
    for name in (table.names[column] for column in columns):
        if name and counts[name] > 1:
            raise repeated_name(table.file, name, (c for c in free if table.names[c] == name))
