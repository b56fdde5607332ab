"""Columns read as labels or as responses."""

import re
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from plsflow.errors import InputError, listing, suggestion
from plsflow.labels import spell
from plsflow.readers.notation import Flags, Floats, Notation, Texts, folded
from plsflow.readers.options import GROUP_MARK
from plsflow.readers.table import Table

Response = npt.NDArray[Any]
"""Floats, or class labels as objects with "" for the missing."""


def labels_of(table: Table, column: int) -> Texts:
    """A column in which every row needs a label. Spellings that differ in case are one label."""
    texts = table.text(column)
    if (blank := texts == "").any():
        raise InputError(f"{table.where(int(blank.argmax()), column)}: no label. Fill it in.")
    codes, distinct = pd.factorize(texts)
    first: dict[str, str] = {}
    return np.array([first.setdefault(folded(text), text) for text in distinct], object)[codes]


def id_parts(file: str, ids: Texts, pattern: str) -> Texts:
    """The part of each id that a pattern such as "{group}_*" marks, or else the whole id."""
    before, _, after = (
        re.escape(part).replace(r"\*", ".*?").replace(r"\?", ".")
        for part in pattern.partition(GROUP_MARK)
    )
    matcher = re.compile(f"{before}(.+){after}", re.IGNORECASE)
    matches = [matcher.fullmatch(name) for name in ids]
    if not any(matches):
        raise InputError(
            f'{file}: no id is like "{pattern}", as `group` asks. The ids are {listing(ids, 3)}. '
            "Write {group} for the part that replicates share, and * for any other text."
        )
    parts = [match[1] if match else name for match, name in zip(matches, ids, strict=True)]
    return np.array(parts, object)


def weights_of(table: Table, column: int) -> Floats:
    """A column in which every row needs a number of at least 0."""
    weights: Floats = table.checked(np.array([column]), "")[:, 0]
    if (faulty := ~(weights >= 0)).any():
        where = table.where(int(faulty.argmax()), column)
        raise InputError(f"{where}: a weight must be a number of at least 0. Correct it.")
    return weights


def marked(table: Table, column: int, values: list[str]) -> Flags:
    """The rows whose cell is one of these values, as text in any case or as a number."""
    codes, distinct = pd.factorize(table.text(column))
    keys = np.array([folded(text).rstrip(".") for text in distinct], object)
    flags = np.zeros(len(table), bool)
    for value, number in zip(values, Notation().parse(values)[0], strict=True):
        rows = (keys == folded(value).rstrip("."))[codes] | (table.numbers[:, column] == number)
        if not rows.any():
            raise InputError(
                f'{table.file}: no row has "{value}" in column "{table.names[column]}", as `test` '
                f"asks. {suggestion(value, distinct[:1000])}"
            )
        flags |= rows
    return flags


def response_of(table: Table, column: int, declared: bool, strict: bool) -> Response:
    """A column as numbers, or as classes if it is text or declared so."""
    numbers, words = table.numbers[:, column], table.words[:, column]
    if declared or (table.is_text(column) and np.isnan(numbers).all()):
        labels = np.array([spell(number) for number in numbers.tolist()], object)
        labels[words] = table.text(column)[words]
        if strict and not declared:
            _check_classes(table, column, labels)
        return labels
    if not strict:
        return np.where(np.isfinite(numbers), numbers, np.nan)
    fractions = (numbers[:1000] % 1 > 0).any()
    or_classes = "" if fractions else ", or `classes: {names}` if it holds classes"
    return table.checked(np.array([column]), or_classes)[:, 0]


def unread_number(table: Table, column: int) -> str | None:
    """What is wrong with any cell that has digits but is no number. "pending" has none."""
    rows = np.flatnonzero(table.words[:, column])
    texts: list[str] = table.text(column)[rows].tolist() if len(rows) else []
    wordy = [row for row, text in zip(rows, texts, strict=True) if not any(map(str.isdigit, text))]
    try:
        table.take(np.delete(np.arange(len(table)), wordy)).checked(np.array([column]), "")
    except InputError as error:
        return str(error)
    return None


def coded(labels: Texts) -> tuple[Floats, list[str]]:
    """Each label's place among the sorted classes or NaN, and the classes."""
    classes = sorted(set(labels.tolist()) - {""})
    numbers, words = Notation().parse(classes)
    if not words.any():
        classes = [classes[index] for index in np.argsort(numbers)]
    codes = pd.Index(classes, dtype=object).get_indexer(pd.Index(labels, dtype=object))
    return np.where(codes < 0, np.nan, codes), classes


def _check_classes(table: Table, column: int, labels: Texts) -> None:
    name, classes = table.names[column], [label for label in pd.unique(labels) if label]
    declare = f'set `classes: ["{name}"]` if they are different classes.'
    first: dict[str, str] = {}
    for label in classes:
        if (other := first.setdefault(folded(label), label)) != label:
            raise InputError(
                f'{table.where(int((labels == label).argmax()), column)}: "{label}" and "{other}" '
                f"differ only in case or spacing. Spell them alike, or {declare}"
            )
    if len(classes) > max(5, 0.8 * (labels != "").sum()):
        raise InputError(
            f'{table.file}: column "{name}" is text that hardly repeats ({listing(classes, 3)}), '
            f"so it is neither numbers nor classes. Keep only the numbers, or {declare}"
        )
