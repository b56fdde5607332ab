"""What fitting, validating and permuting find of one recipe's candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import CandidateList
from plsflow.labels import Labels
from plsflow.records import Apart, Coordinate, Dims, Record
from plsflow.solvers.arrays import Array, Index

Responses = Annotated[Labels, Coordinate("response")]


class TrainingErrors(Record):
    """Each candidate's mean loss and residual sum of squares on the rows that it was fitted to."""

    candidates: CandidateList
    responses: Responses
    loss: Annotated[Array, Dims("candidate", "response")]
    squares: Annotated[Array, Dims("candidate", "response")]


class Families(Record):
    """What the average needs of each family: one method on one recipe.

    `blended` holds each outer fold's predictions by the family's own weighted settings. Its
    columns are those of one response set after another.
    """

    candidates: CandidateList
    family_of: Annotated[Index, Dims("candidate")]
    scores: Annotated[Array, Dims("candidate", "response", "level")]
    blended: Annotated[Array, Dims("family", "column", "sample")]


class HeldOutLosses(Record):
    """Sums over held-out rows, averaged over the repeats, at each level of nesting.

    A cell is a block of rows that a level judges, and `edges` part the levels' cells.
    `loss` (response, searched, cell) is large, and is read one response at a time.
    The `searched` candidates are those of `TrainingErrors`; the families have further ones.
    `independent` counts the samples with replicates as one.
    """

    responses: Responses
    levels: Annotated[Index, Coordinate("level")]
    edges: Annotated[Index, Dims("edge")]
    loss: xr.Variable[Any, Any]
    press: Annotated[Array, Dims("searched", "response", "level")]
    residual_sum: Annotated[Array, Dims("searched", "response", "level")]
    absolute_sum: Annotated[Array, Dims("searched", "response", "level")]
    count: Annotated[Array, Dims("response", "cell")]
    independent: Annotated[Array, Dims("response", "level")]
    families: Annotated[Families | None, Apart()]

    def cells(self, level: int) -> slice:
        """Of the level at this place in `levels`."""
        return slice(self.edges[level], self.edges[level + 1])

    @classmethod
    def none(cls, responses: Labels) -> HeldOutLosses:
        """Where nothing could be held out."""
        sums, count = np.empty((0, len(responses), 0)), np.empty((len(responses), 0))
        return cls(
            responses,
            np.arange(0),
            np.arange(1),
            xr.Variable((), np.nan),
            sums,
            sums,
            sums,
            count,
            count,
            None,
        )


class ShuffledLosses(Record):
    """The statistic of the permutation test: of the real responses, and of a shard's shuffles."""

    responses: Responses
    real_loss: Annotated[Array, Dims("response")]
    lowest_loss: Annotated[Array, Dims("shuffle", "response")]


@dataclass(frozen=True)
class RecipeScores:
    """All that the stages made of one named recipe."""

    svd: xr.DataTree
    training: TrainingErrors
    held_out: HeldOutLosses
    shuffled: Sequence[ShuffledLosses] = ()
