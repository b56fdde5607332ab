"""Run Snakemake on a plan, in this process: killing the command then leaves no scheduler behind."""

import io
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr
from importlib.util import find_spec
from pathlib import Path

from snakemake import cli
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from plsflow.config.project import Project
from plsflow.errors import InputError
from plsflow.running import progress
from plsflow.running.layout import PROFILES, SNAKEFILE
from plsflow.running.outcome import tell_failure, tell_results
from plsflow.running.planning import start_run
from plsflow.running.state import State


def launch(project: Project, cores: int | None, profile: str | None, more: Sequence[str]) -> int:
    """Bring the project's results up to date, and return the exit status."""
    LoggerPluginRegistry().register_plugin("plsflow", progress)
    parser, args = _parse(_arguments(project, cores, profile, more))
    if args.config or len(args.configfile) > 1 or args.directory != project.output:
        raise InputError(
            "Snakemake's --config, --configfile and --directory are set by `plsflow run`. "
            "Use --set KEY=VALUE and --out, or edit the config."
        )
    if args.executor not in (None, "local", "dryrun", "touch"):
        _check_paths_survive_submission(project.output)
    if not (args.dryrun or args.verbose or args.printshellcmds or args.logger):
        args.logger = ["plsflow"]

    plan = start_run(project)
    here = Path.cwd()
    if not cli.args_to_api(args, parser):
        return tell_failure(plan, here)
    if not (args.dryrun or args.summary or args.dag or args.rulegraph or args.filegraph):
        tell_results(plan, here)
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
    """The user's own profile of this name, wherever Snakemake looks for one, or else ours."""
    if found := cli.get_profile_dir(name):
        return Path(found[1]).absolute()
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


def _parse(arguments: list[str]) -> tuple[ArgumentParser, Namespace]:
    """Parse as Snakemake does, without its announcement of the profiles or its page of usage."""
    said = io.StringIO()
    try:
        with redirect_stderr(said):
            parser, args = cli.parse_args(arguments)
    except SystemExit as stop:
        if stop.code:
            print(said.getvalue().splitlines()[-1], file=sys.stderr)
        raise
    return parser, args
