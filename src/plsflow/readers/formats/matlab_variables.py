"""The vectors and matrices of a MATLAB file of any version, under dotted names."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from scipy.io.matlab import loadmat, matfile_version

from plsflow.readers import limits
from plsflow.readers.notation import Flags
from plsflow.readers.table import as_texts

_HDF5_VERSION = 2
# Version 7.3 keeps a table, a string or a date as a reference that starts with this number.
_OBJECT_MARK = 0xDD000000


class Content(NamedTuple):
    variables: dict[str, npt.NDArray[Any]]
    included: dict[str, list[Flags]]
    """For each Eigenvector DataSet, which of its rows and of its columns are in use."""


def load(path: Path) -> Content:
    """Every variable that holds numbers or a list of texts."""
    limits.check(path.name, path.stat().st_size, 8 * limits.TABLE_CELLS, "bytes")
    with warnings.catch_warnings(action="ignore"):
        if matfile_version(str(path))[0] == _HDF5_VERSION:
            import pymatreader

            saved = pymatreader.read_mat(path, ignore_fields=["#subsystem#"])
        else:
            saved = dict(loadmat(path, squeeze_me=True))
    content = Content({}, {})
    # The order of version 7.3's variables would otherwise change from run to run.
    for name in sorted(saved):
        if not name.startswith("__"):
            _collect(name, saved[name], content)
    return content


def _collect(name: str, value: Any, content: Content) -> None:
    fields = _fields(value)
    if {"data", "label", "axisscale"} <= fields.keys():
        _collect_dataset(name, fields, content)
    elif fields:
        for field in sorted(fields):
            _collect(f"{name}.{field}", fields[field], content)
    elif (array := _array(value)) is not None:
        content.variables[name] = array


def _collect_dataset(name: str, fields: dict[str, Any], content: Content) -> None:
    samples, labels = _by_dimension(fields["label"])
    _, axis = _by_dimension(fields["axisscale"])
    parts = {"": fields["data"], ".samples": samples, ".labels": labels, ".axis": axis}
    for suffix, part in parts.items():
        _collect(name + suffix, part, content)
    # Early versions of the DataSet spell it without the e.
    include = fields.get("include", fields.get("includ"))
    if include is not None and name in content.variables:
        shape = (*content.variables[name].shape, 1)
        content.included[name] = [
            np.isin(np.arange(1, size + 1), numbers)
            for size, numbers in zip(shape, _by_dimension(include), strict=False)
        ]


def _by_dimension(cells: Any) -> Iterator[Any]:
    """A DataSet's entries for its rows and its columns: the first two, in MATLAB's order."""
    yield from (cells if isinstance(cells, list) else cells.ravel(order="F"))[:2]


def _fields(value: Any) -> dict[str, Any]:
    """The fields of a single struct, as either library gives it. Nothing for other values."""
    if isinstance(value, np.ndarray) and value.dtype.names and value.ndim == 0:
        return dict(zip(value.dtype.names, value.item(), strict=True))
    return value if isinstance(value, dict) else {}


def _array(value: Any) -> npt.NDArray[Any] | None:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = np.array(value, object)
    if not isinstance(value, np.ndarray) or not value.size or value.ndim not in (1, 2):
        return None
    if value.dtype == np.uint32 and value.flat[0] == _OBJECT_MARK:
        return None
    if value.dtype.kind in "fiub":
        return value.astype(float, copy=False)
    texts = value.ndim == 1 and all(isinstance(item, str) for item in value)
    return as_texts(value) if texts else None
