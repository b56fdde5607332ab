"""How the Snakefile gets its plan, whichever way Snakemake was started."""

import os
import sys
from pathlib import Path
from typing import Any

from plsflow.errors import InputError
from plsflow.running.layout import ROOT
from plsflow.running.plan import PLAN_KEY, Plan


def plan_for(workflow: Any, config: dict[str, Any]) -> Plan:
    """The plan that `plsflow run` or the submitting Snakemake made, or else a new one."""
    try:
        plan = Plan.from_config(config) if PLAN_KEY in config else _from_keys(workflow, config)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    if workflow.remote_exec:
        # The Snakemake that a SLURM job starts next insists on a cache, and home may be read-only.
        os.environ["XDG_CACHE_HOME"] = str(plan.state.folder / "cache")
    return plan


def _from_keys(workflow: Any, config: dict[str, Any]) -> Plan:
    # Imported here, since the jobs of `plsflow run` on a cluster have no use for them.
    from snakemake.utils import update_config

    from plsflow.config.project import build_project
    from plsflow.config.text import read_yaml
    from plsflow.running.planning import start_run

    is_module = not workflow.modifier.is_main_snakefile()
    if is_module:
        project = build_project(config, Path.cwd(), "The config of the plsflow module")
    else:
        # Not `configfile:`, which would merge the example's datasets into the user's.
        files = workflow.overwrite_configfiles or [ROOT / "config" / "config.yaml"]
        keys: dict[str, Any] = {}
        for more in [*map(read_yaml, files), workflow.config_settings.config]:
            update_config(keys, more)
        project = build_project(keys, files[-1].parent.resolve(), os.path.relpath(files[-1]))
    if not workflow.is_main_process:
        return Plan.load(project.output)
    if not is_module:
        return start_run(project)
    # A file that is still missing may come from a rule further down the user's Snakefile.
    return start_run(
        project,
        lambda path: (
            any(rule.is_producer(str(path)) for rule in workflow.rules)
            or not (path.exists() or set(str(path)) & set("*?["))
        ),
    )
