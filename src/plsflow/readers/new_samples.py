"""New samples for a fitted model, in the training file's layout or in a plain table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError, listing
from plsflow.labels import Labels, is_monotonic
from plsflow.metadata import annotate
from plsflow.readers.dataset import assemble
from plsflow.readers.formats import opening
from plsflow.readers.notation import Notation
from plsflow.readers.options import ReadOptions
from plsflow.readers.paths import expand
from plsflow.readers.roles import combining
from plsflow.readers.roles.lab import load_lab, named_columns
from plsflow.readers.roles.samples import Samples, read_samples
from plsflow.readers.table import Expected, Matrix

# Applied to a file of another layout, these could drop or turn its rows without any error.
_POSITIONAL = {"header", "samples_in", "encoding", "separator", "long", "wide"}
_ABOUT_THE_MODEL = {"derive", "classes", "missing", "axis_tolerance", "spectral", "section"}
_ASKED_FOR = {"response_file", "response_sheet", "group", "within", "exclude"}
_Layout = dict[str, Any]


@np.errstate(invalid="ignore", over="ignore")
def build_new(
    path: Path, variables: Labels, responses: list[str], stored: _Layout, asked: _Layout
) -> xr.Dataset:
    """The samples, with a `reading_fault` for each that could not be read in full.

    The fact `unread` says, by response, why some of its reference values are no numbers.
    """
    samples = _new_samples(path, variables, responses, stored | asked, asked)
    faults = np.full(len(samples.ids), "") if samples.faults is None else samples.faults.astype(str)
    if len(rows := np.flatnonzero(faults != "")):
        samples.notes.append(
            f"These samples could not be read in full: {listing(samples.ids[rows])}. "
            f"For the first: {faults[rows[0]].rstrip('.')}."
        )
    data = assemble(samples).assign_coords(reading_fault=("sample", faults))
    return annotate(data, unread=samples.unread)


def _new_samples(
    path: Path, variables: Labels, responses: list[str], stored: _Layout, asked: _Layout
) -> Samples:
    """The samples of a file, or of a folder with a file for each of the model's blocks."""
    variables = variables.astype(float if variables.dtype.kind in "fiu" else str)
    layout = {key: value for key, value in stored.items() if key != "blocks"}
    if "blocks" not in stored:
        return _best_reading(path, variables, responses, layout, asked)
    if not path.is_dir():
        return _best_reading(path, variables, responses, layout | {"derive": []}, asked)

    models = _by_block(variables)
    files = {file.stem: file for file in expand(path)}
    if lacking := [name for name in models if name not in files]:
        raise InputError(
            f"{path.name}: no file for the block {listing(lacking)}. "
            f"Name each file after its block, as in {lacking[0]}.csv."
        )
    first, *others = models
    samples = _best_reading(
        files[first], models[first], responses, stored["blocks"].get(first, layout), asked
    )
    blocks = {
        name: {key: value for key, value in stored["blocks"][name].items() if key != "header"}
        | {"file": files[name]}
        for name in others
    }
    options = ReadOptions.parse({"file": files[first], "id": layout.get("id"), "blocks": blocks})
    return combining.with_blocks(samples, options, models)


def _by_block(variables: Labels) -> dict[str, Labels]:
    """Each block's variables as they were before joining."""
    blocks, _, names = np.strings.partition(variables, ":")
    models: dict[str, Labels] = {}
    for block in dict.fromkeys(blocks.tolist()):
        own = names[blocks == block]
        positions, words = Notation().parse(own.tolist())
        models[block] = own if words.any() or not is_monotonic(positions) else positions
    return models


def _best_reading(
    path: Path, variables: Labels, responses: list[str], stored: _Layout, asked: _Layout
) -> Samples:
    """The first reading that has all the model's variables, or else the one with the most."""
    attempts: list[_Layout] = []
    least = stored.keys() & (_ABOUT_THE_MODEL | _ASKED_FOR)
    for keys in (stored.keys() - _POSITIONAL, stored.keys(), least):
        if (attempt := {key: stored[key] for key in keys} | asked) not in attempts:
            attempts.append(attempt)
    # Where ids only label the predictions, a gap among them need not stop the reading.
    if not (stored.keys() & _ASKED_FOR or "id" in asked):
        attempts.append(attempts[0] | {"id": False})
    faults: list[InputError] = []
    partial: list[tuple[int, Samples]] = []
    for attempt in attempts:
        try:
            samples = _read(path, variables, responses, attempt, asked)
        except InputError as fault:
            faults.append(fault)
            continue
        found = int((samples.matrix.columns_for(variables, 0.5) >= 0).sum())
        if found == len(variables):
            return samples
        partial.append((found, samples))
    best = max(partial, key=lambda reading: reading[0], default=None)
    if best is None or (faults and not best[0]):
        raise faults[0]
    return best[1]


def _read(
    path: Path, variables: Labels, responses: list[str], layout: _Layout, asked: _Layout
) -> Samples:
    options = ReadOptions.parse(layout | {"file": path, "responses": responses})
    named = variables.tolist() if variables.dtype.kind != "f" else []
    # A factor is in the file under its own name. Numbers would be found among the samples' ids.
    named = [name.partition("=")[0] for name in named if not name.isdigit()] + [
        n for n in named if "=" in n
    ]
    expected = Expected([*named_columns(options), *named], variables, tolerant=True)
    table = opening.load(options, expected)
    swapped_marks = options.decimal == "," or options.thousands == "."
    if swapped_marks and ["Separator", "comma"] in table.layout:
        # In a plain CSV, 1.234 is a fraction whatever the training file's marks were.
        return _read(
            path, variables, responses, layout | {"decimal": None, "thousands": None}, asked
        )
    update: _Layout = {"classes": options.classes + table.implied.get("classes", [])}
    for key, name in {"id": options.id, "time": options.time}.items():
        if name and key not in asked and table.find(name) is None:
            update[key] = None
    if not table.has_header and len(table.names) == len(variables):
        update |= {"responses": [], "predictors": None, "ignore": [], "id": False}
    options = options.model_copy(update=update)
    lab = load_lab(options.model_copy(update={"responses": responses}))
    if table.has_header or table.matrix is not None:
        return read_samples(table, options, lab, variables, strict=False)
    # Columns that were picked by their labels cannot be picked again by their numbers.
    numbered = variables.dtype.kind != "f" and all(map(str.isdigit, variables.tolist()))
    if not (numbered or np.array_equal(variables, np.arange(1, len(variables) + 1))):
        options = options.model_copy(update={"predictors": None, "ignore": []})
    return _by_position(read_samples(table, options, lab, None, strict=False), variables)


def _by_position(samples: Samples, variables: Labels) -> Samples:
    """Without a header, a column's number says nothing of its wavelength or name."""
    count = len(samples.matrix.labels)
    if count != len(variables):
        raise InputError(
            f"{samples.file}: there is no header, and the {count:,} columns of numbers are not the "
            f"model's {len(variables):,} variables. Add a header, or give just those, in order."
        )
    notes = [*samples.notes, f"{samples.file} has no header, so its columns are taken in order."]
    return replace(samples, matrix=Matrix(samples.matrix.values, variables), notes=notes)
