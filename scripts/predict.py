"""Predict one file of new samples."""

import sys
from pathlib import Path

from plsflow.metadata import notes
from plsflow.report.tables import write_predictions
from plsflow.running.job import Job
from plsflow.stages.predict import predict_file


def main(job: Job, model: Path, table: Path) -> None:
    file = Path(job.settings["new"]["file"])
    layout = {key: value for key, value in job.settings["new"].items() if key != "file"}
    predictions = predict_file(model, job.base / file.expanduser(), layout)
    job.check_unchanged([file])
    with job.delivering(table.parent) as folder:
        write_predictions(predictions, folder / table.name)
    print(*notes(predictions), sep="\n", file=sys.stderr)
