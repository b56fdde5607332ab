"""Hold a model against new samples and their lab values."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plsflow import storage
from plsflow.errors import InputError, counted, listing, suggestion
from plsflow.models.faulty_rows import measure_each
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, model_id, models_in, root_facts, tree_of
from plsflow.prediction.specification import Limits
from plsflow.preprocessing.chain import Table
from plsflow.report.wording import amount, number, percent, printable
from plsflow.routine.findings import Findings, Judged, findings
from plsflow.routine.measurements import Measurements, mean_of_scans, measurements
from plsflow.routine.significance import FEWEST_TO_TEST
from plsflow.routine.targets import refuse_overwriting
from plsflow.solvers.threads import own_threads


@dataclass(frozen=True, repr=False, eq=False)
class Check:
    """`summary` is as in check.json. `samples` are in time order, one entry for each model."""

    summary: dict[str, Any]
    models: list[Model]
    samples: list[Judged]
    inputs: list[object]

    @property
    def passed(self) -> bool:
        return bool(self.summary["passed"])

    def write(self, folder: str | PathLike[str]) -> Path:
        """Write check.html and check.json, and return the page's path."""
        from plsflow.routine.check_page import write_page

        folder = Path(folder).expanduser()
        if folder.is_file():
            raise InputError(f"{folder}: this is a file. Give a folder for the results.")
        folder.mkdir(parents=True, exist_ok=True)
        page, figures = folder / "check.html", folder / "check.json"
        refuse_overwriting([page, figures], self.inputs)
        with storage.replacing(page) as path:
            write_page(self.summary, self.models, self.samples, path)
        with storage.replacing(figures) as path:
            text = json.dumps(self.summary, indent=2, ensure_ascii=False, allow_nan=False)
            path.write_text(text + "\n", "utf-8")
        return page

    def __repr__(self) -> str:
        lines = []
        for name, found in self.summary["responses"].items():
            lines.append(f"{name}: {'passed' if found['passed'] else 'FAILED'}. {_figures(found)}")
            lines.append(f"  Next: {found['action']}. {found['advice']}")
        return "\n".join(map(printable, lines))


@own_threads()
def check(
    model: AnyModel,
    data: Any,
    reference: Any = None,
    *,
    accept: dict[str, dict[str, float]] | None = None,
    **layout: Any,
) -> Check:
    """Test the bias, slope and SEP of a model on new samples, and say what to do next.

    `data` is a path, with the `layout` keys if need be, or the result of `read`, or an array.
    `reference` is a file or an array of lab values, where `data` lacks them. `accept` takes the
    place of the model's own limits.
    """
    tree = tree_of(model)
    models, known = models_in(tree), root_facts(tree)
    limits = known.get("accept", {}) | _checked_limits(accept or {}, models)
    new = measurements(tree, models, data, reference, layout)
    if layout.get("time") and new.times is None:
        raise InputError(f'{new.name}: there is no column "{layout["time"]}". Correct `time`.')
    table, notes = new.table_for(models[0]), list(new.notes)
    if idle := limits.keys() - {str(own.response) for own in models}:
        notes.append(f"`accept` names {listing(sorted(idle))}, which this model does not predict.")
    samples, responses = [], {}
    for own in models:
        judged, remarks = _judged(own, new, table)
        found = findings(own, judged, limits.get(own.response, {}))
        responses[str(own.response)] = found | {"units": known.get("units", {}).get(own.response)}
        samples.append(judged)
        notes += remarks
        if found.get("bias_p") is not None and found["slope_p"] is None:
            notes.append(f"{own.response}: the samples are too much alike to test the slope.")
    summary = {
        "model": model_id(tree),
        "file": new.name,
        "order": "time" if new.times is not None else "file",
        "passed": all(found["passed"] for found in responses.values()),
        "responses": responses,
        "notes": list(dict.fromkeys(notes)),
    }
    return Check(summary, models, samples, [model, data, reference])


def _checked_limits(accept: Any, models: list[Model]) -> dict[str, dict[str, float]]:
    names = [str(own.response) for own in models]
    if not isinstance(accept, dict):
        raise InputError(f"accept: give limits by response, as in accept.{names[0]}.rmse=1.")
    for name in accept.keys() - set(names):
        raise InputError(f'accept: the model has no response "{name}". {suggestion(name, names)}')
    return {
        name: Limits.parse(own, f"accept.{name}").model_dump(exclude_none=True)
        for name, own in accept.items()
    }


def _judged(model: Model, new: Measurements, table: Table) -> tuple[Judged, list[str]]:
    """Scans of one sample are no independent evidence, so their mean stands for them."""
    measures, causes = measure_each(model.measure, table, new.faults)
    rows, notes = new.sound_rows(table, causes, fewest=len(causes) / 2)
    if new.times is not None:
        rows = rows[np.argsort(new.times[rows], kind="stable")]
    ids = new.ids[rows]
    lab = new.references.get(model.response, np.full(len(causes), np.nan))
    reference, columns, t2, q = (
        mean_of_scans(values[rows], ids)
        for values in (lab, measures.predicted, measures.t2, measures.q)
    )
    predicted = model.pipeline.outcome(columns)
    outside = model.domain.doubts(t2, q, predicted) != 0
    judged = Judged(pd.unique(ids), reference, predicted, t2, q, outside)
    if model.verdict not in (None, "predictive"):
        notes.append(f'{model.response}: the verdict on this model is "{model.verdict}".')
    if len(predicted) < len(ids):
        notes.append("Scans that share an id are averaged, and count as one sample.")
    if model.predicts and (count := int(judged.known.sum())) < FEWEST_TO_TEST:
        notes.append(
            f'{new.name}: "{model.response}" has {counted(count, "reference value")}, and the tests'
            f" need {FEWEST_TO_TEST}, so the check rests on the spectra."
        )
    return judged, notes


def _figures(found: Findings) -> str:
    outside = f"{found['outside_domain']:,} of {found['spectra']:,} outside the domain."
    if not found["samples"]:
        return outside
    if "accuracy" in found:
        shown = f"Accuracy {percent(found['accuracy'])}"
    else:
        tests = {"bias": "bias_significant", "SEP": "sep_too_high", "slope": "slope_significant"}
        shown = f"RMSEP {amount(found['rmsep'], found['units'])}" + "".join(
            f", {label} {number(found[label.lower()])}{' (significant)' * found[test]}"
            for label, test in tests.items()
        )
    broken = [
        f" The {name} misses its limit of {own['limit']:g}."
        for name, own in found["accept"].items()
        if not own["met"]
    ]
    return f"{shown}, on {counted(found['samples'], 'sample')}.{''.join(broken)} {outside}"
