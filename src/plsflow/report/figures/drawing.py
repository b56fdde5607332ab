"""From a chart to its file, and to the SVG in the page."""

import io
import multiprocessing
import re
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plsflow.report.figures import lettering
from plsflow.report.figures.chart import Chart
from plsflow.report.figures.palette import GREY, INK
from plsflow.solvers.threads import workers

# In points, which are also the SVG's units.
WIDTH, HEIGHT = 390, 250
_ROW_HEIGHT = 10.5
_STYLE = {
    "font.size": lettering.SIZE,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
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
# Fine in a file of its own, but in a page these would clash with the other figures'.
_FILE_ONLY = re.compile(r'<style.*?</style>|(?<=<g) id="[^"]*"|(?<=>)\n *(?=<)')


@dataclass(frozen=True)
class Drawing:
    """`targets` are [x, y, text] in the SVG's units."""

    svg: str
    targets: list[tuple[float, float, str]]


def draw_all(charts: Sequence[Chart], paths: Sequence[Path]) -> list[Drawing]:
    """On several cores where processes can be forked, since a new one would import for too long."""
    count = min(workers(), len(charts) // 6)
    if count < 2 or sys.platform != "linux":
        return list(map(draw, charts, paths))
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork")) as pool:
        return list(pool.map(draw, charts, paths, chunksize=2))


def draw(chart: Chart, path: Path) -> Drawing:
    """Save the chart in the format that the path's suffix names."""
    with mpl.rc_context(), warnings.catch_warnings():
        # The user's own matplotlibrc must not change the report.
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE | {"svg.hashsalt": path.stem})
        # In SVG text stays text, and the viewer finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, axes = _compose(chart)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=_UNDATED["svg"])
        svg = _SHAPE.sub(lambda shape: _SPARE_DIGITS.sub("", shape[0]), text.getvalue())
        if path.suffix == ".svg":
            path.write_text(svg, "utf-8", errors="replace")
        else:
            lettering.use_installed_fonts(figure)
            figure.savefig(path, dpi=300, metadata=_UNDATED[path.suffix[1:]])
    return Drawing(_FILE_ONLY.sub("", svg[svg.index("<svg") :]), _targets(chart, figure, axes))


def _compose(chart: Chart) -> tuple[Figure, Axes]:
    """Margins are reckoned from the labels' lengths: a layout engine would draw everything twice."""
    height = max(HEIGHT, 62 + _ROW_HEIGHT * len(chart.y.names or ()))
    figure = Figure((WIDTH / 72, height / 72), dpi=72)
    axes = figure.add_axes((0, 0, 1, 1))
    if chart.x.log:
        axes.set_xscale("log")
    if chart.y.log:
        axes.set_yscale("log")
    keys = [(mark.draw(axes), mark.label) for mark in chart.marks]
    axes.autoscale_view()
    axes.set(xlim=chart.x.span or axes.get_xlim(), ylim=chart.y.span or axes.get_ylim())

    left, bottom = lettering.rule(axes, chart.x, chart.y)
    right = lettering.colour_key(axes, chart.scale) if chart.scale else 14
    top = lettering.legend(figure, [(key, label) for key, label in keys if key and label], left)
    box = (left, bottom, WIDTH - left - right, height - bottom - top)
    axes.set_position(tuple(np.divide(box, (WIDTH, height) * 2)))
    lettering.write_names(axes, chart.marks)
    return figure, axes


def _targets(chart: Chart, figure: Figure, axes: Axes) -> list[tuple[float, float, str]]:
    found = [target for mark in chart.marks for target in mark.targets()]
    if not found:
        return []
    places = axes.transData.transform([target[:2] for target in found])
    places[:, 1] = figure.bbox.height - places[:, 1]
    return [
        (x, y, str(target[2]))
        for (x, y), target in zip(places.round(1).tolist(), found, strict=True)
        if np.isfinite(x + y)
    ]
