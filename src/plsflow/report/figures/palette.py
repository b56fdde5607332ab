"""Colours that stay distinct with every common kind of colour blindness."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer, ColorizingArtist
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from plsflow.report.figures.lettering import fitted, tick_text
from plsflow.report.values import Values

# Okabe and Ito's palette, without its yellow, which vanishes on white.
BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
PINK, SKY, RED = "#cc79a7", "#56b4e9", "#d55e00"
INK, GREY, PALE = "#1d252c", "#7a858f", "#c9d0d6"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK)
MARKERS = "o^sDvPX"

_SHADES = 13


def series(place: int) -> str:
    return SERIES[place % len(SERIES)]


def colour_scale(ax: Axes, title: str, values: Values, signed: bool = False) -> Colorizer:
    """Numbers as colours, with a bar beside the axes. A signed scale has white at zero."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 0)
    if signed:
        low, high = min(low, -high), max(high, -low)
    # Viridis stops short of its palest yellow.
    name, top = ("RdBu_r", 1) if signed else ("viridis", 0.92)
    shades = ListedColormap(colormaps[name](np.linspace(0, top, _SHADES)))
    scale = Colorizer(shades.with_extremes(bad=PALE), Normalize(low, high))
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10])
    bar = ax.figure.colorbar(
        ColorizingArtist(scale), ax=ax, fraction=0.04, pad=0.03, aspect=24, ticks=ticks
    )
    bar.ax.yaxis.set_major_formatter(tick_text)
    bar.ax.tick_params(labelsize="small", length=2)
    bar.ax.spines[:].set_visible(False)
    bar.set_label(fitted(title, 42), size="small", parse_math=False)
    return scale
