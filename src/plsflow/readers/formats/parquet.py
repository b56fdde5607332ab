"""Parquet files, through the parquet extra."""

from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from plsflow.readers import limits
from plsflow.readers.layout.ids import is_id_name
from plsflow.readers.notation import Notation, folded
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Table, as_texts

_Column = tuple[str, npt.NDArray[Any]]


def read_table(path: Path, source: Source, expected: Expected) -> Table:
    """The columns, with a saved pandas index first."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        count = file.metadata.num_rows
        limits.check(path.name, count * file.metadata.num_columns, limits.TABLE_CELLS, "cells")
        content = file.read()
    levels = (content.schema.pandas_metadata or {}).get("index_columns", [])
    index = [column for level in levels if (column := _range_index(level, count))]
    columns: list[_Column] = []
    for name, values in zip(content.column_names, content.columns, strict=True):
        # Through pandas, since pyarrow's own to_numpy gives a missing category a real label.
        column = ("" if name.startswith("__index_level_") else name, values.to_pandas().to_numpy())
        (index if name in levels else columns).append(column)
    ids = None
    if len(index) == 1 and source.id is None and _numbers_the_samples(index[0], columns, expected):
        ids = as_texts(index.pop()[1])
    notation = Notation(source.decimal or ".", source.thousands, tuple(source.missing))
    layout = [["Format", "Parquet"]]
    return Table.of_columns(path.name, index + columns, count, notation, ids=ids, layout=layout)


def _range_index(level: str | dict[str, Any], count: int) -> _Column | None:
    """An index of evenly spaced whole numbers, which pandas saves as three numbers."""
    if isinstance(level, str):
        return None
    numbers = range(level["start"], level["stop"], level["step"])
    # The default index names nothing, and one of another length was left by an earlier table.
    if len(numbers) != count or (level["name"] is None and numbers == range(count)):
        return None
    return "" if level["name"] is None else str(level["name"]), np.array(numbers)


def _numbers_the_samples(index: _Column, columns: list[_Column], expected: Expected) -> bool:
    """Whether a named index of whole numbers holds the ids. As a column it could be a predictor."""
    name, values = index
    has_role = folded(name) in map(folded, expected.names)
    other_ids = any(is_id_name(other) for other, _ in columns)
    return bool(name) and values.dtype.kind in "iu" and not (has_role or other_ids)
