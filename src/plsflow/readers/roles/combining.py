"""Adding a file of test rows, or further blocks of predictors, to the samples."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels
from plsflow.readers.formats import opening
from plsflow.readers.id_matching import best_match
from plsflow.readers.notation import folded
from plsflow.readers.options import GROUP_MARK, HeldOut, ReadOptions, Source
from plsflow.readers.roles import joining
from plsflow.readers.roles.exclusions import Exclusion, predictors_like
from plsflow.readers.roles.factors import Outcomes
from plsflow.readers.roles.lab import load_joined, named_columns
from plsflow.readers.roles.predictors import read_predictors
from plsflow.readers.roles.sample_facts import facts_in, stacked_facts
from plsflow.readers.roles.samples import Samples, read_samples, stand_in_labels
from plsflow.readers.roles.times import Times
from plsflow.readers.table import Expected, Matrix, Table, all_faults


def with_test_file(
    train: Samples, options: ReadOptions, test: HeldOut, lab: Table | None
) -> Samples:
    """The training rows, then the rows of the test file."""
    held = _read_test_file(train, options, test, lab)
    columns = held.matrix.columns_for(train.matrix.labels, options.axis_tolerance)
    if (columns < 0).any():
        lacking = listing(np.array(train.matrix.names)[columns < 0])
        raise InputError(
            f"{held.file}: the test file lacks {lacking}, which {train.file} has. "
            "Give both the same variables, or narrow `predictors`."
        )
    for name, values in train.responses.items():
        theirs = held.responses[name]
        if values.dtype == object and (theirs.dtype == object or np.isnan(theirs).all()):
            # A class is spelled as in training, and an empty column has no kind of its own.
            spelled = {folded(label): label for label in set(values)}
            texts = theirs.tolist() if theirs.dtype == object else [""] * len(theirs)
            held.responses[name] = np.array([spelled.get(folded(t), t) for t in texts], object)
        elif values.dtype != theirs.dtype:
            raise InputError(
                f'"{name}" holds numbers in one of {train.file} and {held.file}, and classes in '
                f'the other. Make them alike, or set `classes: ["{name}"]`.'
            )
    notes = train.notes + held.notes
    if shared := sorted(set(train.ids) & set(held.ids)):
        notes.append(f"{held.file} and {train.file} share these ids: {listing(shared)}.")
    roles = {
        role: np.r_[known, held.roles.get(role, stand_in_labels(role, held.ids, known))]
        for role, known in train.roles.items()
    }
    roles["test"] = np.repeat([False, True], [len(train.ids), len(held.ids)])
    parts = [train.matrix.in_memory(train.file), held.matrix.in_memory(held.file)[:, columns]]
    excluded = [
        replace(own, row=own.row + len(train.ids))
        if own.row is not None
        else replace(own, predictors=np.asarray(own.predictors)[columns])
        for own in held.excluded
    ]
    return replace(
        train,
        ids=np.r_[train.ids, held.ids],
        matrix=replace(train.matrix, values=np.concatenate(parts)),
        responses={name: np.r_[y, held.responses[name]] for name, y in train.responses.items()},
        roles=roles,
        layout=[*train.layout, ["Test file", f"{held.file}, {counted(len(held.ids), 'sample')}"]],
        notes=notes,
        excluded=train.excluded + excluded,
        lab_rows=np.r_[train.lab_rows, held.lab_rows],
        facts=stacked_facts([train.facts, held.facts], [len(train.ids), len(held.ids)]),
        times=_stacked_times(train, held),
        faults=None if held.faults is None else np.r_[np.full(len(train.ids), ""), held.faults],
    )


def _stacked_times(first: Samples, second: Samples) -> Times | None:
    if first.times is None:
        return None
    later = second.times.values if second.times else np.full(len(second.ids), np.nan)
    return replace(first.times, values=np.r_[first.times.values, later])


def _read_test_file(
    train: Samples, options: ReadOptions, test: HeldOut, lab: Table | None
) -> Samples:
    if test.file == options.file and test.sheet in (None, options.sheet):
        raise InputError(
            f"{train.file}: `test` names the training data. Name another file or sheet."
        )
    apart, variables = options.named_paths(), train.matrix.labels
    update = {"file": test.file, "sheet": test.sheet or options.sheet, "skip_rows": None}
    options = options.model_copy(update=update)
    table = opening.load(
        options, Expected(named_columns(options), variables, ids=lab.ids if lab else None), apart
    )
    if table.has_header and len(table.found(options.responses)) == len(options.responses):
        lab = None
    if lab is not None and lab.ids is None:
        raise InputError(
            f"{table.file}: the test file has no responses, and {lab.file} has no ids to find "
            "them by. Add the responses to the test file, or ids to both."
        )
    # Test rows are in no fold, so their file needs none of these columns.
    labelled = {"group": options.group, "fold": options.fold, "weights": options.weights}
    labelled["time"] = options.time
    labelled = {key: name for key, name in labelled.items() if name and GROUP_MARK not in name}
    absent = [key for key, name in labelled.items() if name and not table.found([name])]
    options = options.model_copy(update=dict.fromkeys(absent))
    first = len(train.ids) + sum(own.row is None for own in train.excluded) + 1
    return read_samples(table, options, lab, variables, first_number=first)


def with_blocks(samples: Samples, options: ReadOptions, models: Mapping[str, Labels]) -> Samples:
    """The samples' own predictors and each block's side by side, labelled block:variable."""
    blocks = {options.file.stem: samples.matrix} if len(samples.matrix.labels) else {}
    layout, notes, facts = list(samples.layout), list(samples.notes), samples.facts
    faults, excluded = samples.faults, samples.excluded
    for name, source in options.blocks.items():
        if name in blocks:
            raise InputError(f'`blocks`: "{name}" names the block in `file`. Choose another name.')
        ids = samples.ids if samples.has_ids else None
        expected = Expected(
            named_columns(options), models.get(name), ids=ids, tolerant=bool(models)
        )
        whole, taken = load_joined(source, options, expected)
        dropped = np.isin(whole.ids_or_numbers(), [*options.wholly_excluded()])
        table = whole.take(np.flatnonzero(~dropped))
        rows, how, remarks = joining.pair(
            samples.file, ids, len(samples.ids), table, range(len(table.names))
        )
        outcomes = Outcomes(samples.responses, samples.roles.get("test")).at(rows, len(table))
        found = read_predictors(table, source, taken, models.get(name), outcomes)
        matrix, facts = found.matrix, facts | facts_in(table.aligned(rows), found.unused)
        if not len(matrix.labels):
            raise InputError(f'{table.file}: block "{name}" has no predictors. Set `predictors`.')
        values = np.where(rows[:, None] >= 0, matrix.in_memory(table.file)[rows], np.nan)
        if found.faults is not None:
            faults = all_faults(faults, np.where(rows >= 0, found.faults[rows], ""))
        if models:
            faults = all_faults(
                faults, np.where(rows < 0, f"{table.file} has no row for it", "").astype(object)
            )
        blocks[name] = replace(matrix, values=values)
        excluded = _with_block(excluded, matrix, whole, source, taken | {*found.unused})
        layout += [[f"Block {name}", f"{table.file}, joined {how}"]]
        layout += [[f"Block {name}: {label.lower()}", text] for label, text in found.layout]
        notes += table.notes + remarks + found.notes
        notes += joining.without_row(table, samples.ids, rows) + joining.unused(table, rows)
    matrix = _side_by_side(samples.file, blocks)
    return replace(
        samples,
        matrix=matrix,
        layout=layout,
        notes=notes,
        facts=facts,
        faults=faults,
        excluded=excluded,
    )


def _with_block(
    excluded: list[Exclusion], block: Matrix, table: Table, source: Source, others: set[int]
) -> list[Exclusion]:
    """The excluded rows with one more block of predictors, or all NaN if they lack any block."""
    if not excluded:
        return []
    names = np.array([own.names[0] for own in excluded], object)
    rows = best_match(names, table.ids_or_numbers(), False).rows
    longer = []
    for own, more in zip(
        excluded, predictors_like(block, table, rows, source, others), strict=True
    ):
        if own.predictors is not None:
            lacking = any(part.size and np.isnan(part).all() for part in (own.predictors, more))
            own = replace(own, predictors=np.where(lacking, np.nan, np.r_[own.predictors, more]))
        longer.append(own)
    return longer


def _side_by_side(file: str, blocks: dict[str, Matrix]) -> Matrix:
    matrices = list(blocks.values())
    coords = {"block": np.repeat(list(blocks), [len(matrix.labels) for matrix in matrices])}
    kinds = {name: values.dtype.kind for m in matrices for name, values in m.coords.items()}
    for name, kind in kinds.items():
        absent = np.nan if kind == "f" else ""
        parts = [m.coords.get(name, np.full(len(m.labels), absent)) for m in matrices]
        coords.setdefault(name, np.concatenate(parts))
    labels = [f"{block}:{name}" for block, matrix in blocks.items() for name in matrix.names]
    values = np.hstack([matrix.in_memory(file) for matrix in matrices])
    return Matrix(values, np.array(labels), coords=coords)
