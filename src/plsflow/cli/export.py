"""`plsflow export`."""

from pathlib import Path

import click

from plsflow.cli.options import PATH


@click.command(short_help="Write a model as ONNX, for other software.")
@click.argument("model", type=PATH, metavar="MODEL.nc")
@click.option("-o", "--out", type=PATH, metavar="FILE.onnx", required=True)
@click.option("--force", is_flag=True, help="Export even a model that its report rejects.")
def export(model: Path, out: Path, force: bool) -> None:
    """Write a single model with its preprocessing, to be run without Python.

    The graph takes raw X (sample, variable) as doubles, in the model's order of variables, and
    gives predicted (sample, response).
    """
    from plsflow.routine import exporting

    exporting.export(model, out, force)
