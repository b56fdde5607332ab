"""Figures of how well a model predicts."""

from collections.abc import Iterator

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Guide, Line, Mark
from plsflow.report.figures.palette import SERIES, series
from plsflow.report.figures.samples import by_set, sample_points
from plsflow.report.results import SETS, Response, Results, largest
from plsflow.report.wording import fraction, shortened, titled


def agreement(results: Results, response: Response) -> Iterator[Chart]:
    validated = "cross_validated" in response
    reference, predicted = response["reference"], response["predicted"]
    if validated:
        predicted = np.where(results.test, predicted, response["cross_validated"])
    residuals = reference - predicted
    known = np.isfinite(residuals)
    if not known.any():
        return
    colours = by_set(results, "Cross-validated" if validated else "Fitted, not validated")
    worst = largest(np.abs(residuals), 3)
    low = min(reference[known].min(), predicted[known].min())
    high = max(reference[known].max(), predicted[known].max())
    margin = 0.05 * (high - low or abs(high) or 1)
    span = (low - margin, high + margin)
    name = shortened(response.name, 24)
    label = titled(f"Predicted {name}", response.units)
    yield Chart(
        "predicted",
        "Predicted against reference",
        "The closer the points lie to the diagonal, the better the predictions."
        if validated
        else "These samples made the model, so their agreement says nothing about new ones.",
        Ruler(titled(f"Reference {name}", response.units), span=span),
        Ruler(label, span=span),
        [Guide(), *sample_points(results, reference, predicted, colours, worst)],
    )
    # An exact fit leaves only rounding errors to look at, and a constant only the reference.
    if np.abs(residuals[known]).max() > 1e-9 * margin and response.summary["method"] != "mean":
        yield Chart(
            "residuals",
            "Residuals",
            "An even band around zero is good; a curve means a non-linear relation, and a funnel"
            " an error that depends on the level.",
            Ruler(label),
            Ruler(titled("Reference \N{MINUS SIGN} predicted", response.units)),
            [Guide(y=0), *sample_points(results, predicted, residuals, colours, worst)],
        )


def roc_curves(response: Response) -> Iterator[Chart]:
    """For the most honest figures on the training samples, and for the test samples."""
    for kind in (response.honest, "test"):
        figures = response.summary["figures"][kind]
        if not figures:
            continue
        curves = list(zip(response.classes, figures["roc"], figures["auc"], strict=True))
        marks: list[Mark] = [
            Line(
                np.array(points[0]),
                np.array(points[1]),
                series(place),
                style=("-", "--", ":")[place // len(SERIES) % 3],
                label=f"{shortened(name, 18)}, AUC {fraction(area)}" if len(curves) <= 14 else "",
            )
            # Of two classes, each curve is the other's mirror image.
            for place, (name, points, area) in enumerate(
                curves[-1:] if len(curves) == 2 else curves
            )
            if area is not None
        ]
        if marks:
            yield Chart(
                f"roc-{kind.replace('_', '-')}",
                f"ROC, {SETS[kind].lower()}",
                "Each class against the rest: the nearer a curve runs to the top left corner, the"
                " better, and the diagonal is guessing.",
                Ruler("False positive rate (1 \N{MINUS SIGN} specificity)", span=(-0.02, 1.02)),
                Ruler("True positive rate (sensitivity)", span=(-0.02, 1.02)),
                [Guide(style="--"), *marks],
            )
