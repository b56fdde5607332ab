"""What the files say of each sample beside its predictors and responses."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from plsflow.readers.notation import Texts
from plsflow.readers.roles.bookkeeping import bookkeeping_columns
from plsflow.readers.roles.times import is_time
from plsflow.readers.table import Table

# Columns of labels are always kept. Unused measurements are kept while they are cheap as text.
_MEASURED_CELLS = 1_000_000
_MOST_FACTS = 200
_EXAMINED_ROWS = 10_000


@dataclass(frozen=True)
class SampleFacts:
    """Columns as text, by name, and the names of those that are bookkeeping."""

    texts: dict[str, Texts] = field(default_factory=dict)
    bookkeeping: list[str] = field(default_factory=list)

    def __or__(self, other: SampleFacts) -> SampleFacts:
        """The columns of both. Of two with one name, ours stays."""
        added = {name: texts for name, texts in other.texts.items() if name not in self.texts}
        theirs = [name for name in other.bookkeeping if name in added]
        return SampleFacts(self.texts | added, self.bookkeeping + theirs)


def facts_in(table: Table, columns: Sequence[int]) -> SampleFacts:
    """The facts in these columns of a table."""
    filled = [
        c for c in columns if table.words[:, c].any() or np.isfinite(table.numbers[:, c]).any()
    ]
    measured = [column for column in filled if (table.numbers[:100, column] % 1 > 0).any()]
    labelled = sorted({*filled} - {*measured})
    kept = sorted([*labelled, *measured[: _MEASURED_CELLS // len(table)]][:_MOST_FACTS])
    names = {column: table.names[column] or f"column {column + 1}" for column in kept}
    texts = {names[column]: table.text(column) for column in kept}
    days = [column for column in kept if _is_day_of_work(table, column)]
    bookkeeping = [names[column] for column in sorted([*bookkeeping_columns(table, kept), *days])]
    return SampleFacts(texts, list(dict.fromkeys(bookkeeping)))


def _is_day_of_work(table: Table, column: int) -> bool:
    """Whether a column holds a few dates, each of which is a batch."""
    texts = table.text(column)[:_EXAMINED_ROWS]
    return 1 < len(set(texts)) <= len(texts) / 3 and is_time(table, column)


def stacked_facts(parts: Sequence[SampleFacts], lengths: Sequence[int]) -> SampleFacts:
    """The facts of several files, one below the other, with "" where a file lacks a column."""
    texts = {
        name: np.concatenate(
            [
                part.texts.get(name, np.full(length, "", object))
                for part, length in zip(parts, lengths, strict=True)
            ]
        )
        for name in dict.fromkeys(name for part in parts for name in part.texts)
    }
    return SampleFacts(texts, list(dict.fromkeys(n for part in parts for n in part.bookkeeping)))
