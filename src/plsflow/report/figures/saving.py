"""From a figure's function to its file, and to the SVG in the page."""

import io
import math
import multiprocessing
import re
import sys
import warnings
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from plsflow.report.figures.catalogue import Draw
from plsflow.report.figures.lettering import hover_names, hover_rows, legend_rows
from plsflow.report.figures.palette import GREY, INK
from plsflow.report.wording import width
from plsflow.solvers.threads import workers

# In points, which are also the SVG's units.
_WIDTH, _HEIGHT = 390, 250
_LETTER, _ROW_HEIGHT, _LEAST_AXES_HEIGHT = 5.6, 10, 170
_FIGURES_PER_WORKER = 4
_FONT = "DejaVu Sans"
_STYLE: dict[str, Any] = {
    "font.size": 8.7,
    "font.sans-serif": [_FONT, "Arial"],
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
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
    """`targets` are [x, y, text, the sample's row if it is one], in the SVG's units."""

    title: str
    caption: str
    svg: str
    targets: list[tuple[float, float, str, int | None]]


# A forked worker inherits the figures to draw, so the results need not be sent to it.
_inherited: list[tuple[Draw, Path]] = []


def save_all(figures: list[tuple[Draw, Path]]) -> list[Drawing]:
    """On several cores where processes can be forked, since a new one would import for too long."""
    count = min(workers(), len(figures) // _FIGURES_PER_WORKER)
    # The user's own matplotlibrc must not change the report.
    with style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # In SVG text stays text, and the viewer finds a font for it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if count < 2 or sys.platform != "linux":
            return [_save(*figure) for figure in figures]
        fork = multiprocessing.get_context("fork")
        with ProcessPoolExecutor(count, fork, _inherited.extend, (figures,)) as pool:
            return list(pool.map(_save_inherited, range(len(figures))))


def _save_inherited(place: int) -> Drawing:
    return _save(*_inherited[place])


def _save(draw: Draw, path: Path) -> Drawing:
    """In the format that the path's suffix names. The page gives the title itself."""
    # A salt of its own makes a figure's ids repeatable, and distinct from the others' in the page.
    mpl.rcParams["svg.hashsalt"] = path.stem
    figure = Figure((_WIDTH / 72, _HEIGHT / 72), dpi=72)
    ax = draw(figure.add_subplot())
    title = ax.get_title()
    ax.set_title("", y=1)
    _set_margins(figure, ax)
    text = io.StringIO()
    figure.savefig(text, format="svg", dpi=150, metadata=_UNDATED["svg"])
    svg = _SHAPE.sub(lambda shape: _SPARE_DIGITS.sub("", shape[0]), text.getvalue())
    svg = _DOTS.sub(lambda dots: f"<g{dots[1]}>{dots[0].replace(dots[1], '')}</g>", svg)
    places, names = hover_names(ax)
    places[:, 1] = figure.bbox.height - places[:, 1]
    targets = zip(places.round(1).tolist(), names, hover_rows(ax), strict=True)
    known = [(x, y, str(name), row) for (x, y), name, row in targets if math.isfinite(x + y)]
    if path.suffix == ".svg":
        path.write_text(svg, "utf-8", errors="replace")
    else:
        _use_installed_fonts(figure)
        figure.savefig(path, dpi=300, metadata=_UNDATED[path.suffix[1:]])
    inside = _FILE_ONLY.sub("", svg.partition("<svg")[2])
    named = f'<svg role="img" tabindex="0" aria-label="{escape(title)}"{inside}'
    return Drawing(title, str(ax.get_label()), named, known)


def _longest(labels: Iterable[Text]) -> float:
    return _LETTER * max((width(label.get_text()) for label in labels), default=0)


def _set_margins(figure: Figure, ax: Axes) -> None:
    """By counting letters, since a layout engine would draw each figure twice more."""
    across, up, legend = ax.get_xticklabels(), ax.get_yticklabels(), ax.get_legend()
    overhang = _longest(label for label in across if label.get_rotation())
    left = max(46, 12 + _longest(up) + 16 * bool(ax.get_ylabel()), 0.7 * overhang)
    right = max([16, *(22 + _longest(bar.get_yticklabels()) for bar in figure.axes[1:])])
    top = 10 + 11 * legend_rows([key.get_text() for key in legend.get_texts()] if legend else [])
    bottom = 36 + 0.62 * overhang
    height = max(_HEIGHT, bottom + top + max(_ROW_HEIGHT * len(up), _LEAST_AXES_HEIGHT))
    figure.set_figheight(height / 72)
    figure.subplots_adjust(left / _WIDTH, bottom / height, 1 - right / _WIDTH, 1 - top / height)
    ax.xaxis.set_label_coords(0.5, (15 - bottom) / (height - bottom - top))
    ax.yaxis.set_label_coords((14 - left) / ax.bbox.width, 0.5)


def _use_installed_fonts(figure: Figure) -> None:
    """PDF and PNG carry their own glyphs, so scripts that the usual font lacks need another."""
    usual = font_manager.get_font(font_manager.findfont(_FONT))
    for text in figure.findobj(Text):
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
