"""The settings that an instrument writes above its numbers, as `key=value` or `key: value`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from plsflow.readers.formats.stacking import quantity_in
from plsflow.readers.options import Source
from plsflow.readers.table import Table

_EXAMINED_BYTES = 20_000
_EXAMINED_LINES = 200
_LARGEST_SPECTRUM = 50_000_000
_PADDING = " \t,;\x1a"
_SETTING = re.compile(r"[^\W\d][^=:\t,;]*[=:\t,;]")
_DATA_FOLLOW = re.compile(r"\s*((spectral )?data\s*[=:]|xydata)[\s,;]*", re.IGNORECASE)
_Y_UNITS = re.compile(r'[#" ]*y[ _-]?(?:units?|axis|mode)[\s"=:,;]+(.+)', re.IGNORECASE)
_POINT = re.compile(r'[\s"]*-?\d')


@dataclass(frozen=True)
class Preamble:
    """`rows` hold the settings, and are known only where a line such as `data=` ends them."""

    rows: Sequence[int] = ()
    quantity: str | None = None

    def applied_to(self, source: Source) -> Source:
        """The options that pass over the settings."""
        return source.model_copy(update={"skip_rows": list(self.rows)}) if self.rows else source

    def described_in(self, table: Table) -> Table:
        """The table, with the settings named as such: the user set no `skip_rows`."""
        if not self.rows:
            return table
        layout = [entry for entry in table.layout if "by `skip_rows`" not in entry[1]]
        notes = [note for note in table.notes if "by `skip_rows`" not in note]
        settings = ["Settings", f"{len(self.rows):,} rows around the numbers, passed over"]
        return replace(table, layout=[*layout, settings], notes=notes)


def read(path: Path, source: Source) -> Preamble:
    """What the top of a text file says of its table. The user's own layout keys come first."""
    with path.open("rb") as file:
        top = _lines(file.read(_EXAMINED_BYTES))[:_EXAMINED_LINES]
    stated = (match[1] for match in map(_Y_UNITS.match, top) if match)
    quantity = quantity_in(next(stated, ""))
    above = next((n for n, line in enumerate(top, 1) if _DATA_FOLLOW.fullmatch(line)), 0)
    settings = sum(bool(_SETTING.match(line)) for line in top[:above])
    guessing = source.header is None and source.skip_rows is None
    if not guessing or settings <= max(1, above / 2) or path.stat().st_size > _LARGEST_SPECTRUM:
        return Preamble((), quantity)
    return Preamble(_rows_of_settings(_lines(path.read_bytes()), above), quantity)


def _rows_of_settings(lines: list[str], above: int) -> list[int]:
    """The rows around a list of points. Other tables may have totals, and are left alone."""
    last = max((n for n, line in enumerate(lines, 1) if _POINT.match(line)), default=0)
    # More settings may follow the last point, after an empty line.
    end = last if last < len(lines) and not lines[last].strip(_PADDING) else len(lines)
    filled = [line for line in lines[above:end] if line.strip(_PADDING)]
    if len(filled) < 2 or not all(map(_POINT.match, filled[1:])):
        return []
    return [*range(1, above + 1), *range(end + 1, len(lines) + 1)]


def _lines(content: bytes) -> list[str]:
    # The keys are ASCII, which is the same in every encoding once the zero bytes are gone.
    return [line.decode("ascii", "ignore") for line in content.replace(b"\0", b"").splitlines()]
