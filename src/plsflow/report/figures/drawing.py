"""From a chart to its file, and to the SVG in the page."""

import io
import math
import multiprocessing
import re
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from plsflow.report.figures.axes import Axes
from plsflow.report.figures.canvas import Canvas, Plot
from plsflow.report.figures.chart import Chart
from plsflow.report.figures.lettering import SIZE, ColourKey, Legend, write_names
from plsflow.report.figures.palette import INK
from plsflow.solvers.threads import workers

# In points, which are also the SVG's units.
WIDTH, HEIGHT = 390, 250
_ROW_HEIGHT = 10
_LEAST_PLOT_HEIGHT = 170
_CHARTS_PER_WORKER = 10
_FONT = "DejaVu Sans"
_STYLE: dict[Any, Any] = {
    "font.size": SIZE,
    "font.sans-serif": [_FONT, "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "path.simplify_threshold": 0.2,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}
_SHAPE = re.compile(r"<(?:path|use) [^>]*>")
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+| (?=\n)|\n")
# The markers of one series each repeat its style, which is half of a scatter plot's size.
_DOTS = re.compile(r'<use [^>]*?( style="[^"]*")/>(?:\s*<use [^>]*?\1/>)+')
# Fine in a file of its own, but in a page these would clash with the other figures'.
_FILE_ONLY = re.compile(r'<style.*?</style>|(?<=<g) id="[^"]*"|(?<=>)\n *(?=<)')


@dataclass(frozen=True)
class Drawing:
    """`targets` are [x, y, text] in the SVG's units."""

    svg: str
    targets: list[tuple[float, float, str]]


def draw_all(charts: Sequence[Chart], paths: Sequence[Path]) -> list[Drawing]:
    """On several cores where processes can be forked, since a new one would import for too long."""
    count = min(workers(), len(charts) // _CHARTS_PER_WORKER)
    with mpl.rc_context(), warnings.catch_warnings():
        # The user's own matplotlibrc must not change the report.
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        # In SVG text stays text, and the viewer finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if count < 2 or sys.platform != "linux":
            return list(map(_draw, charts, paths))
        with ProcessPoolExecutor(count, multiprocessing.get_context("fork")) as pool:
            return list(pool.map(_draw, charts, paths, chunksize=2))


def _draw(chart: Chart, path: Path) -> Drawing:
    """Save the chart in the format that the path's suffix names."""
    # A salt of its own makes a figure's ids repeatable, and distinct from the others' in the page.
    mpl.rcParams["svg.hashsalt"] = path.stem
    canvas, plot = _compose(chart)
    text = io.StringIO()
    canvas.figure.savefig(text, format="svg", dpi=150, metadata=_UNDATED["svg"])
    svg = _SHAPE.sub(lambda shape: _SPARE_DIGITS.sub("", shape[0]), text.getvalue())
    svg = _DOTS.sub(lambda dots: f"<g{dots[1]}>{dots[0].replace(dots[1], '')}</g>", svg)
    if path.suffix == ".svg":
        path.write_text(svg, "utf-8", errors="replace")
    else:
        _use_installed_fonts(canvas)
        canvas.figure.savefig(path, dpi=300, metadata=_UNDATED[path.suffix[1:]])
    return Drawing(_FILE_ONLY.sub("", svg[svg.index("<svg") :]), _targets(chart, canvas, plot))


def _compose(chart: Chart) -> tuple[Canvas, Plot]:
    axes = Axes(chart)
    legend = Legend(chart.marks, WIDTH - axes.left)
    key = ColourKey(chart.scale) if chart.scale else None
    rows = len(chart.y.names or ())
    height = max(HEIGHT, axes.bottom + legend.height + max(_ROW_HEIGHT * rows, _LEAST_PLOT_HEIGHT))
    right, top = WIDTH - (key.width if key else 14), height - legend.height
    plot = Plot(Bbox.from_extents(axes.left, axes.bottom, right, top), axes.x.reach, axes.y.reach)
    canvas = Canvas(WIDTH, height)
    for mark in chart.marks:
        mark.draw(canvas, plot)
    axes.draw(canvas, plot)
    legend.draw(canvas, plot)
    if key:
        key.draw(canvas, plot)
    write_names(canvas, plot, chart.marks)
    return canvas, plot


def _targets(chart: Chart, canvas: Canvas, plot: Plot) -> list[tuple[float, float, str]]:
    found = [target for mark in chart.marks for target in mark.targets()]
    places = plot.place([target[0] for target in found], [target[1] for target in found])
    places[:, 1] = canvas.figure.bbox.height - places[:, 1]
    return [
        (x, y, str(target[2]))
        for (x, y), target in zip(places.round(1).tolist(), found, strict=True)
        if math.isfinite(x + y)
    ]


def _use_installed_fonts(canvas: Canvas) -> None:
    """PDF and PNG carry their own glyphs, so scripts that the usual font lacks need another."""
    usual = font_manager.get_font(font_manager.findfont(_FONT))
    for text in canvas.figure.findobj(Text):
        lacking = [c for c in text.get_text() if not usual.get_char_index(ord(c))]
        if others := sorted(set(filter(None, map(_font_with, lacking)))):
            text.set_fontfamily([_FONT, *others])


@cache
def _font_with(character: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name):
        usable = not entry.name.startswith("Last Resort") and Path(entry.fname).exists()
        if usable and font_manager.get_font(entry.fname).get_char_index(ord(character)):
            return entry.name
    return None
