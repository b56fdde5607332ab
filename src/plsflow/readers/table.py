"""What every format is read into: named columns, with one row for each sample."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, suggestion
from plsflow.labels import Labels, spell
from plsflow.readers.axis import nearest, series_in
from plsflow.readers.bad_cells import advice_on_words, misspelled_number
from plsflow.readers.notation import (
    FAILED_MEASUREMENT,
    Flags,
    Floats,
    Indices,
    Notation,
    Texts,
    clean,
    folded,
)

ABOUT = "about "
"""Starts the key, among a matrix's coordinates, of a fact of the variables."""
_EXAMINED_COLUMNS = 2000


@dataclass(frozen=True)
class Expected:
    """What the caller looks for, which helps to tell the layout."""

    names: Sequence[str] = ()
    variables: Labels | None = None
    """A model's variables. Other columns then need not be sound."""
    predictors: bool = True
    ids: Texts | None = None
    """The ids of the file that this one is joined to."""
    tolerant: bool = False
    """Whether a sample that cannot be read is marked, and the others are read all the same."""


@dataclass(frozen=True)
class Matrix:
    """Predictors (sample, variable). The values of a large NetCDF file stay on disk."""

    values: Floats | xr.Variable[Any, Any]
    labels: Labels
    units: str | None = None
    coords: dict[str, Labels] = field(default_factory=dict)

    @property
    def spectral(self) -> bool:
        """Whether the labels are positions on an axis."""
        return bool(self.labels.dtype.kind == "f")

    @property
    def names(self) -> list[str]:
        """The labels as text."""
        return list(map(spell, self.labels)) if self.spectral else self.labels.tolist()

    def columns_for(self, variables: Labels, tolerance: float) -> Indices:
        """Each variable's column, or -1."""
        if self.spectral and variables.dtype.kind == "f":
            return nearest(self.labels, variables, tolerance)
        columns = {name: column for column, name in enumerate(self.labels.tolist())}
        return np.array([columns.get(name, -1) for name in variables.tolist()], np.intp)

    def in_memory(self, file: str) -> Floats:
        """The values, for joining them with another file's."""
        if not isinstance(self.values, np.ndarray):
            raise InputError(
                f"{file}: too large to join with another file in memory. Put all the predictors in "
                "one NetCDF file, and mark its test rows with a boolean coordinate `test`."
            )
        return self.values

    def take(self, columns: Indices) -> Matrix:
        """These variables only."""
        coords = {name: values[columns] for name, values in self.coords.items()}
        return Matrix(self.values[:, as_run(columns)], self.labels[columns], self.units, coords)


@dataclass(frozen=True)
class Table:
    """Columns (row, column) as numbers, with their text on demand."""

    file: str
    names: list[str]
    numbers: Floats
    """NaN where a cell is missing or a word."""
    words: Flags
    text: Callable[[int], Texts]
    place: Callable[[int], str]
    """Where the user finds a row, such as "row 14"."""
    notation: Notation = field(default_factory=Notation)
    has_header: bool = True
    top_text: Callable[[int], Texts] | None = None
    """A column's first cells, where those are cheaper than all its text."""
    axis_name: str | None = None
    """The heading of the axis column, in a sheet whose samples were columns."""
    margin: Set[int] = frozenset()
    """The columns that such a sheet sets apart as facts of the samples."""
    variable_facts: dict[str, Labels] = field(default_factory=dict)
    """What its other margin says of each column, by heading."""
    faults: Texts | None = None
    """Why each row could not be read, or "". None unless the reading is tolerant of such rows."""
    matrix: Matrix | None = None
    """The predictors, where the format sets them apart from the columns."""
    ids: Texts | None = None
    """The ids, where the format sets them apart from the columns."""
    ids_are_files: bool = False
    id_parts: Sequence[str] = ()
    """The columns that the ids were made of."""
    file_column: int | None = None
    """The column that names each row's file, which stacking adds."""
    implied: dict[str, Any] = field(default_factory=dict)
    """Options that the file itself gives."""
    saved_attributes: dict[str, str] = field(default_factory=dict)
    layout: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def decimal(self) -> str:
        """The decimal mark."""
        return self.notation.decimal

    @classmethod
    def of_columns(
        cls,
        file: str,
        columns: Iterable[tuple[str, npt.NDArray[Any]]],
        length: int,
        notation: Notation,
        **rest: Any,
    ) -> Table:
        """A table of typed arrays, as binary formats hold them."""
        named = list(columns)
        numbers = np.empty((len(named), length))
        words = np.zeros((len(named), length), bool)
        for index, (_, values) in enumerate(named):
            if values.dtype.kind in "fiu":
                numbers[index] = notation.without_codes(values.astype(float))
            else:
                codes, distinct = pd.factorize(as_texts(values))
                parsed, is_word = notation.parse(distinct.tolist())
                numbers[index], words[index] = parsed[codes], is_word[codes]
        names = [clean(name) for name, _ in named]
        rest["notation"] = notation
        rest.setdefault("place", lambda row: f"row {row + 1}")
        return cls(file, names, numbers.T, words.T, lambda i: as_texts(named[i][1]), **rest)

    def take(self, rows: Indices) -> Table:
        """These rows only."""
        run = as_run(rows)
        return replace(
            self,
            numbers=self.numbers[run],
            words=self.words[run],
            text=lambda column: self.text(column)[run],
            place=lambda row: self.place(int(rows[row])),
            matrix=self.matrix and replace(self.matrix, values=self.matrix.values[run]),
            ids=None if self.ids is None else self.ids[run],
            faults=None if self.faults is None else self.faults[run],
        )

    def aligned(self, rows: Indices) -> Table:
        """These rows, with an empty one for each -1."""
        table, absent = self.take(np.maximum(rows, 0)), rows < 0
        if not absent.any():
            return table
        return replace(
            table,
            numbers=np.where(absent[:, None], np.nan, table.numbers),
            words=table.words & ~absent[:, None],
            text=lambda column: np.where(absent, "", table.text(column)),
        )

    def find(self, name: str) -> int | None:
        """The column with this name, in any letter case unless the case tells two apart."""
        found = self._by_folded_name.get(folded(name), [])
        found = [column for column in found if self.names[column] == clean(name)] or found
        if len(found) > 1:
            raise repeated_name(self.file, name, found)
        return found[0] if found else None

    def found(self, names: Iterable[str]) -> set[int]:
        """The columns of those names that the table has."""
        return {column for name in names if (column := self.find(name)) is not None}

    def ids_or_numbers(self, first: int = 1) -> Texts:
        """The ids, or else row numbers as text."""
        if self.ids is not None:
            return self.ids
        return np.fromiter(map(str, range(first, first + len(self))), object, len(self))

    def column(self, name: str, option: str, mend: str = "") -> int:
        """The column that an option names."""
        if (column := self.find(name)) is not None:
            return column
        if not self.has_header:
            mend = "No header was found, so the columns are numbered from 0; set `header`. " + mend
        # Hundreds of wavelengths would crowd out the names that could be meant.
        axes = series_in(self.names, range(len(self.names)), self.decimal)
        on_axis = {column for own in axes if len(own.columns) > 20 for column in own.columns}
        names = [own for column, own in enumerate(self.names) if own and column not in on_axis]
        known = suggestion(name, names) if names else ""
        message = f'{self.file}: no column "{name}" for `{option}`. {known} {mend}'
        raise InputError(" ".join(message.split()))

    def is_text(self, column: int) -> bool:
        """Whether a column holds labels, and not measurements with some words among them."""
        words = self.words[:, column]
        if not words.any():
            return False
        texts = self.text(column)[words][:1000]
        # One or two words among numbers, such as "absent", stand for measurements however many.
        numbers = self.numbers[:1000, column]
        distinct, measured = len(set(texts)), len(set(numbers[np.isfinite(numbers)]))
        if (distinct <= 2 and np.isfinite(self.numbers[:, column]).any()) or distinct < measured:
            return False
        failed = np.mean([bool(FAILED_MEASUREMENT.fullmatch(t)) and not _is_date(t) for t in texts])
        return bool(words.sum() * (1 - 2 * failed) > np.isfinite(self.numbers[:, column]).sum())

    def checked(self, columns: Indices, other_mend: str) -> Floats:
        """The numbers of these columns, which must hold no word and no infinity."""
        run = as_run(columns)
        values = self.numbers[:, run]
        faults = self.words[:, run] | np.isinf(values)
        if not faults.any():
            return values
        row, position = divmod(int(faults.argmax()), len(columns))
        column = int(columns[position])
        text = self.text(column)[row]
        cause = misspelled_number(text, self.decimal, (self.numbers[:1000] % 1 > 0).any().item())
        if cause is None:
            faulty = columns[np.logical_or.reduce(faults)].tolist()
            words = [*self.notation.missing, *self._stray_words(faulty)]
            mend = advice_on_words(words, [self.names[each] for each in faulty], other_mend)
            cause = f"is not a {'number' if self.words[row, column] else 'finite number'}. {mend}"
        count = f" {faults.sum():,} cells are at fault." if faults.sum() > 1 else ""
        raise InputError(f'{self.where(row, column)}: "{text}" {cause}{count}')

    def _stray_words(self, faulty: list[int]) -> list[str]:
        """The words in these columns, and in the others that are mostly numbers."""
        unsound = self.words | np.isinf(self.numbers)
        counts = unsound.sum(axis=0)
        mostly = np.flatnonzero((counts > 0) & (counts < np.isfinite(self.numbers).sum(axis=0)))
        columns = list(dict.fromkeys([*faulty, *mostly.tolist()]))[:_EXAMINED_COLUMNS]
        return list(dict.fromkeys(word for c in columns for word in self.text(c)[unsound[:, c]]))

    def where(self, row: int, column: int) -> str:
        """The file and the place of a cell."""
        across = "row" if self.place(row).startswith("column") else "column"
        return f'{self.file}, {self.place(row)}, {across} "{self.names[column]}"'

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            columns.setdefault(folded(name), []).append(column)
        return columns


def repeated_name(file: str, name: str, columns: Iterable[int]) -> InputError:
    """The error for columns that cannot be told apart."""
    first, second, *_ = (column + 1 for column in columns)
    return InputError(
        f'{file}: the name "{name}" is repeated, in columns {first} and {second}. Give each '
        f'column its own name, or set `ignore: ["{name}"]`, or `header` if that row is not the '
        "header."
    )


def all_faults(*faults: Texts | None) -> Texts | None:
    """For each row the first of its faults."""
    known = [each for each in faults if each is not None]
    return (
        reduce(lambda first, other: np.where(first == "", other, first), known) if known else None
    )


def as_run(indices: Indices) -> Indices | slice:
    """A slice where the indices are consecutive, since a slice needs no copy."""
    if len(indices) and (np.diff(indices) == 1).all():
        return slice(int(indices[0]), int(indices[-1]) + 1)
    return indices


def as_texts(values: npt.NDArray[Any]) -> Texts:
    """Typed values as text, with "" for the missing."""
    if values.dtype.kind == "f":
        return np.array([spell(value) for value in values.tolist()], object)
    if values.dtype.kind in "SM":
        values = (
            np.strings.decode(values, errors="replace")
            if values.dtype.kind == "S"
            else values.astype(str)
        )
    texts = np.array([clean(str(value)) for value in values.tolist()], object)
    texts[pd.isna(values)] = ""
    return texts


def _is_date(text: str) -> bool:
    return text.count(".") == 2 and any(len(part) != 3 for part in text.split(".")[1:])
