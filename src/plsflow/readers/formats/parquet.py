"""Parquet files, through the parquet extra."""

from pathlib import Path

from plsflow.readers import limits
from plsflow.readers.notation import Notation
from plsflow.readers.options import Source
from plsflow.readers.table import Table


def read_table(path: Path, source: Source) -> Table:
    """The columns, with a saved pandas index first."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        count = file.metadata.num_rows
        limits.check(path.name, count * file.metadata.num_columns, limits.TABLE_CELLS, "cells")
        content = file.read()
    index = (content.schema.pandas_metadata or {}).get("index_columns", [])
    columns = sorted(
        zip(content.column_names, content.columns, strict=True), key=lambda c: c[0] not in index
    )
    # Through pandas, since pyarrow's own to_numpy gives a missing category a real label.
    arrays = (
        ("" if name.startswith("__index_level_") else name, values.to_pandas().to_numpy())
        for name, values in columns
    )
    notation = Notation(source.decimal or ".", source.thousands, tuple(source.missing))
    return Table.of_columns(path.name, arrays, count, notation, layout=[["Format", "Parquet"]])
