"""One file's samples: their ids, predictors, responses and labels."""

from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels, spell
from plsflow.readers import labels
from plsflow.readers.labels import Response
from plsflow.readers.layout.ids import identified
from plsflow.readers.notation import Indices, Texts, folded
from plsflow.readers.options import GROUP_MARK, ReadOptions
from plsflow.readers.roles import joining
from plsflow.readers.roles.exclusions import (
    Exclusion,
    excluded_rows,
    predictors_like,
    reasons_by_response,
)
from plsflow.readers.roles.factors import Outcomes, factors_among
from plsflow.readers.roles.lab import role_columns
from plsflow.readers.roles.predictors import read_predictors
from plsflow.readers.roles.sample_facts import SampleFacts, facts_in
from plsflow.readers.roles.times import Times, found_times, is_time, named_times
from plsflow.readers.table import Matrix, Table, all_faults, as_run


@dataclass
class Samples:
    """What the files have given so far. Class responses are still text."""

    file: str
    ids: Texts
    has_ids: bool
    matrix: Matrix
    responses: dict[str, Response]
    roles: dict[str, Labels]
    layout: list[list[str]]
    notes: list[str]
    excluded: list[Exclusion] = field(default_factory=list)
    lab_rows: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    facts: SampleFacts = field(default_factory=SampleFacts)
    times: Times | None = None
    faults: Texts | None = None
    unread: dict[str, str] = field(default_factory=dict)


def read_samples(
    table: Table,
    options: ReadOptions,
    lab: Table | None,
    model: Labels | None = None,
    strict: bool = True,
    first_number: int = 1,
) -> Samples:
    """Give each column its role. Unless strict, responses may be absent or unsound."""
    responses, roles = table.found(options.responses), table.found(role_columns(options).values())
    if lab is not None and not table.has_header:
        responses = roles = set()  # The numbers then name the lab's columns, not these.
    needed = _needed(table, model)
    table, id_column, origin = with_ids(table, options, lab, needed)
    layout, notes = [*table.layout, ["Ids", origin]], list(table.notes)
    own_ids = table.ids_or_numbers(first_number)

    ids, lab_rows = own_ids, np.full(len(table), -1)
    if lab is not None:
        compared = lab.found([*options.responses, *role_columns(options).values()])
        lab_rows, how, remarks = joining.pair(
            table.file, table.ids, len(table), lab, compared, table.ids_are_files
        )
        layout.append(["Responses from", f"{lab.file}, joined {how}"])
        notes += remarks
        if lab.ids is not None:
            # Scans of one sample take its lab id, so that they stay in one fold.
            ids = np.where(lab_rows >= 0, lab.ids[lab_rows], ids)

    # Excluded rows and cells go first, so that a fault in one of them does not stop the reading.
    named, wholly = excluded_rows(options, ids, own_ids), options.wholly_excluded()
    dropped = np.array([row for row in named if wholly.intersection(named[row])], np.intp)
    kept = np.delete(np.arange(len(ids)), dropped)
    if not len(kept):
        raise InputError(f"{table.file}: `exclude` leaves no samples. Shorten the list.")
    every_row = _Columns(table, lab, lab_rows, ids)
    table, ids = table.take(kept), ids[as_run(kept)]
    columns = _Columns(table, lab, lab_rows[kept], ids)
    if lab is not None:
        notes += joining.without_row(lab, ids, lab_rows[kept])

    excluded = {row: every_row.exclusion(row, named[row], options) for row in named}
    for row in excluded.keys() - dropped.tolist():
        excluded[row] = replace(excluded[row], row=int(kept.searchsorted(row)))
    values, marks = columns.responses(options, strict, excluded.values()), columns.roles(options)
    if options.group and GROUP_MARK in options.group:
        marks["group"] = labels.id_parts(table.file, own_ids[kept], options.group)
    taken = (responses | roles | id_column) - needed
    predictors = read_predictors(table, options, taken, model, Outcomes(values, marks.get("test")))
    unused = taken | {*predictors.unused}
    apart = predictors_like(predictors.matrix, every_row.own, dropped, options, unused)
    for row, own in zip(dropped.tolist(), apart, strict=True):
        excluded[row] = replace(excluded[row], predictors=own)
    spare = [(table, _spare_columns(table, {*predictors.unused, *roles} - responses))]
    if lab is not None:
        others = {*range(len(lab.names))} - lab.found(options.responses)
        spare.append((lab.aligned(lab_rows[kept]), _spare_columns(lab, others)))
    return Samples(
        table.file,
        ids,
        table.ids is not None,
        predictors.matrix,
        values,
        marks,
        layout + predictors.layout,
        notes + predictors.notes,
        excluded=list(excluded.values()),
        lab_rows=lab_rows,
        facts=reduce(or_, (facts_in(*some) for some in spare)),
        faults=all_faults(table.faults, predictors.faults),
        times=_times(options, spare, id_column),
        unread={} if strict else columns.unread_numbers(values),
    )


def with_ids(
    table: Table, options: ReadOptions, lab: Table | None, needed: Set[int] = frozenset()
) -> tuple[Table, set[int], str]:
    """The table with its ids, which are in no column that is needed or has another role."""
    named = lab is None or table.has_header
    responses = table.found(options.responses) if named else set()
    roles = table.found(role_columns(options).values()) if named else set()
    listed = options.predictors if isinstance(options.predictors, list) else []
    id_name = options.id
    if id_name and lab and lab.find(id_name) is not None and table.find(id_name) is None:
        id_name = None
    taken = responses | needed | table.found([*listed, *options.factors])
    return identified(table, id_name, taken, roles, responses)


def _needed(table: Table, model: Labels | None) -> set[int]:
    if model is None or model.dtype.kind == "f":
        return set()
    return table.found(model.tolist()) | factors_among(table, model.tolist()).keys()


def _spare_columns(table: Table, columns: set[int]) -> list[int]:
    """The columns, less the one that gave the ids and the coordinates of a saved dataset."""
    repeated = [*table.id_parts] if len(table.id_parts) == 1 else []
    if table.saved_attributes:
        repeated += ["group", "fold", "test", "weight", "time"]
    return sorted(column for column in columns if table.names[column] not in repeated)


def _times(
    options: ReadOptions, spare: list[tuple[Table, list[int]]], id_column: set[int]
) -> Times | None:
    """The times in the column that `time` names, or else in the ids or a spare column."""
    if options.time is False:
        return None
    own = spare[0][0]
    if options.time:
        table = next((table for table, _ in spare if table.found([options.time])), own)
        return named_times(table, table.column(options.time, "time"))
    candidates = [(own, c) for c in id_column if not own.words[:, c].any()]
    candidates += [(table, column) for table, columns in spare for column in columns]
    return found_times(own.ids, [pair for pair in candidates if is_time(*pair)])


@dataclass(frozen=True)
class _Columns:
    """Finds a named column in the table of responses, or else in the samples' own."""

    own: Table
    lab: Table | None
    lab_rows: Indices
    ids: Texts

    def exclusion(self, row: int, names: list[str], options: ReadOptions) -> Exclusion:
        reasons = reasons_by_response(options, names)
        return Exclusion(names, reasons, {name: self._response_cell(row, name) for name in reasons})

    def _response_cell(self, row: int, name: str) -> str:
        table = self._table_with(name, "responses")
        row = row if table is self.own else self.lab_rows[row]
        if (column := table.find(name)) is None or row < 0:
            return ""
        if table.words[row, column]:
            return str(table.text(column)[row])
        return spell(table.numbers[row, column])

    def responses(
        self, options: ReadOptions, strict: bool, excluded: Collection[Exclusion]
    ) -> dict[str, Response]:
        declared = set(map(folded, options.classes))
        found: dict[str, Response] = {}
        for name in options.responses:
            tables = (self.own,) if self.lab is None else (self.own, self.lab)
            if not strict and all(table.find(name) is None for table in tables):
                continue
            table, column, rows = self._locate(name, "responses")
            if blank := [
                own.row for own in excluded if own.row is not None and name in own.reasons
            ]:
                others = np.flatnonzero(~np.isin(rows, blank))
                table, rows = table.take(others), rows[others]
            values = labels.response_of(table, column, folded(name) in declared, strict)
            filled = np.full(len(self.own), "" if values.dtype == object else np.nan, values.dtype)
            filled[rows] = values
            found[name] = filled
        return found

    def unread_numbers(self, responses: Iterable[str]) -> dict[str, str]:
        faults = {
            own: labels.unread_number(*self._locate(own, "responses")[:2]) for own in responses
        }
        return {name: fault for name, fault in faults.items() if fault}

    def roles(self, options: ReadOptions) -> dict[str, Labels]:
        found: dict[str, Labels] = {}
        for role, name in role_columns(options).items():
            key = "within" if role == "group" and options.within else role
            table, column, rows = self._locate(name, key)
            if role == "test" and options.test:
                found[role] = np.zeros(len(self.own), bool)
                found[role][rows] = labels.marked(table, column, options.test.value or [])
            elif role == "weight":
                found[role] = stand_in_labels(role, self.ids, self.ids)
                found[role][rows] = labels.weights_of(table, column)
            else:
                known = labels.labels_of(table, column)
                found[role] = stand_in_labels(role, self.ids, known)
                found[role][rows] = known
        return found

    def _table_with(self, name: str, option: str) -> Table:
        in_own = self.own.has_header and self.own.find(name) is not None
        if self.lab is None or (in_own and (option != "responses" or self.lab.find(name) is None)):
            return self.own
        return self.lab

    def _locate(self, name: str, option: str) -> tuple[Table, int, Indices]:
        """The table with this column, the column, and the samples that its rows belong to."""
        if (table := self._table_with(name, option)) is self.own:
            mend = _elsewhere(table) if option == "responses" else ""
            return table, table.column(name, option, mend), np.arange(len(table))
        rows = np.flatnonzero(self.lab_rows >= 0)
        return table.take(self.lab_rows[rows]), table.column(name, option), rows


def _elsewhere(table: Table) -> str:
    """Where else a response could be."""
    if sheets := "".join(text for label, text in table.layout if label == "Other sheets"):
        return (
            f"If it is in another sheet ({sheets}), set `response_sheet`, "
            "or for another file `response_file`."
        )
    return "If it is in another file or sheet, set `response_file` or `response_sheet`."


def stand_in_labels(role: str, ids: Texts, known: Texts) -> Labels:
    """Labels for rows that no fold will fit: a group each, no new fold, and a weight of 1."""
    if role == "weight":
        return np.ones(len(ids))
    return ids.copy() if role == "group" or not len(known) else np.full(len(ids), known[0], object)
