# From tables of samples to validated MLR, PCR and PLS models, each with a report.
#
#     snakemake --cores all [--configfile CONFIG.yaml]
#
# Without a config file, this runs the example. config/README.md lists the keys.

import sys

from plsflow.running.entry import plan_for
from plsflow.running.outcome import tell_failure, tell_results
from plsflow.running.plan import PLAN_KEY
from plsflow.running.replacing import drop_replaced, make_way
from plsflow.running.rules import Jobs
from plsflow.running.snakemake_adapter import Host

host = Host(workflow)
plan = plan_for(host, config)

# Snakemake's records then travel with the results. A module stays in its parent's folder.
if not host.is_module:

    workdir: plan.output


jobs = Jobs(plan)


report: "workflow/report/workflow.rst"


include: "workflow/rules/files.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/deliver.smk"
include: "workflow/rules/routine.smk"


rule all:
    default_target: True
    input:
        [jobs.everywhere(file) for file in (MODEL, PAGE, SUMMARY, *TABLES)],
        jobs.each_file("predict", NEW_PREDICTIONS),
        jobs.each_file("check", CHECK),
        jobs.each_file("transfer", TRANSFERRED),
        INDEX,


onstart:
    make_way(plan, host.outputs_due())


# `plsflow run` brings its own plan, and tells the outcome itself.
if PLAN_KEY not in config:

    onsuccess:
        drop_replaced(plan)
        tell_results(plan)

    onerror:
        drop_replaced(plan)
        sys.exit(tell_failure(plan))
