"""Figures of a model's components: scores, loadings and the inner relation."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from plsflow.report.figures.lettering import finish, name_points, name_rows
from plsflow.report.figures.palette import BLUE, GREY, PALE, RED, colour_scale, series
from plsflow.report.figures.samples import colouring, dots, sample_points, thinned
from plsflow.report.figures.variables import Layout, Profile, bars, by_variable
from plsflow.report.values import Values, as_text, largest
from plsflow.report.view import View
from plsflow.report.wording import number, percent, shortened
from plsflow.results.equation import Components, Opls

_ZERO: dict[str, Any] = {"color": PALE, "lw": 0.8, "zorder": 0}
_LIMIT: dict[str, Any] = {"color": GREY, "lw": 1, "ls": "--", "label": "T² limit, 95%"}


def _cross(ax: Axes) -> None:
    ax.axhline(0, **_ZERO)
    ax.axvline(0, **_ZERO)


def _component(view: View, place: int) -> str:
    if view.response and (components := view.response.components):
        return f"Component {place + 1} ({percent(components.x_explained[place])} of X)"
    return f"PC{place + 1} ({percent(view.results.pca.explained[place])} of X)"


def scores(view: View, ax: Axes) -> Axes:
    values, radii = view.space.scores[:, :2], view.space.ellipse[:2]
    limited = bool(np.isfinite(radii).all())
    keys: list[Artist] = []
    if values.shape[1] > 1:
        (x, y), labels = values.T, (_component(view, 0), _component(view, 1))
        _cross(ax)
        if limited:
            turn = np.linspace(0, 2 * np.pi, 91)
            keys += ax.plot(radii[0] * np.cos(turn), radii[1] * np.sin(turn), **_LIMIT)
    else:
        x, y = np.arange(len(values)) + 1.0, values[:, 0]
        labels = "Sample, in the file's order", _component(view, 0)
        ax.axhline(0, **_ZERO)
        ax.locator_params("x", integer=True)
        if limited:
            keys.append(ax.hlines([-radii[0], radii[0]], 1, len(x), **_LIMIT))
    reach = np.linalg.norm(values / radii, axis=1)
    far = largest(np.where(reach > 1, reach, np.nan), 4)
    keys += sample_points(view, ax, x, y, colouring(view), far)
    caption = "Samples that lie together are alike"
    caption += ", and about 1 in 20 is expected beyond the dashed limit." if limited else "."
    return finish(ax, "Scores" if view.response else "PCA scores", caption, *labels, keys)


def _variable_points(view: View, ax: Axes, x: Values, y: Values, first: Any = None) -> Artist:
    """Those that the model uses. The farthest from the origin are named, after any `first`."""
    layout, reach = Layout(view), np.hypot(x / (np.abs(x).max() or 1), y / (np.abs(y).max() or 1))
    if view.response and view.response.selection:
        x = np.where(view.response.selection.kept, x, np.nan)
    shown = thinned(x, y, 600, largest(reach, 20))
    shown = shown[np.argsort(-reach[shown], kind="stable")]
    colour: Any = BLUE
    if layout.spectral:
        colour = colour_scale(ax, layout.label, layout.positions).to_rgba(layout.positions[shown])
    points = x[shown], y[shown], as_text(layout.labels[shown])
    _cross(ax)
    key = dots(ax, x[shown], y[shown], np.array(layout.names.full(shown), object), colour)
    written = 8 if layout.spectral else 14 if len(x) > 40 else 30
    named = [part[:written] for part in points]
    if first:
        named = [np.r_[before[:14], part] for before, part in zip(first, named, strict=True)]
    name_points(ax, *named)
    return key


def loadings(view: View, ax: Axes) -> Axes:
    """Lines along a spectrum, and a plane for named variables."""
    layout, values = Layout(view), view.space.loadings.T
    title = "X loadings" if view.response else "PCA loadings"
    if layout.continuous:
        ax.axhline(0, **_ZERO)
        lines = [layout.line(ax, p, series(k), _component(view, k)) for k, p in enumerate(values)]
        caption = "Peaks and troughs show which parts of the spectrum each component describes."
        return finish(ax, title, caption, layout.span(ax), "Loading", lines)
    if len(values) == 1:
        caption = "The variables with the largest loadings, of either sign, make up the component."
        return by_variable(view, Profile(title, caption, "Loading", values[0]), ax)
    _variable_points(view, ax, values[0], values[1])
    caption = (
        "Variables that lie together rise and fall together, and are high in the samples on"
        " the same side of the scores."
    )
    return finish(ax, title, caption, _component(view, 0), _component(view, 1))


def weights(view: View, components: Components, ax: Axes) -> Axes:
    """Wold's w*c plot."""
    of_x, of_y = components.rotations.T[:2], components.y_loadings.T[:2]
    # The two are in different units, and only directions from the origin are compared.
    stretch = float(np.abs(of_x).max() / (np.abs(of_y).max() or 1))
    stretch = 1 if 0.4 < stretch < 2.5 else float(f"{stretch:.1g}")
    of_y, names = of_y * stretch, as_text(components.responses)
    y_key: Artist
    if len(of_x) > 1:
        y_key = dots(ax, of_y[0], of_y[1], names, RED, "D", 6)
        x_key = _variable_points(view, ax, of_x[0], of_x[1], first=(*of_y, names))
        x_key.set_label("X weights, w*")
    else:
        shown = largest(np.abs(of_x[0]), 14)
        shown = shown[np.argsort(-of_x[0, shown], kind="stable")]
        variables = Layout(view).names.brief(shown)
        y_key = bars(ax, np.arange(len(names)), of_y[0], names, RED)
        x_key = bars(ax, len(names) + np.arange(len(shown)), of_x[0, shown], variables, BLUE)
        x_key.set_label("Largest X weights, w*")
        ax.axvline(0, **_ZERO)
        name_rows(ax, [*names, *variables])
    # A crowded plot may have no room for the name beside its point.
    label = f"{shortened(names[0], 20) if len(names) == 1 else 'Y loadings'}, c"
    y_key.set_label(label + f" \N{MULTIPLICATION SIGN} {number(stretch, 1)}" * (stretch != 1))
    caption = "Predictors far out in a response's direction raise it, and those opposite lower it."
    labels = "Component 1", "Component 2" * (len(of_x) > 1)
    return finish(ax, "X and Y loadings together", caption, *labels, [x_key, y_key])


def inner_relation(view: View, components: Components, ax: Axes) -> Axes:
    t, u = view.space.scores[:, 0], components.y_scores[:, 0]
    _cross(ax)
    keys = sample_points(view, ax, t, u, colouring(view))
    caption = (
        "The first component's Y scores against its X scores: a straight, narrow band supports"
        " a linear model, and a bend calls for a transformation."
    )
    return finish(ax, "Inner relation", caption, "X score, t1", "Y score, u1", keys)


def opls_scores(view: View, predictive: Values, orthogonal: Values, ax: Axes) -> Axes:
    _cross(ax)
    keys = sample_points(view, ax, predictive, orthogonal, colouring(view))
    caption = "Left to right is the variation that predicts the response; up and down is the rest."
    return finish(ax, "OPLS scores", caption, "Predictive score", "First orthogonal score", keys)


def s_plot(view: View, opls: Opls, ax: Axes) -> Axes:
    _variable_points(view, ax, opls.covariance, opls.correlation)
    caption = (
        "Variables in the top right and bottom left corners have both a large and a reliable"
        " effect; after autoscaling they all lie on one line."
    )
    labels = "Covariance with the predictive score", "Correlation with the predictive score"
    return finish(ax, "S-plot", caption, *labels)


def opls_loadings(view: View, kind: str, values: Values, ax: Axes) -> Axes:
    meaning = "follow" if kind == "predictive" else "are unrelated to"
    caption = f"The variables that make up the changes which {meaning} the response."
    return by_variable(view, Profile(f"{kind.title()} loadings", caption, "Loading", values), ax)
