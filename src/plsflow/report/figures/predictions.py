"""Figures of how well a model predicts."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from plsflow.report.figures.lettering import finish
from plsflow.report.figures.palette import GREY, SERIES, series
from plsflow.report.figures.samples import by_set, colouring, sample_points
from plsflow.report.values import Values, largest
from plsflow.report.verdict import SETS
from plsflow.report.view import View
from plsflow.report.wording import fraction, shortened, titled
from plsflow.results.response import ResponseResults
from plsflow.validation.merit import ClassMerit


def least_flattered(view: View, response: ResponseResults) -> Values:
    """Cross-validated predictions of the training samples, if there are any, and the test's.

    Gross errors would squeeze the others into one point, and are not drawn.
    """
    found = response.predictions
    held_out = found.predicted if found.cross_validated is None else found.cross_validated
    return np.where(
        found.gross_error, np.nan, np.where(view.results.test, found.predicted, held_out)
    )


def _points(view: View, response: ResponseResults, ax: Axes, x: Values, y: Values) -> list[Artist]:
    validated = response.predictions.cross_validated is not None
    colours = by_set(view, "Cross-validated" if validated else "Fitted, not validated")
    if view.options.colour_by == "file" and view.results.source is not None:
        colours = colouring(view)
    worst = largest(np.abs(response.predictions.reference - least_flattered(view, response)), 3)
    return sample_points(view, ax, x, y, colours, worst)


def _label(view: View, response: ResponseResults, kind: str) -> str:
    return titled(f"{kind} {shortened(response.name, 24)}", view.units)


def predicted(view: View, response: ResponseResults, ax: Axes) -> Axes:
    x, y = response.predictions.reference, least_flattered(view, response)
    known = np.array([x, y])[:, np.isfinite(x + y)]
    margin = 0.05 * (np.ptp(known) or abs(known.max()) or 1)
    ends = known.min() - margin, known.max() + margin
    ax.plot(ends, ends, color=GREY, lw=0.8, zorder=0)
    ax.set(xlim=ends, ylim=ends)
    caption = (
        "These samples made the model, so their agreement says nothing about new ones."
        if response.predictions.cross_validated is None
        else "The closer the points lie to the diagonal, the better the predictions."
    )
    labels = _label(view, response, "Reference"), _label(view, response, "Predicted")
    keys = _points(view, response, ax, x, y)
    return finish(ax, "Predicted against reference", caption, *labels, keys)


def residuals(view: View, response: ResponseResults, ax: Axes) -> Axes:
    x = least_flattered(view, response)
    ax.axhline(0, color=GREY, lw=0.8, zorder=0)
    keys = _points(view, response, ax, x, response.predictions.reference - x)
    caption = (
        "An even band around zero is good; a curve means a non-linear relation, and a funnel"
        " an error that depends on the level."
    )
    up = titled("Reference \N{MINUS SIGN} predicted", view.units)
    return finish(ax, "Residuals", caption, _label(view, response, "Predicted"), up, keys)


def roc_curves(classes: list[str], merit: ClassMerit, kind: str, ax: Axes) -> Axes:
    ax.plot([0, 1], [0, 1], "--", color=GREY, lw=0.8)
    curves, lines = list(zip(classes, merit.roc, merit.auc, strict=True)), []
    # Of two classes, each curve is the other's mirror image.
    for place, (name, points, area) in enumerate(curves[-1:] if len(curves) == 2 else curves):
        if area is not None:
            style = ("-", "--", ":")[place // len(SERIES) % 3]
            label = f"{shortened(name, 18)}, AUC {fraction(area)}"
            lines += ax.plot(*points, style, color=series(place), lw=1.3, label=label)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return finish(
        ax,
        f"ROC, {SETS[kind].lower()}",
        "Each class against the rest: the nearer a curve runs to the top left corner, the"
        " better, and the diagonal is guessing."
        + " A class that lies between two others can have a low curve and still be classed well."
        * (len(classes) > 2),
        "False positive rate (1 \N{MINUS SIGN} specificity)",
        "True positive rate (sensitivity)",
        lines if len(curves) <= 14 else [],
    )
