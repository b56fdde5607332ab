"""A model's predictions of the dataset's rows, and how good they are."""

from typing import Annotated

import numpy as np

from plsflow.prediction.expectation import ExpectedError
from plsflow.records import Dims, PerSample, Record, SampleMask
from plsflow.solvers.arrays import Array, Index
from plsflow.validation.merit import Merit


class Predictions(Record):
    """Values or class numbers. `predicted` is by the final model, and NaN means unknown.

    `doubts` sums the ways in which a sample is outside the domain.
    """

    reference: PerSample
    predicted: PerSample
    lower: PerSample
    upper: PerSample
    doubts: Annotated[Index, Dims("sample")]
    cross_validated: PerSample | None
    nested: PerSample | None
    gross_error: SampleMask

    @property
    def held_out(self) -> Array | None:
        """The least flattered of the training samples' predictions."""
        return self.cross_validated if self.nested is None else self.nested

    def expected_error(self, performance: Performance, units: int) -> ExpectedError | None:
        """For the model file. `units` counts the independent training samples."""
        reference = np.where(self.gross_error, np.nan, self.reference)
        nested = self.nested is not None
        return ExpectedError.of(performance.held_out, nested, units, reference, self.held_out)


class Performance(Record):
    """Figures of merit on each set of predictions.

    The training samples' figures lack their gross errors, which `with_gross_errors` adds to
    `held_out`. The figures of `test` lack nothing.
    """

    calibration: Merit | None
    test: Merit | None
    test_without_repeats: Merit | None
    cross_validated: Merit | None
    nested: Merit | None
    with_gross_errors: Merit | None = None
    test_without_gross_errors: Merit | None = None

    @property
    def held_out(self) -> Merit | None:
        """The least flattered of the training samples' figures."""
        return self.nested or self.cross_validated


class FileMerit(Record):
    """The figures of one stacked file's rows, each predicted by a model that never saw it."""

    file: str
    merit: Merit
