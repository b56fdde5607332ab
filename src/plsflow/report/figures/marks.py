"""The things that a chart can show, and how each is drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from plsflow.report.figures.palette import BLUE, GREY, INK, Scale
from plsflow.report.results import Values
from plsflow.report.wording import number


@dataclass(frozen=True, kw_only=True)
class Mark:
    """`label` goes in the legend."""

    label: str = ""

    def draw(self, axes: Axes) -> Artist | None:
        """Add to the axes, and return what stands for this in the legend."""
        raise NotImplementedError

    def targets(self) -> Iterable[tuple[float, float, str]]:
        """The places that answer to the pointer, and what each says."""
        return ()


@dataclass(frozen=True)
class Points(Mark):
    """The first `written` of the names are printed beside their points, where there is room."""

    x: Values
    y: Values
    names: Sequence[str] | Values = ()
    colour: str | Values = BLUE
    marker: str = "o"
    size: float = 4
    hollow: bool = False
    written: int = 0

    def draw(self, axes: Axes) -> Artist:
        colours = np.broadcast_to(self.colour, len(self.x))
        for colour in np.unique(colours):
            own = colours == colour
            axes.add_line(self._dots(self.x[own], self.y[own], str(colour))).set_clip_on(False)
        return self._dots([], [], self.colour if isinstance(self.colour, str) else GREY)

    def _dots(self, x: Any, y: Any, colour: str) -> Line2D:
        look: dict[str, Any] = (
            {"mfc": "none", "mew": 1.2} if self.hollow else {"mew": 0, "alpha": 0.8}
        )
        return Line2D(x, y, ls="none", marker=self.marker, ms=self.size, c=colour, zorder=3, **look)

    def targets(self) -> Iterable[tuple[float, float, str]]:
        return zip(self.x, self.y, self.names, strict=False)


@dataclass(frozen=True)
class Line(Mark):
    """NaN breaks the line."""

    x: Values
    y: Values
    colour: str = BLUE
    width: float = 1.3
    style: str = "-"
    marker: str = ""
    names: Sequence[str] | Values = ()

    def draw(self, axes: Axes) -> Artist:
        look: dict[str, Any] = {"lw": self.width, "ls": self.style, "marker": self.marker, "ms": 3}
        return axes.add_line(Line2D(self.x, self.y, color=self.colour, **look))

    def targets(self) -> Iterable[tuple[float, float, str]]:
        return zip(self.x, self.y, self.names, strict=False)


@dataclass(frozen=True)
class Band(Mark):
    x: Values
    lower: Values
    upper: Values
    colour: str = BLUE

    def draw(self, axes: Axes) -> Artist:
        return axes.fill_between(self.x, self.lower, self.upper, fc=self.colour, alpha=0.22, lw=0)


@dataclass(frozen=True)
class Guide(Mark):
    """A line across the whole plot: upright at `x`, level at `y`, or with neither the diagonal."""

    x: float | None = None
    y: float | None = None
    colour: str = GREY
    style: str = "-"
    width: float = 0.8

    def draw(self, axes: Axes) -> Artist:
        look: dict[str, Any] = {"c": self.colour, "ls": self.style, "lw": self.width, "zorder": 1.5}
        if self.x is not None:
            return axes.axvline(self.x, **look)
        if self.y is not None:
            return axes.axhline(self.y, **look)
        return axes.add_artist(Line2D([0, 1], [0, 1], transform=axes.transAxes, **look))


@dataclass(frozen=True)
class Bars(Mark):
    """From zero to each value: lying in rows, or upright."""

    positions: Values
    values: Values
    names: Sequence[str] | Values = ()
    upright: bool = False
    thickness: float = 0.7
    colour: str = BLUE

    def draw(self, axes: Axes) -> Artist:
        along = self.positions[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * self.thickness
        across = np.nan_to_num(self.values)[:, None] * np.array([0, 1, 1, 0])
        corners = np.stack([along, across] if self.upright else [across, along], axis=-1)
        # One path is much quicker to draw than a rectangle for each bar.
        bars = PathPatch(Path.make_compound_path_from_polys(corners), fc=self.colour, lw=0)
        (bars.sticky_edges.y if self.upright else bars.sticky_edges.x).append(0)  # type: ignore[union-attr]
        axes.update_datalim(corners.reshape(-1, 2))
        return axes.add_artist(bars)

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
    """A map of values (row, column), and optionally each cell's name."""

    values: Values
    scale: Scale
    names: Values | None = None

    def draw(self, axes: Axes) -> None:
        axes.imshow(self.scale.pixels(self.values), interpolation="none", aspect="auto")

    def targets(self) -> Iterable[tuple[float, float, str]]:
        if self.names is not None:
            for row, column in np.argwhere(np.isfinite(self.values)):
                yield column, row, f"{self.names[row, column]}: {number(self.values[row, column])}"
