"""What each job of a dataset is asked to do.

A request repeats the settings of the steps before it. So a change reaches every job after the one
that it concerns and no other, and each result's provenance is complete by itself.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from plsflow.analysis.options import ModelOptions
from plsflow.config.model import Dataset
from plsflow.readers.options import ReadOptions, Source
from plsflow.running.fingerprints import known_checksum, software
from plsflow.running.layout import folder_names

Request = dict[str, Any]


def dataset_requests(
    name: str, dataset: Dataset, base: Path, output: Path, generated: Callable[[Path], bool]
) -> dict[str, Request]:
    """The requests by job. A job is named by its step and wildcards, as in `permute/snv/0`."""
    dumped = dataset.model_dump(mode="json")
    requests: dict[str, Request] = {}

    def checksums(paths: list[Path]) -> dict[str, str | None]:
        return {
            str(path): None if generated(path) else known_checksum(base / path.expanduser())
            for path in paths
        }

    def add(job: str, settings: dict[str, Any], **more: Any) -> None:
        step = job.partition("/")[0]
        requests[job] = {
            "step": step,
            "versions": software(step),
            "seed": dataset.seed,
            "inputs": inputs,
            "settings": settings,
            # Relative, so that a project can move with its results and nothing is redone.
            "base": os.path.relpath(base, output),
        } | more

    inputs = checksums(dataset.named_paths())
    read = {
        "data": {key: dumped[key] for key in ReadOptions.model_fields},
        "screen": dataset.screen,
    }
    folds = {"folds": dataset.validation.folding().model_dump(mode="json")}
    models = {"models": {key: dumped[key] for key in ModelOptions.model_fields}}
    add("ingest", read)
    add("split", read | folds)
    for folder, recipe in zip(recipe_folders(dataset), dumped["recipes"].values(), strict=True):
        prepared = read | {"recipe": recipe}
        add(f"preprocess/{folder}", prepared)
        add(f"decompose/{folder}", prepared)
        add(f"fit/{folder}", prepared | models)
        add(f"validate/{folder}", prepared | folds | models)
        for shard, span in _shards(dataset.validation.permutations, dataset.shard_size):
            add(f"permute/{folder}/{shard}", prepared | folds | models | {"shuffles": span})

    chosen = read | folds | models | {key: dumped[key] for key in ("recipes", "choice")}
    chosen["permutations"] = dataset.validation.permutations
    chosen["specification"] = dataset.specification()
    add("select", chosen)
    for shard, span in _shards(dataset.validation.bootstrap, dataset.shard_size):
        add(f"bootstrap/{shard}", chosen | {"draws": span})
    if dataset.validation.bootstrap:
        add("intervals", chosen | {"bootstrap": dataset.validation.bootstrap})
    add("report", {"name": name, "config": dataset.config_as(name)})
    for job, source in _later_jobs(dataset):
        new = source.model_dump(mode="json", exclude_defaults=True)
        lab = getattr(source, "response_file", None)
        files = [source.file, *([lab.file] if lab else [])]
        add(job, chosen | {"new": new}, inputs=inputs | checksums(files))
    return requests


def recipe_folders(dataset: Dataset) -> list[str]:
    """The folder of each recipe, in the config's order."""
    return folder_names(dataset.recipes, "recipes")


def _shards(count: int, size: int) -> Iterator[tuple[int, list[int]]]:
    """Number the fewest equal runs of at most `size` that cover range(count)."""
    shards = -(-count // size)
    for shard in range(shards):
        yield shard, [count * shard // shards, count * (shard + 1) // shards]


def _later_jobs(dataset: Dataset) -> Iterator[tuple[str, Source]]:
    """The jobs that apply the model to another file."""
    for step, sources in (("predict", dataset.predict), ("check", dataset.check)):
        names = folder_names((source.file.stem for source in sources), f"files to {step}")
        yield from zip((f"{step}/{name}" for name in names), sources, strict=True)
    names = folder_names(dataset.transfer, "transfers")
    yield from zip((f"transfer/{name}" for name in names), dataset.transfer.values(), strict=True)
