"""A MATLAB file's variables: one matrix, and the labels and values that go with it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from plsflow.errors import InputError, listing, suggestion
from plsflow.labels import is_monotonic
from plsflow.readers.axis import is_smooth
from plsflow.readers.formats import matlab_variables
from plsflow.readers.notation import Flags, Notation, folded
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Matrix, Table, as_texts

_Variables = dict[str, npt.NDArray[Any]]


def read_table(path: Path, source: Source, expected: Expected) -> Table:
    """The matrix as predictors, with each variable of its length as a column."""
    file, (variables, included) = path.name, matlab_variables.load(path)
    wanted = set(map(folded, expected.names))
    name = _matrix_name(file, variables, source.matrix, wanted, expected.predictors)
    values = np.asarray(variables.pop(name), float)
    if values.ndim == 1:
        values = values[None, :] if expected.variables is not None else values[:, None]
    lengths = {len(array) for key, array in variables.items() if folded(key) in wanted}
    turned = values.shape[1] in lengths and values.shape[0] not in lengths
    if source.samples_in == "columns" or (source.samples_in is None and turned):
        values = values.T
        if name in included:
            included[name] = included[name][::-1]
    count, width = values.shape

    labels_name = _labels_name(file, variables, name, source.axis, values.shape, wanted)
    labels = variables.pop(labels_name) if labels_name else None
    beside = dict(_columns(variables, count))
    texts = [
        key
        for key, column in beside.items()
        if column.dtype.kind == "O" and folded(key) not in wanted
    ]
    ids = (
        beside.pop(texts[0])
        if len(texts) == 1 and len({*beside[texts[0]]}) > count / 2 and source.id is None
        else None
    )
    layout = [["Format", "MATLAB"], ["Matrix", name], ["Axis or names", labels_name or "none"]]
    if variables:
        layout.append(["Other variables", f"{listing(variables)}; choose one with `matrix`"])
    notation = Notation(missing=tuple(source.missing))
    spectral = labels is not None and labels.dtype.kind != "O"
    if labels is None:
        model = expected.variables
        spectral = is_smooth(values) if model is None else model.dtype.kind == "f"
    names: npt.NDArray[Any] = np.arange(1.0, width + 1) if labels is None else labels
    notes = []
    # A model says for itself which variables it needs.
    if name in included and expected.predictors and expected.variables is None:
        kept = included[name][1]
        if len(kept) == width and not kept.all():
            notes.append(_left_out(file, "variables", as_texts(names[~kept])))
            values, names = values[:, kept], names[kept]

    matrix = None
    if names.dtype.kind == "O":
        named = [(key, column) for key, column in beside.items() if folded(key) in wanted]
        columns = [*zip(names, values.T, strict=True), *named]
    else:
        if expected.predictors:
            axis = names if spectral else as_texts(names).astype(str)
            matrix = Matrix(notation.without_codes(values), axis)
        else:
            beside |= dict(_columns({name: values[:, 0] if width == 1 else values}, count))
        columns = list(beside.items())
    table = Table.of_columns(file, columns, count, notation, ids=ids, layout=layout, notes=notes)
    used = [key for key in included if key == name or _holds(variables, key, count, wanted)]
    rows = [included[key][0] for key in used if len(included[key][0]) == count]
    return _without_samples(replace(table, matrix=matrix), rows)


def _holds(variables: _Variables, name: str, count: int, wanted: set[str]) -> bool:
    """Whether a variable gives one of the wanted columns."""
    own = {key: variables[key] for key in (name, f"{name}.labels") if key in variables}
    return any(folded(column) in wanted for column, _ in _columns(own, count))


def _without_samples(table: Table, included: list[Flags]) -> Table:
    """The table without the samples that any of its DataSets leaves out."""
    kept = np.logical_and.reduce([np.ones(len(table), bool), *included])
    if kept.all():
        return table
    # Samples without ids keep their numbers, so that `exclude` means the same ones.
    ids = table.ids_or_numbers()
    notes = [*table.notes, _left_out(table.file, "samples", ids[~kept])]
    return replace(table, ids=ids, notes=notes).take(np.flatnonzero(kept))


def _left_out(file: str, what: str, names: Iterable[str]) -> str:
    return f"{file}: the DataSet's `include` leaves out these {what}: {listing(names)}."


def _matrix_name(
    file: str, variables: _Variables, asked: str | None, wanted: set[str], predictors: bool
) -> str:
    numeric = [name for name, array in variables.items() if array.dtype.kind == "f"]
    if not numeric:
        raise InputError(f"{file}: it holds no matrix of numbers. Save the data as a plain matrix.")
    if asked is not None:
        if named := [name for name in numeric if name == asked] or [
            n for n in numeric if folded(n) == folded(asked)
        ]:
            return named[0]
        raise InputError(
            f'{file}: no variable "{asked}" for `matrix`. {suggestion(asked, numeric)}'
        )
    responses = [n for n in numeric if wanted & {folded(n), folded(f"{n}_1")}]
    if responses and not predictors:
        return responses[0]
    matrices = [name for name in numeric if variables[name].ndim == 2 and name not in responses]
    usual = [name for name in numeric if folded(name) in ("x", "spectra")]
    for candidates in (usual, matrices, numeric):
        if len(candidates) == 1:
            return candidates[0]
    shapes = [f"{name} {variables[name].shape}" for name in matrices or numeric]
    raise InputError(
        f"{file}: several variables could be the predictors: {listing(shapes, 12)}. "
        f"Name one, as in `matrix: {(matrices or numeric)[0]}`."
    )


def _labels_name(
    file: str,
    variables: _Variables,
    matrix: str,
    asked: str | None,
    shape: tuple[int, ...],
    wanted: set[str],
) -> str | None:
    fitting = [name for name, array in variables.items() if array.shape == shape[1:]]
    if asked is not None:
        if asked not in fitting:
            mend = suggestion(asked, fitting) if fitting else "Remove the option."
            raise InputError(
                f'{file}: no variable "{asked}" of {shape[1]:,} labels for `axis`. {mend}'
            )
        return asked
    if own := [name for name in (f"{matrix}.axis", f"{matrix}.labels") if name in fitting]:
        return own[0]
    fitting = [
        name
        for name in fitting
        if folded(name) not in wanted
        and name.rpartition(".")[0] == matrix.rpartition(".")[0]
        and (variables[name].dtype.kind == "O" or is_monotonic(variables[name]))
    ]
    if len(fitting) > 1 or (fitting and shape[0] == shape[1]):
        raise InputError(
            f"{file}: it is unclear which variable labels the columns of {matrix}: "
            f"{listing(fitting)}. Name it, as in `axis: {fitting[0]}`."
        )
    return fitting[0] if fitting else None


def _columns(variables: _Variables, count: int) -> Iterator[tuple[str, npt.NDArray[Any]]]:
    """Each vector with a value for every sample, and the columns of each such narrow matrix."""
    for name, array in variables.items():
        if array.shape == (count,):
            yield name, array
        elif array.ndim == 2 and len(array) == count and array.shape[1] <= 20:
            numbered = [f"{name}_{number + 1}" for number in range(array.shape[1])]
            yield from zip(variables.get(f"{name}.labels", numbered), array.T, strict=False)
