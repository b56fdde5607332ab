"""Samples as points: which of them to draw, and in what colour."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from plsflow.report.figures.marks import Points
from plsflow.report.figures.palette import MARKERS, PALE, SERIES, Scale, series
from plsflow.report.results import Response, Results, Values, as_text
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
    """A value for every sample: a place among the `categories`, or a number on the `scale`."""

    values: Values
    categories: list[str]
    scale: Scale | None = None

    def colours(self, rows: Values) -> Values:
        if self.scale:
            return self.scale.colours(self.values[rows])
        places = np.nan_to_num(self.values[rows], nan=-1).astype(int)
        return np.array([series(place) if place >= 0 else PALE for place in places])


def by_set(results: Results, training: str = "Training") -> Colouring:
    return Colouring(results.test.astype(int), [training, "Test"])


def colouring(results: Results, response: Response | None = None) -> Colouring:
    """As the options say; else by group if there are few, by this response, or by the first."""
    asked = results.options.colour_by
    named = [own for own in results.responses if own.name == asked]
    if asked == "set" and not named:
        return by_set(results)
    if "group" in results.data and not named:
        codes, groups = pd.factorize(results.data["group"], sort=True)
        if asked == "group" or 1 < len(groups) <= len(SERIES):
            return Colouring(codes, as_text(np.asarray(groups)).tolist())
    response = next(filter(None, [*named, response, *results.responses]), None)
    if response is None:
        return by_set(results)
    values = response["reference"]
    if response.classes:
        return Colouring(values, response.classes)
    return Colouring(values, [], Scale.of(titled(response.name, response.units), values))


def sample_points(
    results: Results,
    x: Values,
    y: Values,
    colours: Colouring,
    notable: Values | None = None,
) -> list[Points]:
    """The `notable` rows are always drawn, and the first few named."""
    most = int(np.clip(5000 // max(len(results.responses), 1), 250, 1500))
    rows = thinned(x, y, most, notable)

    def points(own: Values, **look: Any) -> Points:
        return Points(x[own], y[own], names=as_text(results.samples[own]), **look)

    size = 5.5 if len(rows) < 60 else 4.4 if len(rows) < 600 else 2.8
    marks = []
    if 0 < len(colours.categories) <= _MOST_KEYS:
        places = colours.values[rows]
        for place, category in enumerate(colours.categories):
            # The shapes go on where the colours start again.
            shape = MARKERS[(place + place // len(SERIES)) % len(MARKERS)]
            look = {"colour": series(place), "marker": shape, "label": category}
            marks.append(points(rows[places == place], size=size, **look))
        marks.append(points(rows[~(places >= 0)], size=size, colour=PALE, label="Unknown"))
    else:
        for test, label in enumerate(["Training", "Test"]):
            own = rows[results.test[rows] == test]
            look = {"marker": MARKERS[test], "label": label if results.test[rows].any() else ""}
            marks.append(points(own, size=size, colour=colours.colours(own), **look))
    named = rows if len(rows) <= _ALL_NAMED else rows[:0] if notable is None else notable[:_NOTED]
    named = named[np.isfinite(x[named] + y[named])]
    marks.append(points(named, size=0, written=len(named)))
    return [mark for mark in marks if len(mark.x)]
