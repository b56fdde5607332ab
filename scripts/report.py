"""Write a dataset's page, summary, tables and figures."""

from pathlib import Path

from plsflow.report import write_report
from plsflow.report.chosen import write_chosen
from plsflow.report.options import ReportOptions
from plsflow.results import Results
from plsflow.running.job import Job
from plsflow.running.layout import INDEX


def main(job: Job, results: Path, page: Path) -> None:
    name, config = job.settings["name"], job.settings["config"]
    options = ReportOptions.parse(config["report"])
    with job.delivering(page.parent) as folder:
        found = Results.load(results)
        write_report(found, folder, name, config, job.provenance, options, f"../{INDEX}")
        write_chosen(found, config, job.base, page.parent, folder / "chosen.yaml")
