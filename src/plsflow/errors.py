"""The error that blames the user's input, and help in wording messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input or config is at fault. The message names the place and the mend."""


def counted(count: int, one: str, several: str = "") -> str:
    """As in "1 sample" and "2 samples", or with a verb: `counted(n, "row is", "rows are")`."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listing(names: Iterable[object], most: int = 6) -> str:
    """Quote the first few names, and count the others."""
    names = list(names)
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that points to the nearest known name, or lists the choices."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return (
        f"Choose from {listing(by_folded.values(), most=30)}." if by_folded else "There are none."
    )
