"""What the text of one cell means: a number, a missing value or a word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import numpy.typing as npt

from plsflow.readers.options import Source

Floats = npt.NDArray[np.float64]
Flags = npt.NDArray[np.bool_]
Indices = npt.NDArray[np.intp]
Texts = npt.NDArray[np.object_]

MISSING = ("", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null")
# Three digits after one mark: a fraction in one country, thousands in another.
TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# What stands where a measurement should: never a name, a unit or a class.
FAILED_MEASUREMENT = re.compile(
    r"[<>≤≥~]=? ?[-\w.].*|n\.? ?[dqa]\.?|b\.?d\.?l\.?|.*\b[bul]?lo[dq]\b.*|blq|traces?|not detected"
    r"|#[a-z/0]+[!?]|[-+]?(\d+[.,' ])+\d+ ?%?|[-+]?\d+ ?%|[-+]?\d+[.,]\d+ ?[^\W\d]\S*",
    re.IGNORECASE,
)
_MANY_CELLS = 1000
_PADDING = " \t\r\n\0\x1a\u00a0\u3000\u200b\ufeff"
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})
_TYPOGRAPHY |= {0xFEE0 + ord(sign): sign for sign in "+,-."}  # As Chinese and Japanese type them.
_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([ '])\d{3}|([.,])\d{3}(?:\2\d{3})*(?!\2)[.,]\d)")
_FRACTION = re.compile(r"[-+]?[\d.,' ]*([.,])\d+(?:[eE][-+]?\d+)?")


def clean(text: str) -> str:
    """Text without padding, with one spelling for each accent and for the space."""
    return unicodedata.normalize("NFC", text.strip(_PADDING)).replace("\u00a0", " ")


def cleaned(cells: list[str]) -> list[str]:
    """Each cell made clean. Most columns need nothing done, which one look at them all shows."""
    text = _as_lines(cells)
    unusual = not text.isascii() or any(mark in text for mark in "\t\r\0\x1a")
    if not (unusual or " \n" in text or "\n " in text):
        return cells
    known = {cell: clean(cell) for cell in set(cells)}
    return [known[cell] for cell in cells]


def _as_lines(cells: Sequence[str]) -> str:
    return "\n" + "\n".join(cells) + "\n"


def wildcard(pattern: str) -> str:
    """The regular expression for a pattern in which * stands for any text."""
    return ".*".join(map(re.escape, pattern.split("*")))


def folded(text: str) -> str:
    """Text for comparing, whatever its case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_words(name: str) -> str:
    """A column's name as plain words: "run order" for RunOrder, run_order and "Run order #"."""
    return " ".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def plain_signs(text: str) -> str:
    """Text with the typographer's minus, spaces and apostrophe made plain."""
    return text if text.isascii() else text.translate(_TYPOGRAPHY)


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers."""

    decimal: str = "."
    thousands: str | None = None
    missing: tuple[str, ...] = ()
    doubtful: bool = False
    """Whether 1.234 could also be 1234, and so counts as a word."""

    @classmethod
    def detect(cls, cells: Iterable[str], source: Source, separator: str = "") -> Notation:
        """The marks that the user gave, or else those that only one reading allows."""
        decimals: Counter[str] = Counter()
        groupings: Counter[str] = Counter()
        for cell in cells:
            text = plain_signs(cell.strip(_PADDING))
            fraction = _FRACTION.fullmatch(text)
            if fraction and text.count(fraction[1]) == 1 and not TWO_READINGS.fullmatch(text):
                decimals[fraction[1]] += 1
            if (grouped := _GROUPED.match(text)) and (fraction or grouped[1]):
                groupings[grouped[1] or grouped[2]] += 1
        comma = source.thousands == "." or decimals[","] > decimals["."]
        decimal = source.decimal or ("," if comma and source.thousands != "," else ".")
        del groupings[decimal]
        thousands = source.thousands or (groupings.most_common(1)[0][0] if groupings else None)
        # Semicolons come from the countries that write 1.234 for a thousand and more.
        doubtful = separator == ";" and not (decimals or source.decimal or source.thousands)
        thousands = None if thousands == decimal else thousands
        return cls(decimal, thousands, tuple(source.missing), doubtful)

    def parse(self, cells: Sequence[str]) -> tuple[Floats, Flags]:
        """Each cell's number or NaN, and whether it is a word."""
        if len(cells) > _MANY_CELLS and (text := _as_lines(cells)).isascii():
            if not self._not_a_word.search(text.replace(" ", "").lower()):
                return np.full(len(cells), np.nan), np.ones(len(cells), bool)
            if all(map(str.isdigit, cells)):
                return self.without_codes(np.array(cells, float)), np.zeros(len(cells), bool)
        # Labels repeat, and are the slowest cells to judge.
        known = {cell: self._number(cell) for cell in set(cells)}
        values = [known[cell] for cell in cells]
        words = np.array([value is None for value in values], bool)
        return self.without_codes(np.array(values, float)), words

    def without_codes(self, numbers: Floats) -> Floats:
        """Make NaN, in place, of the numbers that the user declared missing, such as -999."""
        for code in self.missing:
            if (value := Notation(self.decimal)._number(code)) is not None:
                numbers[numbers == value] = np.nan
        return numbers

    def _number(self, cell: str) -> float | None:
        text = plain_signs(cell.strip(_PADDING))
        if self._pattern.fullmatch(text) and not (self.doubtful and TWO_READINGS.fullmatch(text)):
            return float(text.replace(self.thousands or "_", "").replace(",", "."))
        if self._missing_words.fullmatch(text.casefold().replace(" ", "")):
            return math.nan
        if _INFINITY.fullmatch(text):
            return -math.inf if text.startswith("-") else math.inf
        return None

    @cached_property
    def _missing_words(self) -> re.Pattern[str]:
        words = (word.casefold().replace(" ", "") for word in (*MISSING, *self.missing))
        # Stars alone are what some instruments print for a value out of range.
        return re.compile("|".join((wildcard if w.strip("*") else re.escape)(w) for w in words))

    @cached_property
    def _not_a_word(self) -> re.Pattern[str]:
        """Finds, among cells on lines of their own, any that may be a number or missing."""
        kinds = rf"[-+\d.,'e]*+|{_INFINITY.pattern}|{self._missing_words.pattern}"
        return re.compile(rf"\n(?:{kinds})\n")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        mark, whole = re.escape(self.decimal), r"\d+"
        if self.thousands:
            whole += rf"|[1-9]\d{{0,2}}(?:{re.escape(self.thousands)}\d{{3}})+"
        return re.compile(rf"[-+]?(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?")
