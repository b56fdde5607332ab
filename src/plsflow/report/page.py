"""report.html: what the templates are given."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from plsflow.methods import every_method
from plsflow.report import methods, record
from plsflow.report.candidates import candidate_tables
from plsflow.report.exports import equation_terms
from plsflow.report.figures.catalogue import MOST_DRAWN_IN_FULL, OFF_PAGE, catalogue
from plsflow.report.figures.saving import Drawing, save_all
from plsflow.report.figures.variables import Layout
from plsflow.report.flagged import flagged_table, misclassified
from plsflow.report.options import ReportOptions
from plsflow.report.overview import LEGEND, filled_figures, result_rows
from plsflow.report.rendering import render
from plsflow.report.selection import sample_details
from plsflow.report.summary import dataset_notes, summary_of
from plsflow.report.top_variables import top_variables
from plsflow.report.values import Values, as_text
from plsflow.report.verdict import SETS, honest, merits, verdict
from plsflow.report.view import View
from plsflow.results import Results
from plsflow.results.average import AverageResults
from plsflow.results.response import ResponseResults

_TABLES = ("predictions.csv", "coefficients.csv", "variables.csv", "candidates.csv")


def write_page(
    results: Results,
    folder: Path,
    name: str,
    config: Mapping[str, Any],
    provenance: Mapping[str, Any],
    options: ReportOptions,
    index: str | None,
) -> None:
    data, summary = View(results, options), summary_of(results, options)
    parts = {"data": data}
    responses = []
    for number, response in enumerate(results.responses, 1):
        parts[f"response-{number}"] = view = View(results, options, response)
        responses.append(_response_tables(view, response) | {"anchor": f"response-{number}"})
    figures = _drawn(parts, folder, options.figure_format)
    rows = result_rows(summary)
    render(
        "report.html",
        folder / "report.html",
        title=options.title or name,
        results=results,
        summary=summary,
        notes=dataset_notes(results, options),
        rows=rows,
        columns=filled_figures(rows),
        legend=LEGEND,
        sets=SETS,
        figures=figures,
        samples=sample_details(parts, {part: _rows_in(own) for part, own in figures.items()}),
        probe=_probe(figures["data"]["data"][0], folder),
        tables=_TABLES if responses else ("scores.csv", "loadings.csv"),
        index=index,
        brief=len(responses) > MOST_DRAWN_IN_FULL,
        can_exclude="datasets" in config,
        responses=responses,
        flagged=None if responses else flagged_table(data),
        methods=methods.paragraphs(data, config),
        kept_together=methods.kept_together(results),
        options=options,
        ranges=record.reference_ranges(results),
        acceptance=record.acceptance(results, config),
        settled=record.settled(results),
        config=record.config_text(config),
        provenance=provenance,
    )


def _drawn(parts: dict[str, View], folder: Path, suffix: str) -> dict[str, dict[str, Any]]:
    """The figures by part and section. Files are named by number, never by the user's words."""
    placed = [
        (part, section, draw, f"figures/{part}-{key}.{suffix}")
        for part, view in parts.items()
        for section, key, draw in catalogue(view)
        if section != OFF_PAGE
    ]
    (folder / "figures").mkdir(exist_ok=True)
    drawings = save_all([(draw, folder / file) for _, _, draw, file in placed])
    figures: dict[str, dict[str, Any]] = {part: {} for part in parts}
    for (part, section, _, file), drawing in zip(placed, drawings, strict=True):
        figures[part].setdefault(section, []).append((drawing, file))
    return figures


def _probe(figure: tuple[Drawing, str], folder: Path) -> str:
    """An image beside the page. If that loads, the script shows the links to the other files."""
    drawing, file = figure
    if file.endswith(".pdf"):
        file = file.removesuffix("pdf") + "svg"
        (folder / file).write_text(drawing.svg, "utf-8", errors="replace")
    return file


def _rows_in(sections: dict[str, Any]) -> set[int]:
    """The samples that these figures draw."""
    drawings = (drawing for section in sections.values() for drawing, _ in section)
    return {row for drawing in drawings for *_, row in drawing.targets if row is not None}


def _response_tables(view: View, response: ResponseResults) -> dict[str, Any]:
    return {
        "response": response,
        "view": view,
        "verdict": verdict(response, view.units),
        "merits": merits(response),
        "honest": honest(response),
        "rule": methods.rule_of(view.results, response),
        "candidates": candidate_tables(response.candidates, len(view.results.responses)),
        "average": _average_tables(view, response, response.average) if response.average else None,
        "flagged": flagged_table(view),
        "misclassified": misclassified(view),
        "labels": as_text(response.space.axis.labels),
        "terms": equation_terms(response) if response.equation else None,
        "top": top_variables(view, response),
        "kept": _kept(view, response.selection.kept) if response.selection else None,
    }


def _average_tables(
    view: View, response: ResponseResults, average: AverageResults
) -> dict[str, Any]:
    """With the keys that the table of a single model's figures of merit reads."""
    labels = [every_method()[name].label for name in average.methods]
    return {
        "response": response,
        "view": view,
        "merits": merits(average),
        "honest": honest(average),
        "misclassified": {},
        "members": list(zip(labels, average.steps, average.weights, strict=True)),
    }


def _kept(view: View, selected: Values) -> list[str]:
    """The selected variables: by name, or along a spectrum as ranges."""
    labels, kept = as_text(view.space.axis.labels), np.flatnonzero(selected)
    if len(kept) and Layout(view).continuous:
        runs = np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1)
        return [" to ".join(dict.fromkeys(labels[run[[0, -1]]])) for run in runs]
    return list(labels[kept])
