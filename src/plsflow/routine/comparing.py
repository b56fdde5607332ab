"""Two runs side by side."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from plsflow.errors import InputError, counted, listing
from plsflow.prediction.model_file import load
from plsflow.readers.options import ReadOptions
from plsflow.report.wording import number, p_value, printable, shortened
from plsflow.results.response import SIGNIFICANCE

_FEWEST_PAIRS = 5
_FEWEST_CLUSTERS = 20
_FLIPS = 9999
# A config leaves out the defaults of reading, which a job's request spells out.
_DEFAULTS = ReadOptions(file=Path()).model_dump(mode="json")
_SHOWN = {
    "steps": "recipe",
    "method": "method",
    "components": "components",
    "rmse_nested": "nested RMSE",
    "rmsep": "test RMSE",
    "accuracy_nested": "nested accuracy",
    "accuracy_test": "test accuracy",
    "verdict": "verdict",
}


@dataclass(frozen=True)
class _Run:
    summary: dict[str, Any]
    predictions: pd.DataFrame
    settings: dict[str, Any]
    checksums: list[str]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """In `summary`, every pair of values is [first, second]."""

    summary: dict[str, Any]

    def __repr__(self) -> str:
        rows: list[tuple[str, Any, Any]] = [("", "A", "B")]
        rows += [(key, *pair) for key, pair in self.summary["differences"].items()]
        lines = ["What differs", *_aligned(rows)]
        lines = lines if len(rows) > 1 else ["The data and the settings are the same."]
        for name, own in self.summary["responses"].items():
            rows = [
                (label, own[key][0], own[key][1]) for key, label in _SHOWN.items() if any(own[key])
            ]
            lines += ["", name, *_aligned([("", "A", "B"), *rows]), f"  {_in_words(own['paired'])}"]
        if alone := self.summary["responses_of_one"]:
            lines += ["", f"Only one of the runs has {listing(alone)}."]
        return "\n".join(map(printable, lines))


def compare(first: Any, second: Any) -> Comparison:
    """Each is a dataset's folder of results, or the result of `calibrate`."""
    runs = _run(first), _run(second)
    a, b = (run.summary["responses"] for run in runs)
    responses: dict[str, dict[str, Any]] = {}
    for name in (name for name in a if name in b):
        responses[name] = {key: [a[name].get(key), b[name].get(key)] for key in _SHOWN}
        held = _held_out(runs[0], name), _held_out(runs[1], name)
        responses[name]["paired"] = _paired(*held, classes="classes" in a[name])
    alone = sorted(a.keys() ^ b.keys())
    return Comparison(
        {"differences": _differences(*runs), "responses": responses, "responses_of_one": alone}
    )


def _run(given: Any) -> _Run:
    if not isinstance(given, str | PathLike):
        settings = dict(_flattened(given.config))
        predictions = given.predictions.astype({"sample": str, "response": str})
        return _Run(given.summary, predictions, settings, sorted(given.inputs.values()))
    folder = Path(given).expanduser()
    folder = folder.parent if folder.is_file() else folder
    found = [*folder.glob("summary.json")] or sorted(folder.glob("*/summary.json"))
    if len(found) != 1:
        held = (
            f"the datasets {listing(own.parent.name for own in found)}" if found else "no results"
        )
        raise InputError(f"{given} holds {held}. Give one dataset's folder, as in results/meat.")
    folder = found[0].parent
    try:
        summary = json.loads(found[0].read_text("utf-8"))
        texts = dict.fromkeys(["sample", "response", "flags"], str)
        predictions = pd.read_csv(
            folder / "predictions.csv",
            usecols=[*texts, "set", "reference", "predicted", "nested", "cross_validated"],
            dtype=texts,
            keep_default_na=False,
            na_values=[""],
        )
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{folder}: summary.json or predictions.csv is missing, or not as the run wrote it."
            " Run again."
        ) from error
    # The apostrophe that keeps a name from being run as a formula.
    for column in ("sample", "response"):
        predictions[column] = predictions[column].str.replace(r"^'(?=\s*[-=+@])", "", regex=True)
    provenance = json.loads(load(folder / "model.nc").attrs["provenance"])
    seed = {"seed": provenance["seed"]} if "seed" in provenance else {}
    settings = dict(_flattened(provenance.get("settings", {}) | seed))
    return _Run(summary, predictions, settings, sorted(provenance.get("inputs", {}).values()))


def _flattened(settings: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """By the config's own keys, whether these are a config or the request of a job."""
    for key, value in settings.items():
        if key == "datasets":
            yield from _flattened(next(iter(value.values())))
        elif key in ("data", "models", "validation", "folds") and isinstance(value, dict):
            yield from _flattened(value)
        elif key in ("more_files", "response_file", "test", "blocks") and value:
            yield key.replace("more_files", "further files"), _in_brief(value)
        elif key not in ("report", "specification", "accept", "bootstrap", "more_files"):
            yield key, value


def _in_brief(value: Any) -> Any:
    """A further file without the keys that it leaves at their defaults."""
    if isinstance(value, list):
        return [*map(_in_brief, value)]
    if not isinstance(value, dict):
        return value
    given = {
        key: _in_brief(own)
        for key, own in value.items()
        if own not in (None, [], _DEFAULTS.get(key))
    }
    return given["file"] if given.keys() == {"file"} else given


def _differences(first: _Run, second: _Run) -> dict[str, list[Any]]:
    def data(run: _Run) -> dict[str, Any]:
        return {
            "SHA-256 of the data": " ".join(own[:8] for own in run.checksums),
            "training samples": run.summary["samples"]["train"],
            "test samples": run.summary["samples"]["test"],
            "variables": run.summary["variables"],
        }

    a, b = (data(run) | run.settings for run in (first, second))
    pairs = {key: [own.get(key, _DEFAULTS.get(key)) for own in (a, b)] for key in a | b}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _held_out(run: _Run, response: str) -> pd.DataFrame:
    """Each sample's reference, and its prediction by a model that never saw it."""
    rows = run.predictions[run.predictions["response"] == response].set_index("sample")
    rows = rows[~rows["flags"].fillna("").astype(str).str.contains("gross_error")]
    validated = rows["nested"] if rows["nested"].notna().any() else rows["cross_validated"]
    predicted = rows["predicted"].where(rows["set"] == "test", validated)
    return pd.DataFrame({"reference": rows["reference"], "predicted": predicted}).dropna()


def _paired(first: pd.DataFrame, second: pd.DataFrame, classes: bool) -> dict[str, Any]:
    """Van der Voet's test: flip the signs of the differences between the two squared errors."""
    from scipy.stats import permutation_test

    a, b = (own.astype(str if classes else float) for own in first.align(second, "inner", axis=0))
    same = (
        a["reference"] == b["reference"] if classes else np.isclose(a["reference"], b["reference"])
    )
    a, b = a[same], b[same]
    if len(a) < _FEWEST_PAIRS:
        return {"samples": len(a), "errors": None, "p": None, "better": None}
    losses = [
        own["reference"].ne(own["predicted"]) * 1.0
        if classes
        else (own["reference"] - own["predicted"]) ** 2
        for own in (a, b)
    ]
    errors = [float(own.mean() if classes else np.sqrt(own.mean())) for own in losses]
    gaps = losses[0] - losses[1]
    gaps = gaps.where(gaps.abs() > 1e-9 * losses[0].mean(), 0)
    if a["reference"].nunique() >= _FEWEST_CLUSTERS:
        # Scans of one sample share their lab value, and are no independent evidence.
        gaps = gaps.groupby(a["reference"]).sum()
    p = permutation_test(
        (gaps.to_numpy(),),
        np.sum,
        permutation_type="samples",
        n_resamples=_FLIPS,
        batch=max(1, 2_000_000 // len(gaps)),
        rng=0,
    ).pvalue
    better = "AB"[errors[1] < errors[0]] if p < SIGNIFICANCE else None
    return {"samples": len(a), "errors": errors, "p": float(p), "better": better}


def _in_words(paired: dict[str, Any]) -> str:
    shared = counted(paired["samples"], "sample")
    if not paired["errors"]:
        return f"The runs share {shared} with one id and reference value: too few for a test."
    a, b = map(number, paired["errors"])
    verdict = f"{paired['better']} is better" if paired["better"] else "Chance can explain that"
    return (
        f"On {shared} that both held out, the error is {a} for A and {b} for B."
        f" {verdict} (p = {p_value(paired['p'])})."
    )


def _aligned(rows: list[tuple[str, Any, Any]]) -> list[str]:
    def text(value: Any) -> str:
        if value is None or isinstance(value, float):
            return number(value)
        return shortened(value if isinstance(value, str) else json.dumps(value), 70)

    cells = [[label, text(a), text(b)] for label, a, b in rows]
    left, middle = (max(len(row[column]) for row in cells) for column in (0, 1))
    return [f"  {label:{left}}  {a:{middle}}  {b}" for label, a, b in cells]
