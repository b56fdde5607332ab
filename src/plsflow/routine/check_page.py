"""check.html: the tests, and the control charts."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from plsflow.prediction.model import Model
from plsflow.report.figures.catalogue import Draw
from plsflow.report.figures.lettering import finish
from plsflow.report.figures.palette import BLUE, GREY, ORANGE, PALE, RED
from plsflow.report.figures.samples import dots, thinned
from plsflow.report.figures.saving import save_all
from plsflow.report.rendering import render
from plsflow.report.values import as_text
from plsflow.report.wording import titled
from plsflow.routine.findings import Findings, Judged
from plsflow.solvers.arrays import Array

_MOST_POINTS = 1000


def write_page(
    summary: dict[str, Any], models: list[Model], samples: list[Judged], path: Path
) -> None:
    order = f"Sample, in {'time order' if summary['order'] == 'time' else 'the order of the file'}"
    entries = zip(models, samples, summary["responses"].values(), strict=True)
    wanted = [_figures(*entry, order) for entry in entries]
    with TemporaryDirectory() as scratch:
        every = enumerate(draw for own in wanted for draw in own)
        drawn = iter(save_all([(draw, Path(scratch, f"{place}.svg")) for place, draw in every]))
    figures = [[(next(drawn), "") for _ in own] for own in wanted]
    render("check.html", path, title=f"Check of {summary['file']}", check=summary, figures=figures)


def _figures(model: Model, samples: Judged, found: Findings, order: str) -> list[Draw]:
    figures: list[Draw] = []
    if found["samples"] and not model.classes:
        expected = model.expected_error
        sep = expected.sep if expected else None
        figures.append(partial(_agreement, samples, found["units"] or ""))
        figures.append(partial(_residuals, samples, sep, found["units"] or "", order))
    t2_border, q_border = model.domain.borders
    figures.append(partial(_distances, samples, "T²", samples.t2 / t2_border, order))
    if samples.q.any():
        figures.append(partial(_distances, samples, "Q", samples.q / q_border, order))
    return figures


def _points(ax: Axes, samples: Judged, x: Array, y: Array, beyond: Any) -> None:
    rows = thinned(x, y, _MOST_POINTS)
    for own, colour, marker in ((rows[~beyond[rows]], BLUE, "o"), (rows[beyond[rows]], RED, "^")):
        if len(own):
            dots(ax, x[own], y[own], as_text(samples.ids[own]), colour, marker, 5)


def _chart(ax: Axes, samples: Judged, values: Array, beyond: Any) -> None:
    places, known = np.arange(1.0, len(values) + 1), ~np.isnan(values)
    if known.sum() <= _MOST_POINTS:
        ax.plot(places[known], values[known], color=PALE, lw=0.8, zorder=0)
    _points(ax, samples, places, values, beyond)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _agreement(samples: Judged, units: str, ax: Axes) -> Axes:
    _points(ax, samples, samples.predicted, samples.reference, samples.outside)
    middle = float(np.nanmean(samples.reference))
    ax.axline((middle, middle), slope=1, color=GREY, lw=0.8)
    caption = "Points on the line agree with the lab. Triangles are outside the model's domain."
    across, up = titled("Predicted", units), titled("Reference", units)
    return finish(ax, "Reference against predicted", caption, across, up)


def _residuals(samples: Judged, sep: float | None, units: str, order: str, ax: Axes) -> Axes:
    residuals = samples.reference - samples.predicted
    _chart(ax, samples, residuals, np.abs(residuals) > 3 * (sep or np.inf))
    ax.axhline(0, color=GREY, lw=0.8)
    keys = []
    for count, colour, style in ((2, ORANGE, "--"), (3, RED, "-")) if sep else ():
        look: dict[str, Any] = {"color": colour, "ls": style, "lw": 1, "label": f"±{count} SEP"}
        ax.axhline(-count * (sep or 0), **look)
        keys.append(ax.axhline(count * (sep or 0), **look))
    caption = (
        "The SEP is the model's own. Chance puts about 5% of the samples beyond 2 SEP, and hardly"
        " any beyond 3. A long run on one side is a drift."
    )
    return finish(ax, "Residuals", caption, order, titled("Reference - predicted", units), keys)


def _distances(samples: Judged, name: str, shares: Array, order: str, ax: Axes) -> Axes:
    _chart(ax, samples, shares, shares > 1)
    limit = ax.axhline(1, color=RED, lw=1, label="Limit")
    ax.set_ylim(bottom=0)
    caption = "High values are samples of a known kind, but more extreme than the calibration's."
    if name == "Q":
        caption = "A rise points to a change in the instrument, or to a new kind of sample."
    return finish(ax, name, caption, order, f"{name}, as a share of its limit", [limit])
