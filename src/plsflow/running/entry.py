"""How the Snakefile gets its plan, whichever way Snakemake was started."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from plsflow.config.project import build_project
from plsflow.config.text import read_yaml
from plsflow.errors import InputError
from plsflow.running.layout import ROOT
from plsflow.running.plan import PLAN_KEY, Plan
from plsflow.running.planning import start_run
from plsflow.running.replacing import protect_without_handlers
from plsflow.running.snakemake_adapter import Host


def plan_for(host: Host, config: dict[str, Any]) -> Plan:
    """The plan that `plsflow run` or the submitting Snakemake made, or else a new one."""
    try:
        plan = Plan.from_config(config) if PLAN_KEY in config else _from_keys(host, config)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    if host.is_cluster_job:
        # The Snakemake that a SLURM job starts next insists on a cache, and home may be read-only.
        os.environ["XDG_CACHE_HOME"] = str(plan.state.folder / "cache")
    return plan


def _from_keys(host: Host, config: dict[str, Any]) -> Plan:
    def generated(path: Path) -> bool:
        # A file that is still missing may come from a rule further down the user's Snakefile.
        missing = not (path.exists() or set(str(path)) & set("*?["))
        return host.is_module and (missing or host.has_rule_for(path))

    if host.is_module:
        project = build_project(config, Path.cwd(), "The config of the plsflow module")
        project = replace(project, config=Path("Snakefile").absolute())
    else:
        # Not `configfile:`, which would merge the example's datasets into the user's.
        files = host.config_files or [ROOT / "config" / "config.yaml"]
        keys = host.merged_config([read_yaml(file) for file in files])
        project = build_project(keys, files[-1].parent.resolve(), os.path.relpath(files[-1]))
        project = replace(project, config=files[-1].absolute())
    if not host.is_main_process:
        return Plan.load(project.output)
    plan = start_run(project, generated)
    if host.is_module:
        protect_without_handlers(plan)
    return plan
