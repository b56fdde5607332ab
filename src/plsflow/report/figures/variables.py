"""A value for each variable: a line along a spectrum, a map of time courses, or sorted bars."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.report.figures.lettering import finish, hover, name_columns, name_rows
from plsflow.report.figures.palette import BLUE, GREY, INK, SKY, colour_scale
from plsflow.report.values import Values, as_text, largest
from plsflow.report.variable_names import Pooling, VariableNames
from plsflow.report.view import View
from plsflow.report.wording import number, titled

MOST_ROWS = 30
_LARGEST = 20
_BUCKETS = 300
_MOST_NAMED_IN_BLOCKS = 60
_MOST_CELLS = 3000


@dataclass(frozen=True)
class Profile:
    """A `quantity` for each variable, with any interval (lower, upper) or threshold to judge it.

    `pooling` makes one value of a factor's levels. Without it, they are drawn side by side.
    """

    title: str
    caption: str
    quantity: str
    values: Values
    threshold: float | None = None
    interval: tuple[Values, Values] | None = None
    interval_label: str = ""
    axis: Axis | None = None
    pooling: Pooling | None = None


class Layout:
    """How the variables are arranged: by default, those after the recipe."""

    def __init__(self, view: View, axis: Axis | None = None) -> None:
        self.axis, self._options = axis or view.space.axis, view.options
        self.labels, extras = self.axis.labels, self.axis.extras
        self.names = VariableNames(self.axis, view.results.data.variable_facts)
        self.timed = "signal" in extras and bool(np.all(extras["signal"] != ""))
        on_axis = view.results.data.spectral and len(self.labels) > 2
        self.spectral = on_axis and ordered_numbers(self.labels) is not None
        long_blocks = "block" in extras and len(self.labels) > _MOST_NAMED_IN_BLOCKS
        self.in_blocks = long_blocks and not self.spectral and not self.timed
        self.continuous = self.spectral or self.in_blocks

    @cached_property
    def positions(self) -> Values:
        if self.spectral:
            return self.axis.positions
        # Every block gets the same width, or a small one would vanish beside a spectrum.
        sizes = [block.stop - block.start for block in self.stretches]
        return np.concatenate(
            [k + 0.9 * ((np.arange(n) + 0.5) / n - 0.5) for k, n in enumerate(sizes)]
        )

    @cached_property
    def stretches(self) -> list[slice]:
        if self.spectral:
            return self.axis.ranges
        blocks = self.axis.extras["block"]
        starts = [0, *np.flatnonzero(blocks[1:] != blocks[:-1]) + 1]
        return list(map(slice, starts, [*starts[1:], len(blocks)], strict=True))

    @property
    def label(self) -> str:
        if self.in_blocks:
            return "Variables, by block"
        return self._options.axis_label or titled("Spectral axis", self.axis.units)

    def span(self, ax: Axes) -> str:
        """Lay the variables along the x axis, and return its label."""
        if self.in_blocks:
            name_columns(ax, [self.axis.extras["block"][block.start] for block in self.stretches])
        else:
            ax.set_xlim(self.positions[0], self.positions[-1])
        return self.label

    def drawn(self, values: Values) -> tuple[Values, Values]:
        """Positions and the indices to draw, with a break after each stretch.

        A long line keeps the lowest and highest point of each short run, so no peak is lost.
        """
        run, pieces = -(-len(values) // _BUCKETS), []
        for stretch in self.stretches:
            index = np.arange(stretch.start, stretch.stop)
            if run > 2 and len(index) > 2 * run:
                runs = np.pad(index, (0, -len(index) % run), "edge").reshape(-1, run)
                own, each = np.nan_to_num(values[runs]), np.arange(len(runs))
                index = np.unique([runs[each, own.argmin(axis=1)], runs[each, own.argmax(axis=1)]])
            pieces += [index, np.array([-1])]
        index = np.concatenate(pieces[:-1])
        return np.where(index < 0, np.nan, self.positions[index]), index

    def line(self, ax: Axes, values: Values, colour: str = BLUE, label: str = "") -> Line2D:
        x, index = self.drawn(values)
        y, names = values[index], self.names.full(index)
        hover(ax, x, y, map(_valued, names, y, strict=True))
        marker = "." if min(s.stop - s.start for s in self.stretches) < 10 else ""
        width = 1.3 if len(x) < 300 else 0.8
        return ax.plot(x, y, color=colour, lw=width, marker=marker, ms=3, label=label)[0]


def _valued(name: str, value: float) -> str:
    return f"{name}: {number(value)}"


def bars(
    ax: Axes, places: Values, values: Values, names: Any, colour: str, upright: bool = False
) -> Patch:
    """Lying in rows, or upright. Returns their legend key."""
    (ax.bar if upright else ax.barh)(places, np.nan_to_num(values), 0.7, color=colour, lw=0)
    for reach in (values / 2, values):
        x, y = (places, reach) if upright else (reach, places)
        hover(ax, x, y, map(_valued, names, values, strict=True))
    return Patch(color=colour, lw=0)


def by_variable(view: View, profile: Profile, ax: Axes) -> Axes:
    layout = Layout(view, profile.axis)
    if layout.timed:
        return _as_map(layout, profile, view.options.axis_label or "Time", ax)
    signed = np.any(profile.values < 0)
    threshold, style = (0, "-") if signed else (profile.threshold, "--")
    if threshold is not None:
        guide = ax.axhline if layout.continuous else ax.axvline
        guide(threshold, color=GREY, ls=style, lw=0.8)
    return (_as_line if layout.continuous else _as_bars)(layout, profile, ax)


def _as_line(layout: Layout, profile: Profile, ax: Axes) -> Axes:
    keys: list[Artist] = []
    if profile.interval:
        lower, upper = profile.interval
        x, index = layout.drawn(np.maximum(upper, -lower))
        band = ax.fill_between(x, lower[index], upper[index], color=BLUE, alpha=0.22, lw=0)
        band.set_label(profile.interval_label)
        keys.append(band)
    layout.line(ax, profile.values)
    return finish(ax, profile.title, profile.caption, layout.span(ax), profile.quantity, keys)


def _strongest(values: Values, names: VariableNames) -> Values:
    """The places to draw, from the highest value to the lowest. A factor's levels stay together."""
    known = np.count_nonzero(~np.isnan(values))
    leading = largest(np.abs(values), len(values) if known <= MOST_ROWS else _LARGEST)
    owners = pd.unique(names.owners[leading[np.argsort(-values[leading], kind="stable")]])
    rank = pd.Index(owners).get_indexer(pd.Index(names.owners))
    shown = np.flatnonzero((rank >= 0) & ~np.isnan(values))
    return shown[np.lexsort((-values[shown], rank[shown]))]


def _as_bars(layout: Layout, profile: Profile, ax: Axes) -> Axes:
    names, pooled = layout.names, profile.pooling is not None
    values = names.pooled(profile.values, profile.pooling) if profile.pooling else profile.values
    shown = _strongest(values, names)
    places = np.arange(len(shown))
    bars(ax, places, values[shown], names.full(shown, pooled), SKY if profile.interval else BLUE)
    keys: list[Artist] = []
    if profile.interval:
        lower, upper = (end[shown] for end in profile.interval)
        keys.append(ax.hlines(places, lower, upper, INK, lw=1, label=profile.interval_label))
        ax.use_sticky_edges = False
    name_rows(ax, names.brief(shown, pooled), most=len(shown))
    total = len(np.unique(names.owners)) if pooled else len(values)
    part = f", the {len(shown)} largest of {total:,}" * (len(shown) < total)
    return finish(ax, profile.title + part, profile.caption, profile.quantity, keys=keys)


def _as_map(layout: Layout, profile: Profile, across: str, ax: Axes) -> Axes:
    extras, values = layout.axis.extras, profile.values
    courses, moments = as_text(extras["signal"]), as_text(extras["time"])
    if "block" in extras and len(set(extras["block"])) > 1:
        # Two blocks may measure the same signal.
        courses = as_text(extras["block"]) + ":" + courses
    if "feature" in extras:
        moments = np.where(extras["feature"] != "", extras["feature"], moments)
    rows, signals = pd.factorize(courses)
    order = pd.Index(pd.unique(moments[np.argsort(extras["time"], kind="stable")]))
    columns = order.get_indexer(pd.Index(moments))
    grid = np.full((len(signals), len(order)), np.nan)
    grid[rows, columns] = values
    scale = colour_scale(ax, profile.quantity, values, signed=bool(np.any(values < 0)))
    ax.imshow(grid, colorizer=scale, aspect="auto", interpolation="nearest", origin="upper")
    keys: list[Artist] = []
    if grid.size <= _MOST_CELLS:
        hover(ax, columns, rows, map(_valued, layout.labels, values, strict=True))
        dotted, label = _standing_out(profile)
        if dotted.any():
            keys += ax.plot(columns[dotted], rows[dotted], "o", c=INK, ms=4, mec="w", label=label)
    name_columns(ax, order.tolist())
    name_rows(ax, signals.tolist(), most=40)
    return finish(ax, profile.title, profile.caption, across, keys=keys)


def _standing_out(profile: Profile) -> tuple[Values, str]:
    """What a map marks with a dot, having no place for a whisker or a line."""
    if profile.interval:
        lower, upper = profile.interval
        return (lower > 0) | (upper < 0), f"{profile.interval_label} excludes 0"
    return profile.values > (profile.threshold or np.inf), f"Above {profile.threshold}"
