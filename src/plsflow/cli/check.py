"""`plsflow check`."""

import sys
from pathlib import Path

import click

from plsflow.cli.options import (
    DOUBT_STATUS,
    PATH,
    response_file_option,
    setting_keys,
    settings_option,
)


@click.command(short_help="Test a model against new lab values.")
@click.argument("model", type=PATH, metavar="MODEL.nc")
@click.argument("data", type=PATH)
@response_file_option
@click.option(
    "--out",
    type=PATH,
    default=".",
    metavar="DIR",
    help="The folder for check.html and check.json. [default: this one]",
)
@click.option("--strict", is_flag=True, help="Exit with status 3 if the check fails.")
@settings_option
def check(
    model: Path,
    data: Path,
    response_file: Path | None,
    out: Path,
    strict: bool,
    settings: tuple[str, ...],
) -> None:
    """Test the bias, slope and SEP on the samples in DATA, and say what to do next.

    Without lab values, only the spectra are checked. To replace the model's own acceptance limits,
    add for example --set accept.fat.rmse=1.
    """
    from plsflow.routine import checking
    from plsflow.routine.measurements import checked_layout

    keys = setting_keys(settings)
    accept = keys.pop("accept", None)
    found = checking.check(model, data, response_file, accept=accept, **checked_layout(keys))
    page = found.write(out)
    for note in found.summary["notes"]:
        click.echo(note, err=True)
    click.echo(f"{found}\n\nReport: {page}")
    if strict and not found.passed:
        sys.exit(DOUBT_STATUS)
