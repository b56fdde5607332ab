"""Figures of the choice among candidates, and of the test against chance."""

from collections.abc import Iterator

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Band, Bars, Guide, Line, Mark, Points
from plsflow.report.figures.palette import GREY, INK, MARKERS, RED, series
from plsflow.report.results import Response
from plsflow.report.wording import method_name, number, p_value


def error_curves(response: Response) -> Iterator[Chart]:
    """Each method with its best preprocessing, or with the chosen one."""
    if "cv_error" not in response:
        return
    methods, counts = response["candidate_method"], response["candidate_components"]
    errors, chosen = response["cv_error"], response.chosen
    leaders = {methods[k]: k for k in response.best_of("candidate_method")} | {
        methods[chosen]: chosen
    }
    marks: list[Mark] = []
    drawn = [0]
    for place, method in enumerate(sorted(set(leaders) - {"mean", "mlr"})):
        rows = np.r_[0, response.family(leaders[method])]
        x, y, colour, name = counts[rows], errors[rows], series(place), method_name(method)
        names = [f"{name}, {count}: {number(error)}" for count, error in zip(x, y, strict=True)]
        marks.append(Line(x, y, colour, marker=MARKERS[place % 7], names=names, label=name))
        drawn += rows.tolist()
        if method == methods[chosen]:
            spread = response["cv_standard_error"][rows]
            marks.append(Band(x, np.maximum(y - spread, y / 2), y + spread, colour))
            fitted = response["calibration_error"][rows]
            marks.append(Line(x, fitted, colour, 1, ":", label=f"{name}, calibration"))
    if len(drawn) == 1:
        return
    known = errors[np.isfinite(errors) & np.isin(np.arange(len(errors)), [*drawn, chosen])]
    low, high = known.min(), min(known.max(), 3 * errors[0])
    if "mlr" in leaders:
        error = errors[leaders["mlr"]]
        label = "MLR" if error <= high else f"MLR, off the scale at {number(error)}"
        low = min(low, error)
        marks.append(
            Guide(
                y=error, style="--", colour=INK if methods[chosen] == "mlr" else GREY, label=label
            )
        )
    if methods[chosen] != "mlr":
        ring = counts[[chosen]], errors[[chosen]]
        marks.append(Points(*ring, colour=INK, size=10, hollow=True, label="Chosen"))
    log = not response.classes and high > 6 * low > 1e-9 * high
    span = (0.6 * low, 1.2 * high) if log else (0, 1.12 * high or 1)
    yield Chart(
        "components",
        "Error against components",
        "Each method with its best preprocessing, and a band of one standard error: components"
        " beyond the point where the curve levels off fit noise.",
        Ruler("Components", whole=True),
        Ruler(response.error_label, log=log, span=span),
        marks,
    )


def permutations(response: Response) -> Iterator[Chart]:
    if "shuffled_error" not in response:
        return
    shuffled, real = response["shuffled_error"], response.summary["lowest_cv_error"]
    if not len(shuffled := shuffled[np.isfinite(shuffled)]):
        return
    ends = min(real, shuffled.min()), max(real, shuffled.max())
    if np.isclose(*ends, rtol=1e-9, atol=0):
        return
    counts, edges = np.histogram(shuffled, 40, ends)
    step = edges[1] - edges[0]
    p = p_value(response.summary["permutation_p"])
    label = f"{len(shuffled):,} shuffles"
    yield Chart(
        "permutations",
        "Against chance",
        "The whole search was repeated on shuffled responses: a real relation lies to the left of"
        " nearly all of them.",
        Ruler(f"{response.error_label} of the best candidate"),
        Ruler("Shuffles", whole=True),
        [
            Bars(
                edges[:-1] + step / 2,
                counts,
                upright=True,
                thickness=0.9 * step,
                colour=GREY,
                label=label,
            ),
            Guide(x=real, colour=RED, width=2, label=f"Real data, p = {p}"),
        ],
    )
