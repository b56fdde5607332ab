"""Refuse, before anything is written, a run whose results would replace the user's own files."""

from collections.abc import Iterable
from pathlib import Path

from plsflow.errors import InputError
from plsflow.running.layout import DELIVERABLES, INDEX, LOGS, STEPS, SUBFOLDERS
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
    taken = []
    for folder in (output / name for name in sorted(folders)):
        if folder.is_file():
            taken.append(folder)
        elif not (state.requests(folder.name).exists() or _has_our_steps(folder)):
            taken += [folder / name for name in DELIVERABLES]
            taken += [*folder.glob(f"{STEPS}/**/*.nc"), *folder.glob(f"{LOGS}/**/*.log")]
    if not (state.requests(INDEX).exists() or any(map(_has_our_steps, output.glob("*/")))):
        taken.append(output / INDEX)
    for path in taken:
        if path.exists():
            raise InputError(f"{path}: plsflow did not write this, and would replace it. {_MEND}")


def _has_our_steps(folder: Path) -> bool:
    """For results whose bookkeeping is gone: whether the first step's file says that we made it."""
    data = folder / STEPS / "data.nc"
    try:
        if not data.is_file():
            return False
        import netCDF4

        with netCDF4.Dataset(data) as file:
            return '"plsflow"' in str(getattr(file, "provenance", ""))
    except OSError:
        return False
