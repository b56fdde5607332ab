"""A figure's text: ticks, axis labels, legends, and names beside points. Lengths are in points."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import Bbox, offset_copy

from plsflow.report import wording
from plsflow.report.figures.chart import Ruler
from plsflow.report.figures.marks import Mark, Points
from plsflow.report.figures.palette import GREY, Scale

SIZE = 8.5
_SMALL = 7.5
_TICK = 3
_MOST_NAMES = 30


def _fitted(text: str, most: int) -> str:
    return wording.shortened(wording.printable(str(text)), most)


def _length(text: str, size: float = SIZE) -> float:
    """A generous guess. Measuring is slow, and the browser's font is not ours anyway."""
    return size * (0.62 * wording.width(text) + 0.1 * sum(map(str.isupper, text)))


def _write(
    axes: Axes, text: str, at: Any, frame: Any, shift: tuple[float, float], **look: Any
) -> None:
    moved = offset_copy(frame, axes.figure, *shift, units="points")  # type: ignore[arg-type]
    axes.add_artist(Text(*at, text, transform=moved, clip_on=False, **look))


def _ticks(ruler: Ruler, ends: tuple[float, float]) -> dict[float, str]:
    if ruler.names is not None:
        return {place: _fitted(name, 26) for place, name in ruler.names.items()}
    low, high = sorted(ends)
    if ruler.log and high > 4 * low:
        locator: Any = LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=7)
    else:
        locator = MaxNLocator(
            6, steps=[1, 2, 5, 10], integer=ruler.whole, min_n_ticks=1 if ruler.whole else 3
        )
    places = [place for place in locator.tick_values(low, high) if low <= place <= high]
    spec = "z.12g" if max(-low, high) < 1e7 or high - low < 1e-3 * abs(high) else "z.4g"
    return {place: format(place, spec).replace("-", "\N{MINUS SIGN}") for place in places}


def rule(axes: Axes, x: Ruler, y: Ruler) -> tuple[float, float]:
    """Draw both axes, and return the margins that they need at the left and below.

    matplotlib's own ticks are five artists each, and took most of a figure's time.
    """
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    across, up = _ticks(x, axes.get_xlim()), _ticks(y, axes.get_ylim())
    below, beside = axes.get_xaxis_transform(), axes.get_yaxis_transform()
    look: dict[str, Any] = {"ls": "none", "c": GREY, "ms": _TICK, "mew": 0.8, "clip_on": False}
    axes.plot(list(across), [0] * len(across), marker=3, transform=below, **look)
    axes.plot([0] * len(up), list(up), marker=0, transform=beside, **look)

    longest = max(map(_length, across.values()), default=0)
    slanted = longest * len(across) > 290
    stance = (
        {"ha": "right", "rotation": 40, "rotation_mode": "anchor"} if slanted else {"ha": "center"}
    )
    for place, text in across.items():
        _write(axes, text, (place, 0), below, (0, -13 + 2 * slanted), **stance)
    for place, text in up.items():
        _write(axes, text, (0, place), beside, (-6, -3), ha="right")
    left = 10 + max(map(_length, up.values()), default=0) + 16 * bool(y.label)
    left = max(left, 44, 0.7 * longest * slanted)
    bottom = 36 + 0.62 * longest * slanted
    frame = axes.transAxes
    _write(axes, _fitted(x.label, 56), (0.5, 0), frame, (0, 7 - bottom), ha="center")
    upright = {"ha": "center", "rotation": 90, "rotation_mode": "anchor"}
    _write(axes, _fitted(y.label, 46), (0, 0.5), frame, (11 - left, 0), **upright)
    return left, bottom


def legend(figure: Figure, keys: Sequence[tuple[Artist, str]], left: float) -> float:
    """In rows above the plot, where it covers nothing. Return the margin that it needs."""
    if not keys:
        return 10
    labels = [_fitted(label, 32) for _, label in keys]
    room = figure.bbox.width - left

    def fits(count: int) -> bool:
        columns = np.array_split([_length(label, _SMALL) + 20 for label in labels], count)
        return bool(sum(column.max() for column in columns) <= room)

    columns = max(filter(fits, range(1, len(labels) + 1)), default=1)
    figure.legend(
        [key for key, _ in keys],
        labels,
        loc="upper left",
        bbox_to_anchor=(left / figure.bbox.width, 1),
        ncols=columns,
        fontsize=_SMALL,
        frameon=False,
        borderaxespad=0,
        handlelength=1.5,
        handletextpad=0.4,
        columnspacing=1,
    )
    return 10 + 11.5 * -(-len(labels) // columns)


def colour_key(axes: Axes, scale: Scale) -> float:
    """A strip at the right of the plot. Return the margin that it needs."""
    frame, shades = axes.transAxes, scale.shades / 255
    edges = np.linspace(0.08, 0.92, len(shades) + 1)
    strip = np.stack(
        [np.column_stack([[1.05] * 2, pair]) for pair in zip(edges, edges[1:] + 0.002)]
    )
    lines = LineCollection(strip, colors=shades, linewidths=8, transform=frame, clip_on=False)
    axes.add_collection(lines, autolim=False)
    for value, height, shift in ((scale.low, 0.08, -10), (scale.high, 0.92, 5)):
        text = wording.number(value).replace("-", "\N{MINUS SIGN}")
        _write(axes, text, (1.05, height), frame, (-5, shift), size=_SMALL)
    upright = {"ha": "center", "rotation": 90, "rotation_mode": "anchor", "size": _SMALL}
    _write(axes, _fitted(scale.title, 38), (1.05, 0.5), frame, (15, 0), **upright)
    return 18 + max(
        20, _length(wording.number(scale.low), _SMALL), _length(wording.number(scale.high), _SMALL)
    )


def write_names(axes: Axes, marks: Sequence[Mark]) -> None:
    """Each name goes at the first corner of its point where it covers no other name."""
    named = [mark for mark in reversed(marks) if isinstance(mark, Points) and mark.written]
    wanted = [(mark, target) for mark in named for target in list(mark.targets())[: mark.written]]
    wanted = wanted[:_MOST_NAMES]
    spots = [axes.transData.transform(target[:2]) for _, target in wanted]
    taken, room = [Bbox([spot - 1.5, spot + 1.5]) for spot in spots], axes.bbox.padded(8, 4)
    for (mark, (x, y, name)), spot in zip(wanted, spots, strict=True):
        text = _fitted(name, 18)
        length = _length(text, _SMALL)
        for rise, side in product((-2.5, 3.5, -9), (1, -1)):
            corner = spot + np.array([4 if side > 0 else -4 - length, rise])
            box = Bbox.from_bounds(*corner - (0, 1), length, _SMALL)
            if (
                room.contains(*box.min)
                and room.contains(*box.max)
                and not box.count_overlaps(taken)
            ):
                taken.append(box)
                look = {"ha": "left" if side > 0 else "right", "size": _SMALL, "zorder": 4}
                _write(axes, text, (x, y), axes.transData, (4 * side, rise), **look)
                break


@cache
def _font_with(character: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name):
        usable = not entry.name.startswith("Last Resort") and Path(entry.fname).exists()
        if usable and font_manager.get_font(entry.fname).get_char_index(ord(character)):
            return str(entry.name)
    return None


def use_installed_fonts(figure: Figure) -> None:
    """PDF and PNG carry their own glyphs, so scripts that the usual font lacks need another."""
    usual = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    for text in figure.findobj(Text):
        lacking = [c for c in text.get_text() if not usual.get_char_index(ord(c))]
        if others := sorted(set(filter(None, map(_font_with, lacking)))):
            text.set_fontfamily(["DejaVu Sans", *others])
