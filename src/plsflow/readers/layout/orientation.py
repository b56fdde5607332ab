"""Whether the samples of a sheet are its rows or its columns."""

import re

import numpy as np

from plsflow.labels import is_monotonic
from plsflow.readers import limits
from plsflow.readers.axis import Series, is_regular, is_smooth, series_in, units_in
from plsflow.readers.id_matching import best_match
from plsflow.readers.layout.ids import is_id_name, is_identifier
from plsflow.readers.layout.margins import Margins, names_features
from plsflow.readers.notation import Texts, folded, name_words
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Table

_AXIS_NAME = re.compile(
    r"wave|wvl|wellenl|longueur|longitud|raman|shift|lambda|λ|波长|波長|波数|m/z"
)
_EXAMINED_ROWS = 5000
_MARGIN_COLUMNS = 10
_MOST_ROWS = limits.VARIABLES
_CLASS_ROW = re.compile(r"(sample )?(label|class|group|condition|phenotype|treatment)s?")
_CLOCK_NAME = re.compile(r"time|date|day|hour|year|min|sec|zeit|depth|temp|^t\b")


def samples_are_columns(margins: Margins, table: Table, source: Source, expected: Expected) -> bool:
    """Whether the rows are variables. `table` is the margins' table less its second headers."""
    whole = margins.table
    if len(table.names) < 2 or len(table) < 2:
        return False
    if whole.has_header:
        if (by_names := _names_say(margins, expected)) is not None:
            return by_names
        if (by_ids := _ids_say(margins, source, expected.ids)) is not None:
            return by_ids
        if expected.predictors and _margins_say(margins):
            return True
    return _first_column_is_axis(table, expected)


def header_holds_classes(table: Table, expected: Expected) -> bool:
    """Whether the header is a row of repeating labels that was asked for by its first cell."""
    corner, *cells = table.names
    asked = folded(corner) in map(folded, expected.names) and table.words[:, 0].all()
    return bool(asked and len(set(cells)) <= len(cells) / 2)


def _names_say(margins: Margins, expected: Expected) -> bool | None:
    """Where the responses, or a model's variables, are found."""
    table, wanted = margins.table, set(map(folded, expected.names))
    model = expected.variables
    variables = set() if model is None or model.dtype.kind == "f" else set(map(folded, model))
    if not wanted | variables:
        return None
    across = set(map(folded, table.names[1:]))
    # The model's variables may be numbered, as the samples are.
    if wanted & across or len(variables & across) > len(variables) / 2:
        return False
    if folded(table.names[0]) in wanted | variables and not table.words[:, 0].any():
        return False
    if header_holds_classes(table, expected):
        return True
    if wanted & {folded(label) for _, label in margins.top.values()}:
        return True
    columns = range(len(table.names) if len(table) < _MOST_ROWS else 0)
    for column in sorted({*columns[:_MARGIN_COLUMNS], *columns[-1:]}):
        worded = table.words[:, column]
        if worded.any() and wanted & set(map(folded, table.text(column)[worded])):
            return True
        if variables and (not column or worded.any()):
            found = variables & set(map(folded, table.text(column)))
            if len(found) > len(variables) / 2:
                return True
    return None


def _ids_say(margins: Margins, source: Source, ids: Texts | None) -> bool | None:
    """Where another file's ids are found."""
    table = margins.table
    if ids is None or len(table) >= _MOST_ROWS:
        return None
    numbered = all(map(str.isdigit, ids[:100]))
    leading = range(min(len(table.names), 3))
    labels = {*margins.text_columns[:5], *(c for c in leading if is_identifier(table, c))}
    down = max((_partners(table.text(column), ids) for column in labels), default=0)
    enough = min(len(set(ids)), len(table)) / 2
    # Numbers are found anywhere by chance, so those need the margin's word as well.
    features = any(map(names_features, table.names[:_MARGIN_COLUMNS]))
    if down > enough and not (numbered and features):
        return False
    header = np.array(list(margins.samples(source, ids).values()), object)
    across = _partners(header, ids) if len(header) else 0
    if numbered and not features:
        most = across >= 0.8 * max(len(header), len(set(ids)))
        return True if most and 0 in margins.text_columns else None
    return True if across > min(len(set(ids)), len(header)) / 2 else None


def _partners(labels: Texts, ids: Texts) -> int:
    rows = best_match(labels, ids).rows
    return len(np.unique(rows[rows >= 0]))


def _margins_say(margins: Margins) -> bool:
    """Whether the margins are those of an omics table: named so, or with a row of classes."""
    table = margins.table
    numeric = [c for c in range(1, len(table.names)) if c not in margins.text_columns]
    if len(numeric) < 4:
        return False
    ordinary = is_id_name(table.names[0]) and not folded(table.names[0]).startswith(("id", "name"))
    if not ordinary and any(map(names_features, table.names[:4])):
        return True
    if not (table.words[0, 0] and table.words[0, numeric].all()):
        return False
    return bool(_CLASS_ROW.fullmatch(name_words(table.text(0)[0])))


def _first_column_is_axis(table: Table, expected: Expected) -> bool:
    corner = folded(table.names[0]) if table.has_header else ""
    labels = table.text(0)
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
