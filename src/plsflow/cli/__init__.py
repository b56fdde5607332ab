"""The `plsflow` command. Each subcommand imports the library when it runs, so help is quick."""

import sys
from typing import Any

import click

from plsflow import __version__
from plsflow.cli.check import check
from plsflow.cli.compare import compare
from plsflow.cli.export import export
from plsflow.cli.init import init
from plsflow.cli.inspect import inspect
from plsflow.cli.pick import pick
from plsflow.cli.predict import predict
from plsflow.cli.run import run
from plsflow.cli.transfer import transfer
from plsflow.errors import InputError


class _Commands(click.Group):
    """Turns the faults that are not bugs into one message and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
            sys.exit(2)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` has seen enough.
        except OSError as error:
            click.echo(str(error), err=True)
            sys.exit(1)


@click.group(
    cls=_Commands,
    commands=[run, predict, check, transfer, pick, compare, export, inspect, init],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="plsflow")
def main() -> None:
    """Validated MLR, PCR and PLS regression, from a table to a report.

    \b
    plsflow run spectra.csv -y fat
    plsflow predict results/spectra/model.nc new.csv

    Exit status: 0 when done, 2 when the input or config is at fault, 3 when --strict finds a
    doubtful sample or a failed check, and 1 for anything else.
    """
