"""report.html."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plsflow.report.overview import LEGEND, result_rows
from plsflow.report.rendering import render
from plsflow.report.results import Results


def write_page(
    results: Results,
    folder: Path,
    name: str,
    config: Mapping[str, Any],
    provenance: Mapping[str, Any],
) -> None:
    summary = results.facts | {
        "responses": {own.name: own.summary for own in results.responses},
        "pca": results.pca.facts | {"explained": results.pca["explained"]},
    }
    dataset = {"name": name, "link": "", "summary": summary, "rows": result_rows(summary)}
    title = results.options.title or name
    render("index.html", folder / "report.html", title=title, datasets=[dataset], legend=LEGEND)
