"""A MATLAB file's variables: one matrix, and the labels and values that go with it."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.io import loadmat

from plsflow.errors import InputError, listing, suggestion
from plsflow.labels import is_monotonic
from plsflow.readers import limits
from plsflow.readers.axis import is_smooth
from plsflow.readers.notation import Notation, folded
from plsflow.readers.options import Source
from plsflow.readers.table import Expected, Matrix, Table, as_texts

_Variables = dict[str, npt.NDArray[Any]]


def read_table(path: Path, source: Source, expected: Expected) -> Table:
    """The matrix as predictors, with each variable of its length as a column."""
    file, variables = path.name, _load(path)
    wanted = set(map(folded, expected.names))
    name = _matrix_name(file, variables, source.matrix, wanted, expected.predictors)
    values = np.asarray(variables.pop(name), float)
    if values.ndim == 1:
        values = values[None, :] if expected.variables is not None else values[:, None]
    lengths = {len(array) for key, array in variables.items() if folded(key) in wanted}
    turned = values.shape[1] in lengths and values.shape[0] not in lengths
    if source.samples_in == "columns" or (source.samples_in is None and turned):
        values = values.T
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
    named = [(key, column) for key, column in beside.items() if folded(key) in wanted]
    if labels is not None and labels.dtype.kind == "O":
        columns = [*zip(labels, values.T, strict=True), *named]
        return Table.of_columns(file, columns, count, notation, ids=ids, layout=layout)
    if not expected.predictors:
        beside |= dict(_columns({name: values[:, 0] if width == 1 else values}, count))
    if labels is None:
        numbers = np.arange(1.0, width + 1)
        model = expected.variables
        spectral = is_smooth(values) if model is None else model.dtype.kind == "f"
        labels = numbers if spectral else as_texts(numbers).astype(str)
    matrix = Matrix(
        notation.without_codes(values), labels if labels.dtype.kind == "U" else labels.astype(float)
    )
    table = Table.of_columns(file, beside.items(), count, notation, ids=ids, layout=layout)
    return replace(table, matrix=matrix if expected.predictors else None)


def _load(path: Path) -> _Variables:
    limits.check(path.name, path.stat().st_size, 8 * limits.TABLE_CELLS, "bytes")
    try:
        with warnings.catch_warnings(action="ignore"):
            content = loadmat(path, squeeze_me=True)
    except NotImplementedError:
        raise InputError(
            f"{path.name}: MATLAB's version 7.3 format is not read. Save it with `save -v7`."
        ) from None
    variables: _Variables = {}
    for name, value in content.items():
        if not name.startswith("__"):
            variables |= dict(_arrays(name, value))
    return variables


def _arrays(name: str, value: object) -> Iterator[tuple[str, npt.NDArray[Any]]]:
    """The vectors and matrices in a variable. Those in a struct get dotted names."""
    array = np.asarray(value)
    fields = array.dtype.names or ()
    if fields and array.ndim == 0:
        parts = dict(zip(fields, array.item(), strict=True))
        if {"data", "label", "axisscale"} <= parts.keys():
            # An Eigenvector DataSet keeps labels by dimension: samples first, then variables.
            yield from _arrays(name, parts["data"])
            yield from _arrays(f"{name}.samples", parts["label"][0].flat[0])
            yield from _arrays(f"{name}.labels", parts["label"][1].flat[0])
            yield from _arrays(f"{name}.axis", parts["axisscale"][1].flat[0])
        else:
            for field, part in parts.items():
                yield from _arrays(f"{name}.{field}", part)
    elif array.size and array.ndim in (1, 2) and array.dtype.kind in "fiub":
        yield name, array.astype(float, copy=False)
    elif array.size and array.ndim == 1 and all(isinstance(item, str) for item in array):
        yield name, as_texts(array)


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
