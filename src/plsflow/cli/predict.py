"""`plsflow predict`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from plsflow.cli.options import PATH, setting_keys, settings_option
from plsflow.errors import InputError


@click.command(short_help="Predict new samples with a saved model.")
@click.argument("model", type=PATH, metavar="MODEL.nc")
@click.argument("data", type=PATH)
@click.option("-o", "--out", type=PATH, metavar="FILE.csv", help="[default: standard output]")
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
    data: Path,
    out: Path | None,
    preprocessed: Path | None,
    force: bool,
    settings: tuple[str, ...],
) -> None:
    """Predict the samples in DATA, each with a 95% interval, T2, Q and a status.

    If DATA has reference values, the errors are told on standard error.
    """
    from plsflow.metadata import notes
    from plsflow.prediction.model_file import load
    from plsflow.report.tables import write_predictions, write_preprocessed
    from plsflow.stages.predict import predict_file, refuse_rejected, transform_file

    options = setting_keys(settings)
    _check_targets([path for path in (out, preprocessed) if path], [model, data])
    loaded = load(model)
    if not force:
        refuse_rejected(loaded)
    predictions = predict_file(loaded, data, options, force)
    write_predictions(predictions, out or sys.stdout)
    if preprocessed:
        write_preprocessed(transform_file(loaded, data, options), preprocessed)
    for note in notes(predictions):
        click.echo(note, err=True)


def _check_targets(targets: list[Path], inputs: list[Path]) -> None:
    from plsflow.readers.paths import expand

    taken = list(inputs)
    for path in inputs:
        with suppress(InputError):  # A missing input is told of when it is read.
            taken += expand(path)
    for target in targets:
        if any(_same_file(target, file) for file in taken):
            raise InputError(f"{target}: this command already uses that file. Give another name.")
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(f"{target}: give the name of a file, in a folder that exists.")
        taken.append(target)


def _same_file(first: Path, second: Path) -> bool:
    """Also through a link, or in other letter case where the file system ignores that."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
