"""One response's results. A part that its model lacks is None."""

from typing import Annotated

from plsflow.diagnostics.limits import Domain
from plsflow.diagnostics.variables import Importance
from plsflow.labels import Labels
from plsflow.prediction.verdicts import Outcome
from plsflow.preprocessing.chain import Chain
from plsflow.records import Dims, PerVariable, Record
from plsflow.results.average import AverageResults
from plsflow.results.equation import BlockShares, Components, Equation, Opls
from plsflow.results.excluded import Excluded
from plsflow.results.predictions import FileMerit, Performance, Predictions
from plsflow.results.space import SpaceView
from plsflow.solvers.arrays import Array, Index, Mask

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
    log: bool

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


class Significance(Record):
    """The winner's R2 and Q2, and the permutation test.

    Its statistic is `real_error`, and `shuffled_error` for each shuffle.
    """

    r2: float | None
    q2: float | None
    q2_cumulative: float | None
    permutation_p: float | None
    lowest_cv_error: float | None
    real_error: float
    shuffled_error: Annotated[Array, Dims("shuffle")]


class Verdict(Record):
    outcome: Outcome
    attention: list[str]


class Selection(Record):
    """The variables that the final model kept, and the share of folds that kept each."""

    kept: Annotated[Mask, Dims("variable")]
    frequency: PerVariable | None


class ResponseResults(Record):
    """`sec`, the standard error of calibration, allows for the terms that an equation fitted."""

    name: str
    classes: list[str]
    model: ChosenModel
    verdict: Verdict
    notes: list[str]
    performance: Performance
    sec: float | None
    by_file: list[FileMerit]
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
    average: AverageResults | None = None
    excluded: Excluded | None = None
