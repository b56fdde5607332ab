"""The page, its figures and the exported tables. They draw finished results and compute nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plsflow.report.options import ReportOptions
    from plsflow.results import Results


def write_report(
    results: Results,
    folder: Path,
    name: str,
    config: Mapping[str, Any],
    provenance: Mapping[str, Any],
    options: ReportOptions,
    index: str | None = None,
) -> None:
    """Write report.html, summary.json, the tables and figures/. The page links to any `index`."""
    # The command line imports this package for its options, and must not wait for matplotlib.
    from plsflow.report.exports import write_tables
    from plsflow.report.page import write_page
    from plsflow.report.summary import write_summary

    folder.mkdir(parents=True, exist_ok=True)
    write_summary(results, options, folder / "summary.json")
    write_tables(results, folder)
    write_page(results, folder, name, config, provenance, options, index)
