"""Figures of the data before any model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from plsflow.report.figures.lettering import finish, hover, name_rows
from plsflow.report.figures.palette import BLUE, ORANGE, colour_scale, series
from plsflow.report.figures.samples import colouring, dots
from plsflow.report.figures.variables import MOST_ROWS, Layout, bars
from plsflow.report.values import Values, as_text
from plsflow.report.view import View
from plsflow.report.wording import number, percent, steps_in_words
from plsflow.results import Pca

_MOST_COMPONENTS = 30
_MOST_COLUMNS = 300


def as_read(view: View, ax: Axes) -> Axes:
    data = view.results.data
    if not (layout := Layout(view, data.axis)).continuous:
        return _table(view, ax)
    caption = "Each line is a training sample: look for offsets, spikes and lines that stand apart."
    quantity = view.options.signal_label or "Value as read"
    return _spectra(view, layout, data.raw, ax, "Spectra as read", caption, quantity)


def preprocessed(view: View, ax: Axes) -> Axes:
    steps = steps_in_words((view.response.model if view.response else view.results.pca).steps)
    title, spectra = "Spectra after preprocessing", view.space.preprocessed
    caption = f"The same samples after {steps}: what still differs is what the model can use."
    quantity = f"{view.options.signal_label or 'Value'}, preprocessed"
    return _spectra(view, Layout(view), spectra, ax, title, caption, quantity)


def _spectra(
    view: View, layout: Layout, spectra: Values, ax: Axes, title: str, caption: str, quantity: str
) -> Axes:
    if layout.in_blocks:
        spectra = np.hstack([_shares(spectra[:, block], None) for block in layout.stretches])
        quantity = "Each block, from lowest (0) to highest (1)"
    most = 30 if len(view.results.responses) <= 6 else 10
    shown = np.unique(np.linspace(0, len(spectra) - 1, most).astype(int))
    by, rows = colouring(view), view.results.data.shown_row[shown]
    for spectrum, colour in zip(spectra[shown], by.colours(ax, rows), strict=True):
        x, index = layout.drawn(spectrum)
        ax.plot(x, spectrum[index], color=colour, lw=0.6)
    drawn = [place for place in range(len(by.categories)) if place in by.values[rows]]
    keys = [Line2D([], [], color=series(k), label=by.categories[k]) for k in drawn]
    title += _part(view, len(shown))
    return finish(ax, title, caption, layout.span(ax), quantity, keys if 1 < len(keys) <= 7 else [])


def _part(view: View, shown: int) -> str:
    return f", {shown} of {view.training_samples:,} samples" * (shown < view.training_samples)


def _shares(values: Values, axis: int | None) -> Values:
    low, high = np.fmin.reduce(values, axis), np.fmax.reduce(values, axis)
    varies = high > low
    return np.asarray((values - low) / np.where(varies, high - low, 1) + 0.5 * ~varies)


def _table(view: View, ax: Axes) -> Axes:
    """Named variables may have any units, so each is drawn between its own extremes."""
    data = view.results.data
    columns = np.unique(np.linspace(0, len(data.axis) - 1, _MOST_COLUMNS).round().astype(int))
    raw, labels = data.raw[:, columns], as_text(data.axis.labels[columns])
    shares, title = _shares(raw, 0), "Predictors as read" + _part(view, len(raw))
    quantity = f"{view.options.signal_label or 'Value'}, from lowest (0) to highest (1)"
    if len(labels) > MOST_ROWS:
        scale = colour_scale(ax, quantity, np.array([0, 1]))
        ax.imshow(shares.T, colorizer=scale, aspect="auto", interpolation="nearest")
        ax.set_xticks([])
        name_rows(ax, labels, most=18)
        caption = "A row is a predictor and a column a training sample; grey cells are missing."
        up = "Predictors, of which some are named"
        return finish(ax, title, caption, "Samples, in the file's order", up)
    samples = as_text(view.results.samples[data.shown_row])
    names = [f"{s}: {number(v, 4)}" for s, row in zip(samples, raw, strict=True) for v in row]
    rows = np.tile(np.arange(len(labels)), len(raw))
    dots(
        ax,
        shares.ravel(),
        rows,
        np.array(names),
        BLUE,
        size=3.5 if len(raw) > 20 else 5,
        rows=np.repeat(data.shown_row, len(labels)),
    )
    name_rows(ax, labels)
    caption = "Each dot is a training sample: look for skew, clusters and lone values."
    return finish(ax, title, caption, quantity)


def _components(pca: Pca, ax: Axes) -> Values:
    """Lay the first principal components along the x axis, and return their numbers."""
    count = min(pca.rank, _MOST_COMPONENTS)
    ax.set_xlim(0.4, count + 0.6)
    ax.locator_params("x", integer=True)
    return np.arange(count) + 1


def singular_values(pca: Pca, ax: Axes) -> Axes:
    numbers = _components(pca, ax)
    values = pca.singular_values[numbers - 1]
    ax.plot(numbers, values, "o-", color=BLUE, lw=1.3, ms=3)
    hover(ax, numbers, values, map(number, values))
    if values[0] > 20 * values[-1]:
        ax.set_yscale("log")
    else:
        ax.set_ylim(0, 1.05 * values[0])
    caption = "Where the curve levels off, further directions in the predictors are mostly noise."
    return finish(ax, "Singular values", caption, "Principal component", "Singular value")


def explained(pca: Pca, ax: Axes) -> Axes:
    numbers = _components(pca, ax)
    shares, summed = pca.explained[numbers - 1], pca.cumulative[numbers - 1]
    each = bars(ax, numbers, 100 * shares, [f"PC{k}" for k in numbers], BLUE, upright=True)
    each.set_label("Each")
    [line] = ax.plot(numbers, 100 * summed, "o-", color=ORANGE, lw=1.3, ms=3, label="Cumulative")
    hover(ax, numbers, 100 * summed, map(percent, summed))
    ax.set_ylim(0, 103)
    caption = "The bars are each component's share of the variance, and the line is their sum."
    labels = "Principal component", "Share of variance (%)"
    return finish(ax, "Variance explained", caption, *labels, [each, line])


def cross_covariance(covariances: Values, ax: Axes) -> Axes:
    pairs = np.arange(len(covariances)) + 1
    bars(ax, pairs, covariances, [f"Pair {k}" for k in pairs], BLUE, upright=True)
    ax.locator_params("x", integer=True)
    caption = "The singular values of X'Y: each tall bar is one pattern that links the two blocks."
    labels = "Pair of directions", "Covariance, with responses autoscaled"
    return finish(ax, "Cross-covariance of predictors and responses", caption, *labels)
