"""Figures of the samples' distances from a model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from plsflow.diagnostics.limits import LEVELS, Domain
from plsflow.report.figures.lettering import finish, hover
from plsflow.report.figures.palette import GREY, PALE, RED, SERIES, series
from plsflow.report.figures.samples import by_set, sample_points
from plsflow.report.figures.variables import Layout, Profile, by_variable
from plsflow.report.flagged import has_q
from plsflow.report.values import Values, as_text, largest
from plsflow.report.view import View
from plsflow.report.wording import shortened
from plsflow.results.unusual import MOST_LISTED, excess, in_turn


def _scaled(set_scale: Callable[[str], None], values: Values, limits: Values) -> Values:
    """Logarithmic where a far outlier would crush the others into a corner."""
    if np.nanmax(values) <= 6 * limits[-1]:
        return values
    set_scale("log")
    return np.asarray(np.maximum(values, limits[-1] / 1000))


def _border(ax: Axes, domain: Domain, with_q: bool) -> list[Line2D]:
    """New samples beyond this are out of domain."""
    t2 = np.linspace(
        0, np.fmin(domain.domain_limit * domain.t2_scale, domain.t2_border or np.nan), 200
    )
    q = (domain.domain_limit - t2 / domain.t2_scale) * domain.q_scale
    look: dict[str, Any] = {"color": RED, "lw": 1, "label": "Border of the domain"}
    if not with_q:
        return [ax.axhline(t2[-1], **look)]
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    drawn = ax.plot(np.append(t2, t2[-1]).clip(left), np.append(q, 0).clip(bottom), **look)
    ax.set(xlim=(left, max(right, 1.05 * t2[-1])), ylim=(bottom, max(top, 1.05 * q[0])))
    return drawn


def distances(view: View, ax: Axes) -> Axes:
    found = view.space.diagnostics
    if has_q(found):
        title, labels = "T² against Q", ("Hotelling's T²", "Q, the squared residual of X")
        caption = (
            "Samples to the right are extreme but fit the model; those high up are unlike the"
            " others."
        )
        x = _scaled(ax.set_xscale, found.t2, found.t2_limit)
        y, limits = _scaled(ax.set_yscale, found.q, found.q_limit), found.q_limit
        for limit, style in zip(found.t2_limit, (":", "--"), strict=True):
            ax.axvline(limit, color=GREY, ls=style, lw=0.8)
    else:
        title, labels = "T² of each sample", ("Sample, in the file's order", "Hotelling's T²")
        caption = (
            "Samples high up are extreme; Q is zero, since the model spans all the predictors."
        )
        x = np.arange(len(found.t2)) + 1.0
        y, limits = _scaled(ax.set_yscale, found.t2, found.t2_limit), found.t2_limit
        ax.locator_params("x", integer=True)
    lines = [
        ax.axhline(limit, color=GREY, ls=style, lw=0.8, label=f"{level:.0%} training limit")
        for level, limit, style in zip(LEVELS, limits, (":", "--"), strict=True)
    ]
    if view.response:
        # The border may widen the axes, and so must come before the names find their places.
        ax.update_datalim(np.column_stack([x, y]))
        ax.autoscale_view()
        lines += _border(ax, view.response.domain, has_q(found))
    keys = sample_points(view, ax, x, y, by_set(view), view.worst_rows)
    return finish(ax, title, caption, *labels, [*lines, *keys])


def influence(view: View, studentised: Values, limits: Values, ax: Axes) -> Axes:
    leverage = view.space.diagnostics.leverage
    look: dict[str, Any] = {"color": GREY, "lw": 0.8}
    ax.axhline(-limits[-1], ls="--", **look)
    lines = [
        ax.axhline(limits[-1], ls="--", label="99% limit", **look),
        ax.axvline(
            3 * float(np.nanmean(leverage)), ls=":", label="Three times the mean leverage", **look
        ),
    ]
    beyond = largest(np.where(np.abs(studentised) > limits[-1], np.abs(studentised), np.nan), 6)
    notable = in_turn([beyond, view.unusual[0].listed[0]])
    sample_points(view, ax, leverage, studentised, by_set(view), notable)
    caption = (
        "Training samples beyond a dashed line disagree with their reference value. Those that also"
        " lie far to the right pull the model towards themselves."
    )
    title = "Leverage and studentised residual"
    return finish(ax, title, caption, "Leverage", "Studentised residual", lines)


def flagged_spectrum_rows(view: View) -> Values:
    """Those whose T² or Q is too high, worst first. A gross error would flatten the others."""
    rankings = []
    for own in view.unusual:
        odd = (own.reasons["T2"] | own.reasons["Q"]) & np.isfinite(own.diagnostics.t2)
        rankings.append(own.worst[odd[own.worst]])
    rows = in_turn(rankings)
    return rows[np.isin(rows, view.results.data.held_row)]


def flagged_spectra(view: View, rows: Values, ax: Axes) -> Axes:
    data = view.results.data
    layout, shown = Layout(view, data.axis), rows[:MOST_LISTED]
    low, high = np.fmin.reduce(data.raw), np.fmax.reduce(data.raw)
    x, index = layout.drawn(high - low)
    ax.fill_between(x, low[index], high[index], color=PALE, alpha=0.5, lw=0)
    lines, most_named = [], 2 * len(SERIES)
    names = as_text(view.results.samples[shown])
    for place, (row, name) in enumerate(zip(shown, names, strict=True)):
        spectrum = data.held[np.searchsorted(data.held_row, row)]
        x, index = layout.drawn(spectrum)
        colour = series(place) if place < most_named else GREY
        style = "--" if len(SERIES) <= place < most_named else "-"
        lines += ax.plot(x, spectrum[index], style, color=colour, lw=0.8, label=name)
        some = slice(None, None, -(-len(x) // 25))
        hover(ax, x[some], spectrum[index][some], [name] * len(x[some]), np.full(len(x[some]), row))
    title = "Flagged spectra" + f", the worst {len(shown)}" * (len(shown) < len(rows))
    caption = "Spectra with a high T² or Q, as read. The band is the range of other spectra."
    quantity = view.options.signal_label or "Value as read"
    return finish(ax, title, caption, layout.span(ax), quantity, lines[:most_named])


def contributions(view: View, ax: Axes) -> Axes:
    """For the worst flagged sample's distance, and along a spectrum for the next two as well."""
    space, found, layout = view.space, view.space.diagnostics, Layout(view)
    rows, samples = space.flagged_row, view.results.samples[space.flagged_row].astype(str)
    t2, q = excess(found.t2[rows], found.t2_limit), excess(found.q[rows], found.q_limit)
    worst = largest(np.fmax(t2, q), 1)[0]
    by_q = q[worst] > t2[worst]
    name, beyond, parts = (
        ("Q", q, space.q_contribution) if by_q else ("T²", t2, space.t2_contribution)
    )
    caption = f"A sample's {name} is the sum of these parts, so the largest show where it differs."
    quantity = f"Contribution to {name}"
    if not layout.continuous:
        title = f"Why sample {shortened(samples[worst], 30)} is flagged"
        return by_variable(view, Profile(title, caption, quantity, parts[worst], pooling="sum"), ax)
    shown = largest(np.where(beyond > 1, beyond, np.nan), 3)
    lines = [layout.line(ax, parts[k], series(n), samples[k]) for n, k in enumerate(shown)]
    return finish(
        ax, "Why the worst samples are flagged", caption, layout.span(ax), quantity, lines
    )
