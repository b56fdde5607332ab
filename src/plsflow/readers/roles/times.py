"""When each sample was taken, from a named column or from whatever looks like a clock."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.errors import InputError, counted
from plsflow.readers import dates
from plsflow.readers.notation import Floats, Texts, name_words
from plsflow.readers.table import Table

_UNIT = r"ms|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|years?"
_DATE_NAME = re.compile(
    r"(\w+ )?(date|datum|fecha|date ?time|time ?stamp|zeitstempel|epoch)( utc)?"
)
_CLOCK_NAME = re.compile(
    r"((elapsed|process|run|sample|sampling|unix) )?"
    r"(time|t|zeit|temps|tiempo|elapsed|seconds?|minutes?|hours?|days?|weeks?|months?|years?)"
    rf"( (in )?({_UNIT}|utc))?"
)
_FEWEST_TICKS = 10


@dataclass(frozen=True)
class Times:
    """Seconds, or a column's own numbers, with NaN for the samples that have no time."""

    values: Floats
    origin: str


def is_time(table: Table, column: int) -> bool:
    """Whether a column holds dates, or numbers that are a clock's and not a design's."""
    if table.words[:, column].any():
        return dates.look_like_times(table.text(column))
    if table.names[column][-1:].isdigit():  # Most names of a wide table end so, and no clock's.
        return False
    name, values = name_words(table.names[column]), table.numbers[:, column]
    if not (_DATE_NAME.fullmatch(name) or _CLOCK_NAME.fullmatch(name)):
        return False
    values = values[np.isfinite(values)]
    if _DATE_NAME.fullmatch(name):
        return bool(len(values) and values.min() > 10_000)  # Excel's, Unix's, or 20240131.
    # A reaction time is set to a few levels, in any order. A clock keeps running.
    ticks = np.diff(np.unique(values))
    if len(ticks) + 1 < _FEWEST_TICKS:
        return False
    steps = np.diff(values)
    even = np.isclose(ticks, np.median(ticks), rtol=0.01).mean() > 0.8
    running = (steps >= 0).all() or (steps <= 0).all()
    if name == "t":  # As often a temperature, but that does not start from zero.
        return bool(running and values[0] <= ticks[0])
    return bool(running or (even and len(ticks) >= 0.8 * len(values)))


def named_times(table: Table, column: int) -> Times:
    """The times in the column that `time` names."""
    origin = f'column "{table.names[column]}"'
    numbers = table.numbers[:, column]
    if table.words[:, column].sum() <= np.isfinite(numbers).sum():
        values = table.checked(np.array([column]), "")[:, 0]
    else:
        texts = table.text(column)
        values = dates.seconds(texts, within_text=True)
        if (unread := np.isnan(values) & table.words[:, column]).any():
            row = int(unread.argmax())
            raise InputError(
                f'{table.where(row, column)}: "{texts[row]}" is not a time. Write it as '
                "2024-01-31 14:30, or as a number."
            )
    if np.isnan(values).all():
        raise InputError(f"{table.file}: {origin} is empty. Fill it in, or remove `time`.")
    return Times(values, origin)


def found_times(ids: Texts | None, columns: Iterable[tuple[Table, int]]) -> Times | None:
    """The finest of the times in the ids and in these columns, which `is_time` has accepted."""
    found = []
    if ids is not None and dates.look_like_times(ids, within_text=True):
        found.append(Times(dates.seconds(ids, within_text=True), "the ids"))
    days: list[tuple[str, Texts]] = []
    clocks: list[tuple[str, Texts]] = []
    if found and ids is not None and (alone := dates.part_given(ids)):
        (days if alone == "date" else clocks).append(("the ids", ids))
    for table, column in columns:
        origin = f'column "{table.names[column]}"'
        if not table.words[:, column].any():
            found.append(Times(table.numbers[:, column], origin))
            continue
        texts = table.text(column)
        found.append(Times(dates.seconds(texts), origin))
        if alone := dates.part_given(texts):
            (days if alone == "date" else clocks).append((origin, texts))
    if days and clocks:
        joined = dates.seconds(days[0][1] + " " + clocks[0][1])
        found.insert(0, Times(joined, f"{days[0][0]} and {clocks[0][0]}"))
    found = [times for times in found if np.isfinite(times.values).mean() >= dates.MOSTLY]
    finest = max(found, key=_fineness, default=None) if len(found) != 1 else found[0]
    return finest if finest and np.nanmin(finest.values) < np.nanmax(finest.values) else None


def _fineness(times: Times) -> tuple[bool, int]:
    """Times in the order of the rows come first: a date of birth is not when a sample was taken."""
    known = times.values[np.isfinite(times.values)]
    return bool((np.diff(known) >= 0).all() and known[0] < known[-1]), len(pd.unique(known))


def without_gaps(times: Times) -> tuple[Floats, list[str]]:
    """A time for every sample, and a note if some had none."""
    gaps = int(np.isnan(times.values).sum())
    if not gaps:
        return np.array(times.values), []
    lacking = counted(gaps, "sample has", "samples have")
    note = f"{lacking} no time in {times.origin}. Each takes that of the row before it."
    return np.array(pd.Series(times.values).ffill().bfill(), float), [note]
