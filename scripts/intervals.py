"""Add the bootstrap's intervals to the results."""

from pathlib import Path

from plsflow.analysis.bootstrap import add_intervals
from plsflow.running.job import Job
from plsflow.storage import load_tree


def main(job: Job, selected: Path, drawn: list[Path], results: Path) -> None:
    job.save(add_intervals(load_tree(selected), [load_tree(shard) for shard in drawn]), results)
