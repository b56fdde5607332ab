"""Line up the columns of new data with a model's variables."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from plsflow.errors import InputError, listing
from plsflow.labels import Labels
from plsflow.models.inputs import Given
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.readers.options import AXIS_TOLERANCE
from plsflow.solvers.arrays import Array, Index

_Packed = tuple[bytes, np.dtype[Any]]


def matched(X: Any, axis: Axis, named: bool, tolerance: float = AXIS_TOLERANCE) -> Table:
    """By label when both sides have labels, and otherwise by position."""
    given = Given.of(X, "X")
    if np.ndim(X) == 1 and given.values.shape[1] == 1 and _is_one_sample(given, axis):
        given = Given(given.values.T, given.columns, given.rows)
    if named and given.columns is not None:
        if not np.array_equal(given.columns, axis.labels):
            places = _known_places(_packed(given.columns), _packed(axis.labels), tolerance)
            given = replace(given, values=given.values.take(places, axis=1))
    elif given.values.shape[1] != len(axis):
        raise InputError(
            f"X has {given.values.shape[1]} variables and the model has {len(axis)}. Give the same"
            " variables in the same order, or label the columns."
        )
    return replace(given, columns=axis.labels).table(axis=axis)


def _is_one_sample(vector: Given, axis: Axis) -> bool:
    """For a model of one variable, a vector is that variable's values unless labelled otherwise."""
    if len(axis) > 1:
        return True
    return vector.rows is not None and str(axis.labels[0]) in vector.rows.tolist()


def _numbers(labels: Labels) -> Array:
    return np.asarray(pd.to_numeric(labels, errors="coerce"), dtype=float)


def _packed(labels: Labels) -> _Packed:
    return labels.tobytes(), labels.dtype


@lru_cache(16)
def _known_places(found: _Packed, wanted: _Packed, tolerance: float) -> Index:
    """Samples that come one at a time have the same columns, which are matched only once."""
    return _places(np.frombuffer(*found), np.frombuffer(*wanted), tolerance)


def _places(found: Labels, wanted: Labels, tolerance: float) -> Index:
    positions = _numbers(wanted)
    if np.isfinite(positions).all():
        return _places_on_axis(_numbers(found), positions, tolerance)
    for tidy in (str, lambda label: str(label).strip().casefold()):
        have, want = (pd.Index([tidy(label) for label in labels]) for labels in (found, wanted))
        if (repeated := have.duplicated(keep=False) & have.isin(want)).any():
            raise InputError(
                f"The new data repeat the variables {listing(found[repeated])}. Rename them."
            )
        unique = np.flatnonzero(~have.duplicated())
        places = have[unique].get_indexer(want)
        if places.min() >= 0 and want.is_unique:
            return unique[places]
    # Names that differ only in case can be told apart by exact matching alone.
    absent = places < 0 if want.is_unique else ~pd.Index(wanted).isin(found)
    raise InputError(
        f"The new data lack the variables {listing(wanted[absent])}."
        " Add those columns, named as in the calibration."
    )


def _places_on_axis(found: Array, wanted: Array, tolerance: float) -> Index:
    columns = np.flatnonzero(np.isfinite(found))
    span = f"{len(wanted)} variables from {wanted[0]:g} to {wanted[-1]:g}"
    if not len(columns):
        raise InputError(
            f"The model needs {span}, and the new data have no such axis. Label them so."
        )
    columns = columns[np.argsort(found[columns], kind="stable")]
    have = found[columns]
    nearest = np.rint(np.interp(wanted, have, np.arange(len(have)))).astype(np.intp)
    offsets = have[nearest] - wanted
    steps = np.diff(np.sort(wanted))
    step = steps.min() if len(steps) else 0
    if (repeated := have[1:][(np.diff(have) == 0) & np.isin(have[1:], have[nearest])]).size:
        raise InputError(
            f"The new data repeat the variables {listing(repeated)}. Keep one of each."
        )
    absent = np.abs(offsets) > tolerance * step
    if not absent.any():
        return columns[nearest]
    if np.mean(absent & (np.abs(offsets) < 0.75 * np.median(steps if len(steps) else 0))) > 0.5:
        first = absent.argmax()
        raise InputError(
            f"The new data's axis is shifted: it has {have[nearest[first]]:g} where the model has"
            f" {wanted[first]:g}. Measure on the calibration's axis ({span}), or resample to it."
        )
    raise InputError(
        f"The new data lack the variables {listing(f'{label:g}' for label in wanted[absent])}."
        f" The model needs all its {span}."
    )
