"""`plsflow inspect`."""

from pathlib import Path
from typing import Any

import click

from plsflow.cli.options import PATH, dataset_keys, reading_options


@click.command(short_help="Show how a file is understood.")
@click.argument("data", type=PATH)
@reading_options
def inspect(data: Path, **flags: Any) -> None:
    """Show how DATA is understood: its layout, predictors and responses, and what is left out."""
    from plsflow.readers import ReadOptions, describe, read_dataset

    options = ReadOptions.parse({**dataset_keys(**flags), "file": data})
    click.echo(describe(read_dataset(options)))
