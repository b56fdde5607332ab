"""What the page's script shows of the sample that the reader selects."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from plsflow.report.figures.variables import Layout
from plsflow.report.flagged import outcome
from plsflow.report.values import Values, as_text, largest
from plsflow.report.view import View
from plsflow.report.wording import number, titled

_MOST_SAMPLES = 400
_MOST_POINTS = 250
_MOST_VALUES = 8
# A spectrum is sent as whole numbers, with this many steps across the usual spectra's range.
_STEPS = 999


def sample_details(parts: Mapping[str, View], drawn: Mapping[str, Iterable[int]]) -> dict[str, Any]:
    """By row number, for the rows that each part of the page has `drawn` or lists."""
    data, results = parts["data"], parts["data"].results
    shown = {
        name: sorted({*drawn[name], *view.worst_rows.tolist()}) for name, view in parts.items()
    }
    rows = np.array(sorted(set().union(*shown.values())), np.intp)
    ids = None if results.ids is None else _by_row(rows, as_text(results.ids[rows]))
    return {
        "names": _by_row(rows, as_text(results.samples[rows])),
        "ids": ids,
        "test": rows[results.test[rows]].tolist(),
        "responses": [
            _outcomes(view, shown[name]) for name, view in parts.items() if view.response
        ],
        "excluded": [
            (name, reason if isinstance(reason, str) else list(reason.items()))
            for name, reason in results.checks.excluded.items()
        ],
        **_predictors(data),
    }


def _by_row(rows: Values, values: Iterable[Any]) -> dict[int, Any]:
    return dict(zip(rows.tolist(), values, strict=True))


def _outcomes(view: View, rows: list[int]) -> dict[str, Any]:
    response = view.response
    assert response
    columns = response.predictions.reference, view.unusual[0].predicted
    values = {row: [outcome(response, own[row]) for own in columns] for row in rows}
    return {"name": titled(response.name, view.units), "rows": values}


def _predictors(view: View) -> dict[str, Any]:
    data = view.results.data
    rows, values = data.held_row, data.held
    if len(rows) > _MOST_SAMPLES:
        wanted = np.isin(rows, view.worst_rows[:_MOST_SAMPLES])
        rows, values = rows[wanted], values[wanted]
    # Unlike NumPy's nan-functions, a masked array is silent about a column without any value.
    usual, layout = np.ma.masked_invalid(data.raw), Layout(view, data.axis)
    deviations = values - usual.mean(axis=0).filled(np.nan)
    if layout.spectral:
        return {"spectra": _spectra(layout, data.raw, rows, values, np.abs(deviations))}
    spread = usual.std(axis=0).filled(0)
    distances = np.abs(deviations) / np.where(spread > 0, spread, np.inf)
    texts = []
    for own, far in zip(values, distances, strict=True):
        places = largest(far, _MOST_VALUES) if len(own) > _MOST_VALUES else np.arange(len(own))
        pairs = zip(layout.names.labels(places), own[places], strict=True)
        texts.append(" · ".join(f"{label}: {number(value, 4)}" for label, value in pairs))
    lead = "Farthest from the mean: " * (len(data.axis) > _MOST_VALUES)
    return {"values": {"lead": lead, "rows": _by_row(rows, texts)}}


def _spectra(
    layout: Layout, usual: Values, rows: Values, values: Values, deviations: Values
) -> dict[str, Any]:
    """Of each short run of a long spectrum, the point that deviates most, so no spike is lost."""
    count = values.shape[1]
    run = -(-count // _MOST_POINTS)
    runs = np.pad(np.arange(count), (0, -count % run), "edge").reshape(-1, run)
    farthest = runs[np.arange(len(runs)), np.nan_to_num(deviations)[:, runs].argmax(axis=2)]
    low = np.fmin.reduce(np.fmin.reduce(usual)[runs], axis=1)
    high = np.fmax.reduce(np.fmax.reduce(usual)[runs], axis=1)
    bottom, top = np.nanmin(low), np.nanmax(high)

    def steps(line: Values) -> list[int | None]:
        scaled = (line - bottom) / (top - bottom or 1) * _STEPS
        return [None if math.isnan(step) else round(step) for step in scaled.tolist()]

    positions, ends = layout.positions, as_text(layout.labels[[0, -1]])
    return {
        "x": ((positions[runs[:, 0]] - positions[0]) / (positions[-1] - positions[0]))
        .round(4)
        .tolist(),
        "low": steps(low),
        "high": steps(high),
        "caption": f"{layout.label}: {ends[0]} to {ends[1]}. Grey: other training spectra.",
        "rows": _by_row(rows, map(steps, np.take_along_axis(values, farthest, axis=1))),
    }
