"""Start a run: claim the output folder, and post a request for each job."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from plsflow.config.model import Dataset
from plsflow.config.project import Project
from plsflow.errors import InputError
from plsflow.running.fingerprints import software
from plsflow.running.layout import INDEX, folder_name, folder_names
from plsflow.running.ledger import Ledger
from plsflow.running.origin import Origin
from plsflow.running.ownership import check_inputs_are_safe, check_results_are_ours
from plsflow.running.plan import PLAN_KEY, DatasetPlan, Plan
from plsflow.running.requests import Request, dataset_requests
from plsflow.running.state import State, write_whole


def claim(project: Project) -> dict[str, Origin]:
    """Lock the output folder, unless the results would replace something else."""
    folders = set(folder_names(project.datasets, "datasets"))
    named = [path for dataset in project.datasets.values() for path in _paths(dataset)]
    check_inputs_are_safe([project.base / path for path in named], project.output, folders)
    check_results_are_ours(project.output, folders)
    State(project.output).lock()
    origins = {name: Origin(project, name) for name in project.datasets}
    for origin in origins.values():
        origin.check_is_the_same()
    return origins


def start_run(project: Project, generated: Callable[[Path], bool] = lambda _: False) -> Plan:
    """Plan the project. `generated` tells which inputs another rule will make."""
    base, output, state = project.base, project.output, State(project.output)
    for origin in claim(project).values():
        origin.record()

    folders = {folder_name(name): name for name in project.datasets}
    datasets = {}
    for folder, name in folders.items():
        dataset = project.datasets[name]
        requests = dataset_requests(name, dataset, base, output, generated)
        datasets[folder] = DatasetPlan(
            name=name,
            requests=_post(state, folder, requests),
            source_mb=source_mb(dataset, base),
            responses=len(dataset.responses),
            generated=[str(path) for path in _paths(dataset) if generated(path)],
        )
    reports = {folder: dataset.requests["report"] for folder, dataset in datasets.items()}
    index = {"versions": software("index"), "settings": {"names": folders, "reports": reports}}
    plan = Plan(output, datasets, _post(state, INDEX, {"index": index})["index"])
    write_whole(state.plan_file, json.dumps({PLAN_KEY: asdict(plan)}, default=str))
    return plan


def _post(state: State, folder: str, requests: dict[str, Request]) -> dict[str, str]:
    """Write the requests, and return each job's file name."""
    names, texts = {}, {}
    for job, request in requests.items():
        text = json.dumps(request)
        digest = hashlib.sha256(f"{job}\n{text}".encode()).hexdigest()[:20]
        names[job] = f"{job.partition('/')[0]}-{digest}.json"
        texts[names[job]] = text
    state.post(folder, texts)
    for damaged in Ledger(state.output, state.requests(folder)).damaged():
        state.repeat(damaged)
    return names


def _paths(dataset: Dataset) -> list[Path]:
    named = [*dataset.named_paths(), *dataset.later_paths()]
    return [path.expanduser() for path in named]


def source_mb(dataset: Dataset, base: Path) -> float:
    """The size of the input files, or 0 if one is missing."""
    with suppress(InputError, OSError):
        return sum(file.stat().st_size for file in dataset.resolved(base).input_files()) / 1e6
    return 0.0
