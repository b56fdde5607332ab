"""Cross-validate one recipe's candidates."""

from pathlib import Path

from plsflow.analysis.options import ModelOptions
from plsflow.analysis.splits import Splits
from plsflow.running.job import Job
from plsflow.stages.validate import validate
from plsflow.storage import load, load_tree


def main(job: Job, data: Path, splits: Path, preprocessed: Path, svd: Path, losses: Path) -> None:
    models = ModelOptions.parse(job.settings["models"])
    result = validate(
        load(data), Splits.load(splits), load_tree(preprocessed), load_tree(svd), models
    )
    job.save(result, losses)
