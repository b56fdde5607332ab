"""Samples as points: which of them to draw, and in what colour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from plsflow.report.figures.lettering import hover, name_points
from plsflow.report.figures.palette import GREY, MARKERS, PALE, SERIES, colour_scale
from plsflow.report.values import Values, as_text
from plsflow.report.view import View
from plsflow.report.wording import titled

_GRID = 24
_ALL_NAMED = 25
_NOTED = 6
_MOST_KEYS = 14


def thinned(x: Values, y: Values, most: int, keep: Values | None = None) -> Values:
    """The rows to draw: an even spread, those to keep, and one wherever else a point lies.

    So the density is right, and no outlier is lost.
    """
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(rows) <= most:
        return rows
    across, up = (
        ((own - own.min()) / (np.ptp(own) or 1) * _GRID).astype(int) for own in (x[rows], y[rows])
    )
    alone = rows[~pd.Index(across * (_GRID + 1) + up).duplicated()]
    # Not every k-th row, which could fall in step with the order of the samples.
    spread = np.random.default_rng(0).choice(rows, most, replace=False)
    kept = rows[:0] if keep is None else keep[np.isfinite(x[keep] + y[keep])]
    return np.unique(np.concatenate([alone, spread, kept]))


@dataclass(frozen=True)
class Colouring:
    """A value for every sample: a place among the `categories`, or else the `quantity`."""

    values: Values
    categories: list[str]
    quantity: str = ""

    def colours(self, ax: Axes, rows: Values) -> Values:
        """As RGBA. A quantity gets its colour bar."""
        values = self.values[rows]
        if self.quantity:
            return np.asarray(colour_scale(ax, self.quantity, self.values).to_rgba(values))
        places = np.where(values >= 0, values % len(SERIES), -1).astype(int)
        return np.asarray(to_rgba_array([*SERIES, PALE])[places])


def by_set(view: View, training: str = "Training") -> Colouring:
    return Colouring(view.results.test.astype(int), [training, "Test"])


def _column(view: View, name: str) -> Colouring | None:
    """Any other column of the file: a spare one, a predictor or a factor."""
    spare, data = view.results.spare, view.results.data
    if spare and name in spare.names:
        place = spare.names.index(name)
        return Colouring(
            spare.values[:, place], spare.levels[place], "" if spare.levels[place] else name
        )
    if len(data.held_row) < len(view.results.samples):
        return None
    labels = as_text(data.axis.labels)
    if name in labels:
        return Colouring(data.held[:, labels.tolist().index(name)], [], name)
    if (levels := data.axis.extras.get("factor", np.full(len(labels), "")) == name).any():
        indicators = data.held[:, levels]
        codes = np.where((indicators == 1).any(axis=1), indicators.argmax(axis=1), np.nan)
        return Colouring(codes, labels[levels].tolist())
    return None


def colouring(view: View) -> Colouring:
    """As the options say; else by file or group if there are few, or by a response."""
    results, asked = view.results, view.options.colour_by
    named = [response for response in results.responses if response.name == asked]
    if asked == "set" and not named:
        return by_set(view)
    kinds = {"file": results.source, "group": results.group}
    if asked and not named and kinds.get(asked) is None and (column := _column(view, asked)):
        return column
    for kind in sorted(kinds, key=lambda kind: kind != asked):
        if (labels := kinds[kind]) is not None and not named:
            codes, names = pd.factorize(labels, sort=kind == "group")
            if asked == kind or 1 < len(names) <= len(SERIES):
                return Colouring(codes, as_text(np.asarray(names)).tolist())
    response = next(filter(None, [*named, view.response, *results.responses]), None)
    if response is None:
        return by_set(view)
    quantity = titled(response.name, view.options.units.get(response.name, ""))
    values = np.where(response.predictions.gross_error, np.nan, response.predictions.reference)
    return Colouring(values, response.classes, "" if response.classes else quantity)


def dots(
    ax: Axes,
    x: Values,
    y: Values,
    names: Values,
    colour: Any,
    marker: str = "o",
    size: float = 4,
    rows: Values | None = None,
) -> Line2D:
    """Points that answer to the pointer, in one colour or one each. Returns their legend key."""
    # A triangle looks smaller than a circle of its width.
    size *= 1.25 if marker in "^v" else 1
    # Points of one colour are drawn together, so that an SVG need give their style only once.
    colours = np.broadcast_to(to_rgba_array(colour), (len(x), 4))
    order, shades = np.lexsort(colours.T), np.unique(colours, axis=0)
    shown = shades if len(shades) == 1 else colours[order]
    ax.scatter(x[order], y[order], size**2, shown, marker=marker, lw=0, alpha=0.8, clip_on=False)
    hover(ax, x, y, names, rows)
    key = tuple(shades[0]) if len(shades) == 1 else GREY
    return Line2D([], [], ls="", marker=marker, ms=size, mew=0, color=key, alpha=0.8)


def sample_points(
    view: View, ax: Axes, x: Values, y: Values, by: Colouring, notable: Values | None = None
) -> list[Artist]:
    """Returns the legend's keys. The `notable` rows are always drawn, and the first few named."""
    results = view.results
    most = int(np.clip(5000 // max(len(results.responses), 1), 250, 1500))
    # A sample that the page lists must be there to be marked.
    rows = thinned(
        x, y, most, np.r_[view.worst_rows, [] if notable is None else notable].astype(int)
    )
    colours, test = by.colours(ax, rows), results.test[rows]
    size = 5.5 if len(rows) < 60 else 4.4 if len(rows) < 600 else 2.8
    keyed = 0 < len(by.categories) <= _MOST_KEYS
    labels = [*by.categories, "Unknown"] if keyed else ["Training", "Test"]
    kinds = np.nan_to_num(by.values[rows], nan=len(by.categories)) if keyed else test
    keys: list[Artist] = []
    for kind in np.unique(kinds).astype(int):
        # The shapes go on where the colours start again.
        shape = MARKERS[(kind + kind // len(SERIES)) % len(MARKERS)]
        alike, colour = rows[kinds == kind], colours[kinds == kind]
        names = as_text(results.samples[alike])
        key = dots(ax, x[alike], y[alike], names, colour, shape, size, alike)
        key.set_label(labels[kind])
        keys.append(key)
    named = rows if len(rows) <= _ALL_NAMED else rows[:0] if notable is None else notable[:_NOTED]
    name_points(ax, x[named], y[named], as_text(results.samples[named]))
    return keys if keyed or test.any() else []
