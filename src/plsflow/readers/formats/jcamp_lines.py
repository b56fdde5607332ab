"""The lines of a JCAMP-DX table of evenly spaced points, plain or compressed."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from plsflow.readers.notation import Floats

NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[Ee][-+]?\d++)?"
_PLAIN = re.compile(rf"{NUMBER}|\?")
_PLAIN_LINE = re.compile(rf"(?:[\s,;]*+(?>{_PLAIN.pattern})){{2,}}+[\s,;]*")
# In compressed lines E is a digit, so only an X can have an exponent, and only with a sign.
_X = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[Ee][-+]\d+)?)")
_TOKEN = re.compile(r"([^\s,;\d.]|(?=[\d.]))([\d.]*)")

# A letter stands for a number's sign and first digit, and says what kind of number it is.
_VALUES = {letter: str(digit) for digit, letter in enumerate("ihgfedcba@ABCDEFGHI", -9)}
_VALUES |= {"+": "+", "-": "-", "": "", "?": "nan"}
_DIFFERENCES = {letter: str(digit) for digit, letter in enumerate("rqponmlkj%JKLMNOPQR", -9)}
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}

Line = tuple[int, str]
"""A line's number in the file, and its text."""


@dataclass(frozen=True)
class Decoded:
    """Unscaled values. Each line also has its number, its X and the index of its first value."""

    values: Floats
    line_numbers: list[int]
    line_x: Floats
    line_starts: list[int]


def decode(lines: Sequence[Line], count: int) -> Decoded:
    """The values of a table that should have `count` points, checked from line to line."""
    plain = all(_PLAIN_LINE.fullmatch(text) for _, text in lines)
    values: list[float] = []
    numbers, line_x, starts, repeats_last = [], [], [], False
    for number, text in lines:
        try:
            if plain:
                (x, *own), ends_in_difference = plain_numbers(text), False
            else:
                x, own, ends_in_difference = _compressed(text, count - len(values) + 1)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        if len(values) == count and own == [0]:
            break  # Some writers close the table with a zero in place of the last check value.
        numbers.append(number)
        line_x.append(x)
        starts.append(len(values) - repeats_last)
        # After a difference, the next line starts with the last value again, as a check.
        if repeats_last and own and not math.isclose(check := own.pop(0), values[-1], abs_tol=1e-9):
            raise ValueError(
                f"line {number}: its check value is {check:g}, but the line before ends "
                f"with {values[-1]:g}"
            )
        values += own
        repeats_last = ends_in_difference
    return Decoded(np.array(values), numbers, np.array(line_x), starts)


def plain_numbers(text: str) -> list[float]:
    """The numbers of an uncompressed line. A question mark is a missing value."""
    if stray := _PLAIN.sub("", text).strip(" \t,;()"):
        raise ValueError(f'"{stray[:20]}" is not a number')
    return [math.nan if token == "?" else float(token) for token in _PLAIN.findall(text)]


def _compressed(text: str, room: int) -> tuple[float, list[float], bool]:
    """A line's X and its values, and whether the last was given as a difference."""
    if not (x := _X.match(text)):
        raise ValueError("it does not start with a position on the axis")
    values: list[float] = []
    difference = None
    for letter, digits in _TOKEN.findall(text, x.end()):
        if letter in _VALUES:
            values.append(float(_VALUES[letter] + digits))
            difference = None
        elif values and letter in _DIFFERENCES:
            difference = float(_DIFFERENCES[letter] + digits)
            values.append(values[-1] + difference)
        elif values and letter in _REPEATS:
            more = int(_REPEATS[letter] + digits) - 1
            if len(values) + more > room:
                raise ValueError("it has more points than NPOINTS allows")
            values += _continued(values[-1], difference or 0, more)
        else:
            raise ValueError(f'"{letter}{digits}" is not a value')
    return float(x[1]), values, difference is not None


def _continued(last: float, difference: float, count: int) -> Iterable[float]:
    return (last + difference * step for step in range(1, count + 1))
