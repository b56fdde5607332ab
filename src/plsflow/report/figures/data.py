"""Figures of the data before any model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plsflow.report.figures.chart import Chart, Ruler
from plsflow.report.figures.marks import Bars, Cells, Line, Mark, Points
from plsflow.report.figures.palette import BLUE, ORANGE, Scale, series
from plsflow.report.figures.samples import colouring
from plsflow.report.figures.variables import MOST_ROWS, Layout
from plsflow.report.results import Group, Response, Results, Values, as_text
from plsflow.report.wording import number, percent, steps_in_words

_MOST_COMPONENTS = 30
_MOST_COLUMNS = 300


def as_read(results: Results) -> Iterator[Chart]:
    layout, raw = Layout(results, results.data), results.data["raw"]
    if layout.continuous:
        reading = (
            "Each line is a training sample: look for offsets, spikes and lines that stand apart."
        )
        quantity = results.options.signal_label or "Value as read"
        yield _spectra(
            layout,
            raw,
            None,
            Chart("as-read", "Spectra as read", reading, Ruler(), Ruler(quantity)),
        )
    else:
        yield _table(results, raw)


def preprocessed(results: Results, group: Group, steps: str) -> Iterator[Chart]:
    layout, spectra = Layout(results, group), group["preprocessed"]
    if layout.continuous and not np.array_equal(spectra, results.data["raw"], equal_nan=True):
        reading = (
            f"The same samples after {steps_in_words(steps)}: what still differs is what the model"
            " can use."
        )
        quantity = Ruler(f"{results.options.signal_label or 'Value'}, preprocessed")
        heading = Chart("preprocessed", "Spectra after preprocessing", reading, Ruler(), quantity)
        yield _spectra(layout, spectra, group if isinstance(group, Response) else None, heading)


def _spectra(layout: Layout, spectra: Values, response: Response | None, heading: Chart) -> Chart:
    results = layout.results
    if layout.in_blocks:
        spectra = np.hstack([_shares(spectra[:, block], None) for block in layout.stretches])
        heading = replace(heading, y=Ruler("Each block, from lowest (0) to highest (1)"))
    most = 30 if len(results.responses) <= 6 else 10
    shown = np.unique(np.linspace(0, len(spectra) - 1, most).astype(int))
    colours = colouring(results, response)
    rows = results.data["shown_row"][shown]
    marks: list[Mark] = [
        layout.line(spectrum, str(colour), faint=True)
        for spectrum, colour in zip(spectra[shown], colours.colours(rows), strict=True)
    ]
    drawn = [place for place in range(len(colours.categories)) if place in colours.values[rows]]
    if 1 < len(drawn) <= 7:
        nothing = np.empty(0)
        marks += [Line(nothing, nothing, series(k), label=colours.categories[k]) for k in drawn]
    title = heading.title + _part(len(shown), results)
    return replace(heading, title=title, x=layout.ruler, marks=marks, scale=colours.scale)


def _part(shown: int, results: Results) -> str:
    total = results.facts["samples"]["train"]
    return f", {shown} of {total:,} samples" if shown < total else ""


def _shares(values: Values, axis: int | None) -> Values:
    low, high = np.fmin.reduce(values, axis), np.fmax.reduce(values, axis)
    varies = high > low
    return np.asarray((values - low) / np.where(varies, high - low, 1) + 0.5 * ~varies)


def _table(results: Results, raw: Values) -> Chart:
    """Named variables may have any units, so each is drawn between its own extremes."""
    columns = np.unique(np.linspace(0, raw.shape[1] - 1, _MOST_COLUMNS).round().astype(int))
    raw, labels = raw[:, columns], as_text(results.data["variable"][columns]).tolist()
    shares = _shares(raw, 0)
    title = "Predictors as read" + _part(len(raw), results)
    samples = as_text(results.samples[results.data["shown_row"]])
    quantity = f"{results.options.signal_label or 'Value'}, from lowest (0) to highest (1)"
    if len(labels) > MOST_ROWS:
        scale = Scale(quantity, 0, 1)
        reading = "A row is a predictor and a column a training sample; grey cells are missing."
        across = Ruler("Samples, in the file's order", names={}, span=(-0.5, len(raw) - 0.5))
        rows = Ruler.of_rows(labels, "Predictors, of which some are named", most=18)
        return Chart("as-read", title, reading, across, rows, [Cells(shares.T, scale)], scale)
    names = [f"{s}: {number(v, 4)}" for s, row in zip(samples, raw, strict=True) for v in row]
    dots = Points(
        shares.ravel(),
        np.tile(np.arange(len(labels)), len(raw)),
        names=names,
        size=3.5 if len(raw) > 20 else 5,
    )
    reading = "Each dot is a training sample: look for skew, clusters and lone values."
    return Chart("as-read", title, reading, Ruler(quantity), Ruler.of_rows(labels), [dots])


def decomposition(results: Results) -> Iterator[Chart]:
    pca = results.pca
    count = min(pca.facts["rank"], _MOST_COMPONENTS)
    if count < 2:
        return
    numbers, singular = pca["component"][:count], pca["singular_values"][:count]
    log = singular[0] > 20 * singular[-1]
    across = Ruler("Principal component", whole=True, span=(0.4, count + 0.6))
    yield Chart(
        "singular-values",
        "Singular values",
        "Where the curve levels off, further directions in the predictors are mostly noise.",
        across,
        Ruler("Singular value", log=log, span=None if log else (0, 1.05 * singular[0])),
        [Line(numbers, singular, marker="o", names=[number(value) for value in singular])],
    )
    if not results.responses:
        own, summed = (pca[name][:count] for name in ("explained", "cumulative"))
        yield Chart(
            "explained",
            "Variance explained",
            "The bars are each component's share of the variance, and the line is their sum.",
            across,
            Ruler("Share of variance (%)", span=(0, 103)),
            [
                Bars(numbers, 100 * own, [f"PC{k}" for k in numbers], upright=True, label="Each"),
                Line(
                    numbers,
                    100 * summed,
                    ORANGE,
                    marker="o",
                    names=[*map(percent, summed)],
                    label="Cumulative",
                ),
            ],
        )
    if "cross_covariance" in pca and len(covariances := pca["cross_covariance"]) > 1:
        pairs = np.arange(len(covariances)) + 1
        yield Chart(
            "cross-covariance",
            "Cross-covariance of predictors and responses",
            "The singular values of X'Y: each tall bar is one pattern that links the two blocks.",
            Ruler("Pair of directions", whole=True),
            Ruler("Covariance, with responses autoscaled"),
            [Bars(pairs, covariances, [f"Pair {k}" for k in pairs], upright=True, colour=BLUE)],
        )
