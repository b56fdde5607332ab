"""The words on a figure. Users' text is never read as mathematics."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import AutoLocator, LogLocator, NullLocator
from numpy.typing import ArrayLike

from plsflow.report.values import Values
from plsflow.report.wording import printable, shortened, width

# In characters.
_LEGEND_WIDTH, _KEY_WIDTH, _TICKS_WIDTH = 72, 5, 56


def fitted(text: str, most: int) -> str:
    return shortened(printable(str(text)), most)


def tick_text(value: float, _: float) -> str:
    """The whole number, since a factor or offset in the corner is easily missed."""
    shortest = f"{value:z.12g}"
    if abs(value) >= 1e7:
        shortest = min(shortest, np.format_float_scientific(value, 11, trim="-"), key=len)
    return shortest.replace("-", "\N{MINUS SIGN}")


def finish(
    ax: Axes, title: str, caption: str, x: str = "", y: str = "", keys: Sequence[Artist] = ()
) -> Axes:
    """Letter the axes, with a legend of the `keys` above them, where it covers nothing.

    The caption, which says how to read the figure, is kept as the label of the `Axes`.
    """
    labels = [fitted(str(key.get_label()), 36) for key in keys]
    rows = legend_rows(labels)
    if keys:
        spacing: dict[str, Any] = {"handlelength": 1.6, "handletextpad": 0.4, "columnspacing": 1}
        spacing |= {"borderaxespad": 0, "labelspacing": 0.35, "ncols": -(-len(keys) // rows)}
        legend = ax.legend(keys, labels, loc=(0, 1.01), frameon=False, fontsize="small", **spacing)
        for text in legend.get_texts():
            text.set_parse_math(False)
    ax.set_title(printable(title), y=1, pad=8 + 13 * rows, parse_math=False)
    ax.set_label(caption)
    ax.spines[["top", "right"]].set_visible(False)
    for axis, label in ((ax.xaxis, fitted(x, 56)), (ax.yaxis, fitted(y, 46))):
        axis.set_label_text(label, parse_math=False)
        _few_ticks(axis)
    return ax


def legend_rows(labels: Sequence[str]) -> int:
    widths = np.array([width(label) + _KEY_WIDTH for label in labels])
    for rows in range(1, len(labels)):
        columns = np.array_split(widths, -(-len(labels) // rows))
        if sum(map(max, columns)) <= _LEGEND_WIDTH:
            return rows
    return len(labels)


def _few_ticks(axis: Axis) -> None:
    locator = axis.get_major_locator()
    if isinstance(locator, AutoLocator):
        locator.set_params(nbins=6, steps=[1, 2, 5, 10])
    elif isinstance(locator, LogLocator):
        low, high = axis.get_view_interval()
        locator.set_params(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=8)
        axis.set_minor_locator(NullLocator())
    else:
        return
    axis.set_major_formatter(tick_text)


def name_rows(ax: Axes, names: Sequence[str] | Values, most: int = 30) -> None:
    """One row for each name, from the top. Of too many, only some are written."""
    places = range(0, len(names), -(-len(names) // most))
    ax.set_yticks(places, [fitted(names[k], 26) for k in places], parse_math=False)
    ax.set_ylim(len(names) - 0.5, -0.5)


def name_columns(ax: Axes, names: Sequence[str] | Values) -> None:
    places = range(0, len(names), -(-len(names) // 20))
    labels = [fitted(names[k], 26) for k in places]
    crowded = max(map(width, labels)) * len(labels) > _TICKS_WIDTH
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(places, labels, parse_math=False, **slant if crowded else {})
    ax.set_xlim(-0.5, len(names) - 0.5)


class HoverNames(Artist):
    """Draws nothing. The page shows each name when the pointer comes near its place.

    Places that stand for samples have their `rows`, and can be selected.
    """

    def __init__(
        self, x: ArrayLike, y: ArrayLike, names: Iterable[str], rows: Values | None
    ) -> None:
        super().__init__()
        self.places, self.names = np.column_stack([x, y]), list(names)
        self.rows = [None] * len(self.names) if rows is None else rows.tolist()
        self.set_in_layout(False)


def hover(
    ax: Axes, x: ArrayLike, y: ArrayLike, names: Iterable[str], rows: Values | None = None
) -> None:
    ax.add_artist(HoverNames(x, y, names, rows))


def hover_rows(ax: Axes) -> list[int | None]:
    """In the order of `hover_names`."""
    return [row for artist in ax.artists if isinstance(artist, HoverNames) for row in artist.rows]


def hover_names(ax: Axes) -> tuple[Values, list[str]]:
    """The places (name, 2) in points from the figure's bottom left corner, and the names."""
    found = [artist for artist in ax.artists if isinstance(artist, HoverNames)]
    places = np.vstack([np.empty((0, 2)), *(artist.places for artist in found)])
    return _in_points(ax, places), [name for artist in found for name in artist.names]


def _in_points(ax: Axes, places: ArrayLike) -> Values:
    return np.asarray(ax.transData.transform(places) * 72 / ax.figure.dpi)


def name_points(ax: Axes, x: Values, y: Values, names: Values) -> None:
    """A name goes beside its point where it covers no other name or point, or else is left out."""
    first, last = _in_points(ax, np.transpose([ax.get_xlim(), ax.get_ylim()]))
    dots, size = hover_names(ax)[0], FontProperties(size="small").get_size_in_points()
    taken = np.hstack([dots - 1.5, dots + 1.5])
    for place, name in zip(np.column_stack([x, y]), names, strict=True):
        text, spot = fitted(name, 18), _in_points(ax, place)
        extent = np.array([0.68 * size * width(text), size])
        for rise, side in product((-2.5, 3.5, -9), (5, -5)):
            low = spot + np.array([side - extent[0] * (side < 0), rise - 1])
            high = low + extent
            covers = ((taken[:, :2] < high) & (taken[:, 2:] > low)).all(axis=1).any()
            if not covers and (low > first).all() and (high < last + 4).all():
                taken = np.vstack([taken, [*low, *high]])
                look: dict[str, Any] = {"size": size, "ha": "left" if side > 0 else "right"}
                ax.annotate(
                    text, place, (side, rise), textcoords="offset points", parse_math=False, **look
                )
                break
