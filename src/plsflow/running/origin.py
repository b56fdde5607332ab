"""Which data a dataset's folder was made from, so that other data of the same name stay out."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from plsflow.config.project import Project
from plsflow.errors import InputError
from plsflow.readers.options import ReadOptions
from plsflow.running.fingerprints import known_checksum
from plsflow.running.layout import NOT_CURRENT, REPORT, folder_name, shown
from plsflow.running.state import State, read_json, write_whole


class Origin:
    """A dataset's data, config and reading options, beside those of the run before."""

    def __init__(self, project: Project, name: str) -> None:
        dataset, output = project.datasets[name], project.output
        self._folder = output / folder_name(name)
        self._record = State(output).folder / "origins" / f"{self._folder.name}.json"
        self._data = project.base / dataset.file.expanduser()
        self._now: dict[str, Any] = {
            "data": _spellings(self._data, output),
            "config": _spellings(project.config, output) if project.config else [],
            "checksum": known_checksum(self._data),
            "reading": dataset.model_dump(mode="json", include=set(ReadOptions.model_fields)),
        }
        self._before: dict[str, Any] = {}
        if any((self._folder / name).exists() for name in (REPORT, NOT_CURRENT)):
            with suppress(FileNotFoundError):
                self._before = read_json(self._record)

    def is_read_differently(self) -> bool:
        """Whether the folder has a report, for which the data may have been read otherwise."""
        changed = self._before.get("reading") != self._now["reading"]
        return changed and (self._folder / REPORT).exists()

    def check_is_the_same(self) -> None:
        """Editing a file or its config asks for new results. Naming another file does not."""
        before, now = self._before, self._now
        if not before or before["checksum"] == now["checksum"]:
            return
        if not any(path in before[key] for key in ("data", "config") for path in now[key]):
            raise InputError(
                f"{shown(self._folder)} holds the results of {shown(Path(before['data'][0]))}, "
                f"which those of {shown(self._data)} would replace. Choose another output folder "
                f"with --out, or delete {shown(self._folder)} if they are no longer needed."
            )

    def record(self) -> None:
        self._record.parent.mkdir(exist_ok=True)
        write_whole(self._record, json.dumps(self._now))


def _spellings(path: Path, output: Path) -> list[str]:
    """One of the two stays the same, whether the results move with the file or without it."""
    absolute = path.parent.resolve() / path.name
    return [str(absolute), os.path.relpath(absolute, output)]
