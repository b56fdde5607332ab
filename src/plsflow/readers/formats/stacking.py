"""Spectra become the rows of one matrix only if they share an axis and a quantity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plsflow.errors import InputError
from plsflow.readers.axis import nearest
from plsflow.readers.notation import folded
from plsflow.readers.table import Matrix

# Results come before raw signals, since an instrument that writes both means the result.
# The names that start with y are SPC's.
QUANTITIES = {
    "absorbance": r"abs(orban[cz]\w*|orption)?\b|extin[ck]tion|optical density|-?log ?\(?1/[rt]"
    r"|yabsrb|ylogdr",
    "reflectance": r"(% ?)?(reflect(an\w*|ion)?|reflexion)\b|% ?r$|r ?[(\[]?%|yreflec",
    "transmittance": r"(% ?)?transmi|% ?t$|t ?[(\[]?%|ytrans",
    "Kubelka-Munk": r"kubelka|ykmonk",
    "intensity": r"(raman )?intensit|yintens",
    "counts": r"counts?\b|ycount",
}


@dataclass(frozen=True)
class Spectra:
    """One or more spectra. `quantity` is None where the file does not say what was measured."""

    name: str
    matrix: Matrix
    quantity: str | None = None


def quantity_in(label: str) -> str | None:
    """The quantity that a label such as "%T" or "Absorbance (AU)" names."""
    key = folded(label)
    return next((name for name, pattern in QUANTITIES.items() if re.match(pattern, key)), None)


def stack(parts: Sequence[Spectra], tolerance: float) -> tuple[Spectra, float]:
    """All the spectra on the axis of the first, and the largest difference between the axes."""
    first, quantity = parts[0], _shared_quantity(parts)
    axis, largest, rows = first.matrix.labels.astype(float), 0.0, []
    for part in parts:
        own, columns = part.matrix.labels.astype(float), np.arange(len(axis))
        if not np.array_equal(own, axis):
            columns = nearest(own, axis, tolerance)
        units = {part.matrix.units, first.matrix.units} - {None}
        if len(own) != len(axis) or (columns < 0).any() or len(units) > 1:
            raise InputError(
                f"{part.name} and {first.name} are on different axes: {_span(part.matrix)} against "
                f"{_span(first.matrix)}. Export them on one axis or, if they differ by less than "
                "half a step, set `axis_tolerance: 0.5`."
            )
        largest = max(largest, float(abs(own[columns] - axis).max()))
        rows.append(np.asarray(part.matrix.values, float)[:, columns])
    matrix = Matrix(np.concatenate(rows), axis, first.matrix.units)
    return Spectra(first.name, matrix, quantity), largest


def _shared_quantity(parts: Sequence[Spectra]) -> str | None:
    stated = [part for part in parts if part.quantity]
    for part in stated:
        if part.quantity != stated[0].quantity:
            raise InputError(
                f"{part.name} holds {part.quantity} and {stated[0].name} holds "
                f"{stated[0].quantity}. Export all the spectra as one quantity."
            )
    return stated[0].quantity if stated else None


def _span(matrix: Matrix) -> str:
    ends = f"from {matrix.labels[0]:g} to {matrix.labels[-1]:g} {matrix.units or ''}"
    return f"{len(matrix.labels):,} points {ends}".strip()
