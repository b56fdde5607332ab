"""`plsflow init`."""

import shlex
import shutil
from pathlib import Path

import click

from plsflow.cli.options import PATH
from plsflow.errors import InputError


@click.command(short_help="Start a project: a commented config, with example data.")
@click.argument("folder", type=PATH, default=".", metavar="[DIR]")
@click.option(
    "--example",
    type=click.Choice(["tecator", "signalling", "metabolomics", "lecture"]),
    default="tecator",
    show_default=True,
    help="Near-infrared spectra of meat, simulated time courses, a simulated peak table, or two"
    " samples to check by hand.",
)
def init(folder: Path, example: str) -> None:
    """Write a commented config and its example data into DIR. No file is replaced."""
    from plsflow.running.layout import ROOT

    files = sorted(file for file in (ROOT / "examples" / example).iterdir() if file.is_file())
    config = folder / "config.yaml"
    for target in (config, *(folder / file.name for file in files)):
        if target.exists():
            raise InputError(f"{target} already exists. Choose another folder.")
    if folder.is_file():
        raise InputError(f"{folder} is a file. Choose a folder.")

    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    if not config.exists():
        # The checkout's own config, whose paths lead out of config/.
        text = (ROOT / "config" / "config.yaml").read_text("utf-8")
        config.write_text(text.replace("../examples/tecator/", "").replace("../", ""), "utf-8")
    click.echo(f"Wrote {config} and its data. Next: plsflow run {shlex.quote(str(config))}")
