"""From a file, folder or glob to the files that it means."""

import glob
import re
from pathlib import Path

from plsflow.errors import InputError, suggestion

# What file managers and Office leave in a folder.
_LITTER = re.compile(r"\.|~\$|thumbs\.db$|desktop\.ini$", re.IGNORECASE)


def expand(path: Path) -> list[Path]:
    """The file itself, or the files of a folder or glob, sorted."""
    if path.is_file():
        return [path]
    # Only the part that does not exist is a pattern: a real folder may be named "run [2]".
    root = next((folder for folder in (path, *path.parents) if folder.is_dir()), Path())
    pattern = "*" if root == path else str(path.relative_to(root))
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    files = [root / name for name in names if not _LITTER.match(Path(name).name)]
    if files := sorted(file for file in files if file.is_file()):
        return files
    if root == path or set(pattern) & set("*?["):
        raise InputError(f"{path}: no files found. Correct the path.")
    nearby = sorted(entry.name for entry in root.iterdir()) if root == path.parent else []
    mend = suggestion(path.name, nearby) if nearby else "Correct the path."
    raise InputError(f"{path}: no such file. {mend}")
