"""Write the page that compares the datasets."""

from pathlib import Path

from plsflow.report.overview import write_index
from plsflow.running.job import Job
from plsflow.running.layout import SUMMARY
from plsflow.running.state import read_json


def main(job: Job, page: Path) -> None:
    folders = {name: folder for folder, name in job.settings["names"].items()}
    summaries = {
        name: read_json(page.parent / folder / SUMMARY) for name, folder in folders.items()
    }
    with job.delivering(page.parent) as scratch:
        write_index(summaries, folders, scratch / page.name)
