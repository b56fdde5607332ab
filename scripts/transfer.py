"""Carry the model, and any average, to one other instrument."""

import sys
from pathlib import Path

from plsflow import storage
from plsflow.prediction.model_file import load
from plsflow.readers.options import Source
from plsflow.results import Results
from plsflow.routine.transfer import transfer_with_training_data
from plsflow.running.job import Job


def main(job: Job, model: Path, data: Path, results: Path, transferred: Path) -> None:
    given, run = Source.parse(job.settings["new"]), Results.load(results)
    standards = given.resolved(job.base).file
    average = load(model.with_name("average.nc")) if run.averaged else None
    found = transfer_with_training_data(
        load(model), storage.load(data), run.tried, standards, given.layout(), average
    )
    job.check_unchanged([given.file])
    with job.delivering(transferred.parent) as folder:
        found.write(folder, job.provenance)
    print(*found.summary["notes"], found, sep="\n", file=sys.stderr)
