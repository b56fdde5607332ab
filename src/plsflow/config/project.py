"""From the keys as typed to a complete, validated description of each dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plsflow.config.families import Member, members
from plsflow.config.model import Analysis, Config, Dataset
from plsflow.errors import InputError


@dataclass(frozen=True)
class Project:
    """Everything that a run is asked to do."""

    base: Path
    """The absolute folder to which the datasets' paths are relative."""
    output: Path
    datasets: dict[str, Dataset]
    config: Path | None = None
    """The file that describes the datasets, if one does."""


def build_project(keys: dict[str, Any], base: Path, place: str) -> Project:
    """Validate a config. `place` names it in messages."""
    config = Config.parse(_filled(keys), place)
    defaults = {key: keys[key] for key in Analysis.model_fields if key in keys}
    datasets: dict[str, Dataset] = {}
    for name, given in config.datasets.items():
        for member in members(Member(name, given, f"{place}, datasets.{name}"), base):
            if member.name in datasets:
                raise InputError(
                    f'{member.place}: a second dataset is named "{member.name}". Rename one.'
                )
            merged = _filled(overridden(defaults, member.keys))
            datasets[member.name] = Dataset.parse(merged, member.place)
    return Project(base, (base / config.output.expanduser()).resolve(), datasets)


def overridden(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A dataset's keys over the top-level ones. Recipes are replaced, not added to."""
    merged = defaults | own
    for key in ("validation", "report"):
        if isinstance(defaults.get(key), dict) and isinstance(own.get(key), dict):
            merged[key] = defaults[key] | own[key]
    return merged


def _filled(keys: dict[str, Any]) -> dict[str, Any]:
    """A key with nothing after it, as when its lines are commented out, takes its default."""
    return {key: value for key, value in keys.items() if value is not None}
