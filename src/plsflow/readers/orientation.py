"""Whether the samples of a sheet are its rows or its columns."""

import re

import numpy as np

from plsflow.readers.axis import is_monotonic, is_regular, is_smooth, series_in, units_in
from plsflow.readers.ids import is_id_name
from plsflow.readers.notation import folded
from plsflow.readers.table import Expected, Table

_AXIS_NAME = re.compile(r"wave|wellenl|longueur|longitud|raman|shift|lambda|λ|波长|波長|波数|m/z")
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
    # No instrument has this many points, and a tall table's labels are slow to examine.
    if len(table) > 500_000:
        return False
    labels = table.text(0)
    if table.has_header and wanted & set(map(folded, labels[table.words[:, 0]])):
        return True
    found = series_in(labels.tolist(), range(len(labels)), table.decimal)
    if not expected.predictors or not found or len(found[0].columns) < 0.6 * len(table):
        return False
    down = found[0]
    if down.is_counter() or not down.is_axis():
        return False
    if down.units:
        return True
    if down.prefix not in ("", "x") or np.mean(np.diff(down.positions) == 0) > 0.1:
        return False
    across = series_in(table.names, range(1, len(table.names)), table.decimal)
    axis_across = table.has_header and bool(across) and across[0].is_axis()
    if _AXIS_NAME.search(corner) or units_in(corner):
        return not axis_across or len(down.columns) > len(across[0].columns)
    if (axis_across and not across[0].prefix) or _CLOCK_NAME.search(corner):
        return False
    if not (is_monotonic(down.positions) and is_regular(down.positions)):
        return False
    # Ids such as 1001, 1002 also rise evenly, but their columns are not curves.
    curves = is_smooth(table.numbers[down.columns, 1:5].T)
    if corner:
        return (
            curves
            and len(table) >= 50
            and (len(table.names) == 2 or not is_id_name(corner))
            and _alike(table)
        )
    whole = bool((down.positions % 1 == 0).all())
    like_ids = whole and abs(down.positions[1] - down.positions[0]) == 1
    return curves or (
        len(table) >= 20 and not like_ids and (table.has_header or len(table.names) <= 4)
    )


def _alike(table: Table) -> bool:
    """Whether the columns have one shape, as spectra do and a process's sensors do not."""
    columns = table.numbers[:, 1:20]
    columns = columns[np.isfinite(columns).all(axis=1)]
    if len(columns) < 3 or not columns.std(axis=0).all():
        return False
    return bool(np.median(np.corrcoef(columns.T)) > 0.8)
