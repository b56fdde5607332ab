"""The parts of sample ids that replicates may share: "S1" of "S1_a", or of "rep2-S1"."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from plsflow.labels import Labels

# Words and numbers are possessive, so that no stem ends inside one.
_PART = r"(?:\d++|[^\W\d_]++)"
_GAP = r"[\W_]*+"
ENDINGS = tuple(rf"^(?:{_GAP}{_PART}){{{first}}}{_GAP}(.+)" for first in (1, 2))
_PATTERNS = (
    *(rf"^({_GAP}{_PART}(?:{_GAP}{_PART}){{{more}}})" for more in range(8)),
    *(rf"^(.*?{_PART})(?:{_GAP}{_PART}){{{last}}}{_GAP}$" for last in (1, 2, 3)),
    *ENDINGS,
)


def distinct_stems(ids: Labels) -> Iterator[tuple[str, Labels]]:
    """The patterns that divide the ids into sets, each in another way, and their stems."""
    seen = {pd.factorize(ids)[0].tobytes()}
    for pattern in _PATTERNS:
        found = stems(ids, pattern)
        codes = pd.factorize(found)[0]
        if codes.any() and codes.tobytes() not in seen:
            seen.add(codes.tobytes())
            yield pattern, found


def stems(ids: Labels, pattern: str) -> Labels:
    """An id that is too short for the pattern is its own stem."""
    whole = pd.Series(ids, dtype=object)
    return np.asarray(whole.str.extract(pattern, expand=False).fillna(whole), dtype=object)
