"""Time courses: one variable for each signal and time, from a long or a wide table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels, spell
from plsflow.readers import limits
from plsflow.readers.labels import labels_of
from plsflow.readers.notation import Floats, Indices, folded
from plsflow.readers.options import LongTable, Source
from plsflow.readers.table import Expected, Matrix, Table

_TIME = r"(?P<time>-?\d+(?:[.,]\d+)?(?:e[-+]\d+)?)"
_LABEL = re.compile(rf"(?P<signal>.+)@{_TIME}")


def label(signal: str, time: float | str) -> str:
    """The variable for a signal at a time, or for one of its features."""
    return f"{signal}@{time if isinstance(time, str) else spell(time)}"


def columns_in(names: Sequence[str], columns: Sequence[int]) -> list[int]:
    """The columns named signal@time, if some signal has several times."""
    found = {
        c: match["signal"]
        for c in columns
        if "@" in names[c] and (match := _LABEL.fullmatch(names[c]))
    }
    return list(found) if len(found) >= 1.5 * len(set(found.values())) else []


def unfolded(table: Table, source: Source, expected: Expected) -> Table:
    """The table with a row for each condition and columns named signal@time, if it has any."""
    if table.matrix is not None:
        return table
    usual = {"condition", "signal", "time", "value"}
    plainly_long = len(table.names) < 100 and usual <= set(map(folded, table.names))
    if source.long or (plainly_long and "value" not in map(folded, expected.names)):
        return _from_long(table, source.long or LongTable(), expected)
    pattern = _LABEL
    if source.wide:
        parts = re.escape(source.wide).replace(r"\{signal\}", "(?P<signal>.+?)")
        pattern = re.compile(parts.replace(r"\{time\}", _TIME), re.IGNORECASE)
    elif not columns_in(table.names, range(len(table.names))):
        return table
    roles = {name for name in expected.names if "@" not in name}
    matches = [None if name in roles else pattern.fullmatch(name) for name in table.names]
    if not any(matches):
        raise InputError(f'{table.file}: no column is named like "{source.wide}". Correct `wide`.')
    names = [
        label(match["signal"], float(match["time"].replace(",", "."))) if match else name
        for name, match in zip(table.names, matches, strict=True)
    ]
    return replace(table, names=names)


def with_features(file: str, matrix: Matrix, features: Sequence[str]) -> Matrix:
    """Time courses in order of signal and time, with their coordinates and derived features."""
    names = [] if matrix.spectral else matrix.names
    matches = [_LABEL.fullmatch(name) for name in names if "@" in name]
    points = {
        i: (m["signal"], float(m["time"].replace(",", "."))) for i, m in enumerate(matches) if m
    }
    if "signal" in matrix.coords and not features:
        return matrix
    if not names or len(points) < len(names) or not (features or columns_in(names, list(points))):
        if features and len(matrix.labels):
            raise InputError(
                f"{file}: `derive` needs every predictor to be a point of a time course. "
                'Set `long` to name the columns of a long table, or `wide: "{signal}_{time}"`.'
            )
        return matrix
    values = np.asarray(matrix.values)
    courses: dict[str, list[int]] = {}
    for column in sorted(points, key=points.__getitem__):
        courses.setdefault(points[column][0], []).append(column)
    columns: list[Floats] = []
    described: list[tuple[str, float, str]] = []
    for signal, course in courses.items():
        times = np.array([points[column][1] for column in course])
        wanted = [name for name in _FEATURES if name in features and len(course) > 1]
        columns += [
            values[:, course],
            *(_FEATURES[name](values[:, course], times) for name in wanted),
        ]
        described += [(signal, time, "") for time in times] + [(signal, np.nan, f) for f in wanted]
    signal_of, time_of, feature_of = map(np.array, zip(*described, strict=True))
    labels = np.array([label(signal, feature or time) for signal, time, feature in described])
    coords = {"signal": signal_of, "time": time_of, "feature": feature_of}
    return Matrix(np.column_stack(columns), labels, coords=coords)


# A course with a gap has no known peak, mean or area, so NaN carries through.
_FEATURES: dict[str, Callable[..., Floats]] = {
    "peak": lambda values, _: values.max(axis=1),
    "mean": lambda values, _: values.mean(axis=1),
    "area": lambda values, times: np.asarray(np.trapezoid(values, times)),
}


def _from_long(table: Table, long: LongTable, expected: Expected) -> Table:
    keys = [table.column(name, "long.condition") for name in long.condition]
    signal = table.column(long.signal, "long.signal")
    time, value = table.column(long.time, "long.time"), table.column(long.value, "long.value")
    times, values = table.checked(np.array([time, value]), "").T
    if np.isnan(times).any():
        raise InputError(
            f"{table.where(int(np.isnan(times).argmax()), time)}: no time. Fill it in."
        )
    parts, signals = [labels_of(table, key) for key in keys], labels_of(table, signal)
    rows, first = _combinations(parts)
    ids = np.array(["_".join(part[row] for part in parts) for row in first], object)
    columns, points = _combinations([signals, times])
    labels = np.array([label(signals[row], times[row]) for row in points], object)
    shape = (len(ids), len(labels))
    limits.check(table.file, shape[0] * shape[1], limits.TABLE_CELLS, "cells when unfolded")

    cells = rows * shape[1] + columns
    again = pd.Series(cells).duplicated().to_numpy()
    notes = list(table.notes)
    if again.any():
        row = int(again.argmax())
        if long.replicates == "refuse":
            raise InputError(
                f"{table.file}, {table.place(row)}: a second value of {labels[columns[row]]} for "
                f'"{ids[rows[row]]}". Add the column that tells them apart to `long.condition`, '
                "or set `replicates: mean` under `long`."
            )
        repeats = counted(int(again.sum()), "repeated measurement is", "repeated measurements are")
        notes.append(f"{table.file}: {repeats} averaged.")
    means = pd.Series(values).groupby(cells).mean()
    unfolded = np.full(shape, np.nan)
    unfolded.flat[means.index.to_numpy()] = means.to_numpy()

    others = [c for c in range(len(table.names)) if c not in (signal, time, value)]
    carried = {
        c: source for c in others if (source := _one_row_each(table, c, rows, expected)) is not None
    }
    if varying := [table.names[column] for column in others if column not in carried]:
        notes.append(
            f"{table.file}: left out, as they vary within a condition: {listing(varying)}."
        )
    beside = list(carried.items())
    return replace(
        table,
        names=[table.names[column] for column in carried],
        numbers=np.array([table.numbers[at, c] for c, at in beside]).T,
        words=np.array([table.words[at, c] for c, at in beside]).T,
        text=lambda index: table.text(beside[index][0])[beside[index][1]],
        place=lambda row: table.place(int(first[row])),
        ids=ids,
        top_text=None,
        faults=None,
        id_parts=[table.names[key] for key in keys],
        matrix=Matrix(unfolded, labels.astype(str)),
        layout=[
            *table.layout,
            ["Long table", f"{len(table):,} rows unfolded by {listing(long.condition)}"],
        ],
        notes=notes,
    )


def _combinations(columns: list[Labels]) -> tuple[Indices, Indices]:
    """Each row's number among the distinct combinations of values, and the first row of each."""
    frame = pd.DataFrame({place: pd.factorize(own)[0] for place, own in enumerate(columns)})
    numbers = np.asarray(frame.groupby(list(frame), sort=False).ngroup(), dtype=np.intp)
    return numbers, np.unique(numbers, return_index=True)[1]


def _one_row_each(table: Table, column: int, rows: Indices, expected: Expected) -> Indices | None:
    """For each condition a row with its value in this column, or None if it has several."""
    texts = table.text(column)
    filled = table.words[:, column] | ~np.isnan(table.numbers[:, column])
    order = np.argsort(~filled, kind="stable")
    chosen: Indices = order[np.unique(rows[order], return_index=True)[1]]
    own, usual = table.numbers[:, column], table.numbers[chosen[rows], column]
    differs = filled & (texts != texts[chosen[rows]]) & (own != usual)
    if not differs.any():
        return chosen
    if expected.variables is None and folded(table.names[column]) in map(folded, expected.names):
        row = int(differs.argmax())
        raise InputError(
            f'{table.where(row, column)}: "{texts[row]}" differs from "{texts[chosen[rows[row]]]}" '
            "for the same condition. Give each condition one value, here or in `response_file`."
        )
    return None
