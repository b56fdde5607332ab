"""Take training data through a recipe's learned steps and a method's solver."""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.models import classes
from plsflow.models.responses import Responses
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets
from plsflow.solvers.methods import METHODS
from plsflow.solvers.solution import Solution
from plsflow.solvers.threads import blas_threads

GAP_MEND = 'Add "impute" to the recipe, or use the method "nipals".'


@dataclass(frozen=True)
class Plan:
    """All the choices that make a model."""

    chain: Chain
    method: str
    components: int
    scale_y: bool = False


@dataclass(frozen=True)
class Data:
    """Training data after the chain's head. Rows that share a number in `units` belong together."""

    table: Table
    responses: Responses
    weights: Array
    units: Index | None = None


@dataclass(frozen=True)
class Fitted:
    """One set of scores, for one or more responses."""

    training: Training
    solution: Solution
    states: list[Array]
    axis: Axis
    kept: Array | None
    names: Labels
    lacking: int

    def equation(self) -> tuple[Array, Array]:
        """Coefficients (component, variable, response) and intercepts, in the data's units."""
        training = self.training
        coefficients = self.solution.coefficients * (
            training.multipliers[:, None] * reciprocal(training.y_scale)
        )
        return coefficients, training.y.mean - training.x.mean @ coefficients


def solve(plan: Plan, data: Data) -> Fitted:
    """Fit the responses together, on the rows that have all of them."""
    method, chain, Y = METHODS[plan.method], plan.chain.tail, data.responses.values
    weights, missing = data.weights, np.isnan(Y)
    if missing.any():
        lacking = missing.all(axis=1) if method.takes_gaps else missing.any(axis=1)
        weights = weights * ~lacking
        if not weights.any():
            raise InputError('No sample has a value for every response. Use the method "pls1".')
        Y = Y if method.takes_gaps else np.where(missing, np.nanmean(Y, axis=0), Y)
    table, states = chain.learn(data.table, weights)
    if not method.takes_gaps or chain.selects:
        table.refuse_gaps(GAP_MEND)
    training = Training.of(table.values, Y, weights, chain.rescale(table.axis), plan.scale_y)
    kept = None
    if chain.selects:
        assert data.units is not None
        nothing = RowSets.of([np.zeros(0, dtype=np.intp)])
        x, folds = Columns(table.values), Folds(weights, nothing, nothing)
        batches = (Batch(x, Columns(y[:, None]), folds, plan.components) for y in Y.T)
        kept = np.max([chain.select(batch, table.axis, data.units)[0] for batch in batches], axis=0)
        training = replace(training, multipliers=training.multipliers * kept)
    with blas_threads():
        solution = method.solve(training, plan.components)
    unused = int(np.count_nonzero(data.weights) - np.count_nonzero(weights))
    return Fitted(training, solution, states, table.axis, kept, data.responses.names, unused)


def response_sets(plan: Plan, responses: Responses) -> list[slice]:
    """The columns that share a model: all of them, or each alone."""
    method, width = METHODS[plan.method], responses.values.shape[1]
    if responses.classes:
        classes.refuse_opls_of_many([plan.method], width)
        return [slice(0, width)]
    missing = np.isnan(responses.values)
    alike = not plan.chain.selects and (missing == missing[:, :1]).all()
    if method.joint or (alike and not method.per_response):
        return [slice(0, width)]
    return [slice(column, column + 1) for column in range(width)]
