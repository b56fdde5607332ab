"""Colours that stay distinct with every common kind of colour blindness."""

from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from plsflow.report.results import Values

# Okabe and Ito's palette, without its yellow, which vanishes on white.
BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
INK, GREY, PALE = "#1d252c", "#7a858f", "#c9d0d6"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK)
MARKERS = "o^sDvPX"

_SHADES = 13


def series(place: int) -> str:
    return SERIES[place % len(SERIES)]


@dataclass(frozen=True)
class Scale:
    """Numbers as colours. A signed scale has white at zero."""

    title: str
    low: float
    high: float
    signed: bool = False

    @classmethod
    def of(cls, title: str, values: Values, signed: bool = False) -> "Scale":
        known = values[np.isfinite(values)]
        low, high = (known.min(), known.max()) if known.size else (0, 0)
        reach = max(-low, high)
        return cls(title, -reach, reach, True) if signed else cls(title, low, high)

    @property
    def shades(self) -> Values:
        """RGBA bytes from low to high. Viridis stops short of its palest yellow."""
        name, top = ("RdBu_r", 1) if self.signed else ("viridis", 0.92)
        return colormaps[name](np.linspace(0, top, _SHADES), bytes=True)

    def pixels(self, values: Values) -> Values:
        """RGBA bytes, grey for a missing value."""
        pixels: Values = np.vstack([self.shades, [201, 208, 214, 255]])[self._steps(values)]
        return pixels.astype(np.uint8)

    def colours(self, values: Values) -> Values:
        names: Values = np.array([*(to_hex(shade / 255) for shade in self.shades), PALE])
        return np.asarray(names[self._steps(values)])

    def _steps(self, values: Values) -> Values:
        span = self.high - self.low
        share = (values - self.low) / span if span else values * 0 + 0.5
        return np.asarray(np.nan_to_num(np.rint(share.clip(0, 1) * (_SHADES - 1)), nan=-1), int)
