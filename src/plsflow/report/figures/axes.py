"""A chart's two axes: their ends, ticks and labels."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from plsflow.report.figures.canvas import Canvas, Plot, Reach
from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.lettering import fitted, length, signed
from plsflow.report.figures.marks import Bars
from plsflow.report.figures.palette import GREY

_MARGIN = 0.05
_SLANT = 40
_USUAL_WIDTH = 290


def _reach(ruler: Ruler, extents: list[ArrayLike], from_zero: bool) -> Reach:
    """A margin beyond the values, except at the foot of bars."""
    if ruler.span:
        return Reach(*ruler.span, ruler.log)
    values = np.concatenate([np.ravel(extent) for extent in extents]).astype(float)
    values = np.log(values[values > 0]) if ruler.log else values
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    margin = _MARGIN * (high - low if high - low > 1e-12 * abs(high) else abs(high) or 1)
    ends = np.array([0 if from_zero and low == 0 else low - margin, high + margin])
    first, last = np.exp(ends) if ruler.log else ends
    return Reach(first, last, ruler.log)


def _ticks(ruler: Ruler, reach: Reach) -> dict[float, str]:
    if ruler.names is not None:
        return {place: fitted(name, 26) for place, name in ruler.names.items()}
    low, high = sorted([reach.first, reach.last])
    if ruler.log and high > 4 * low:
        subs = (1, 2, 5) if high < 300 * low else (1,)
        places = LogLocator(subs=subs, numticks=8).tick_values(low, high)
    else:
        fewest = 1 if ruler.whole else 3
        locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=ruler.whole, min_n_ticks=fewest)
        places = locator.tick_values(low, high)
    spec = "z.12g" if max(-low, high) < 1e7 or high - low < 1e-3 * abs(high) else "z.4g"
    return {place: signed(format(place, spec)) for place in places if low <= place <= high}


@dataclass(frozen=True)
class Axis:
    label: str
    reach: Reach
    ticks: dict[float, str]

    @property
    def longest(self) -> float:
        return max(map(length, self.ticks.values()), default=0)


class Axes:
    """`left` and `bottom` are the margins that the lettering needs."""

    def __init__(self, chart: Chart) -> None:
        extents = [mark.extent() for mark in chart.marks]
        feet = {int(mark.upright) for mark in chart.marks if isinstance(mark, Bars)}

        def axis(ruler: Ruler, side: int) -> Axis:
            reach = _reach(ruler, [extent[side] for extent in extents], side in feet)
            return Axis(ruler.label, reach, _ticks(ruler, reach))

        self.x, self.y = axis(chart.x, 0), axis(chart.y, 1)
        self.slanted = self.x.longest * len(self.x.ticks) > _USUAL_WIDTH
        overhang = self.x.longest * self.slanted
        self.left = max(44, 10 + self.y.longest + 16 * bool(self.y.label), 0.7 * overhang)
        self.bottom = 36 + 0.62 * overhang

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        left, bottom, right, top = plot.box.extents
        across = plot.place(list(self.x.ticks), plot.y.first)[:, 0]
        up = plot.place(plot.x.first, list(self.y.ticks))[:, 1]
        gap = (np.nan, np.nan)
        strokes = [(left, top), (left, bottom), (right, bottom)]
        for x, text in zip(across, self.x.ticks.values(), strict=True):
            strokes += [gap, (x, bottom), (x, bottom - 3)]
            if self.slanted:
                canvas.write(text, x + 2, bottom - 11, ha="right", rotation=_SLANT)
            else:
                canvas.write(text, x, bottom - 13, ha="center")
        for y, text in zip(up, self.y.ticks.values(), strict=True):
            strokes += [gap, (left, y), (left - 3, y)]
            canvas.write(text, left - 6, y - 3, ha="right")
        canvas.line(strokes, color=GREY, linewidth=0.8)
        canvas.write(fitted(self.x.label, 56), (left + right) / 2, 7, ha="center")
        canvas.write(fitted(self.y.label, 46), 11, (bottom + top) / 2, ha="center", rotation=90)
