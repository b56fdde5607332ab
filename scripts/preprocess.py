"""Apply the row-wise steps of each variant of one recipe."""

from pathlib import Path

from plsflow.running.job import Job
from plsflow.stages.preprocess import preprocess
from plsflow.storage import load


def main(job: Job, data: Path, preprocessed: Path) -> None:
    job.save(preprocess(load(data), job.settings["recipe"]), preprocessed)
