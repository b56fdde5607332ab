"""Dates and times of day, in the spellings that loggers, spreadsheets and file names use."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from plsflow.readers.notation import Floats, Texts

MOSTLY = 0.9
"""The share of a column's cells that must be times."""

_DAY = 86_400
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTHS, 1)}
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?:19|20)\d\d"
_CLOCK = (
    r"(?P<hour>\d\d?)[-:._h]?(?P<minute>[0-5]\d)(?:[-:._m]?(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d:?\d\d))?"
)
_DATES = (
    rf"(?P<year>{_YEAR})[-/._年](?P<month>\d\d?|{_MONTH})[-/._月](?P<day>\d\d?)日?",
    rf"(?P<year>{_YEAR})(?P<month>[01]\d)(?P<day>[0-3]\d)",
    rf"(?P<day>\d\d?)[-/. ]*(?P<month>{_MONTH})[-/ ,]*(?P<year>{_YEAR}|\d\d)",
    rf"(?P<month>{_MONTH})[-/ ](?P<day>\d\d?)[-/ ,]+(?P<year>{_YEAR}|\d\d)",
    rf"(?P<either>\d\d?)[-/._](?P<other>\d\d?)[-/._](?P<year>{_YEAR})",
    # With a short year, 1-2-10 or 1.2.10 is more likely a plot, a row and a plant.
    r"(?=\d+/|\d\d[-.]\d\d|.*:)(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d\d)",
)
_STAMPS = [re.compile(rf"(?<!\d){date}(?:[ t_,:-]*{_CLOCK})?(?!\d)", re.I) for date in _DATES]
_PARTS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?P<year>{_YEAR})[-/](?P<month>[01]\d)",
        rf"(?P<month>{_MONTH})[- ](?P<year>{_YEAR})",
        rf"(?:(?P<day>\d\d?)[- ])?(?=\d\d?:){_CLOCK}",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


def look_like_times(texts: Texts, within_text: bool = False) -> bool:
    """Whether nearly all of some cells, spread over the column, are times."""
    some = texts[:: 1 + len(texts) // 200]
    some = some[some != ""]
    spelling = _spelling(some, within_text)
    if spelling is None or np.isfinite(seconds(some, within_text)).mean() < MOSTLY:
        return False
    # A few values such as 1:10 and 1:20 are dilutions, unless they are written as a clock writes.
    padded = all(re.match(r"\d\d:|.*(:.*:|m$)", text, re.I) for text in some)
    return "year" in spelling.groupindex or padded or len(set(some)) > len(some) / 2


def part_given(texts: Texts) -> Literal["date", "clock"] | None:
    """Which half of a time the cells hold, if they hold only one."""
    some = texts[:1000][texts[:1000] != ""][:50]
    spelling = _spelling(some, within_text=False)
    if spelling is None:
        return None
    if "year" not in spelling.groupindex:
        return "clock"
    return None if any(":" in text for text in some) else "date"


def seconds(texts: Texts, within_text: bool = False) -> Floats:
    """Each cell's time in seconds, or NaN. All cells are read in the spelling that most have."""
    if _ISO.fullmatch(texts[0]):
        cells = pd.Series(texts, dtype=object)
        iso = _since_1970(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce"))
        if np.isfinite(iso).mean() >= MOSTLY:
            return iso
    codes, distinct = pd.factorize(texts)
    cells = pd.Series(distinct, dtype=object)
    spelling = _spelling(distinct[distinct != ""][:50], within_text)
    if spelling is None:
        return np.full(len(texts), np.nan)
    inside = within_text and spelling in _STAMPS
    parts = cells.str.lower().str.extract(spelling.pattern if inside else f"^{spelling.pattern}$")
    clock = _clock(parts)
    if "year" not in parts:
        return _unwrapped(_numbers(parts["day"])[codes], clock[codes])
    orders = [("either", "other"), ("other", "either")] if "either" in parts else [("day", "month")]
    readings = [
        (_midnight(parts, day, month) + np.nan_to_num(clock))[codes] for day, month in orders
    ]
    return min(readings, key=_strain)


def _spelling(some: Texts, within_text: bool) -> re.Pattern[str] | None:
    def count(spelling: re.Pattern[str]) -> int:
        find = spelling.search if within_text and spelling in _STAMPS else spelling.fullmatch
        return sum(find(text) is not None for text in some if len(text) < 200)

    commonest = max([*_STAMPS, *_PARTS], key=count)
    return commonest if count(commonest) else None


def _strain(times: Floats) -> tuple[int, float]:
    """Of 01/02 as January or February, the reading with no impossible date and the least leaps."""
    known = times[np.isfinite(times)]
    return len(times) - len(known), float(abs(np.diff(known)).sum())


def _numbers(texts: pd.Series[str]) -> Floats:
    return np.asarray(pd.to_numeric(texts, errors="coerce"), float)


def _clock(parts: pd.DataFrame) -> Floats:
    if "hour" not in parts:
        return np.zeros(len(parts))
    hour, half = _numbers(parts["hour"]), parts["half"]
    hour = np.where(half.isna(), hour, hour % 12 + 12 * (half == "pm"))
    second = np.nan_to_num(_numbers(parts["second"].fillna("").str.replace(",", ".")))
    return np.asarray(3600 * hour + 60 * _numbers(parts["minute"]) + second, float)


def _midnight(parts: pd.DataFrame, day: str, month: str) -> Floats:
    year = _numbers(parts["year"])
    fields = {
        "year": year + np.select([year < 70, year < 100], [2000, 1900]),
        "month": _numbers(parts[month].fillna("").str[:3].replace(_MONTH_NUMBERS)),
        "day": _numbers(parts[day]) if day in parts else np.ones(len(parts)),
    }
    return _since_1970(pd.to_datetime(pd.DataFrame(fields), utc=True, errors="coerce"))


def _since_1970(stamps: pd.Series[pd.Timestamp]) -> Floats:
    return np.asarray((stamps - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds(), float)


def _unwrapped(days: Floats, clock: Floats) -> Floats:
    """Times with no date, or no month, which start again at midnight or on the first."""
    times = np.nan_to_num(days) * _DAY + clock
    known = np.flatnonzero(np.isfinite(times))
    before, steps = times[known[:-1]], np.diff(times[known])
    falls = steps < 0
    if falls.sum() <= 0.2 * len(steps):  # Otherwise the rows are in no order of time.
        periods = np.maximum(before // _DAY, 1) * _DAY
        times[known[1:]] += np.cumsum(np.where(steps < -periods / 2, periods, 0))
    return times
