"""A dataset's last good results, which outlast any run that does not finish."""

import shutil
from contextlib import suppress
from pathlib import Path

from plsflow.running.layout import NOT_CURRENT, NOTICE, REPORT
from plsflow.running.ledger import Ledger
from plsflow.running.state import State

_SET_ASIDE = """\
These results are NOT CURRENT. They are those of the last run that finished.
A later run, with other data, settings or software, is under way or has failed.
When a run finishes, this folder is removed. Copy what you want to keep.
"""
_REFUSED = """\
These results are NOT CURRENT. They are those of the last run that finished.
A later run was refused before it changed anything:

{fault}
"""


class LastGood:
    """The copy in DATASET/not_current, which is there from the start of a run until its success."""

    def __init__(self, state: State, folder: str) -> None:
        self._state = state
        self._dataset = state.output / folder
        self._originals = Ledger(state.output, state.requests(folder))
        self._copies = Ledger(state.output, state.folder / NOT_CURRENT / folder)
        # Nobody posts this request, so its files count as outdated.
        self._request = self._copies.folder / "copy.json"
        self.folder = self._dataset / NOT_CURRENT

    def exists(self) -> bool:
        return self._copies.delivered(self._request)

    def save(self) -> None:
        """Copy the results. What an unfinished run left never replaces an earlier copy."""
        results = self._originals.results()
        intact = self._originals.intact(results)
        if self._dataset / REPORT not in results or not intact:
            return
        if intact != results and self._copies.results():
            return
        with self._state.scratch_folder() as scratch:
            (scratch / NOTICE).write_text(_SET_ASIDE)
            moves = {scratch / NOTICE: self.folder / NOTICE}
            for number, file in enumerate(intact):
                copy = Path(shutil.copy2(file, scratch / str(number)))
                moves[copy] = self.folder / file.relative_to(self._dataset)
            self.discard()
            self._copies.deliver(self._request, moves)

    def discard(self) -> None:
        """Remove the copy, and the notice of a refusal."""
        (self._dataset / NOTICE).unlink(missing_ok=True)
        folders = {file.parent for file in self._copies.results()}
        self._copies.remove_outdated()
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # The user has put files there.
                folder.rmdir()

    def note_refusal(self, fault: str) -> None:
        """Say, beside results that stay where they are, that a later run wanted others."""
        text = _REFUSED.format(fault=fault)
        (self._dataset / NOTICE).write_text(text, "utf-8", errors="backslashreplace")
