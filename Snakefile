# From tables of samples to validated MLR, PCR and PLS models, each with a report.
#
#     snakemake --cores all [--configfile CONFIG.yaml]
#
# Without a config file, this runs the example. config/README.md lists the keys.

import sys
from pathlib import Path

from plsflow.running.entry import plan_for
from plsflow.running.outcome import tell_failure, tell_results
from plsflow.running.plan import PLAN_KEY
from plsflow.running.rules import Jobs

started_in = Path.cwd()
plan = plan_for(workflow, config)

# Snakemake's records then travel with the results. A module stays in its parent's folder.
if workflow.modifier.is_main_snakefile():

    workdir: plan.output


jobs = Jobs(plan)


report: "workflow/report/workflow.rst"


include: "workflow/rules/files.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/deliver.smk"


rule all:
    default_target: True
    input:
        [jobs.everywhere(file) for file in (MODEL, PAGE, SUMMARY, *TABLES)],
        jobs.new_predictions(NEW_PREDICTIONS),
        INDEX,


onstart:
    plan.remove_outdated()
    if workflow.local_exec:
        # The limit on jobs per second polls while any job waits, and delays the exit. No option
        # turns it off, and a span of 0 s makes it take a whole core.
        workflow.scheduler.job_rate_limiter = None


# `plsflow run` brings its own plan, and tells the outcome itself.
if PLAN_KEY not in config:

    onsuccess:
        tell_results(plan, started_in)

    onerror:
        sys.exit(tell_failure(plan, started_in))
