"""Fit one recipe's candidates to all training samples."""

from pathlib import Path

from plsflow.analysis.options import ModelOptions
from plsflow.running.job import Job
from plsflow.stages.fit import fit
from plsflow.storage import load, load_tree


def main(job: Job, data: Path, preprocessed: Path, svd: Path, calibration: Path) -> None:
    models = ModelOptions.parse(job.settings["models"])
    job.save(fit(load(data), load_tree(preprocessed), load_tree(svd), models), calibration)
