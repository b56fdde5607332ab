"""A value for each variable: a line along a spectrum, a map of time courses, or sorted bars."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Band, Bars, Cells, Guide, Line, Mark, Points, whiskers
from plsflow.report.figures.palette import BLUE, INK, SKY, Scale
from plsflow.report.results import Group, Results, Values, as_text, largest
from plsflow.report.wording import number, titled

MOST_ROWS = 30
_LARGEST = 20
_BUCKETS = 300
_MOST_NAMED_IN_BLOCKS = 60
_MOST_CELLS = 3000


@dataclass(frozen=True)
class Interval:
    lower: Values
    upper: Values
    label: str


class Layout:
    """How one group's variables are arranged."""

    def __init__(self, results: Results, group: Group) -> None:
        self.results, self.group, self.labels = results, group, group["variable"]
        self.timed = "signal" in group and bool(np.all(group["signal"] != ""))
        on_axis = results.facts["spectral"] and len(self.labels) > 2
        self._numbers = ordered_numbers(self.labels) if on_axis else None
        long_blocks = "block" in group and len(self.labels) > _MOST_NAMED_IN_BLOCKS
        self.in_blocks = long_blocks and self._numbers is None and not self.timed
        self.spectral = self._numbers is not None
        self.continuous = self.spectral or self.in_blocks

    @cached_property
    def positions(self) -> Values:
        if self._numbers is not None:
            return self._numbers
        # Every block gets the same width, or a small one would vanish beside a spectrum.
        sizes = [block.stop - block.start for block in self.stretches]
        return np.concatenate(
            [k + 0.9 * ((np.arange(n) + 0.5) / n - 0.5) for k, n in enumerate(sizes)]
        )

    @cached_property
    def stretches(self) -> list[slice]:
        if self._numbers is not None:
            return Axis(self._numbers).ranges
        blocks = self.group["block"]
        starts = [0, *np.flatnonzero(blocks[1:] != blocks[:-1]) + 1]
        return list(map(slice, starts, [*starts[1:], len(blocks)]))

    @property
    def ruler(self) -> Ruler:
        if self.in_blocks:
            names = {float(k): self.group["block"][s.start] for k, s in enumerate(self.stretches)}
            return Ruler("Variables, by block", names=names, span=(-0.5, len(names) - 0.5))
        label = self.results.options.axis_label or titled("Spectral axis", self.group.axis_units)
        return Ruler(label, span=(self.positions[0], self.positions[-1]))

    def _drawn(self, values: Values) -> tuple[Values, Values]:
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

    def line(
        self, values: Values, colour: str = BLUE, label: str = "", faint: bool = False
    ) -> Line:
        x, index = self._drawn(values)
        y = values[index]
        if faint:
            return Line(x, y, colour, 0.6, label=label)
        marker = "." if min(s.stop - s.start for s in self.stretches) < 10 else ""
        names = [
            f"{name}: {number(v)}" for name, v in zip(as_text(self.labels[index]), y, strict=True)
        ]
        return Line(
            x, y, colour, 1.3 if len(x) < 300 else 0.8, marker=marker, names=names, label=label
        )

    def band(self, interval: Interval) -> Band:
        x, index = self._drawn(np.maximum(interval.upper, -interval.lower))
        return Band(x, interval.lower[index], interval.upper[index], label=interval.label)

    def chart(
        self,
        heading: Chart,
        values: Values,
        interval: Interval | None = None,
        threshold: float | None = None,
    ) -> Chart:
        """Complete a chart that has its words, and the quantity's name on its y axis."""
        signed = bool(np.any(values < 0))
        if self.timed:
            return self._map(heading, values, signed, _standing_out(values, interval, threshold))
        threshold, style = (0, "-") if signed else (threshold, "--")
        marks: list[Mark]
        if self.continuous:
            marks = [self.band(interval)] if interval else []
            marks += [] if threshold is None else [Guide(y=threshold, style=style)]
            return replace(heading, x=self.ruler, marks=[*marks, self.line(values)])
        shown = largest(np.abs(values), len(values) if len(values) <= MOST_ROWS else _LARGEST)
        shown = shown[np.argsort(-values[shown], kind="stable")]
        names = as_text(self.labels[shown]).tolist()
        marks = [
            Bars(np.arange(len(shown)), values[shown], names, colour=SKY if interval else BLUE)
        ]
        if interval:
            marks.append(whiskers(interval.lower[shown], interval.upper[shown], interval.label))
        marks += [] if threshold is None else [Guide(x=threshold, style=style)]
        part = f", the {len(shown)} largest of {len(values):,}" * (len(shown) < len(values))
        return replace(
            heading, title=heading.title + part, x=heading.y, y=Ruler.of_rows(names), marks=marks
        )

    def _map(
        self, heading: Chart, values: Values, signed: bool, dotted: tuple[Values, str]
    ) -> Chart:
        courses = as_text(self.group["signal"])
        if "block" in self.group and len(set(self.group["block"])) > 1:
            # Two blocks may measure the same signal.
            courses = as_text(self.group["block"]) + ":" + courses
        rows, signals = pd.factorize(courses)
        times = self.group["time"]
        moments = as_text(times)
        if "feature" in self.group:
            moments = np.where(self.group["feature"] != "", self.group["feature"], moments)
        order = pd.Index(pd.unique(moments[np.argsort(times, kind="stable")]))
        grid = np.full((len(signals), len(order)), np.nan)
        names = np.full(grid.shape, "", dtype=object)
        cells = rows, order.get_indexer(pd.Index(moments))
        grid[cells], names[cells] = values, self.labels
        scale, small = Scale.of(heading.y.label, values, signed), grid.size <= _MOST_CELLS
        marks: list[Mark] = [Cells(grid, scale, names if small else None)]
        if small and dotted[0].any():
            y, x = (places[dotted[0]] for places in cells)
            marks += [Points(x, y, "white", size=5), Points(x, y, INK, size=3, label=dotted[1])]
        across = Ruler.of_rows(order.tolist(), self.results.options.axis_label or "Time", most=20)
        return replace(
            heading,
            x=replace(across, span=(-0.5, len(order) - 0.5)),
            y=Ruler.of_rows(signals.tolist(), most=40),
            marks=marks,
            scale=scale,
        )


def _standing_out(
    values: Values, interval: Interval | None, threshold: float | None
) -> tuple[Values, str]:
    """What a map marks with a dot, having no place for a whisker or a line."""
    if interval:
        return (interval.lower > 0) | (interval.upper < 0), f"{interval.label} excludes 0"
    return values > (np.inf if threshold is None else threshold), f"Above {threshold}"


def heading(key: str, title: str, quantity: str, reading: str) -> Chart:
    return Chart(key, title, reading, Ruler(), Ruler(quantity))
