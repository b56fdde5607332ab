"""Columns that record how the work was organised, and say nothing of the sample itself."""

import re

import numpy as np
import pandas as pd

from plsflow.readers.layout.ids import is_counter
from plsflow.readers.notation import Floats, folded, name_words
from plsflow.readers.table import Table

_NUMBER = r"( ?(id|no|nr|num|number|code|name|index|label|\d))?"
# The last word decides: "extraction batch" is a batch, and "batch size" is not.
_BATCH = re.compile(
    r"(?!.*\bper )(\w+ ){0,2}"
    r"(batch|lot|plate|block|run|session|rack|tray|well|vial|operator|analyst|technician"
    rf"|instrument|replicate|rep|repeat|scan|injection|barcode|fold|split|file){_NUMBER}"
)
_ORDER = re.compile(
    rf"(\w+ ){{0,2}}((run|std|inj\w*)? ?order|sequence|seq|counter|serial){_NUMBER}"
)
_FLAG = re.compile(
    r"(\w+ ){0,2}(qc|qa|flag(ged)?|outlier|valid|(ex|in)cluded?)( (ok|pass\w*|fail\w*|status))?"
    r"|(qc|flag) \w+|(file|sample|injection) type"
)
_REMARK = re.compile(r"(comment|note|remark|bemerkung)(s|en)?")
_SET = re.compile(r"(train|test|cal|val|pred|tun|hold|monitor|extrapol)\w*( ?set)?|qc|blank|sample")
_FEWEST_ROWS = 10
# Among thousands of columns of counts, some run like a counter by chance.
_LEADING, _TRAILING = 30, 10


def bookkeeping_columns(table: Table, columns: list[int]) -> list[int]:
    """Those of the columns that hold batches, run orders, flags or counters."""
    whole = ~np.logical_or.reduce(table.numbers[:20] % 1 > 0)
    possible = [column for column in columns if whole[column] or table.words[:, column].any()]
    found = {column for column in possible if _is_bookkeeping(table, column)}
    edges = [c for c in possible if c < _LEADING or c >= len(table.names) - _TRAILING]
    found |= {c for c in edges if is_counter(table, c) or _counts_up(table.numbers[:, c])}
    # In a Latin hypercube or a table of ranks, every column is a shuffled count.
    shuffled = {column for column in edges if _is_shuffled_count(table.numbers[:, column])}
    return sorted(found | shuffled if len(shuffled - found) <= 1 else found)


def _is_bookkeeping(table: Table, column: int) -> bool:
    name, numbers = name_words(table.names[column]), table.numbers[:, column]
    if table.words[:, column].any():
        levels = [folded(text) for text in pd.unique(table.text(column)[:1000]) if text]
        if _REMARK.fullmatch(name) or (len(levels) > 1 and all(map(_SET.fullmatch, levels))):
            return True
        return any(pattern.fullmatch(name) for pattern in (_BATCH, _ORDER, _FLAG))
    if not (_BATCH.fullmatch(name) or _ORDER.fullmatch(name) or _FLAG.fullmatch(name)):
        return False
    known = numbers[np.isfinite(numbers)]
    if not len(known) or (known % 1).any():
        return False
    count = len(np.unique(known))
    if _FLAG.fullmatch(name):
        return count <= 5
    # A bond order or a reaction order takes few values.
    return count > len(known) / 2 or not re.fullmatch(r"(?!run|inj)\w+ order", name)


def _counts_up(values: Floats) -> bool:
    """Whether whole numbers rise as a counter does that has lost some of its rows."""
    if len(values) < _FEWEST_ROWS or not (np.diff(values[:_FEWEST_ROWS]) > 0).all():
        return False
    steps = np.diff(values)
    rising = (steps > 0).all() and not (values % 1).any()
    return bool(rising and (steps == 1).mean() >= 0.2 and np.median(steps) <= 3)


def _is_shuffled_count(values: Floats) -> bool:
    """Whether the values are 1, 2, 3 and so on in any order, with few left out."""
    if len(values) < _FEWEST_ROWS or not 0 <= values.min() <= 2:
        return False
    dense = values.max() <= 1.25 * len(values) and not (values % 1).any()
    return bool(dense and len(np.unique(values)) == len(values))
