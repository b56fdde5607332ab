"""Refit the chosen models on one shard of the bootstrap draws."""

from pathlib import Path

from plsflow.analysis.splits import Splits
from plsflow.running.job import Job
from plsflow.stages.bootstrap import bootstrap
from plsflow.storage import load, load_tree


def main(job: Job, data: Path, splits: Path, model: Path, drawn: Path) -> None:
    draws = range(*job.settings["draws"])
    job.save(bootstrap(load(data), Splits.load(splits), load_tree(model), job.seed, draws), drawn)
