"""The rows that `exclude` left out, of every response or of some."""

from typing import Annotated

from plsflow.labels import Labels
from plsflow.records import Dims, Record
from plsflow.solvers.arrays import Array, Mask

PerExcluded = Annotated[Array, Dims("excluded")]
Texts = Annotated[Labels, Dims("excluded")]


class Excluded(Record):
    """One response's excluded rows. A `reference` is the cell's text.

    A row that `stays` for other responses is among the samples, and is predicted with them.
    The others' predictions are by the final models, and NaN where those cannot take the row.
    """

    samples: Texts
    reasons: Texts
    reference: Texts
    stays: Annotated[Mask, Dims("excluded")]
    predicted: PerExcluded
    lower: PerExcluded
    upper: PerExcluded
    t2: PerExcluded
    q: PerExcluded
    in_domain: PerExcluded
    average: PerExcluded
