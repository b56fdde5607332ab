"""What plsflow keeps in OUTPUT/.plsflow: the lock, the requests, and the jobs' messages."""

import errno
import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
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

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        self.scratch.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self.scratch) as name:
            yield Path(name)

    def requests(self, dataset_folder: str) -> Path:
        return self.folder / "requests" / dataset_folder

    def lock(self) -> None:
        """Claim the folder until this process ends. The system lets go even after SIGKILL."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.folder / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise InputError(
                f"{self.output}: cannot write results here ({error.strerror}). "
                "Choose another output folder."
            ) from None
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            raise InputError(
                f"{self.output}: another run is using this folder. "
                "Wait for it to end, or choose another output folder."
            ) from None
        except OSError as error:
            raise InputError(
                f"{self.output}: this file system cannot lock files ({error.strerror}), so two "
                "runs could spoil each other's results. Choose an output folder on another disk "
                "with --out, or ask its administrator to turn locks on (`flock` on Lustre, no "
                "`nolock` on NFS)."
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

    def repeat(self, request: Path) -> None:
        """Have a job redone. For that, Snakemake wants an input both newer and different."""
        write_whole(request, json.dumps(read_json(request) | {"repeated": time.time()}))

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
