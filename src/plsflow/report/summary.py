"""summary.json."""

import json
import math
from pathlib import Path
from typing import Any

from plsflow.errors import suggestion
from plsflow.methods import every_method
from plsflow.report.options import ReportOptions
from plsflow.report.values import as_text
from plsflow.results import Results
from plsflow.results.predictions import Performance
from plsflow.results.response import ResponseResults
from plsflow.validation.merit import Merit


def write_summary(results: Results, options: ReportOptions, path: Path) -> None:
    text = json.dumps(summary_of(results, options), indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", "utf-8")


def summary_of(results: Results, options: ReportOptions) -> dict[str, Any]:
    pca, responses = results.pca, results.responses
    summary = {
        "samples": {"train": int((~results.test).sum()), "test": int(results.test.sum())},
        "variables": len(results.data.axis),
        "notes": dataset_notes(results, options)
        + [f"{own.name}: {note}" for own in responses for note in own.notes],
        "validation": results.validation,
        "responses": {own.name: _response(own, options, results.averaged) for own in responses},
        "pca": {
            "steps": pca.steps.label(),
            "components": pca.components,
            "rank": pca.rank,
            "condition_number": pca.condition_number,
            "explained": pca.explained[: pca.components].tolist(),
        },
    }
    return dict(_strict(summary))


def dataset_notes(results: Results, options: ReportOptions) -> list[str]:
    """An option that names nothing here is no error, since it may serve other datasets."""
    names = [response.name for response in results.responses]
    asked = [("units", name, names) for name in options.units]
    if options.colour_by:
        colourings = [*names, "set", *["group"] * (results.group is not None)]
        colourings += ["file"] * (results.source is not None)
        colourings += results.spare.names if results.spare else []
        if len(results.data.held_row) == len(results.samples):
            axis = results.data.axis
            colourings += [*as_text(axis.labels), *filter(None, axis.extras.get("factor", ()))]
        asked.append(("colour_by", options.colour_by, colourings))
    return results.notes + [
        f'report.{key} names "{name}", which this dataset lacks. {suggestion(name, known)}'
        for key, name, known in asked
        if name not in known
    ]


def _response(response: ResponseResults, options: ReportOptions, averaged: bool) -> dict[str, Any]:
    model, candidates, chance = response.model, response.candidates, response.significance
    figures = _all_figures(response.performance)
    cv_error = candidates.standings.error[candidates.chosen] if candidates.standings else None
    errors = _headlines(response.performance, bool(response.classes))
    by_file = {own.file: _figures(own.merit) for own in response.by_file}
    if response.classes:
        errors = {"balanced_error_cv": cv_error, **errors, "classes": response.classes}
    else:
        errors = {
            "rmsec": figures.get("calibration", {}).get("rmse"),
            "rmsecv": cv_error,
            **errors,
            "rmsep_without_repeats": figures.get("test_without_repeats", {}).get("rmse"),
        }
    return {
        "recipe": model.recipe,
        "steps": model.steps.label(),
        "method": model.method,
        "method_label": every_method()[model.method].label,
        "components": model.components,
        **({"options": model.options} if model.options else {}),
        "log": model.log,
        **errors,
        "average": _average(response) if averaged else None,
        "r2": chance.r2,
        "q2": chance.q2,
        "q2_cumulative": chance.q2_cumulative,
        "permutation_p": chance.permutation_p,
        "lowest_cv_error": chance.lowest_cv_error,
        "figures": figures,
        **({"by_file": by_file} if by_file else {}),
        "verdict": response.verdict.outcome,
        "attention": response.verdict.attention,
        "units": options.units.get(response.name) or None,
    }


def _average(response: ResponseResults) -> dict[str, Any]:
    """Where nothing could be averaged, the single model is its one member."""
    average = response.average
    performance = (average or response).performance
    return _headlines(performance, bool(response.classes)) | {
        "members": len(average.weights) if average else 1,
        "verdict": average.outcome if average else response.verdict.outcome,
        "clearly_better": bool(average and average.clearly_better),
        "figures": _all_figures(performance),
    }


def _headlines(performance: Performance, classes: bool) -> dict[str, Any]:
    nested, test = _figures(performance.nested), _figures(performance.test)
    if classes:
        return {
            "accuracy_nested": nested.get("accuracy"),
            "balanced_accuracy_nested": nested.get("balanced_accuracy"),
            "accuracy_test": test.get("accuracy"),
        }
    return {
        "rmse_nested": nested.get("rmse"),
        "q2_nested": nested.get("r2"),
        "rmsep": test.get("rmse"),
    }


def _all_figures(performance: Performance) -> dict[str, dict[str, Any]]:
    sets = vars(performance).items()
    return {name: _figures(own) for name, own in sets if own or name == "test"}


def _figures(merit: Merit | None) -> dict[str, Any]:
    """The ROC curves' points are for drawing, and would swamp the file."""
    return {key: value for key, value in vars(merit).items() if key != "roc"} if merit else {}


def _strict(value: Any) -> Any:
    """Python's own numbers, with None for NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
