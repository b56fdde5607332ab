"""What is found of one response's average."""

from typing import Annotated

from plsflow.prediction.verdicts import Outcome
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.records import Coordinate, Dims, Record
from plsflow.results.predictions import Performance, Predictions
from plsflow.solvers.arrays import Array


class AverageResults(Record):
    """The lists are by member, the heaviest first. Only rows that it never saw are `predicted`.

    `dependence` is each variable's share in what moves the prediction.
    """

    methods: list[str]
    steps: list[Chain]
    weights: list[float]
    outcome: Outcome
    clearly_better: bool
    performance: Performance
    predictions: Predictions
    axis: Annotated[Axis, Coordinate("input_variable")]
    dependence: Annotated[Array, Dims("input_variable")]
