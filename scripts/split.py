"""Make the folds that every recipe shares."""

from pathlib import Path

from plsflow.analysis.options import FoldOptions
from plsflow.running.job import Job
from plsflow.stages.split import split
from plsflow.storage import load


def main(job: Job, data: Path, splits: Path) -> None:
    folding = FoldOptions.parse(job.settings["folds"])
    job.save(split(load(data), folding, job.seed), splits)
