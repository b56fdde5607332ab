"""Figures of the choice among candidates, and of the test against chance."""

from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from plsflow.methods import every_method
from plsflow.report.candidates import best_of
from plsflow.report.figures.lettering import finish, hover
from plsflow.report.figures.palette import GREY, INK, MARKERS, RED, series
from plsflow.report.values import Values
from plsflow.report.view import View
from plsflow.report.wording import number, p_value, titled
from plsflow.results.response import ResponseResults, Standings


def error_curves(view: View, response: ResponseResults, standings: Standings, ax: Axes) -> Axes:
    """Each method with its best preprocessing. One without components is a level line."""
    candidates, errors = response.candidates, standings.error
    methods, counts, chosen = candidates.method, candidates.components, candidates.chosen
    by_method = {methods[k]: k for k in [*best_of(candidates, methods), chosen]}
    leaders = {every_method()[name].label: k for name, k in sorted(by_method.items())}
    keys: list[Artist] = []
    drawn = [chosen]
    for place, name in enumerate(name for name, k in leaders.items() if counts[k] > 0):
        family = np.flatnonzero(candidates.family == candidates.family[leaders[name]])
        rows = np.r_[0, family[np.argsort(counts[family], kind="stable")]]
        x, y, colour = counts[rows], errors[rows], series(place)
        keys += ax.plot(x, y, color=colour, lw=1.3, marker=MARKERS[place % 7], ms=3, label=name)
        hover(ax, x, y, [f"{name}, {n}: {number(error)}" for n, error in zip(x, y, strict=True)])
        drawn += rows.tolist()
        if leaders[name] == chosen:
            spread, fitted = standings.standard_error[rows], candidates.calibration_error[rows]
            ax.fill_between(x, np.maximum(y - spread, y / 2), y + spread, fc=colour, alpha=0.22)
            keys += ax.plot(x, fitted, ":", color=colour, lw=1, label=f"{name}, calibration")
    known = errors[drawn][np.isfinite(errors[drawn])]
    low, high = known.min(), min(known.max(), 3 * errors[0])
    level = [(name, k) for name, k in leaders.items() if counts[k] < 0]
    for (name, k), style in zip(level, cycle(["--", "-.", ":"])):
        label = name if errors[k] <= 1.1 * high else f"{name}, off the scale at {number(errors[k])}"
        colour, low = INK if k == chosen else GREY, min(low, errors[k])
        keys.append(ax.axhline(errors[k], color=colour, ls=style, lw=0.8, label=label))
    if counts[chosen] >= 0:
        keys += ax.plot(
            counts[chosen], errors[chosen], "o", c=INK, ms=10, mfc="none", label="Chosen"
        )
    if not response.classes and high > 6 * low > 1e-9 * high:
        ax.set(yscale="log", ylim=(0.6 * low, 1.2 * high))
    else:
        ax.set_ylim(0, 1.12 * high or 1)
    ax.locator_params("x", integer=True)
    caption = (
        "Each method with its best preprocessing, and a band of one standard error: components"
        " beyond the point where the curve levels off fit noise."
    )
    return finish(ax, "Error against components", caption, "Components", view.error_label, keys)


def permutations(view: View, shuffled: Values, real: float, p: float | None, ax: Axes) -> Axes:
    ends = min(real, shuffled.min()), max(real, shuffled.max())
    counts, edges = np.histogram(shuffled, 40, ends)
    keys = [
        ax.stairs(counts, edges, fill=True, color=GREY, label=f"{len(shuffled):,} shuffles"),
        ax.axvline(real, color=RED, lw=2, label=f"Real data, p = {p_value(p)}"),
    ]
    ax.locator_params("y", integer=True)
    caption = (
        "A few quick models were fitted to the real responses and to shuffled ones: a real relation"
        " lies to the left of nearly all shuffles."
    )
    across = titled(
        "Lowest RMSECV", "class scores" if view.response and view.response.classes else view.units
    )
    return finish(ax, "Against chance", caption, across, "Shuffles", keys)
