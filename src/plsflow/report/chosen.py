"""chosen.yaml: a config that makes the chosen models again, with no search."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from plsflow.methods import every_method
from plsflow.readers.notation import folded
from plsflow.results import Results
from plsflow.results.response import ResponseResults

_HEADING = """\
# The recipes, methods and counts that this run chose. `plsflow run chosen.yaml` fits them again.
# Quote the error of the original run, because only that one allows for the search.
"""
_SEARCH = ("recipes", "methods", "components", "max_components", "log", "average")


def write_chosen(
    results: Results, config: Mapping[str, Any], base: Path, home: Path, path: Path
) -> None:
    """The config's paths start at `base`, and those in the file at its `home`. Arrays have none."""
    if "datasets" not in config:
        return
    [(name, reading)] = config["datasets"].items()
    reading = _rebased({k: own for k, own in reading.items() if k != "classes"}, base, home)
    alike: dict[object, list[ResponseResults]] = {}
    for own in (own for own in results.responses if not own.model.is_constant):
        alike.setdefault((own.model.steps, own.model.method), []).append(own)
    datasets = {
        name if len(alike) == 1 else f"{name}-{group[0].name}": _narrowed(
            reading | _fixed(group, results)
        )
        for group in alike.values()
    }
    if not results.responses:
        pca = {
            "recipes": {"chosen": results.pca.steps.spec()},
            "components": results.pca.components,
        }
        datasets[name] = reading | {"responses": []} | pca
    shared = {key: value for key, value in config.items() if key not in (*_SEARCH, "datasets")}
    keys = {"datasets": datasets, "average": False, **shared}
    text = yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, default_flow_style=None)
    none = "# No response has a model, so there is nothing to fit again.\n"
    path.write_text(_HEADING + text if datasets else none, "utf-8")


def _fixed(group: list[ResponseResults], results: Results) -> dict[str, Any]:
    """Responses with one recipe and method. A joint model also needs the others that shaped it."""
    model, names = group[0].model, [own.name for own in group]
    if every_method()[model.method].joint and not all(own.classes for own in group):
        names = [own.name for own in results.responses if own.name in names or not own.classes]
    keys = {
        "responses": names,
        "recipes": {"chosen": model.steps.spec()},
        "methods": [model.method],
        "components": {own.name: own.model.components for own in group if own.model.components},
        "classes": [own.name for own in group if own.classes],
        "log": [own.name for own in group if own.model.log],
    }
    return {key: value for key, value in keys.items() if value}


def _narrowed(dataset: dict[str, Any]) -> dict[str, Any]:
    """Without the exclusions for responses that the dataset no longer has."""
    responses, kept = set(map(folded, dataset["responses"])), {}
    for name, reason in dataset.pop("exclude", {}).items():
        if isinstance(reason, dict):
            reason = {own: why for own, why in reason.items() if folded(own) in responses}
        if reason != {}:
            kept[name] = reason
    return dataset | ({"exclude": kept} if kept else {})


def _rebased(value: Any, base: Path, home: Path) -> Any:
    if isinstance(value, list):
        return [_rebased(item, base, home) for item in value]
    if not isinstance(value, dict):
        return value
    moved = {key: _rebased(item, base, home) for key, item in value.items()}
    file = value.get("file")
    if isinstance(file, str) and not Path(file).expanduser().is_absolute():
        moved["file"] = os.path.relpath(base.resolve() / file, home.resolve())
    return moved
