"""CSV files that a spreadsheet opens safely and at full precision."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

Block = Mapping[str, Any]

# As many as are held as text at a time.
BLOCK_CELLS = 500_000
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")  # and their full-width forms
_NUMBER = re.compile(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(cell, str):
        return cell
    # The csv module leaves a lone carriage return unquoted, and it would start a new row.
    cell = cell.replace("\r", "\n")
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def write_csv(
    target: Path | TextIO,
    header: Sequence[str],
    blocks: Iterable[Block | pd.DataFrame],
    texts: Iterable[Iterable[Any]],
) -> None:
    """Write blocks of rows. A block maps columns to arrays or single values, and may lack some.

    `texts` are the users' labels in the table. Excel reads UTF-8 only after a byte order mark,
    which trips some other programs, so a file gets one only if its labels need it.
    """
    plain = all(str(text).isascii() for text in chain(header, *texts))
    opened = (
        target.open("w", encoding="utf-8" if plain else "utf-8-sig", newline="")
        if isinstance(target, Path)
        else nullcontext(target)
    )
    with opened as file:
        pd.DataFrame([map(inert, header)]).to_csv(file, header=False, index=False)
        for block in blocks:
            if not isinstance(block, pd.DataFrame):
                block = pd.DataFrame({name: _cells(block.get(name, "")) for name in header})
            block.to_csv(file, header=False, index=False)


def _cells(values: Any) -> Any:
    if isinstance(values, np.ndarray) and values.dtype.kind in "OUT":
        return np.array([inert(cell) for cell in values.tolist()], dtype=object)
    return inert(values)
