"""Take the SVD of one recipe's preprocessed data."""

from pathlib import Path

from plsflow.running.job import Job
from plsflow.stages.decompose import decompose_variants
from plsflow.storage import load_tree


def main(job: Job, preprocessed: Path, svd: Path) -> None:
    job.save(decompose_variants(load_tree(preprocessed)), svd)
