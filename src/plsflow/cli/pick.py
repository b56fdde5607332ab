"""`plsflow pick`."""

import sys
from pathlib import Path

import click

from plsflow.cli.options import PATH, setting_keys, settings_option


@click.command(short_help="Choose samples to send to the lab.")
@click.argument("data", type=PATH)
@click.option("-n", "--count", type=click.IntRange(1), required=True, help="How many to choose.")
@click.option(
    "--given", type=PATH, metavar="MODEL.nc", help="Choose those least like this model's samples."
)
@click.option(
    "-o", "--out", type=PATH, metavar="FILE", help="A .csv or .xlsx. [default: standard output]"
)
@settings_option
def pick(
    data: Path, count: int, given: Path | None, out: Path | None, settings: tuple[str, ...]
) -> None:
    """List the samples in DATA whose lab values would help most. Faulty scans are set aside."""
    from plsflow.report.tables import write_table
    from plsflow.routine import picking
    from plsflow.routine.measurements import checked_layout
    from plsflow.routine.targets import refuse_overwriting

    refuse_overwriting([out], [data, given])
    ranked = picking.pick(data, count, given, **checked_layout(setting_keys(settings)))
    write_table(ranked.round(3), out or sys.stdout)
    for note in ranked.attrs["notes"]:
        click.echo(note, err=True)
