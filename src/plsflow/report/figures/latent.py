"""Figures of a model's components: scores, loadings and the inner relation."""

from collections.abc import Iterator

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Bars, Guide, Line, Mark, Points
from plsflow.report.figures.palette import BLUE, GREY, PALE, RED, Scale, series
from plsflow.report.figures.samples import colouring, sample_points, thinned
from plsflow.report.figures.variables import Layout, heading
from plsflow.report.results import Group, Response, Results, Values, as_text, largest
from plsflow.report.wording import number, percent, shortened

_CROSS = (Guide(x=0, colour=PALE), Guide(y=0, colour=PALE))


def _component(group: Group, place: int) -> str:
    name = f"Component {place + 1}" if isinstance(group, Response) else f"PC{place + 1}"
    shares = [group[key] for key in ("x_explained", "explained") if key in group]
    return f"{name} ({percent(shares[0][place])} of X)" if shares else name


def scores(results: Results, group: Group) -> Iterator[Chart]:
    values, radii = group["scores"], group["ellipse"]
    if not values.shape[1]:
        return
    response = group if isinstance(group, Response) else None
    colours, limited = colouring(results, response), bool(np.isfinite(radii).all())
    limit: list[Mark] = []
    if values.shape[1] > 1:
        x, y = values[:, 0], values[:, 1]
        rulers = Ruler(_component(group, 0)), Ruler(_component(group, 1))
        turn = np.linspace(0, 2 * np.pi, 91)
        outline = radii[0] * np.cos(turn), radii[1] * np.sin(turn)
        limit += [*_CROSS, *[Line(*outline, GREY, 1, "--", label="T² limit, 95%")] * limited]
        reach = np.hypot(x / radii[0], y / radii[1]) if limited else x * 0
    else:
        x, y = np.arange(len(values)) + 1.0, values[:, 0]
        rulers = Ruler("Sample, in the file's order", whole=True), Ruler(_component(group, 0))
        lines = [
            Guide(y=radii[0], style="--", label="T² limit, 95%"),
            Guide(y=-radii[0], style="--"),
        ]
        limit += [_CROSS[1], *lines * limited]
        reach = np.abs(y) / radii[0] if limited else x * 0
    far = largest(np.where(reach > 1, reach, np.nan), 4)
    yield Chart(
        "scores",
        "Scores" if response else "PCA scores",
        "Samples that lie together are alike"
        + (", and about 1 in 20 is expected beyond the dashed limit." if limited else "."),
        *rulers,
        [*limit, *sample_points(results, x, y, colours, far)],
        colours.scale,
    )


def _variable_points(
    layout: Layout, x: Values, y: Values, label: str = ""
) -> tuple[Points, Scale | None]:
    """Those that the model uses. The farthest from the origin come first, and are named."""
    reach = np.hypot(x / (np.abs(x).max() or 1), y / (np.abs(y).max() or 1))
    if "selected" in layout.group:
        x = np.where(layout.group["selected"], x, np.nan)
    shown = thinned(x, y, 600, largest(reach, 20))
    shown = shown[np.argsort(-reach[shown], kind="stable")]
    scale = Scale.of(layout.ruler.label, layout.positions) if layout.spectral else None
    colour = scale.colours(layout.positions[shown]) if scale else BLUE
    written = 8 if layout.spectral else 14 if len(x) > 40 else 30
    names = as_text(layout.labels[shown])
    return Points(x[shown], y[shown], colour, names=names, written=written, label=label), scale


def loadings(results: Results, group: Group) -> Iterator[Chart]:
    """Lines along a spectrum. Named variables get a plane, unless the weights' plane shows them."""
    layout, values = Layout(results, group), group["loadings"]
    title = "X loadings" if isinstance(group, Response) else "PCA loadings"
    count = values.shape[1]
    if layout.continuous and count:
        lines = [layout.line(values[:, k], series(k), _component(group, k)) for k in range(count)]
        reading = "Peaks and troughs show which parts of the spectrum each component describes."
        yield Chart("loadings", title, reading, layout.ruler, Ruler("Loading"), [_CROSS[1], *lines])
    elif "rotations" in group:
        return
    elif count == 1:
        reading = "The variables with the largest loadings, of either sign, make up the component."
        yield layout.chart(heading("loadings", title, "Loading", reading), values[:, 0])
    elif count:
        yield Chart(
            "loadings",
            title,
            "Variables that lie together rise and fall together, and are high in the samples on"
            " the same side of the scores.",
            Ruler(_component(group, 0)),
            Ruler(_component(group, 1)),
            [*_CROSS, _variable_points(layout, values[:, 0], values[:, 1])[0]],
        )


def weights(results: Results, response: Response) -> Iterator[Chart]:
    """Wold's w*c plot."""
    if "rotations" not in response or not response["rotations"].size:
        return
    layout, of_x, of_y = Layout(results, response), response["rotations"], response["y_loadings"]
    # The two are in different units, and only directions from the origin are compared.
    stretch = np.abs(of_x[:, :2]).max() / (np.abs(of_y[:, :2]).max() or 1)
    stretch = 1 if 0.4 < stretch < 2.5 else float(f"{stretch:.1g}")
    of_y, names = of_y * stretch, response.labels("y_column")
    # A crowded plot may have no room for the name beside its point.
    label = f"{shortened(names[0], 20) if len(names) == 1 else 'Y loadings'}, c"
    label += f" \N{MULTIPLICATION SIGN} {number(stretch, 1)}" * (stretch != 1)
    reading = "Predictors far out in a response's direction raise it, and those opposite lower it."
    if of_x.shape[1] > 1:
        predictors, scale = _variable_points(layout, of_x[:, 0], of_x[:, 1], "X weights, w*")
        responses = Points(
            of_y[:, 0], of_y[:, 1], RED, "D", 6, names=names, written=14, label=label
        )
        rulers = Ruler("Component 1"), Ruler("Component 2")
        marks = [*_CROSS, predictors, responses]
        yield Chart("weights", "X and Y loadings together", reading, *rulers, marks, scale)
        return
    shown = largest(np.abs(of_x[:, 0]), 14)
    shown = shown[np.argsort(-of_x[shown, 0], kind="stable")]
    rows = [*names, *as_text(layout.labels[shown])]
    places = np.arange(len(rows))
    bars = [
        Bars(places[: len(names)], of_y[:, 0], names, colour=RED, label=label),
        Bars(
            places[len(names) :], of_x[shown, 0], rows[len(names) :], label="Largest X weights, w*"
        ),
    ]
    rulers = Ruler("Component 1"), Ruler.of_rows(rows)
    yield Chart("weights", "X and Y loadings together", reading, *rulers, [_CROSS[0], *bars])


def inner_relation(results: Results, response: Response) -> Iterator[Chart]:
    # Two samples always lie on a line, and classes on one level each.
    if "y_scores" in response and not response.classes and results.facts["samples"]["train"] > 2:
        colours = colouring(results, response)
        t, u = response["scores"][:, 0], response["y_scores"][:, 0]
        yield Chart(
            "inner-relation",
            "Inner relation",
            "The first component's Y scores against its X scores: a straight, narrow band supports"
            " a linear model, and a bend calls for a transformation.",
            Ruler("X score, t1"),
            Ruler("Y score, u1"),
            [*_CROSS, *sample_points(results, t, u, colours)],
            colours.scale,
        )


def opls(results: Results, response: Response) -> Iterator[Chart]:
    if "predictive_scores" not in response:
        return
    colours, layout = colouring(results, response), Layout(results, response)
    if "orthogonal_scores" in response:
        x, y = response["predictive_scores"], response["orthogonal_scores"]
        yield Chart(
            "opls-scores",
            "OPLS scores",
            "Left to right is the variation that predicts the response; up and down is the rest.",
            Ruler("Predictive score"),
            Ruler("First orthogonal score"),
            [*_CROSS, *sample_points(results, x, y, colours)],
            colours.scale,
        )
    points, scale = _variable_points(
        layout, response["s_plot_covariance"], response["s_plot_correlation"]
    )
    yield Chart(
        "s-plot",
        "S-plot",
        "Variables in the top right and bottom left corners have both a large and a reliable"
        " effect; after autoscaling they all lie on one line.",
        Ruler("Covariance with the predictive score"),
        Ruler("Correlation with the predictive score"),
        [*_CROSS, points],
        scale,
    )
    for kind, meaning in (("predictive", "follow"), ("orthogonal", "are unrelated to")):
        if f"{kind}_loadings" in response:
            reading = f"The variables that make up the changes which {meaning} the response."
            words = heading(f"{kind}-loadings", f"{kind.title()} loadings", "Loading", reading)
            yield layout.chart(words, response[f"{kind}_loadings"])
