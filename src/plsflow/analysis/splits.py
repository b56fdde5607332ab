"""A dataset's folds, which every recipe shares."""

from typing import Annotated

import numpy as np

from plsflow.labels import Labels
from plsflow.records import Coordinate, Dims, Record
from plsflow.solvers.arrays import Index, Mask
from plsflow.validation.partitions import Partition

PerRow = Annotated[Index, Dims("sample")]
_MOST_REFITTED_FOLDS = 250


class Splits(Record):
    """Over the training rows. In every array, -1 marks a row that takes no part.

    Each partition has a level: 0 for the final choice, and k for the choice inside outer fold
    k - 1. Losses are summed over a partition's `judged` rows in each block. The units are in
    random order, and `time_rank` numbers them in time order, for the responses that are `drifting`.

    The permutation test uses `unstratified`, which is level 0 dealt without regard to classes:
    folds that were balanced for the real classes would favour those over any shuffle.

    Levels whose screens for gross errors agree share one mask in `screens`. The first is level 0's.
    `cautions` concern every response, and `time_caution` those that drift.
    """

    samples: Annotated[Labels, Coordinate("sample")]
    partitions: Annotated[Index, Dims("partition", "sample")]
    judged: Annotated[Mask, Dims("partition", "sample")]
    unstratified: Annotated[Index, Dims("repeat", "sample")]
    levels: Annotated[Index, Dims("partition")]
    outer_fold: PerRow
    blocks: PerRow
    units: PerRow
    forward: bool
    description: str | None
    notes: list[str]
    screens: Annotated[Mask, Dims("screen", "sample", "response")]
    screen_of_level: Annotated[Index, Dims("level")]
    time_rank: PerRow
    drifting: list[bool]
    cautions: list[str]
    time_caution: str

    @property
    def validated(self) -> bool:
        """False if the samples are too few to hold any out."""
        return len(self.partitions) > 0

    @property
    def outer(self) -> Partition:
        return Partition(self.outer_fold, self.forward)

    @property
    def judging_level(self) -> Index:
        """For each row, the level whose choice predicts it. Without nesting that is the final."""
        nested = (self.outer_fold >= self.forward) & self.levels.any()
        return np.where(nested, self.outer_fold + 1, 0)

    def judged_share(self, level: int) -> float:
        first = np.argmax(self.levels == level)
        return float(np.mean(self.judged[first], where=self.partitions[first] >= self.forward))

    def refitted(self, level: int) -> Index:
        """The level's first partition or, if its folds are too many, the outer folds in it."""
        labels: Index = self.partitions[np.argmax(self.levels == level)]
        many = labels.max() >= _MOST_REFITTED_FOLDS
        return np.where(labels >= 0, self.outer_fold, -1) if many else labels
