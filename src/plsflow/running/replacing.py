"""How a run replaces earlier results without losing them: before, as and after its jobs start."""

import shutil
from pathlib import Path

from plsflow.config.project import Project
from plsflow.errors import InputError
from plsflow.running.last_good import LastGood
from plsflow.running.layout import INDEX, folder_name, shown
from plsflow.running.plan import Plan
from plsflow.running.planning import claim, source_mb
from plsflow.running.state import State

# Larger inputs are left to their job, since this may be a cluster's login node.
_LARGEST_CHECKED_MB = 100


def refuse_misread(project: Project, leave_notice: bool) -> dict[str, str]:
    """Try changed reading options, so that a typo costs no results. Return the faults by name."""
    faults = {}
    for name, origin in claim(project).items():
        dataset = project.datasets[name]
        if origin.is_read_differently() and source_mb(dataset, project.base) < _LARGEST_CHECKED_MB:
            # Imported here, since most runs need not wait for xarray.
            from plsflow.stages.ingest import ingest

            try:
                ingest(dataset.resolved(project.base), dataset.seed)
            except InputError as fault:
                folder = folder_name(name)
                place = shown(project.output / folder)
                faults[name] = f"{fault}\nThe last good results, not current, are still in {place}"
                if leave_notice:
                    LastGood(State(project.output), folder).note_refusal(str(fault))
    return faults


def make_way(plan: Plan, outputs_due: list[Path]) -> None:
    """Copy what the jobs will replace, and then remove what the plan no longer asks for."""
    shutil.rmtree(plan.state.scratch, ignore_errors=True)
    due: dict[str, list[Path]] = {}
    for file in outputs_due:
        due.setdefault(file.parts[0], []).append(plan.output / file)
    for folder in (*plan.datasets, INDEX):
        if folder in due:
            _copy_aside(plan, folder, due[folder])
        plan.ledger(folder).remove_outdated()


def drop_replaced(plan: Plan) -> None:
    """Let go of the last good results of each dataset whose new ones are complete."""
    for folder in plan.datasets:
        if _is_complete(plan, folder):
            LastGood(plan.state, folder).discard()


def protect_without_handlers(plan: Plan) -> None:
    """A module hears of no start or end, and this may be a dry run: so copy, and remove nothing."""
    drop_replaced(plan)
    for folder in plan.datasets:
        if not _is_complete(plan, folder) or plan.ledger(folder).damaged():
            _copy_aside(plan, folder, [])


def _copy_aside(plan: Plan, folder: str, outputs_due: list[Path]) -> None:
    ledger = plan.ledger(folder)
    ledger.keep_foreign([*ledger.results(), *outputs_due])
    if folder != INDEX:
        LastGood(plan.state, folder).save()


def _is_complete(plan: Plan, folder: str) -> bool:
    delivered = all(
        plan.delivered(folder, step) for step in ("report", "predict", "check", "transfer")
    )
    return delivered and all(file.exists() for file in plan.ledger(folder).results())
