"""Checksums of the input files and the code, and the versions of the software."""

import hashlib
import platform
import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from plsflow import __version__
from plsflow.errors import InputError
from plsflow.readers.paths import expand
from plsflow.running.layout import PACKAGE, ROOT
from plsflow.running.ledger import checksum

# These only start the jobs. What they decide is in the requests, so editing them redoes nothing.
_LAUNCHING = {
    "bundled",
    "calibration",
    "cli",
    "config",
    "running",
    "sklearn",
    "snakemake",
    "click",
    "pyyaml",
}
_DRAWING = {"report", "routine", "matplotlib", "jinja2", "xlsxwriter"}
_AFTER_THE_MODEL = ("report", "index", "predict", "check", "transfer")
_file_checksum = cache(checksum)


def input_checksum(path: Path) -> str:
    """The SHA-256 of a file; for a folder or glob, of the list of its files and their SHA-256."""
    return _file_checksum(path) if path.is_file() else _joint_checksum(expand(path))


def known_checksum(path: Path) -> str | None:
    """None for an unreadable input: its job reports that, so that the other datasets go on."""
    try:
        return input_checksum(path)
    except InputError, OSError:
        return None


@cache
def software(step: str) -> dict[str, str]:
    """The versions and the code that a step's result depends on."""
    unused = _LAUNCHING if step in _AFTER_THE_MODEL else _LAUNCHING | _DRAWING
    code = [file for file in _library_files() if file.relative_to(PACKAGE).parts[0] not in unused]
    code += [PACKAGE / "running" / "job.py", ROOT / "scripts" / f"{step}.py"]
    return {
        "plsflow": __version__,
        "plsflow_code": _joint_checksum(code),
        "python": platform.python_version(),
        **{name: version for name, version in _dependencies().items() if name not in unused},
    }


@cache
def _library_files() -> list[Path]:
    files = (file for file in PACKAGE.rglob("[!.]*") if "__pycache__" not in file.parts)
    return sorted(file for file in files if file.is_file())


@cache
def _dependencies() -> dict[str, str]:
    """The installed packages that can shape a result: the required ones, and file readers."""
    wanted = [
        re.split(r"[^\w.-]", requirement)[0]
        for requirement in metadata.requires("plsflow") or []
        if not re.search(r"extra == .(slurm|sklearn|onnx)", requirement)
    ]
    return {name: found.version for name in wanted for found in metadata.distributions(name=name)}


def _joint_checksum(files: Iterable[Path]) -> str:
    lines = "".join(f"{_file_checksum(file)}  {file.name}\n" for file in files)
    return hashlib.sha256(lines.encode(errors="surrogateescape")).hexdigest()
