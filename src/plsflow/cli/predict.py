"""`plsflow predict`."""

import sys
from pathlib import Path

import click

from plsflow.cli.options import DOUBT_STATUS, PATH, setting_keys, settings_option
from plsflow.errors import InputError


@click.command(short_help="Predict new samples with a saved model.")
@click.argument("model", type=PATH, metavar="MODEL.nc")
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option(
    "-o", "--out", type=PATH, metavar="FILE", help="A .csv or .xlsx. [default: standard output]"
)
@click.option("--wide", is_flag=True, help="One row for each sample, rounded and with units.")
@click.option("--average-scans", is_flag=True, help="One result for the rows that share an id.")
@click.option(
    "--group",
    metavar="COLUMN",
    help="Average the rows that share a value in this column, or a part of the id: '{group}_*'.",
)
@click.option("--strict", is_flag=True, help="Exit with status 3 if any sample is not ok.")
@click.option(
    "--preprocessed",
    type=PATH,
    metavar="FILE.csv",
    help="Also save the preprocessed data, to which coefficients.csv applies.",
)
@click.option("--force", is_flag=True, help="Predict even with a model that its report rejects.")
@settings_option
def predict(
    model: Path,
    data: tuple[Path, ...],
    out: Path | None,
    wide: bool,
    average_scans: bool,
    group: str | None,
    strict: bool,
    preprocessed: Path | None,
    force: bool,
    settings: tuple[str, ...],
) -> None:
    """Predict the samples in each DATA, with a 95% interval, T2, Q and a status.

    DATA is a table, or a folder of spectra. If it has reference values, the prediction errors
    are printed too.
    """
    from plsflow.metadata import notes
    from plsflow.prediction.model_file import load
    from plsflow.prediction.status import OK
    from plsflow.report.tables import write_predictions, write_preprocessed, write_table
    from plsflow.report.wide import wide_table
    from plsflow.report.workbook import is_workbook
    from plsflow.routine.batches import predict_files
    from plsflow.routine.measurements import checked_layout
    from plsflow.routine.targets import refuse_overwriting
    from plsflow.stages.predict import refuse_rejected, transform_files

    options = checked_layout(setting_keys(settings)) | ({"group": group} if group else {})
    average_scans = average_scans or bool(group)
    refuse_overwriting([out, preprocessed], [model, *data, options.get("response_file")])
    if is_workbook(preprocessed):
        raise InputError(f"{preprocessed}: the preprocessed data are CSV. End the name in .csv.")
    loaded = load(model)
    if not force:
        refuse_rejected(loaded)
    predictions = predict_files(loaded, data, average_scans=average_scans, force=force, **options)
    if wide:
        write_table(wide_table(predictions), out or sys.stdout)
    else:
        write_predictions(predictions, out or sys.stdout)
    if preprocessed:
        write_preprocessed(transform_files(loaded, data, options), preprocessed)
    for note in notes(predictions):
        click.echo(note, err=True)
    if strict and (predictions["status"] != OK).any():
        sys.exit(DOUBT_STATUS)
