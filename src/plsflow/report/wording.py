"""Numbers and names as a reader wants them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plsflow.preprocessing.chain import Chain

ABSENT = "\N{EN DASH}"
# Messages put options between backticks, and users' names between quotation marks.
_QUOTED_OR_CODE = re.compile(r'("[^"]*")|`((?:"[^"]*"|[^`"])+)`')

_STEPS = {
    "savgol": "Savitzky-Golay filtering",
    "snv": "SNV",
    "snv_or_zero": "SNV",
    "msc": "MSC",
    "emsc": "extended MSC",
    "autoscale": "autoscaling",
    "pareto": "Pareto scaling",
    "block_scale": "block scaling",
    "impute": "imputation",
    "interpolate": "interpolation of gaps",
    "log": "a logarithm",
    "floored_log": "a logarithm",
    "pqn": "probabilistic quotient normalisation",
    "absorbance": "conversion to absorbance",
    "normalise": "normalisation",
    "detrend": "detrending",
    "baseline": "baseline removal",
    "crop": "cropping",
    "resample": "resampling",
    "select_intervals": "interval selection",
    "select_vip": "selection by VIP",
    "select_ratio": "selection by selectivity ratio",
    "select_jackknife": "selection by jackknife",
    "select_backward": "backward elimination",
}


def number(value: float | None, digits: int = 3) -> str:
    """To so many significant digits, with an exponent only for the very large and small."""
    if value is None or not math.isfinite(value):
        return ABSENT
    if value == 0:
        return "0"
    rounded = f"{value:.{digits - 1}e}"
    power = int(rounded.partition("e")[2])
    return f"{value:,.{max(digits - 1 - power, 0)}f}" if -5 < power < 6 else rounded


def fraction(value: float | None) -> str:
    """An R2 or the like, with a fourth decimal where three would round it to 1."""
    if value is None or not -10 < value < 10:
        return number(value)
    return f"{value:z.{4 if 0.999 < value < 0.99995 else 3}f}"


def percent(share: float | None) -> str:
    return ABSENT if share is None or not math.isfinite(share) else f"{share:z.1%}"


def p_value(p: float | None) -> str:
    return ABSENT if p is None or math.isnan(p) else f"{p:.2g}"


def amount(value: float | None, units: str | None) -> str:
    shown = number(value)
    return f"{shown} {units}" if units and shown != ABSENT else shown


def titled(quantity: str, units: str) -> str:
    return f"{quantity} ({units})" if units else quantity


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def steps_in_words(chain: Chain) -> str:
    """As in "detrending (order 2) and SNV"."""
    shown = (step.shown() for step in chain.steps)
    return listed([titled(_STEPS.get(name, name), settings) for name, settings in shown])


def code_apart(message: str) -> list[tuple[str, bool]]:
    """A message in parts, each with whether it is code."""
    parts = enumerate(_QUOTED_OR_CODE.split(message))
    return [(part, place % 3 == 2) for place, part in parts if part]


def printable(text: str) -> str:
    """Control characters would steer a terminal, and are not allowed in SVG."""
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)


def width(text: str) -> int:
    """In the cells of a terminal."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def shortened(text: str, most: int) -> str:
    """With the middle left out, since names often differ only at their ends."""
    if width(text) <= most:
        return text
    half = most * len(text) // width(text) // 2
    return f"{text[:half]}…{text[1 - half :]}"
