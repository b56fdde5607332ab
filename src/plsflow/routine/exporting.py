"""Write a model for programs that have no Python."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from plsflow import storage
from plsflow.errors import InputError
from plsflow.prediction.model_file import AnyModel, model_id, models_in, tree_of
from plsflow.routine.targets import refuse_overwriting


def export(model: AnyModel, path: str | PathLike[str], force: bool = False) -> None:
    """Write ONNX that takes raw `X` (sample, variable), and gives `predicted` (sample, response).

    The graph has no status to warn by, so a rejected model is exported only with `force`.
    """
    if not find_spec("onnx"):
        raise InputError(
            'Exporting needs the package onnx. Install it: pip install "plsflow[onnx]"'
        )
    from plsflow.routine.onnx import as_onnx

    path = Path(path).expanduser()
    refuse_overwriting([path], [model])
    tree = tree_of(model)
    models = models_in(tree)
    models[0].refuse_single_rows()
    rejected = [f"{own.response}: {own.verdict}" for own in models if own.rejected]
    if rejected and not force:
        raise InputError(
            f"The report rejects this model ({'; '.join(rejected)}). Calibrate without that"
            " response, or add --force to export all the same."
        )
    content = as_onnx(models, model_id(tree)).SerializeToString()
    with storage.replacing(path) as temporary:
        temporary.write_bytes(content)
