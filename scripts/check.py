"""Check the model on one file of new samples."""

import sys
from pathlib import Path

from plsflow.config.model import CheckedFile
from plsflow.routine.checking import check
from plsflow.running.job import Job


def main(job: Job, model: Path, page: Path) -> None:
    given = CheckedFile.parse(job.settings["new"])
    new = given.resolved(job.base)
    found = check(model, new.file, **new.layout())
    job.check_unchanged([own.file for own in (given, given.response_file) if own])
    with job.delivering(page.parent) as folder:
        found.write(folder)
    print(*found.summary["notes"], found, sep="\n", file=sys.stderr)
