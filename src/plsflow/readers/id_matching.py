"""Which ids of one file are those of another, though tools have respelled them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from plsflow.readers.notation import Indices, Texts, folded

_EXTENSION = re.compile(r"\.[a-z]\w{1,3}$")
_SCAN_NUMBER = re.compile(r"\.\d+$")
_PADDING_OR_R_PREFIX = re.compile(r"^x(?=\d)0*(?=\d)|(?<!\d)0+(?=\d)")
_WHOLE_AS_FLOAT = re.compile(r"\d{1,15}\.0|\d[eE]\+0\d")
_SUFFIX = re.compile(r"[\W_].*")
_Key = Callable[[str], str]


@dataclass(frozen=True)
class Match:
    """`rows` gives each of our ids its first row among theirs, or -1, and `firsts` theirs."""

    rows: Indices
    firsts: Indices
    how: str
    respelled: bool = False


def best_match(ours: Texts, theirs: Texts, from_names: bool = False) -> Match:
    """The strictest way of comparing that finds the most partners."""
    best = _match(ours, theirs, str, str, "by id")
    for how, our_key, their_key, respelled in _looser_ways(ours, theirs, from_names):
        if (best.rows >= 0).all():
            break
        other = _match(ours, theirs, our_key, their_key, how, respelled)
        if (other.rows >= 0).sum() > (best.rows >= 0).sum():
            best = other
    return best


def _match(
    ours: Texts, theirs: Texts, our_key: _Key, their_key: _Key, how: str, respelled: bool = False
) -> Match:
    first: dict[str, int] = {}
    firsts = [first.setdefault(their_key(name), row) for row, name in enumerate(theirs)]
    rows = [first.get(our_key(name), -1) for name in ours]
    return Match(np.array(rows, np.intp), np.array(firsts, np.intp), how, respelled)


def _looser_ways(
    ours: Texts, theirs: Texts, from_names: bool
) -> Iterator[tuple[str, _Key, _Key, bool]]:
    def keeps_apart(our_key: _Key, their_key: _Key) -> bool:
        sides = (({*ours}, our_key), ({*theirs}, their_key))
        return all(len({*map(key, names)}) == len(names) for names, key in sides)

    if not keeps_apart(folded, folded):
        return
    yield "by id, in any letter case", folded, folded, False
    if from_names:
        yield "by file name", folded, lambda name: _EXTENSION.sub("", folded(name)), False
    # OPUS numbers a sample's scans .0, .1 and so on, and its text exports keep the number.
    numbered = from_names and all(map(_SCAN_NUMBER.search, ours))
    if numbered and not {*map(folded, ours)} & {*map(folded, theirs)}:
        how = "by file name, less its scan number"
        yield how, lambda name: _SCAN_NUMBER.sub("", folded(name)), folded, False
    if keeps_apart(_bare, _bare):
        yield "by id, apart from padding zeros, punctuation or R's X", _bare, _bare, True
    our_end, their_end = _shared_suffix(ours), _shared_suffix(theirs)
    # P1_before is not P1_after: one ending must be a part of the other, or both be extensions.
    alike = our_end.startswith(their_end) or their_end.startswith(our_end)
    if our_end != their_end and (alike or our_end[0] == their_end[0] == "."):
        our_key, their_key = _without(our_end), _without(their_end)
        if keeps_apart(our_key, their_key):
            ending = max(our_end, their_end, key=len)
            yield f'by id, less the ending "{ending}"', our_key, their_key, True


def _bare(name: str) -> str:
    """R puts X before a leading digit and a full stop for any sign, and pandas writes 7 as 7.0."""
    if _WHOLE_AS_FLOAT.fullmatch(name):
        return str(int(float(name)))
    return _PADDING_OR_R_PREFIX.sub("", re.sub(r"[\W_]", ".", folded(name)))


def _without(suffix: str) -> _Key:
    return lambda name: _bare(folded(name).removesuffix(suffix))


def _shared_suffix(ids: Texts) -> str:
    """The whole words that all the ids end with."""
    backwards = {folded(name)[::-1] for name in ids}
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*backwards, strict=False))
    shared = "".join(letters[0] for letters in alike)[::-1] if len(backwards) > 1 else ""
    return match[0] if (match := _SUFFIX.search(shared)) else ""
