"""Refuse, before anything is written, a run whose results would replace the user's own files."""

from collections.abc import Iterable
from pathlib import Path

from plsflow.errors import InputError
from plsflow.running.layout import DELIVERABLES, INDEX, SUBFOLDERS
from plsflow.running.state import State

_MEND = "Move it, or choose another output folder."


def check_inputs_are_safe(inputs: Iterable[Path], output: Path, folders: set[str]) -> None:
    """No input may lie where results go, nor be a folder that receives them."""
    for path in inputs:
        if not (real := path.resolve()).is_relative_to(output):
            continue
        folder, name = (*real.relative_to(output).parts, "", "")[:2]
        if not folder or (folder in folders and name in ("", *DELIVERABLES, *SUBFOLDERS)):
            raise InputError(f"{path}: this input lies where results will be written. {_MEND}")


def check_results_are_ours(output: Path, folders: set[str]) -> None:
    """A file with the name of a result, in a folder that no run has used, is somebody else's."""
    state = State(output)
    unused = [
        output / folder
        for folder in sorted(folders)
        if not state.requests(folder).exists() and not (output / folder / "steps").exists()
    ]
    taken = [folder for folder in unused if folder.is_file()]
    taken += [folder / name for folder in unused for name in DELIVERABLES]
    if not state.folder.exists() and not any(output.glob("*/steps/data.nc")):
        taken.append(output / INDEX)
    for path in taken:
        if path.exists():
            raise InputError(f"{path}: plsflow did not write this, and would replace it. {_MEND}")
