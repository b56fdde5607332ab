"""Read a dataset's files."""

from pathlib import Path

from plsflow.readers.options import ReadOptions
from plsflow.running.job import Job
from plsflow.stages.ingest import ingest


def main(job: Job, data: Path) -> None:
    options = ReadOptions.parse(job.settings["data"])
    dataset = ingest(options.resolved(job.base), job.seed, job.settings["screen"])
    job.check_unchanged(options.named_paths())
    job.save(dataset, data)
