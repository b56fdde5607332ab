"""Refuse to write a result over an input."""

from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from plsflow.errors import InputError
from plsflow.readers.paths import expand


def refuse_overwriting(targets: Iterable[Path | None], inputs: Iterable[object]) -> None:
    """Of the inputs, only paths count: files, folders and globs, bare or as {file: path}."""
    named = (own.get("file") if isinstance(own, dict) else own for own in inputs)
    taken = [Path(path) for path in named if isinstance(path, str | PathLike)]
    for path in list(taken):
        with suppress(InputError):  # A missing input is told of when it is read.
            taken += expand(path)
    for target in filter(None, targets):
        if any(_same_file(target, file) for file in taken):
            raise InputError(f"{target}: this command already uses that file. Give another name.")
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(f"{target}: give the name of a file, in a folder that exists.")
        taken.append(target)


def _same_file(first: Path, second: Path) -> bool:
    """Also through a link, or in other letter case where the file system ignores that."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()
