"""Why a cell is no number, with advice that settles every such cell of its table."""

import json
import re
from collections.abc import Iterable

from plsflow.readers.notation import TWO_READINGS, Notation

_ODD_NEGATIVE = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_MOST_LISTED = 30


def misspelled_number(text: str, decimal: str, settled: bool) -> str | None:
    """The cause, if the cell is a number in another notation. `settled`: others show the mark."""
    other = "," if decimal == "." else "."
    if TWO_READINGS.fullmatch(text):
        mark = text[-4]
        cause = f"could be {text.replace(',', '.')} or {text.replace(mark, '')}. "
        if mark == other and settled:
            return cause + f'Correct the cell, or set `thousands: "{mark}"`.'
        return cause + f'Set `decimal: "{mark}"` or `thousands: "{mark}"`.'
    if other in text and not Notation(other).parse([text])[1][0]:
        if not settled:
            return f'is not a number. Set `decimal: "{other}"`.'
        return (
            f'has the decimal mark "{other}", and other cells have "{decimal}". '
            f'Write every number with "{decimal}".'
        )
    if negative := _ODD_NEGATIVE.fullmatch(text):
        return f"is not a number. Write each negative number as -{negative[1] or negative[2]}."
    return None


def advice_on_words(words: list[str], columns: list[str], other_mend: str) -> str:
    """Advice that lists all the words. `other_mend` may name the columns, as {names}."""
    for sign in "<>":
        if sum(word.startswith(sign) for word in words) > 3:
            words = [f"{sign}*" if word.startswith(sign) else word for word in words]
    words, mend = list(dict.fromkeys(words)), "Correct the cell"
    if len(words) <= _MOST_LISTED:
        mend += f", or set `missing: {_as_list(words)}` to read such cells as missing"
    if len(columns) <= _MOST_LISTED:
        mend += other_mend.format(names=_as_list(columns))
    return mend + "."


def _as_list(texts: Iterable[str]) -> str:
    """As a list is written in the config."""
    return json.dumps(list(texts), ensure_ascii=False)
