"""Add the bootstrap's intervals to the results."""

from pathlib import Path

from plsflow.results import Results
from plsflow.running.job import Job
from plsflow.stages.bootstrap import Draws
from plsflow.stages.intervals import add_intervals


def main(job: Job, selected: Path, drawn: list[Path], results: Path) -> None:
    job.save(add_intervals(Results.load(selected), [Draws.load(shard) for shard in drawn]), results)
