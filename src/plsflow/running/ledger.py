"""Which files plsflow wrote, with their checksums. Only those are ever destroyed without a copy."""

import hashlib
import json
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from plsflow.errors import listing
from plsflow.running.layout import KEPT, STEPS, shown
from plsflow.running.state import WRITTEN, read_json, write_whole

Checksums = dict[Path, str | None]


@dataclass(frozen=True)
class Ledger:
    """A folder with an entry `NAME.written` for each request `NAME.json` that was carried out."""

    output: Path
    folder: Path

    def entries(self) -> dict[Path, Checksums]:
        """The files that were written, by request. The request may have been withdrawn since."""
        entries = {}
        for file in sorted(self.folder.glob(f"*{WRITTEN}")):
            listed = read_json(file)
            # In an output folder of release 0.2, the files are listed without checksums.
            known = listed if isinstance(listed, dict) else dict.fromkeys(listed)
            entries[file.with_suffix(".json")] = {self.output / name: known[name] for name in known}
        return entries

    def results(self) -> list[Path]:
        """The files that were written for the user."""
        files = {file for entry in self.entries().values() for file in entry}
        return sorted(filter(self._is_result, files))

    def deliver(self, request: Path, moves: dict[Path, Path]) -> None:
        """Move whole files to their places, having first listed them under the request."""
        self.keep_foreign(moves.values())
        entry = self.entries().get(request, {})
        entry |= {target: checksum(file) for file, target in moves.items()}
        names = {str(file.relative_to(self.output)): known for file, known in entry.items()}
        self.folder.mkdir(parents=True, exist_ok=True)
        write_whole(request.with_suffix(WRITTEN), json.dumps(names))
        for file, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)

    def delivered(self, request: Path) -> bool:
        """Whether the request was carried out, and its files are there."""
        entry = self.entries().get(request)
        return entry is not None and all(file.exists() for file in entry)

    def damaged(self) -> list[Path]:
        """The requests with a file that has changed, or a result that is gone."""

        def differs(file: Path, known: str | None) -> bool:
            return checksum(file) != known if file.is_file() else self._is_result(file)

        return [
            request
            for request, entry in self.entries().items()
            if request.exists() and any(differs(*listed) for listed in entry.items())
        ]

    def intact(self, files: Iterable[Path]) -> list[Path]:
        """Those that are as plsflow wrote them."""
        written = {listed for entry in self.entries().values() for listed in entry.items()}
        return [file for file in files if file.is_file() and (file, checksum(file)) in written]

    def keep_foreign(self, files: Iterable[Path]) -> None:
        """Copy aside whatever stands in the place of a result and may be somebody's work."""
        present = {f for f in files if self._is_result(f) and f.is_file() and f.stat().st_size}
        copies = [
            copy for file in sorted(present - {*self.intact(present)}) if (copy := _keep(file))
        ]
        if copies:
            names = listing(map(shown, copies), most=3)
            print(f"Kept copies of files that may hold your own work: {names}", file=sys.stderr)

    def remove_outdated(self) -> None:
        """Delete what was made under withdrawn requests, lest a failed run leave it standing."""
        entries = self.entries()
        outdated = [request for request in entries if not request.exists()]
        files = {file for request in outdated for file in entries.pop(request)}
        files.difference_update(*entries.values())
        self.keep_foreign(files)
        for file in files:
            file.unlink(missing_ok=True)
        for request in outdated:
            request.with_suffix(WRITTEN).unlink()

    def _is_result(self, file: Path) -> bool:
        return file.relative_to(self.output).parts[1:2] != (STEPS,)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _keep(file: Path) -> Path | None:
    """Copy the file under a name that replaces nothing, unless this version is already kept."""
    copy = file.parent / KEPT / file.name
    numbers = count(2)
    while copy.exists():
        if checksum(copy) == checksum(file):
            return None
        copy = copy.with_stem(f"{file.stem}-{next(numbers)}")
    copy.parent.mkdir(exist_ok=True)
    return Path(shutil.copy2(file, copy))
