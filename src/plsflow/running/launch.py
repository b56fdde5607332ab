"""What `plsflow run` does with a project: plan it, run Snakemake, and tell the outcome."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from plsflow.config.project import Project
from plsflow.errors import InputError
from plsflow.running.layout import PROFILES, SNAKEFILE
from plsflow.running.outcome import tell_failure, tell_results
from plsflow.running.plan import Plan
from plsflow.running.planning import start_run
from plsflow.running.replacing import drop_replaced, refuse_misread
from plsflow.running.snakemake_adapter import Command, users_profile
from plsflow.running.state import State


def launch(project: Project, cores: int | None, profile: str | None, more: Sequence[str]) -> int:
    """Bring the project's results up to date, and return the exit status."""
    command = Command(_arguments(project, cores, profile, more))
    if command.adds_config or command.directory != project.output:
        raise InputError(
            "Snakemake's --config, --configfile and --directory are set by `plsflow run`. "
            "Use --set KEY=VALUE and --out, or edit the config."
        )
    if not command.is_local:
        _check_paths_survive_submission(project.output)

    refused = refuse_misread(project, leave_notice=not command.only_shows)
    others = {name: dataset for name, dataset in project.datasets.items() if name not in refused}
    status = _run(command, start_run(replace(project, datasets=others))) if others else 0
    for name, fault in refused.items():
        print(f"{name}: {fault}" if len(project.datasets) > 1 else fault, file=sys.stderr)
    return status or (2 if refused else 0)


def _run(command: Command, plan: Plan) -> int:
    succeeded = command.run()
    if not command.only_shows:
        drop_replaced(plan)
    if not succeeded:
        return tell_failure(plan)
    if not command.only_shows:
        tell_results(plan)
    return 0


def _check_paths_survive_submission(output: Path) -> None:
    """Snakemake puts these paths in a job's shell script with weak quotes, or with none."""
    if set(str(output)) & set('$`"\\'):
        raise InputError(
            f'{output}: a cluster cannot use a path with $, `, " or \\ in it. '
            "Choose another output folder."
        )
    if re.search(r"[^\w@%+=:,./-]", sys.executable):
        raise InputError(
            f"{sys.executable}: a cluster cannot start a Python whose path has spaces or symbols. "
            "Install plsflow in another folder."
        )


def _arguments(
    project: Project, cores: int | None, profile: str | None, more: Sequence[str]
) -> list[str]:
    # As an ordinary profile, and the first, the defaults give way to the user's own.
    profiles = ["--workflow-profile=none", f"--profile={PROFILES / 'default'}"]
    if profile:
        profiles.append(f"--profile={_find_profile(profile)}")
    return [
        "--configfile",
        str(State(project.output).plan_file),
        f"--snakefile={SNAKEFILE}",
        f"--directory={project.output}",
        *profiles,
        *([f"--cores={cores}"] if cores else []),
        *more,
    ]


def _find_profile(name: str) -> Path:
    """The user's own profile of this name, or else ours."""
    if found := users_profile(name):
        return found
    if name not in ("default", "slurm"):
        raise InputError(
            f'--profile: no profile "{name}" was found. '
            'Give "slurm", or a folder with a Snakemake profile.'
        )
    if name == "slurm" and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            "--profile slurm needs the `slurm` extra. "
            "Add it with: pip install snakemake-executor-plugin-slurm"
        )
    return PROFILES / name
