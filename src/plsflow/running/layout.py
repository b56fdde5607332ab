"""Where things are: the workflow's own files, and the folders that users' names become."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

import plsflow
from plsflow.errors import InputError

PACKAGE = Path(plsflow.__file__).parent
# A wheel carries the checkout's top-level folders inside the package.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
PROFILES = ROOT / "workflow" / "profiles"
# Snakemake moves into the output folder.
_STARTED_IN = Path.cwd()

INDEX = "index.html"
REPORT = "report.html"
SUMMARY = "summary.json"
DELIVERABLES = (
    REPORT,
    SUMMARY,
    "model.nc",
    "chosen.yaml",
    "average.nc",
    "predictions.csv",
    "coefficients.csv",
    "candidates.csv",
    "variables.csv",
    "scores.csv",
    "loadings.csv",
)
STEPS = "steps"
LOGS = "logs"
NOT_CURRENT = "not_current"
SUBFOLDERS = (STEPS, LOGS, NOT_CURRENT, "figures", "new_samples", "checks", "transfers")
NOTICE = "NOT_CURRENT.txt"
KEPT = "kept"

# What a file system, a shell on a cluster or Snakemake's own syntax would interpret.
_UNSAFE = re.compile(r"""[\x00-\x1f\x7f/\\:*?"<>|{}\[\]$`'%,=;&!#~]|^[-. ]|[. ]$""")
_LONGEST_BYTES = 100


def shown(path: Path) -> str:
    """A path as the user would type it."""
    path = Path(os.path.normpath(path))
    return str(path.relative_to(_STARTED_IN) if path.is_relative_to(_STARTED_IN) else path)


def folder_name(name: str) -> str:
    """The name itself where that is safe; otherwise a likeness of it, kept unique by a hash."""
    safe = _UNSAFE.sub("_", name).encode(errors="replace")[:_LONGEST_BYTES].decode(errors="ignore")
    if name and safe == name and name.casefold() != INDEX:
        return name
    return f"{safe or '_'}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


def folder_names(names: Iterable[str], kind: str) -> list[str]:
    """A folder for each name, distinct even on a file system that ignores letter case."""
    taken: dict[str, str] = {}
    folders = []
    for name in names:
        folders.append(folder_name(name))
        if (folded := folders[-1].casefold()) in taken:
            raise InputError(
                f'The {kind} "{taken[folded]}" and "{name}" would share their results. Rename one.'
            )
        taken[folded] = name
    return folders
