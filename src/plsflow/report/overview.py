"""Datasets side by side, from their summaries: on the terminal, and as the index page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from plsflow.report import wording
from plsflow.report.rendering import render
from plsflow.report.wording import width

Summary = Mapping[str, Any]

_AVERAGE = ("average: nested CV", "average: test")
COLUMNS = ("response", "model", "CV", "nested CV", "test", "Q2", "p", "verdict", *_AVERAGE)
_MOST_WARNINGS = 20
LEGEND = (
    "CV, nested CV and test are RMSE, or for classes the share classed correctly.\n"
    "Nested CV is what to expect on new samples. The number after a model counts its components."
)


def result_rows(summary: Summary) -> list[dict[str, str]]:
    """A row for each response, or one for the PCA of a dataset that has none."""
    rows = [_row(name, own) for name, own in summary["responses"].items()]
    if not rows:
        pca = summary["pca"]
        model = f"PCA ({pca['components']}), {wording.percent(sum(pca['explained']))} of variance"
        rows = [dict.fromkeys([*COLUMNS, "steps"], "") | {"model": model, "steps": pca["steps"]}]
    return rows


def filled_figures(rows: list[dict[str, str]]) -> list[str]:
    """The columns of numbers that any of these rows has."""
    keys = [key for key in COLUMNS if key not in ("response", "model", "verdict")]
    return [key for key in keys if any(row[key] not in ("", wording.ABSENT) for row in rows)]


def _row(name: str, own: Summary) -> dict[str, str]:
    average = own.get("average") or {"figures": {}}
    figures = [own["figures"].get(kind, {}) for kind in ("cross_validated", "nested", "test")]
    figures += [average["figures"].get(kind, {}) for kind in ("nested", "test")]
    errors = [
        wording.percent(found.get("accuracy"))
        if own.get("classes")
        else wording.amount(found.get("rmse"), own.get("units"))
        for found in figures
    ]
    count = f" ({own['components']})" if own["components"] else ""
    cells = [
        name,
        own["method_label"] + count + ", log" * own.get("log", False),
        *errors[:3],
        wording.fraction(own.get("q2_nested")),
        wording.p_value(own["permutation_p"]),
        own["verdict"],
        *errors[3:],
    ]
    return dict(zip(COLUMNS, cells, strict=True)) | {"steps": own["steps"]}


def results_table(summaries: Mapping[str, Summary]) -> str:
    """Plain text, in aligned columns. Those that no row fills are left out."""
    rows = [
        {
            key: "-" if cell == wording.ABSENT else wording.printable(cell)
            for key, cell in (row | {"dataset": name}).items()
        }
        for name, summary in summaries.items()
        for row in result_rows(summary)
    ]
    wanted = ["dataset"] * (len(summaries) > 1) + list(COLUMNS)
    shown = [key for key in wanted if any(row[key] not in ("", "-") for row in rows)]
    lines = [shown, *([row[key] for key in shown] for row in rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    table = "\n".join(
        "  ".join(c + " " * (w - width(c)) for c, w in zip(line, widths, strict=True)).rstrip()
        for line in lines
    )
    parts = [table, LEGEND if "nested CV" in shown else "", warnings_text(summaries)]
    return "\n\n".join(filter(None, parts))


def warnings_text(summaries: Mapping[str, Summary]) -> str:
    """What needs attention, and then the notes, as a short list. Repeats are said once."""
    about: dict[str, list[str]] = {}
    for name, summary in summaries.items():
        prefix = f"{name}, " * (len(summaries) > 1)
        for response, own in summary["responses"].items():
            for sentence in own["attention"]:
                about.setdefault(sentence, []).append(prefix + response)
    for name, summary in summaries.items():
        for sentence in summary["notes"]:
            about.setdefault(sentence, []).extend([name] * (len(summaries) > 1))
    lines = [
        f"- {wording.shortened(', '.join(names), 60)}{': ' * bool(names)}{sentence}"
        for sentence, names in about.items()
    ]
    if len(lines) > _MOST_WARNINGS:
        lines[_MOST_WARNINGS:] = [f"- The report has {len(lines) - _MOST_WARNINGS:,} more."]
    return "\n".join(map(wording.printable, lines))


def write_index(summaries: Mapping[str, Summary], folders: Mapping[str, str], path: Path) -> None:
    datasets = [
        {
            "name": name,
            "link": f"{quote(folders[name], safe='')}/report.html",
            "summary": summary,
            "rows": result_rows(summary),
        }
        for name, summary in summaries.items()
    ]
    columns = filled_figures([row for own in summaries.values() for row in result_rows(own)])
    title = "plsflow results"
    render("index.html", path, title=title, datasets=datasets, columns=columns, legend=LEGEND)
