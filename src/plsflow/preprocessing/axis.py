"""The labels of the variables, and the ordered axis that they may form."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from plsflow.errors import InputError
from plsflow.labels import Labels, is_monotonic
from plsflow.solvers.arrays import Array, Index


def ordered_numbers(labels: Labels) -> Array | None:
    """The labels as numbers, if all of them are, and they only rise or only fall."""
    try:
        numbers = labels.astype(float)
    except TypeError, ValueError:
        return None
    return numbers if np.isfinite(numbers).all() and is_monotonic(numbers) else None


@dataclass(frozen=True)
class Axis:
    """`extras` are further coordinates of the variables, such as their block."""

    labels: Labels
    extras: dict[str, Labels] = field(default_factory=dict)
    units: str = ""

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, index: Index) -> Axis:
        extras = {name: values[index] for name, values in self.extras.items()}
        return Axis(self.labels[index], extras, self.units)

    @cached_property
    def positions(self) -> Array:
        if (numbers := ordered_numbers(self.labels)) is None:
            raise InputError(
                "it needs variables in order on a numeric axis, and these start with"
                f' "{self.labels[0]}". Label the columns with their wavelengths, in order, or'
                " remove the step."
            )
        return numbers

    @cached_property
    def ranges(self) -> list[slice]:
        """The contiguous stretches. A gap is a step far longer than those around it."""
        steps = np.abs(np.diff(self.positions))
        if len(steps) < 2 or steps.max() < 1.5 * steps.min():
            return [slice(0, len(self))]
        around = sliding_window_view(np.pad(steps, 10, mode="reflect"), 21)
        short, long = np.quantile(around, [0.25, 0.75], axis=1)
        gaps = np.flatnonzero(steps > np.where(long < 1.1 * short, 1.5, 5) * long) + 1
        return [slice(int(a), int(b)) for a, b in pairwise([0, *gaps, len(self)])]

    def polynomials(self, order: int) -> Array:
        """Orthonormal columns that span the polynomials up to `order` along the axis."""
        if len(self) <= order + 1:
            raise InputError(f"order {order} needs more than {len(self)} variables. Lower it.")
        centred = self.positions - self.positions.mean()
        basis: Array = np.linalg.qr(np.vander(centred / np.abs(centred).max(), order + 1))[0]
        return basis
