"""report.html: which figures and tables go where."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from plsflow.report import methods
from plsflow.report.candidates import candidate_tables
from plsflow.report.figures import choice, data, importance, latent, outliers, predictions
from plsflow.report.figures.chart import Chart
from plsflow.report.figures.drawing import draw_all
from plsflow.report.figures.variables import Layout
from plsflow.report.flagged import flagged_table
from plsflow.report.overview import LEGEND, result_rows
from plsflow.report.rendering import render
from plsflow.report.results import SETS, Response, Results
from plsflow.report.summary import summary_of
from plsflow.report.verdict import verdict

Sections = dict[str, Iterable[Chart]]


def write_page(
    results: Results,
    folder: Path,
    name: str,
    config: Mapping[str, Any],
    provenance: Mapping[str, Any],
) -> None:
    parts = {"data": _dataset_charts(results)}
    parts |= {f"response-{own.number}": _response_charts(results, own) for own in results.responses}
    render(
        "report.html",
        folder / "report.html",
        title=results.options.title or name,
        results=results,
        rows=result_rows(summary_of(results)),
        legend=LEGEND,
        sets=SETS,
        rule=methods.RULES[results.facts["choice"]],
        figures=_drawn(parts, folder, results.options.figure_format),
        responses=[_response_tables(results, own) for own in results.responses],
        flagged=None if results.responses else flagged_table(results, results.pca),
        methods=methods.paragraphs(results, config),
        config=yaml.safe_dump(dict(config), sort_keys=False, allow_unicode=True),
        provenance=provenance,
    )


def _dataset_charts(results: Results) -> Sections:
    pca, alone = results.pca, not results.responses
    prepared = data.preprocessed(results, pca, pca.facts["steps"]) if alone else ()
    return {
        "data": chain(
            data.as_read(results),
            prepared,
            data.decomposition(results),
            latent.scores(results, pca),
            latent.loadings(results, pca),
        ),
        "outliers": chain(outliers.distances(results, pca), outliers.contributions(results, pca))
        if alone
        else (),
    }


def _response_charts(results: Results, response: Response) -> Sections:
    both, method = (results, response), response.summary["method"]
    sections: Sections = {
        "predictions": predictions.roc_curves(response)
        if response.classes
        else predictions.agreement(*both),
        "choice": chain(choice.error_curves(response), choice.permutations(response)),
    }
    if method == "mean":
        return sections
    inside = [data.preprocessed(*both, response.summary["steps"])]
    if method != "mlr":
        drawers = (
            latent.scores,
            latent.weights,
            latent.loadings,
            latent.inner_relation,
            latent.opls,
        )
        inside += [charts(*both) for charts in drawers]
    return sections | {
        "inside": chain(*inside),
        "variables": chain(importance.coefficients(*both), importance.importance(*both)),
        "outliers": chain(outliers.distances(*both), outliers.contributions(*both)),
    }


def _drawn(parts: dict[str, Sections], folder: Path, suffix: str) -> dict[str, dict[str, Any]]:
    """The figures by part and section. Files are named by number, never by the user's words."""
    placed = [
        (part, section, chart, f"figures/{part}-{chart.key}.{suffix}")
        for part, sections in parts.items()
        for section, charts in sections.items()
        for chart in charts
    ]
    (folder / "figures").mkdir(exist_ok=True)
    drawings = draw_all([own[2] for own in placed], [folder / own[3] for own in placed])
    figures: dict[str, dict[str, Any]] = {part: {} for part in parts}
    for (part, section, chart, file), drawing in zip(placed, drawings, strict=True):
        figure = {"chart": chart, "file": file, "drawing": drawing}
        figures[part].setdefault(section, []).append(figure)
    return figures


def _response_tables(results: Results, response: Response) -> dict[str, Any]:
    return {
        "own": response,
        "verdict": verdict(response),
        "candidates": candidate_tables(results, response),
        "flagged": flagged_table(results, response),
        "kept": _kept(results, response) if "selected" in response else None,
    }


def _kept(results: Results, response: Response) -> dict[str, Any]:
    """The selected variables: by name, or along a spectrum as ranges."""
    labels, kept = response.labels(), np.flatnonzero(response["selected"])
    names = labels[kept].tolist()
    if len(kept) and Layout(results, response).continuous:
        runs = np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1)
        names = [" to ".join(dict.fromkeys(labels[run[[0, -1]]])) for run in runs]
    return {"count": len(kept), "names": names}
