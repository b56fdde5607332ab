"""One response's results. A part that its model lacks is None."""

from typing import Annotated

from plsflow.diagnostics.limits import Domain
from plsflow.diagnostics.variables import Importance
from plsflow.labels import Labels
from plsflow.prediction.verdicts import Outcome
from plsflow.preprocessing.chain import Chain
from plsflow.records import Dims, PerSample, PerVariable, Record, SampleMask
from plsflow.results.equation import BlockShares, Components, Equation, Opls
from plsflow.results.space import SpaceView
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.merit import Merit

SIGNIFICANCE = 0.05

Names = Annotated[Labels, Dims("candidate")]
Counts = Annotated[Index, Dims("candidate")]
Errors = Annotated[Array, Dims("candidate")]
Flags = Annotated[Mask, Dims("candidate")]


class ChosenModel(Record):
    """`recipe` is its name in the config. `components` is 0 for the mean, and None for MLR."""

    recipe: str
    steps: Chain
    method: str
    components: int | None
    options: dict[str, float]

    @property
    def is_constant(self) -> bool:
        return self.components == 0


class Standings(Record):
    """How the candidates did in cross-validation. An error is an RMSE, or the balanced error.

    `place` is 1 for the lowest error. A `tie` is not measurably worse than that.
    """

    error: Errors
    standard_error: Errors
    tie: Flags
    place: Counts
    outer_wins: Counts | None


class CandidateResults(Record):
    """In order of simplicity, the mean first. `chosen` is the winner's number.

    `components` is -1 for a method that has none. A `family` differs in components alone.
    """

    recipe: Names
    steps: Names
    method: Names
    options: Names
    components: Counts
    family: Counts
    eligible: Flags
    calibration_error: Errors
    chosen: int
    standings: Standings | None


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


class Significance(Record):
    """The winner's R2 and Q2, and the permutation test of the lowest cross-validated error."""

    r2: float | None
    q2: float | None
    q2_cumulative: float | None
    permutation_p: float | None
    lowest_cv_error: float | None
    shuffled_error: Annotated[Array, Dims("shuffle")]


class Verdict(Record):
    outcome: Outcome
    attention: list[str]


class Selection(Record):
    """The variables that the final model kept, and the share of folds that kept each."""

    kept: Annotated[Mask, Dims("variable")]
    frequency: PerVariable | None


class ResponseResults(Record):
    name: str
    classes: list[str]
    model: ChosenModel
    verdict: Verdict
    notes: list[str]
    performance: Performance
    significance: Significance
    predictions: Predictions
    candidates: CandidateResults
    space: SpaceView
    domain: Domain
    selection: Selection | None
    equation: Equation | None
    importance: Importance | None
    components: Components | None
    opls: Opls | None
    blocks: BlockShares | None
