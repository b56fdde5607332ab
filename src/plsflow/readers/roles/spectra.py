"""Which columns, if any, are the points of a spectrum. The values must bear out the labels."""

import json

import numpy as np

from plsflow.errors import InputError, listing
from plsflow.readers.axis import Series, is_regular, is_smooth
from plsflow.readers.notation import Floats
from plsflow.readers.table import Table

_LONG = 20
_FEWEST_ROWS, _EXAMINED_ROWS, _EXAMINED_CELLS = 5, 200, 400_000


def spectrum_columns(table: Table, found: list[Series], free: list[int]) -> list[int]:
    """The columns of the table's spectra among the free ones, if it has any."""
    numeric = int(np.logical_or.reduce(np.isfinite(table.numbers[:_EXAMINED_ROWS]))[free].sum())
    axes = [series for series in found if is_spectrum(table, series, numeric)]
    if not axes:
        return []
    _refuse_several(table, axes[0], found)
    columns = sorted(int(column) for series in axes for column in series.columns)
    for column in sorted({*free} - {*columns}):
        if any(_belongs_to(table, series, column) for series in axes):
            name, beside = table.names[column], table.names[column - 1 if column else 1]
            ignore = f", or set `ignore: {json.dumps([name], ensure_ascii=False)}`" if name else ""
            raise InputError(
                f'{table.file}: "{name}", beside "{beside}", stands inside the spectrum but '
                f"is no position on its axis. Correct it{ignore}."
            )
    return columns


def is_spectrum(table: Table, series: Series, width: int) -> bool:
    """Whether a series is an axis, in a table that has `width` columns of numbers in all."""
    size, positions = len(series.columns), np.sort(series.positions)
    if size < 3 or _is_text(table, series) or (not series.units and _are_years(positions)):
        return False
    examined = min(_EXAMINED_ROWS, max(_LONG, _EXAMINED_CELLS // size))
    rows = table.numbers[:examined, series.columns[np.argsort(series.positions)]]
    if not series.is_axis():
        # Channels that are merely numbered are a spectrum if their values are curves.
        return size >= _LONG and (is_smooth(rows) or (not series.prefix and _runs_on(rows)))
    bare = series.prefix in ("", "x")
    if not (series.units or bare or size >= min(_LONG, 0.7 * width)):
        return False
    # Features are numbered at random or one by one. An instrument has a step of its own.
    counted = not (positions % 1).any() and np.median(np.diff(positions)) == 1
    stepped = bool(series.units) or (is_regular(positions) and not counted)
    if size >= _LONG:
        return stepped or is_smooth(rows) or _runs_on(rows)
    if len(rows) < _FEWEST_ROWS or (stepped and (bare or series.units) and 2 * size > width):
        return True
    return _likeness(rows, 1) > 0.8


def _is_text(table: Table, series: Series) -> bool:
    worded = table.words[:_EXAMINED_ROWS, series.columns[:50]].mean() > 0.9
    return bool(worded and table.is_text(series.columns[0]))


def _are_years(positions: Floats) -> bool:
    step = np.median(np.diff(positions))
    usual = step == 1 or (step in (5, 10) and len(positions) < 8 and positions[-1] <= 2030)
    return bool(usual and 1900 < positions[0] < positions[-1] <= 2050 and not (positions % 1).any())


def _runs_on(rows: Floats) -> bool:
    """Whether neighbouring columns are more alike than distant ones, as in a noisy spectrum."""
    if len(rows) >= _FEWEST_ROWS:
        near, far = _likeness(rows, 1), _likeness(rows, rows.shape[1] // 3)
        if near > 0.5 and 1 - near < 0.5 * (1 - far):
            return True
    profile = np.fmax.reduce(rows)
    ranks = np.argsort(np.argsort(profile[np.isfinite(profile)])).astype(float)
    neighbours = np.column_stack([ranks[:-1], ranks[1:]])
    return len(ranks) >= _LONG and _likeness(neighbours, 1) > max(0.5, 3.5 / np.sqrt(len(ranks)))


def _likeness(rows: Floats, lag: int) -> float:
    """The median correlation of columns that are `lag` apart."""
    known = np.isfinite(rows)
    centred = np.where(known, rows - np.where(known, rows, 0).sum(axis=0) / known.sum(axis=0), 0)
    lengths = np.linalg.norm(centred, axis=0)
    unit = centred[:, lengths > 0] / lengths[lengths > 0]
    products = (unit[:, lag:] * unit[:, :-lag]).sum(axis=0)
    return float(np.median(products)) if len(products) else 0.0


def _refuse_several(table: Table, axis: Series, found: list[Series]) -> None:
    """Refuse a table with further columns, under other names, for the same positions."""
    twins = [s for s in found if np.isin(axis.positions, s.positions).mean() > 0.5]
    twins = [series for series in twins if not _is_text(table, series)]
    if len(twins) < 2:
        return
    asked = [_as_predictors(table, series) for series in sorted(twins, key=lambda s: s.columns[0])]
    names = [next(iter(each.values())) if isinstance(each, dict) else each for each in asked]
    raise InputError(
        f"{table.file}: it has {len(twins)} spectra for each sample, on the axes {listing(names)}. "
        f"Choose one, as in `predictors: {json.dumps(asked[0], ensure_ascii=False)}`, "
        "or set `spectral: false` to use every column."
    )


def _as_predictors(table: Table, series: Series) -> str | dict[str, str]:
    """The value of `predictors` that picks a series."""
    first, last = (table.names[column] for column in series.columns[[0, -1]])
    return f"{first[: len(series.prefix)]}*" if series.prefix else {"from": first, "to": last}


def _belongs_to(table: Table, series: Series, column: int) -> bool:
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
