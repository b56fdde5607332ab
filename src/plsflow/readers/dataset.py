"""From the options to the labelled dataset that the rest of plsflow works on."""

import json
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, counted, listing
from plsflow.metadata import annotate, attributes
from plsflow.readers import labels, limits
from plsflow.readers.formats import opening
from plsflow.readers.layout.ids import repeat_count, unique_names
from plsflow.readers.notation import Floats, folded, name_words
from plsflow.readers.options import TIME_OF_COURSES, ReadOptions
from plsflow.readers.roles import combining, joining, several_files
from plsflow.readers.roles.exclusions import Exclusion, check_exclusions, exclusion_notes
from plsflow.readers.roles.lab import load_lab, named_columns
from plsflow.readers.roles.samples import Samples, read_samples, with_ids
from plsflow.readers.roles.times import without_gaps
from plsflow.readers.table import ABOUT, Expected, Table

_CHECKED_CELLS = 2_000_000


# Infinities pass through the guesses about the layout before they are refused.
@np.errstate(invalid="ignore", over="ignore")
def build(options: ReadOptions) -> xr.Dataset:
    """Read, join and check every file of a dataset."""
    _check_responses(options)
    lab = load_lab(options)
    table = _load(options, lab)
    untouched = not options.model_dump(exclude_defaults=True).keys() - {"file", "responses"}
    implied = {
        key: value for key, value in table.implied.items() if getattr(options, key) in (None, [])
    }
    if lab is not None:
        implied.pop("responses", None)
    options = options.model_copy(update=implied)
    saved = table.saved_attributes
    untouched = untouched and options.responses == table.implied.get("responses")

    stacking = {"file_fact": table.names[-1]} if options.more_files else {}
    if options.more_files:
        id_name = False if table.ids is None else None
        samples = read_samples(table, options.model_copy(update={"id": id_name}), lab)
        several_files.refuse_gaps(samples.matrix, samples.facts.texts[table.names[-1]])
    else:
        samples = read_samples(table, options, lab)
    del table
    if saved and options.id is None:
        samples.has_ids = json.loads(saved["plsflow"])["has_ids"]
    if options.test and options.test.file:
        samples = combining.with_test_file(samples, options, options.test, lab)
    if options.blocks:
        samples = combining.with_blocks(samples, options, {})
    if lab is not None:
        samples.notes += lab.notes + joining.unused(lab, samples.lab_rows)
    _check_samples(samples, options)
    dataset = annotate(assemble(samples), excluded=options.exclude, **stacking)
    if samples.excluded:
        dataset = _with_exclusions(dataset, samples.excluded)
    if options.group is False:
        dataset = annotate(dataset, independent=True)
    # A dataset that plsflow saved still tells how its original file was understood.
    return dataset.assign_attrs(saved) if untouched else dataset


def _with_exclusions(dataset: xr.Dataset, excluded: list[Exclusion]) -> xr.Dataset:
    """`excluded_X` has the predictors of those `exclusions` that are not among the samples."""
    names, ids = dataset["sample"].values, np.array([own.names[0] for own in excluded], object)
    told = [
        {
            "sample": name if own.row is None else str(names[own.row]),
            "stays": own.row is not None,
            "reasons": own.reasons,
            "references": own.references,
        }
        for own, name in zip(excluded, unique_names(ids), strict=True)
    ]
    if apart := [own.predictors for own in excluded if own.predictors is not None]:
        dataset = dataset.assign(excluded_X=(("excluded", "variable"), np.array(apart)))
    return annotate(dataset, exclusions=told)


def _load(options: ReadOptions, lab: Table | None) -> Table:
    """The table of `file`, or those of its entries, stacked."""
    expected = Expected(named_columns(options), ids=lab.ids if lab else None)
    each = options.of_each_file()
    tables = [opening.load(own, expected, options.named_paths()) for own in each]
    if len(tables) == 1:
        return tables[0]
    tables = [with_ids(table, own, lab)[0] for table, own in zip(tables, each, strict=True)]
    return several_files.stacked(tables, [own.file for own in each], options.axis_tolerance)


def assemble(samples: Samples) -> xr.Dataset:
    """Label the arrays, code the classes and count what is missing."""
    matrix, notes = samples.matrix, samples.notes + _missing_predictors(samples)
    responses = np.empty((len(samples.ids), len(samples.responses)))
    classes = {}
    for column, (name, values) in enumerate(samples.responses.items()):
        if values.dtype == object:
            responses[:, column], classes[name] = labels.coded(values)
        else:
            responses[:, column] = values
        if missing := int(np.isnan(responses[:, column]).sum()):
            notes.append(
                f'"{name}" is missing for {missing:,} of {counted(len(values), "sample")}.'
            )

    ids = samples.ids.astype(str)
    repeats = repeat_count(samples.ids) if samples.has_ids else 0
    if repeats:
        notes.append(
            f"{counted(repeats, 'row repeats', 'rows repeat')} the id of an earlier row, as scans"
            " of one sample do."
        )
    coords: dict[str, Any] = {
        "sample": unique_names(samples.ids).astype(str) if repeats else ids,
        "id": ("sample", ids, {} if samples.has_ids else {"row_numbers": 1}),
        "variable": ("variable", matrix.labels, {"units": matrix.units} if matrix.units else {}),
        "response": np.array(list(samples.responses), str),
    }
    for role, values in samples.roles.items():
        coords[role] = ("sample", values if role in ("test", "weight") else values.astype(str))
    # NetCDF takes no slash in a name, as in m/z.
    headings = {
        name_words(name).replace(" ", "_"): name.removeprefix(ABOUT)
        for name in matrix.coords
        if name.startswith(ABOUT)
    }
    for name, values in matrix.coords.items():
        coords[name_words(name).replace(" ", "_")] = ("variable", values)
    coords["fact"] = np.array(list(samples.facts.texts), str)
    layout, timed = samples.layout, {}
    # The variables of time courses have a coordinate `time` of their own.
    if samples.times and "time" not in matrix.coords:
        times, remarks = without_gaps(samples.times)
        coords["time"], notes = ("sample", times), notes + remarks
        layout, timed = [*layout, ["Times", samples.times.origin]], {"time": samples.times.origin}
    dims = ("sample", "variable")
    if isinstance(matrix.values, np.ndarray):
        predictors = xr.Variable(dims, np.ascontiguousarray(matrix.values, float))
    else:
        predictors = matrix.values.copy(deep=False)
        predictors.dims = dims
    known = attributes(
        notes,
        has_ids=samples.has_ids,
        spectral=matrix.spectral,
        file=samples.file.partition(', sheet "')[0],
        layout=layout,
        classes=classes,
        bookkeeping=samples.facts.bookkeeping,
        **timed,
        **({"variable_facts": headings} if headings else {}),
    )
    # Y carries its classes itself, so that `fit(data.X, data.Y)` does not regress on their codes.
    Y = (("sample", "response"), responses, {"classes": json.dumps(classes)} if classes else {})
    columns = list(samples.facts.texts.values())
    texts = np.column_stack(columns) if columns else np.empty((len(ids), 0), str)
    variables = {"X": predictors, "Y": Y, "sample_facts": (("sample", "fact"), texts)}
    return xr.Dataset(variables, coords, known)


def _check_responses(options: ReadOptions) -> None:
    keys = list(map(folded, options.responses))
    for name in options.responses:
        if options.responses.count(name) > 1:
            raise InputError(f'`responses` lists "{name}" twice. Remove one.')
    for name in options.classes:
        if folded(name) not in keys:
            raise InputError(
                f'`classes` lists "{name}", which is not a response. Add it to `responses`.'
            )


def _check_samples(samples: Samples, options: ReadOptions) -> None:
    file, variables = samples.file, samples.matrix.labels
    if not len(variables):
        left_out = "; ".join(text for label, text in samples.layout if label == "Columns left out")
        raise InputError(
            f"{file}: no column of numbers is left as a predictor. "
            + (f"Left out: {left_out}. " if left_out else "")
            + "Name them with `predictors`, or check `separator`, `decimal` and `header`."
        )
    limits.check(file, len(variables), limits.VARIABLES, "predictors", "Narrow `predictors`.")
    if (again := pd.Index(variables).duplicated()).any():
        raise InputError(
            f'{file}: the variable "{variables[again.argmax()]}" is repeated. Keep one.'
        )
    check_exclusions(file, options, samples.excluded, samples.ids)
    samples.notes += exclusion_notes(options)
    for name, values in samples.responses.items():
        if values.dtype != object and _only_zero_and_one(values):
            samples.notes.append(
                f'"{name}" is only 0 and 1, and is modelled as a number. If those are classes, '
                f"set `classes: {json.dumps([*options.classes, name], ensure_ascii=False)}`."
            )
    if samples.faults is not None and (unseen := samples.faults != "").any():
        samples.notes.append(
            f"The test samples {listing(samples.ids[unseen])} have a level that no training sample "
            f"has ({samples.faults[unseen][0]}), so they get the average of the levels."
        )
    if options.time and "time" in samples.matrix.coords:
        raise InputError(f"{file}: {TIME_OF_COURSES}")
    if "test" in samples.roles and samples.roles["test"].all():
        raise InputError(f"{file}: `test` marks every sample, so none is left to fit. Correct it.")


def _only_zero_and_one(values: Floats) -> bool:
    zero, one = values == 0, values == 1
    return bool(zero.any() and one.any() and (zero | one | np.isnan(values)).all())


def _missing_predictors(samples: Samples) -> list[str]:
    """A note on missing values, found a block of rows at a time. Infinities are refused."""
    values, names = samples.matrix.values, samples.matrix.names
    step = max(1, _CHECKED_CELLS // max(len(names), 1))
    by_variable, rows = np.zeros(len(names), int), 0
    for start in range(0, len(samples.ids), step):
        block = np.asarray(values[start : start + step])
        unsound = ~np.isfinite(block)
        if not unsound.any():
            continue
        if (infinite := np.argwhere(np.isinf(block))).size:
            row, column = infinite[0]
            raise InputError(
                f'{samples.file}, sample "{samples.ids[start + row]}", variable "{names[column]}": '
                "the value is infinite. Correct it, or leave it out with `exclude` or `ignore`."
            )
        by_variable += unsound.sum(axis=0)
        rows += int(unsound.any(axis=1).sum())
    if not rows:
        return []
    where = listing(names[column] for column in np.flatnonzero(by_variable))
    share = f"{rows:,} of {counted(len(samples.ids), 'sample')}"
    return [f"Missing predictor values: {by_variable.sum():,}, in {share}, under {where}."]
