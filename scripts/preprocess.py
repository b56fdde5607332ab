"""Apply the row-wise steps of each variant of one recipe."""

from pathlib import Path

from plsflow.analysis.preprocess import preprocess
from plsflow.storage import load

from plsflow.running.job import Job


def main(job: Job, data: Path, preprocessed: Path) -> None:
    job.save(preprocess(load(data), job.settings["recipe"]), preprocessed)
