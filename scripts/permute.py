"""Cross-validate one recipe's candidates on one shard of the shuffled responses."""

from pathlib import Path

from plsflow.analysis.options import ModelOptions
from plsflow.analysis.splits import Splits
from plsflow.running.job import Job
from plsflow.stages.permute import permute
from plsflow.storage import load, load_tree


def main(job: Job, data: Path, splits: Path, preprocessed: Path, svd: Path, shuffled: Path) -> None:
    shard = permute(
        load(data),
        Splits.load(splits),
        load_tree(preprocessed),
        load_tree(svd),
        ModelOptions.parse(job.settings["models"]),
        job.seed,
        range(*job.settings["shuffles"]),
    )
    job.save(shard, shuffled)
