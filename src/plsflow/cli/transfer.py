"""`plsflow transfer`."""

from pathlib import Path

import click

from plsflow.cli.options import PATH, response_file_option, setting_keys, settings_option


@click.command(short_help="Adapt a model to another instrument.")
@click.argument("model", type=PATH, metavar="MODEL.nc")
@click.argument("standards", type=PATH)
@click.option(
    "--original",
    type=PATH,
    metavar="FILE",
    help="The same samples on the first instrument, joined by id.",
)
@response_file_option
@click.option("-o", "--out", type=PATH, metavar="NEW.nc", required=True, help="The new model.")
@settings_option
def transfer(
    model: Path,
    standards: Path,
    original: Path | None,
    response_file: Path | None,
    out: Path,
    settings: tuple[str, ...],
) -> None:
    """Correct a model for the instrument on which STANDARDS, about ten samples, were measured.

    This needs their lab values, or their spectra on the first instrument. Each kind of correction
    is judged by leaving out one standard at a time.
    """
    import plsflow
    from plsflow.routine.measurements import checked_layout
    from plsflow.routine.targets import refuse_overwriting

    layout = checked_layout(setting_keys(settings))
    lab = response_file or layout.get("response_file")
    refuse_overwriting([out], [model, standards, original, lab])
    found = plsflow.transfer(model, standards, response_file, original=original, **layout)
    plsflow.save(found.model, out)
    for note in found.summary["notes"]:
        click.echo(note, err=True)
    click.echo(f"{found}\n\nModel {found.summary['model']}: {out}")
