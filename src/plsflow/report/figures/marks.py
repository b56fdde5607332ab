"""The things that a chart can show, and how each is drawn."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from plsflow.report.figures.canvas import Canvas, Plot
from plsflow.report.figures.palette import BLUE, GREY, INK, Scale
from plsflow.report.results import Values
from plsflow.report.wording import number

Names = Sequence[str] | Values

KEY_WIDTH = 12
_KEY_LINE = np.array([[0, 0], [KEY_WIDTH, 0]])
_KEY_SWATCH = np.array([[[0, -3], [KEY_WIDTH, -3], [KEY_WIDTH, 3], [0, 3]]])
_FAINT = 0.22


@dataclass(frozen=True, kw_only=True)
class Mark(ABC):
    """A mark with a `label` is in the legend."""

    label: str = ""

    @abstractmethod
    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        """The x and the y values that the axes must take in."""

    @abstractmethod
    def draw(self, canvas: Canvas, plot: Plot) -> None: ...

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        """What stands for this mark in the legend, from `at` rightwards."""
        raise NotImplementedError

    def targets(self) -> Iterable[tuple[float, float, str]]:
        """The places that answer to the pointer, and what each says."""
        return ()


@dataclass(frozen=True)
class _Series(Mark):
    x: Values
    y: Values
    names: Names = field(default=(), kw_only=True)

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.x, self.y

    def targets(self) -> Iterable[tuple[float, float, str]]:
        return zip(self.x, self.y, self.names, strict=False)


@dataclass(frozen=True)
class Points(_Series):
    """The first `written` of the names are printed beside their points, where there is room."""

    colour: str | Values = BLUE
    marker: str = "o"
    size: float = 4
    hollow: bool = False
    written: int = 0

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        places, colours = plot.place(self.x, self.y), np.broadcast_to(self.colour, len(self.x))
        for colour in np.unique(colours) if self.size else ():
            self._dots(canvas, places[colours == colour], str(colour))

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        colour = self.colour if isinstance(self.colour, str) else GREY
        self._dots(canvas, at + _KEY_LINE.mean(axis=0, keepdims=True), colour)

    def _dots(self, canvas: Canvas, places: Values, colour: str) -> None:
        # A triangle looks smaller than a circle of its width.
        size = self.size * (1.25 if self.marker in "^v" else 1)
        look: dict[str, Any] = (
            {"mfc": "none", "mew": 1.2} if self.hollow else {"mew": 0, "alpha": 0.8}
        )
        canvas.line(
            places, linestyle="none", marker=self.marker, markersize=size, color=colour, **look
        )


@dataclass(frozen=True)
class Line(_Series):
    """NaN breaks the line."""

    colour: str = BLUE
    width: float = 1.3
    style: str = "-"
    marker: str = ""

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        canvas.line(plot.place(self.x, self.y), plot.box.padded(2), **self._look())

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        places = at + np.linspace(_KEY_LINE[0], _KEY_LINE[1], 3)
        canvas.line(places, None, markevery=[1], **self._look() | {"linewidth": max(self.width, 1)})

    def _look(self) -> dict[str, Any]:
        stroke = {"color": self.colour, "linewidth": self.width, "linestyle": self.style}
        return stroke | {"marker": self.marker, "markersize": 3}


@dataclass(frozen=True)
class Band(Mark):
    x: Values
    lower: Values
    upper: Values
    colour: str = BLUE

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return self.x, [self.lower, self.upper]

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        lower, upper = plot.place(self.x, self.lower), plot.place(self.x, self.upper)
        known = np.isfinite(lower + upper).all(axis=1)
        for run in np.split(np.arange(len(known)), np.flatnonzero(~known)):
            if len(run := run[known[run]]) > 1:
                outline = np.vstack([lower[run], upper[run[::-1]]])
                canvas.fill([outline], plot.box, facecolor=self.colour, alpha=_FAINT)

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        canvas.fill(at + _KEY_SWATCH, facecolor=self.colour, alpha=_FAINT)


@dataclass(frozen=True)
class Guide(Mark):
    """A line across the whole plot: upright at `x`, level at `y`, or with neither the diagonal."""

    x: float | None = None
    y: float | None = None
    colour: str = GREY
    style: str = "-"
    width: float = 0.8

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        return [] if self.x is None else [self.x], [] if self.y is None else [self.y]

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        x = [plot.x.first, plot.x.last] if self.x is None else self.x
        y = [plot.y.first, plot.y.last] if self.y is None else self.y
        self._stroke(canvas, plot.place(x, y), plot.box.padded(1))

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        self._stroke(canvas, at + _KEY_LINE)

    def _stroke(self, canvas: Canvas, ends: Values, within: Bbox | None = None) -> None:
        canvas.line(ends, within, color=self.colour, linestyle=self.style, linewidth=self.width)


@dataclass(frozen=True)
class Bars(Mark):
    """From zero to each value: lying in rows, or upright."""

    positions: Values
    values: Values
    names: Names = ()
    upright: bool = False
    thickness: float = 0.7
    colour: str = BLUE

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        """The corners of the bars."""
        along = self.positions[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * self.thickness
        across = np.nan_to_num(self.values)[:, None] * np.array([0, 1, 1, 0])
        return (along, across) if self.upright else (across, along)

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        canvas.fill(plot.place(*self.extent()), facecolor=self.colour)

    def draw_key(self, canvas: Canvas, at: Values) -> None:
        canvas.fill(at + _KEY_SWATCH, facecolor=self.colour)

    def targets(self) -> Iterable[tuple[float, float, str]]:
        for position, value, name in zip(self.positions, self.values, self.names, strict=False):
            for reach in (value / 2, value):
                x, y = (position, reach) if self.upright else (reach, position)
                yield x, y, f"{name}: {number(value)}"


def whiskers(lower: Values, upper: Values, label: str) -> Line:
    """An interval on each row of lying bars."""
    x = np.column_stack([lower, upper, np.full(len(lower), np.nan)]).ravel()
    return Line(x, np.repeat(np.arange(len(lower)), 3), INK, 1, label=label)


@dataclass(frozen=True)
class Cells(Mark):
    """A map of values (row, column) that fills the plot, and optionally each cell's name."""

    values: Values
    scale: Scale
    names: Values | None = None

    def extent(self) -> tuple[ArrayLike, ArrayLike]:
        rows, columns = self.values.shape
        return [-0.5, columns - 0.5], [-0.5, rows - 0.5]

    def draw(self, canvas: Canvas, plot: Plot) -> None:
        canvas.image(self.scale.pixels(self.values), plot.box)

    def targets(self) -> Iterable[tuple[float, float, str]]:
        if self.names is not None:
            for row, column in np.argwhere(np.isfinite(self.values)):
                yield column, row, f"{self.names[row, column]}: {number(self.values[row, column])}"
