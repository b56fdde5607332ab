"""Legends, colour keys, and names beside points. Lengths are in points."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.transforms import Bbox

from plsflow.report import wording
from plsflow.report.figures.canvas import Canvas, Plot
from plsflow.report.figures.marks import KEY_WIDTH, Mark, Points
from plsflow.report.figures.palette import Scale

SIZE = 8.5
_SMALL = 7.5
_LEGEND_ROW = 11.5
_MOST_NAMES = 36


def fitted(text: str, most: int) -> str:
    return wording.shortened(wording.printable(str(text)), most)


def signed(number: str) -> str:
    return number.replace("-", "\N{MINUS SIGN}")


def length(text: str, size: float = SIZE) -> float:
    """A generous guess. Measuring is slow, and the browser's font is not ours anyway."""
    return size * (0.6 * wording.width(text) + 0.12 * sum(c.isupper() or c in "mw%@" for c in text))


class Legend:
    """In rows above the plot, where it covers nothing. `height` is the margin that it needs."""

    def __init__(self, marks: Sequence[Mark], room: float) -> None:
        self._entries, x, row = [], 0.0, 0
        for mark in marks:
            if label := fitted(mark.label, 36):
                needed = KEY_WIDTH + 3 + length(label, _SMALL)
                if x and x + needed > room:
                    x, row = 0, row + 1
                self._entries.append((mark, label, x, row))
                x += needed + 6
        self.height = 10 + _LEGEND_ROW * (row + bool(self._entries))

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        for mark, label, x, row in self._entries:
            at = np.array([plot.box.x0 + x, plot.box.y1 + self.height - 9 - row * _LEGEND_ROW])
            mark.draw_key(canvas, at)
            canvas.write(label, at[0] + KEY_WIDTH + 3, at[1] - 2.7, size=_SMALL)


class ColourKey:
    """A strip at the right of the plot. `width` is the margin that it needs."""

    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self._ends = [
            signed(f"{end:z.{4 if abs(end) >= 1000 else 3}g}") for end in (scale.low, scale.high)
        ]
        self.width = 14 + max(22, *(length(end, _SMALL) for end in self._ends))

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        left, bottom, top = plot.box.x1 + 12, plot.box.y0 + 12, plot.box.y1 - 12
        shades = self._scale.shades
        for colour, edge in zip(
            shades, np.linspace(bottom, top, len(shades), endpoint=False), strict=True
        ):
            # Each shade runs on under the next, so that no seam shows between them.
            corners = [(left, edge), (left + 8, edge), (left + 8, top), (left, top)]
            canvas.fill([corners], facecolor=colour / 255)
        canvas.write(self._ends[0], left - 1, bottom - 10, size=_SMALL)
        canvas.write(self._ends[1], left - 1, top + 4, size=_SMALL)
        title = fitted(self._scale.title, 38)
        canvas.write(title, left + 18, (bottom + top) / 2, size=_SMALL, ha="center", rotation=90)


def write_names(canvas: Canvas, plot: Plot, marks: Sequence[Mark]) -> None:
    """A name goes beside its point where it covers no other name or point, or else is left out."""
    clouds = [mark for mark in reversed(marks) if isinstance(mark, Points)]
    wanted = [
        target for mark in clouds if mark.written for target in list(mark.targets())[: mark.written]
    ]
    if not wanted:
        return
    dots = np.vstack([plot.place(mark.x, mark.y) for mark in clouds])
    taken = np.hstack([dots - 1.5, dots + 1.5])
    room = Bbox.from_extents(*plot.box.extents + np.array([0, 0, 9, 4]))
    for x, y, name in wanted[:_MOST_NAMES]:
        text, spot = fitted(name, 18), plot.place(x, y)
        size = np.array([length(text, _SMALL), _SMALL])
        for rise, side in product((-2.5, 3.5, -9), (1, -1)):
            anchor = spot + np.array([5 * side, rise])
            low = anchor - (size[0] * (side < 0), 1)
            high = low + size
            covers = ((taken[:, :2] < high) & (taken[:, 2:] > low)).all(axis=1).any()
            if not covers and (low > room.p0).all() and (high < room.p1).all():
                taken = np.vstack([taken, [*low, *high]])
                canvas.write(
                    text, anchor[0], anchor[1], size=_SMALL, ha="left" if side > 0 else "right"
                )
                break
