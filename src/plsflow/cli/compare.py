"""`plsflow compare`."""

from pathlib import Path

import click

from plsflow.cli.options import PATH


@click.command(short_help="Compare two runs.")
@click.argument("first", type=PATH, metavar="RESULTS_A")
@click.argument("second", type=PATH, metavar="RESULTS_B")
def compare(first: Path, second: Path) -> None:
    """Compare the settings and errors in two folders of results, such as results/meat.

    A paired test on the samples that they share says whether one is better.
    """
    from plsflow.routine import comparing

    click.echo(comparing.compare(first, second))
