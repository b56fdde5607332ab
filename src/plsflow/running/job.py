"""Run one rule's script: `python -m plsflow.running.job SCRIPT REQUEST FILES_AS_JSON`."""

import json
import logging
import resource
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from plsflow.errors import InputError
from plsflow.running.ledger import Ledger
from plsflow.running.state import CRASH, INPUT_FAULT, State, read_json


class Job:
    """A script's request, and its way of delivering results."""

    def __init__(self, request: Path) -> None:
        self.request = request.absolute()
        self.state = State(self.request.parents[3])
        self._asked = read_json(request)
        self.settings: dict[str, Any] = self._asked["settings"]

    @property
    def seed(self) -> int:
        return int(self._asked["seed"])

    @property
    def base(self) -> Path:
        """The folder to which the paths in the settings are relative."""
        return (self.state.output / str(self._asked["base"])).resolve()

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """What made this job's results. It holds nothing that differs between identical runs."""
        # A file that another rule makes had no checksum when the run was planned.
        inputs = {name: known or self._checksum(name) for name, known in self._inputs.items()}
        told = ("step", "versions", "seed", "settings")
        return {key: self._asked[key] for key in told} | {"inputs": inputs}

    def check_unchanged(self, paths: list[Path]) -> None:
        """Having read these inputs, make sure that they are the ones that were planned for."""
        for name in map(str, paths):
            if self._inputs[name] not in (None, self._checksum(name)):
                raise InputError(f"{name}: this changed during the run. Run the command again.")

    def save(self, result: Any, path: Path) -> None:
        """Write a stage's result as NetCDF."""
        from plsflow import storage

        with self.delivering(path.parent) as folder:
            storage.save(result, folder / path.name, self.provenance)

    @contextmanager
    def delivering(self, destination: Path) -> Iterator[Path]:
        """A scratch folder. Its files move into the destination, if the block succeeds."""
        with self.state.scratch_folder() as scratch:
            yield scratch
            destination = destination.absolute()
            # Deepest first, so that a report never appears before its figures.
            files = sorted(scratch.rglob("*"), key=lambda file: -len(file.parts))
            moves = {f: destination / f.relative_to(scratch) for f in files if f.is_file()}
            if not self.request.exists():
                raise RuntimeError(
                    "This job outlived its run, and a later run wants other results."
                )
            Ledger(self.state.output, self.request.parent).deliver(self.request, moves)

    @property
    def _inputs(self) -> dict[str, str | None]:
        return dict(self._asked["inputs"])

    def _checksum(self, name: str) -> str:
        from plsflow.running.fingerprints import input_checksum

        return input_checksum(self.base / Path(name).expanduser())


def run(script: str, request: Path, files: dict[str, str | list[str]]) -> int:
    """Call the script's `main` with the rule's named files, and return the exit status."""
    for kind in (INPUT_FAULT, CRASH):
        request.with_suffix(kind).unlink(missing_ok=True)
    paths = {
        name: Path(given) if isinstance(given, str) else [Path(file) for file in given]
        for name, given in files.items()
    }
    try:
        runpy.run_path(script)["main"](Job(request), **paths)
    except InputError as error:
        print(error, file=sys.stderr)
        _leave_message(request.with_suffix(INPUT_FAULT), str(error))
        return 2
    except Exception as error:
        traceback.print_exc()
        _leave_message(request.with_suffix(CRASH), f"{type(error).__name__}: {error}")
        return 1
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Done, with {usage.ru_utime + usage.ru_stime:.1f} s of CPU and {peak_mb:.0f} MB.")
    return 0


def _leave_message(path: Path, message: str) -> None:
    with suppress(OSError):  # A full disk may be the very fault.
        path.write_text(message, "utf-8", errors="backslashreplace")


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("plsflow").setLevel(logging.INFO)
    sys.exit(run(sys.argv[1], Path(sys.argv[2]), json.loads(sys.argv[3])))
