"""All that plsflow needs of Snakemake beyond its documented rules and options.

Any major release may change these names, hence the cap in pyproject.toml.
"""

import io
import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from snakemake import cli
from snakemake.utils import update_config
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from plsflow.running import progress


class Host:
    """The Snakemake that is reading the Snakefile."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_module: bool = not workflow.modifier.is_main_snakefile()
        self.is_main_process: bool = workflow.is_main_process
        self.is_cluster_job: bool = workflow.remote_exec
        self.config_files: list[Path] = workflow.overwrite_configfiles

    def merged_config(self, files: list[dict[str, Any]]) -> dict[str, Any]:
        """The files' keys, each over those before it, and `--config` over all."""
        keys: dict[str, Any] = {}
        for more in [*files, self._workflow.config_settings.config]:
            update_config(keys, more)
        return keys

    def outputs_due(self) -> list[Path]:
        """Once the run has started: the files that Snakemake will delete and make again."""
        return [Path(file) for job in self._workflow.dag.needrun_jobs() for file in job.output]

    def has_rule_for(self, path: Path) -> bool:
        return any(rule.is_producer(str(path)) for rule in self._workflow.rules)


class Command:
    """A Snakemake command line, to run in this process: killing it leaves no scheduler behind."""

    def __init__(self, arguments: list[str]) -> None:
        LoggerPluginRegistry().register_plugin("plsflow", progress)
        # Without Snakemake's announcement of the profiles, or its page of usage.
        try:
            with redirect_stderr(io.StringIO()) as said:
                self._parser, args = cli.parse_args(arguments)
        except SystemExit as stop:
            if stop.code:
                print(said.getvalue().splitlines()[-1], file=sys.stderr)
            raise
        self._args = args
        self.directory: Path = args.directory
        self.adds_config = bool(args.config) or len(args.configfile) > 1
        self.is_local = args.executor in (None, "local", "dryrun", "touch")
        self.only_shows = (
            args.dryrun or args.summary or args.dag or args.rulegraph or args.filegraph
        )
        if not (args.dryrun or args.verbose or args.printshellcmds or args.logger):
            args.logger = ["plsflow"]
        if self.is_local:
            # No queue needs sparing. This is the API's default, for which no option stands.
            args.max_jobs_per_timespan = None

    def run(self) -> bool:
        """Whether every job succeeded."""
        return bool(cli.args_to_api(self._args, self._parser))


def users_profile(name: str) -> Path | None:
    """The profile of this name, wherever Snakemake looks for one."""
    found = cli.get_profile_dir(name)
    return Path(found[1]).absolute() if found else None
