"""Spectral axes: finding one in column labels, and telling whether two are the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plsflow.labels import is_monotonic
from plsflow.readers.notation import TWO_READINGS, Floats, Indices, plain_signs

_UNITS = {
    "nm": r"nm|nanometers|nanometres|xnmetr",
    "cm-1": r"cm ?\^?[-.⁻_]?[1¹]|1/cm|wn|xwaven|xramans",
    "µm": r"[uµμ]m|micrometers|micrometres|xumetr",
    **{unit: unit for unit in ("ppm", "keV", "eV", "Hz")},
}
_UNIT = "|".join(_UNITS.values())
_LABEL = re.compile(
    r"(?P<prefix>\D*?|.*_)"
    r"(?P<number>(?:(?<!\S)-)?\d+(?:[ '.,]\d{3})*(?:[.,]\d+)?(?:e[-+]?\d+)?)"
    rf"[ ._]*[(\[]?(?P<unit>{_UNIT})?[)\].]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Series:
    """Columns whose labels differ only in a number."""

    prefix: str
    units: str | None
    columns: Indices
    positions: Floats

    def is_counter(self) -> bool:
        """Whether the numbers merely count the columns, as in x1, x2, x3."""
        ordered = np.sort(self.positions)
        whole = bool((ordered % 1 == 0).all())
        low = ordered[0] < 100 or self.prefix not in ("", "x")
        return not self.units and whole and low and _step(ordered) <= 1

    def is_axis(self) -> bool:
        """Whether the labels alone show a spectral axis."""
        if self.is_counter():
            return False
        if self.units or not self.prefix:
            return len(self.columns) >= 3
        # Catalogue numbers, as of genes, are uneven. R writes X before any numeric name.
        even = is_regular(np.sort(self.positions))
        return len(self.columns) >= (3 if self.prefix == "x" and even else 8) and (
            even or self.prefix == "x"
        )


def series_in(names: Sequence[str], columns: Sequence[int], decimal: str) -> list[Series]:
    """The series among these columns, longest first."""
    families: dict[tuple[str, str], dict[int, str]] = {}
    for column in columns:
        if label := _LABEL.fullmatch(plain_signs(names[column])):
            family = (label["prefix"].casefold(), (label["unit"] or "").casefold())
            families.setdefault(family, {})[column] = label["number"]
    found = [
        Series(
            prefix,
            units_in(unit or prefix),
            np.array(list(numbers), np.intp),
            _positions(list(numbers.values()), decimal),
        )
        for (prefix, unit), numbers in families.items()
    ]
    return sorted(found, key=lambda series: -len(series.columns))


def units_in(text: str) -> str | None:
    """The unit that a label such as "Wavelength (nm)" names."""
    for unit, pattern in _UNITS.items():
        if text and re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", text, re.IGNORECASE):
            return unit
    return None


def _positions(numbers: list[str], decimal: str) -> Floats:
    as_fractions = np.array([_position(text) for text in numbers])
    doubtful = np.array([bool(TWO_READINGS.fullmatch(text)) for text in numbers])
    if not doubtful.any():
        return as_fractions
    # In 998, 1,000, 1,002 only one reading keeps the order. Where both do, the file's mark decides.
    as_thousands = np.where(doubtful, np.round(as_fractions * 1000), as_fractions)
    commas = decimal == "." and "," in numbers[int(doubtful.argmax())]
    grouped = is_monotonic(as_thousands) and (commas or not is_monotonic(as_fractions))
    return as_thousands if grouped else as_fractions


def _position(text: str) -> float:
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    *groups, last = re.split(r"[.,]", text.replace(" ", "").replace("'", ""))
    only_groups = text.count(",") > 1 > text.count(".") or text.count(".") > 1 > text.count(",")
    return float("".join(groups) + ("." if groups and not only_groups else "") + last)


def is_regular(values: Floats) -> bool:
    """Whether most steps are like the one before, as an instrument's are."""
    steps = np.diff(values)
    return len(steps) > 1 and bool(np.mean(abs(np.diff(steps)) <= 0.35 * abs(steps[1:])) >= 0.8)


def is_smooth(rows: Floats) -> bool:
    """Whether rows (sample, variable) are plainly curves."""
    rows = rows[:50][:, np.isfinite(rows[:50]).all(axis=0)]
    if rows.shape[1] < 20:
        return False
    rows = rows / (abs(rows).max() or 1)
    along = np.mean(np.diff(rows).var(axis=1) < 0.3 * rows.var(axis=1)) > 0.5
    # Columns sorted by size also look like a curve, but their neighbours vary independently.
    centred = rows - rows.mean(axis=0)
    together = np.diff(centred).var(axis=0) <= 1.5 * centred[:, 1:].var(axis=0)
    return bool(along and (len(rows) < 5 or together.mean() > 0.75))


def nearest(axis: Floats, wanted: Floats, tolerance: float) -> Indices:
    """For each wanted position its index in axis, or -1 if none is within tolerance of a step."""
    if not len(axis):
        return np.full(len(wanted), -1)
    order = np.argsort(axis)
    ordered = axis[order]
    closest = np.searchsorted((ordered[1:] + ordered[:-1]) / 2, wanted)
    step = _step(np.sort(wanted)) or _step(ordered)
    close = abs(ordered[closest] - wanted) <= max(tolerance, 1e-9) * step
    return np.where(close, order[closest], -1)


def _step(ordered: Floats) -> float:
    return float(np.median(np.diff(ordered))) if len(ordered) > 1 else 0.0
