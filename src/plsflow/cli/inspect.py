"""`plsflow inspect`."""

from pathlib import Path
from typing import Any

import click

from plsflow.cli.options import PATH, dataset_keys, reading_options


@click.command(short_help="Show how a file is understood, or describe a model.")
@click.argument("data", type=PATH)
@reading_options
def inspect(data: Path, **flags: Any) -> None:
    """Show how DATA is understood: its layout, predictors and responses, and what is left out.

    For a model file, show its id, its inputs, each response's model and the error to expect.
    """
    from plsflow.readers import ReadOptions, describe, read_dataset
    from plsflow.routine.inspecting import describe_model, is_model_file

    if is_model_file(data):
        click.echo(describe_model(data))
        return
    options = ReadOptions.parse({**dataset_keys(**flags), "file": data})
    click.echo(describe(read_dataset(options)))
