"""Whether the samples of a sheet are its rows or its columns."""

import re

import numpy as np

from plsflow.labels import is_monotonic
from plsflow.readers.axis import Series, is_regular, is_smooth, series_in, units_in
from plsflow.readers.layout.ids import is_id_name
from plsflow.readers.notation import folded
from plsflow.readers.table import Expected, Table

_AXIS_NAME = re.compile(
    r"wave|wvl|wellenl|longueur|longitud|raman|shift|lambda|λ|波长|波長|波数|m/z"
)
_EXAMINED_ROWS = 5000
_CLOCK_NAME = re.compile(r"time|date|day|hour|year|min|sec|zeit|depth|temp|^t\b")


def samples_are_columns(table: Table, expected: Expected) -> bool:
    """Whether the first column labels variables. `table` is the sheet read by rows."""
    if len(table.names) < 2 or len(table) < 2:
        return False
    wanted = set(map(folded, expected.names))
    if table.has_header and wanted & set(map(folded, table.names[1:])):
        return False
    corner = folded(table.names[0]) if table.has_header else ""
    if corner in wanted and not table.words[:, 0].any():
        return False
    labels = table.text(0)
    if table.has_header and wanted and wanted & set(map(folded, labels[table.words[:, 0]])):
        return True
    top = labels[:_EXAMINED_ROWS].tolist()
    found = series_in(top, range(len(top)), table.decimal)
    if not expected.predictors or not found or len(found[0].columns) < 0.6 * len(top):
        return False
    down = found[0]
    if not down.is_axis() or np.mean(np.diff(down.positions) == 0) > 0.1:
        return False
    if down.units or down.prefix not in ("", "x"):
        return bool(down.units)
    across = series_in(table.names, range(1, len(table.names)), table.decimal)
    axis_across = table.has_header and bool(across) and across[0].is_axis()
    if _AXIS_NAME.search(corner) or units_in(corner):
        return not axis_across or len(down.columns) > len(across[0].columns)
    if (axis_across and not across[0].prefix) or _CLOCK_NAME.search(corner):
        return False
    return _values_show_an_axis(table, down, corner)


def _values_show_an_axis(table: Table, down: Series, corner: str) -> bool:
    """Tell an axis with no telling name from ids or sorted concentrations, which also rise."""
    positions = down.positions
    large = abs(positions).max() >= 100 or len(table) >= 200
    if not (large and is_monotonic(positions) and is_regular(positions)):
        return False
    alone = len(table.names) == 2
    curves = is_smooth(table.numbers[down.columns, 1:5].T)
    like_spectra = curves and (alone or _alike(table))
    if corner:
        return like_spectra and len(table) >= 50 and (alone or not is_id_name(corner))
    if not table.has_header:
        return like_spectra or (alone and len(table) >= 20)
    like_ids = (positions % 1 == 0).all() and abs(positions[1] - positions[0]) == 1
    return like_spectra if like_ids else curves or len(table) >= 20


def _alike(table: Table) -> bool:
    """Whether the columns have one shape, as spectra do and a process's sensors do not."""
    columns = table.numbers[:, 1:20]
    columns = columns[np.isfinite(columns).all(axis=1)]
    if len(columns) < 3 or not columns.std(axis=0).all():
        return False
    return bool(np.median(np.diagonal(np.corrcoef(columns.T), 1)) > 0.8)
