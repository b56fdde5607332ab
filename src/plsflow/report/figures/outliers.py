"""Figures of the samples' distances from a model."""

from collections.abc import Iterator

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Guide, Mark
from plsflow.report.figures.palette import series
from plsflow.report.figures.samples import by_set, sample_points
from plsflow.report.figures.variables import Layout, heading
from plsflow.report.flagged import excess, worst_rows
from plsflow.report.results import Group, Results, Values, largest
from plsflow.report.wording import shortened


def _ruler(label: str, values: Values, limit: float) -> tuple[Ruler, Values]:
    """Logarithmic where a far outlier would crush the others into a corner."""
    if np.nanmax(values) > 6 * limit:
        return Ruler(label, log=True), np.maximum(values, limit / 1000)
    return Ruler(label), values


def distances(results: Results, group: Group) -> Iterator[Chart]:
    t2_limits, q_limits = group["t2_limit"], group["q_limit"]
    if not np.isfinite(t2_limits).all():
        return
    across, x = _ruler("Hotelling's T²", group["t2"], t2_limits[-1])
    up, y = _ruler("Q, the squared residual of X", group["q"], q_limits[-1])
    title = "T² against Q"
    reading = (
        "Samples to the right are extreme but fit the model; those high up are unlike the others."
    )
    has_q = group.has_q
    marks: list[Mark] = []
    for level, style, t2, q in zip(group["level"], (":", "--"), t2_limits, q_limits, strict=True):
        marks.append(Guide(y=q if has_q else t2, style=style, label=f"{level:.0%} training limit"))
        marks += [Guide(x=t2, style=style)] if has_q else []
    if not has_q:
        up, y, x = across, x, np.arange(len(x)) + 1.0
        across, title = Ruler("Sample, in the file's order", whole=True), "T² of each sample"
        reading = (
            "Samples high up are extreme; Q is zero, since the model spans all the predictors."
        )
    marks += sample_points(results, x, y, by_set(results), worst_rows(results, group))
    yield Chart("distances", title, reading, across, up, marks)


def contributions(results: Results, group: Group) -> Iterator[Chart]:
    """For the worst flagged sample's distance, and along a spectrum for the next two as well."""
    rows = group["flagged_row"]
    if not len(rows):
        return
    layout = Layout(results, group)
    t2, q = (excess(group, kind)[rows] for kind in ("t2", "q"))
    first = largest(np.fmax(t2, q), 1)[0]
    kind, name, own = ("q", "Q", q) if q[first] > t2[first] else ("t2", "T²", t2)
    parts, samples = group[f"{kind}_contribution"], results.samples[rows].astype(str)
    reading = f"A sample's {name} is the sum of these parts, so the largest show where it differs."
    quantity = f"Contribution to {name}"
    if layout.continuous:
        shown = largest(np.where(own > 1, own, np.nan), 3)
        lines = [layout.line(parts[k], series(n), samples[k]) for n, k in enumerate(shown)]
        title = "Why the worst samples are flagged"
        yield Chart("contributions", title, reading, layout.ruler, Ruler(quantity), lines)
    else:
        title = f"Why sample {shortened(samples[first], 30)} is flagged"
        yield layout.chart(heading("contributions", title, quantity, reading), parts[first])
