"""What plsflow keeps in OUTPUT/.plsflow: the lock, the requests, and what each job wrote."""

import fcntl
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plsflow.errors import InputError

# Beside a request `NAME.json` lie the job's list of files and, if it failed, its message.
WRITTEN = ".written"
INPUT_FAULT = ".input-fault"
CRASH = ".crash"


@dataclass(frozen=True)
class State:
    """The bookkeeping of one output folder."""

    output: Path

    @property
    def folder(self) -> Path:
        return self.output / ".plsflow"

    @property
    def plan_file(self) -> Path:
        return self.folder / "plan.json"

    @property
    def scratch(self) -> Path:
        """Where jobs write until their files are whole, so that a killed job litters only here."""
        return self.folder / "scratch"

    def requests(self, dataset_folder: str) -> Path:
        return self.folder / "requests" / dataset_folder

    def lock(self) -> None:
        """Claim the folder until this process ends. The system lets go even after SIGKILL."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.folder / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise InputError(
                f"{self.output}: cannot write results here ({error.strerror}). "
                "Choose another output folder."
            ) from None
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InputError(
                f"{self.output}: another run is using this folder. "
                "Wait for it to end, or choose another output folder."
            ) from None

    def post(self, dataset_folder: str, texts: dict[str, str]) -> None:
        """Make these the dataset's only requests, and forget the last run's failures.

        A request that stays keeps its date, and one that returns is newer than any result. So the
        right jobs run even when Snakemake has lost its records.
        """
        folder = self.requests(dataset_folder)
        folder.mkdir(parents=True, exist_ok=True)
        present = {file.name for file in folder.iterdir() if file.suffix != WRITTEN}
        for name in present - texts.keys():
            (folder / name).unlink(missing_ok=True)
        for name in texts.keys() - present:
            write_whole(folder / name, texts[name])

    def record(self, request: Path, files: Iterable[Path]) -> None:
        """Note, before they appear, the files that a request's job writes."""
        names = [os.path.relpath(file, self.output) for file in files]
        write_whole(request.with_suffix(WRITTEN), json.dumps(names))

    def delivered(self, request: Path) -> bool:
        """Whether the request's job has written all of its files."""
        written = request.with_suffix(WRITTEN)
        return written.exists() and all(
            (self.output / name).exists() for name in read_json(written)
        )

    def remove_outdated(self, dataset_folder: str) -> None:
        """Delete what was made under withdrawn requests, lest a failed run leave it standing."""
        lists = sorted(self.requests(dataset_folder).glob(f"*{WRITTEN}"))
        outdated = [file for file in lists if not file.with_suffix(".json").exists()]
        current = {name for file in lists if file not in outdated for name in read_json(file)}
        for file in outdated:
            for name in set(read_json(file)) - current:
                (self.output / name).unlink(missing_ok=True)
            file.unlink()

    def messages(self, dataset_folder: str, kind: str) -> list[str]:
        """The distinct messages of the dataset's jobs that failed in this way."""
        files = sorted(self.requests(dataset_folder).glob(f"*{kind}"))
        return list(dict.fromkeys(file.read_text("utf-8") for file in files))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_whole(path: Path, text: str) -> None:
    """Write a small file so that it is never seen in part."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text, "utf-8", errors="backslashreplace")
    partial.replace(path)
