"""From a table with samples in columns to one with a row for each sample."""

import re
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels
from plsflow.readers.axis import series_in, units_in
from plsflow.readers.layout.ids import unique_names
from plsflow.readers.layout.margins import MASS, RETENTION, Margins
from plsflow.readers.layout.orientation import header_holds_classes
from plsflow.readers.notation import Texts, folded, name_words
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Table, as_run

_NAME = re.compile(r"(.* )?(ids?|accession( number)?|name|symbol)|id ref")
_MOST_FACTS = 8
_LONGEST_FACT = 60


def turned(margins: Margins, source: Source, expected: Expected) -> Table:
    """Each row of the sheet, those of the top margin first, becomes a column."""
    cells, upright = margins.cells, margins.table
    _refuse_repeated_axis(margins)
    ids = margins.samples(source, expected.ids)
    samples = margins.columns[list(ids)]
    repeated = {name for name, count in Counter(upright.names).items() if count > 1}
    beside = [column for column in range(len(upright.names)) if column not in ids]
    facts = [c for c in beside if not c or upright.names[c] not in repeated][: 4 * _MOST_FACTS]

    top = {row: label for row, (_, label) in margins.top.items()}
    top = dict(zip(top, unique_names(np.array([*top.values()], object)), strict=True))
    has_ids = upright.has_header
    if margins.header is not None and header_holds_classes(upright, expected):
        top[margins.header], has_ids = upright.names[0], False
    names, naming, of_samples = _variable_names(margins, facts, expected)
    rows = np.r_[np.array(list(top), np.intp), margins.body]

    @cache
    def text(variable: int) -> Texts:
        texts: Texts = np.array(cells.row(int(rows[variable])), object)[samples]
        return texts

    layout = [["Samples in", "columns"]]
    if top:
        layout.append(["About the samples", listing(top.values(), 30)])
    if len(beside) > 1:
        headings = dict.fromkeys(upright.names[c] or f"column {c + 1}" for c in beside)
        layout.append(["About the variables", listing(headings, 30)])
    labels = np.array(list(ids.values()), object)
    return Table(
        cells.file,
        [*top.values(), *names],
        cells.numbers[as_run(rows)][:, as_run(samples)].T,
        cells.words[as_run(rows)][:, as_run(samples)].T,
        text,
        lambda sample: f'column "{labels[sample] or samples[sample] + 1}"',
        notation=upright.notation,
        ids=labels if has_ids else None,
        axis_name=upright.names[naming] if upright.has_header else "",
        margin={*range(len(top)), *(len(top) + row for row in of_samples)},
        variable_facts=_variable_facts(upright, facts, names, len(top)),
        layout=layout,
        notes=_notes(margins, beside, len(ids), source),
    )


def _notes(margins: Margins, beside: list[int], count: int, source: Source) -> list[str]:
    upright, notes = margins.table, []
    if source.samples_in is None and count > 1:
        notes.append(
            f"{upright.file}: each column is read as a sample (`samples_in` overrides this)."
        )
    if numeric := [upright.names[c] for c in beside if c and c not in margins.text_columns]:
        these = counted(len(numeric), "column describes", "columns describe")
        notes.append(f"{upright.file}: {these} the variables, not a sample: {listing(numeric)}.")
    return notes


def _variable_names(
    margins: Margins, facts: list[int], expected: Expected
) -> tuple[list[str], int, list[int]]:
    """Each row's name, the column that gave it, and the rows that are facts of the samples."""
    table = margins.table
    if not facts:
        return [str(row + 1) for row in range(len(table))], 0, []
    texts = {column: table.text(column) for column in facts}
    # Such a row has its label somewhere in the margin, and nothing else there.
    filled = np.column_stack([cells != "" for cells in texts.values()]).sum(axis=1)
    of_samples = np.flatnonzero(np.logical_and.accumulate(filled == 1) & (np.median(filled) > 1))
    naming, names = _best_names(margins, {c: t[len(of_samples) :] for c, t in texts.items()})
    labels = ["".join(cells[row] for cells in texts.values()) for row in of_samples]
    names = np.r_[np.array(labels, object), names]
    wanted = set(map(folded, expected.names))
    lacking = wanted - set(map(folded, names))
    # A response may be asked for by its name in another column, such as a gene's symbol.
    for cells in texts.values() if lacking and expected.variables is None else ():
        names = np.where([folded(cell) in lacking for cell in cells], cells, names)
    if pd.Index(names).has_duplicates and not _is_axis(names, table):
        plain = np.array([bool(name) and folded(name) not in wanted for name in names])
        names[plain] = unique_names(names[plain])
    return names.tolist(), naming, of_samples.tolist()


def _best_names(margins: Margins, texts: dict[int, Texts]) -> tuple[int, Texts]:
    """A column of distinct names, or else m/z with retention time, or else distinct numbers."""
    headings = {column: name_words(margins.table.names[column]) for column in texts}
    distinct = [c for c, cells in texts.items() if all(cells) and len(set(cells)) == len(cells)]
    first = next(iter(texts))
    if (
        len(texts) == 1
        or units_in(margins.table.names[first])
        or headings[first].startswith("wave")
    ):
        return first, texts[first]
    worded = [column for column in distinct if column in margins.text_columns]
    named = [column for column in worded if _NAME.fullmatch(headings[column])]
    # R's row names have no heading.
    unnamed, leading = (
        [c for c in worded if not headings[c]],
        [c for c in worded if c in list(texts)[:2]],
    )
    if usable := unnamed or named or leading:
        return usable[0], texts[usable[0]]
    rows = margins.table.numbers[-len(texts[first]) :]
    numeric = [column for column in texts if np.isfinite(rows[:, column]).mean() > 0.5]
    mass, retention = (
        next((c for c in numeric if pattern.fullmatch(headings[c])), None)
        for pattern in (MASS, RETENTION)
    )
    if mass is not None and retention is not None:
        numbers = rows[:, [mass, retention]].tolist()
        names = np.array([f"{m:.4f}/{time:.2f}" for m, time in numbers], object)
        return mass, np.where(np.isfinite(rows[:, mass]), names, texts[first])
    column = next(iter(distinct), first)
    return column, texts[column]


def _is_axis(names: Texts, table: Table) -> bool:
    found = series_in(names[:1000].tolist(), range(len(names[:1000])), table.decimal)
    return bool(found) and found[0].is_axis() and len(found[0].columns) > len(names[:1000]) / 2


def _variable_facts(
    table: Table, facts: list[int], names: list[str], top: int
) -> dict[str, Labels]:
    """The margin's columns that add something to the names, numbers as numbers."""
    found: dict[str, Labels] = {}
    for column in facts if len(facts) > 1 else ():
        texts, numbers = table.text(column), table.numbers[:, column]
        if (
            not name_words(table.names[column])
            or not any(texts)
            or texts[-5:].tolist() == names[-5:]
        ):
            continue
        if table.words[:, column].sum() < np.isfinite(numbers).sum():
            found[table.names[column]] = np.r_[np.full(top, np.nan), numbers]
        else:
            found[table.names[column]] = np.array([""] * top + [t[:_LONGEST_FACT] for t in texts])
    return dict(list(found.items())[:_MOST_FACTS])


def _refuse_repeated_axis(margins: Margins) -> None:
    table = margins.table
    for column in range(1, len(table.names)):
        same_name = table.names[column] == table.names[0] != "" and not table.words[:, 0].all()
        if same_name or np.array_equal(table.numbers[:, column], table.numbers[:, 0]):
            raise InputError(
                f"{table.file}, column {margins.columns[column] + 1}: the axis column is repeated, "
                "so these are spectra pasted side by side. Keep one axis column and one column for "
                "each sample, or save each spectrum in a file of its own."
            )
