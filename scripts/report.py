"""Write a dataset's page, summary, tables and figures."""

from pathlib import Path

from plsflow.report import write_report
from plsflow.report.options import ReportOptions
from plsflow.results import Results
from plsflow.running.job import Job


def main(job: Job, results: Path, page: Path) -> None:
    name, config = job.settings["name"], job.settings["config"]
    options = ReportOptions.parse(config["report"])
    with job.delivering(page.parent) as folder:
        write_report(Results.load(results), folder, name, config, job.provenance, options)
