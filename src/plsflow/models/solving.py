"""Take training data through a recipe's learned steps and a method."""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.errors import InputError
from plsflow.labels import Labels
from plsflow.methods.interface import Blend, Method, Params, Regressor
from plsflow.methods.linear import Linear
from plsflow.methods.logarithm import to_log
from plsflow.models import classes
from plsflow.models.data import Data
from plsflow.models.responses import Responses
from plsflow.models.tuning import tuned
from plsflow.models.units import shuffled
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets

GAP_MEND = 'Add "impute" to the recipe, or use the method "nipals".'
# Each response refits a model that it shares, so the cost grows with the square of their number.
MOST_SHARING = 20


@dataclass(frozen=True)
class Plan:
    """All the choices that make a model. A member of an average fits its `blend` of settings."""

    chain: Chain
    method: Method
    params: Params
    scale_y: bool = False
    blend: Blend = ()


@dataclass(frozen=True)
class Fit:
    """One regressor for the responses `names`, of which the caller wants `columns`.

    `kept` marks the selected variables. `lacking` rows had no part for want of a response.
    """

    training: Training
    regressor: Regressor
    states: list[Array]
    axis: Axis
    kept: Array | None
    names: Labels
    lacking: int
    columns: slice

    @property
    def wanted(self) -> Regressor:
        """The regressor of the wanted columns. Only equations are shared among responses."""
        shared = self.regressor
        return shared.columns(self.columns) if isinstance(shared, Linear) else shared


def solve(plan: Plan, data: Data) -> Fit:
    """Fit the responses together, on the rows that have all of them."""
    method, chain, Y = plan.method, plan.chain.tail, data.responses.values
    Y = to_log(Y) if plan.params.log else Y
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
        nothing = RowSets.of([np.zeros(0, dtype=np.intp)])
        x, folds = Columns(table.values), Folds(weights, nothing, nothing)
        batches = (Batch(x, Columns(y[:, None]), folds, plan.params.components or 1) for y in Y.T)
        units = selection_units(data.units)
        kept = np.max([chain.select(batch, table.axis, units)[0] for batch in batches], axis=0)
        training = replace(training, multipliers=training.multipliers * kept)
    if plan.blend:
        regressor = method.blend(training, plan.blend)
    else:
        untuned = method.tunes and not plan.params.options
        regressor = method.fit(
            training, tuned(method, training, data.units) if untuned else plan.params
        )
    names = data.responses.names
    unused = int(np.count_nonzero(data.weights) - np.count_nonzero(weights))
    return Fit(training, regressor, states, table.axis, kept, names, unused, slice(0, len(names)))


def selection_units(units: Index) -> Index:
    """Variable selection makes folds of its own, which no seed changes."""
    return shuffled(units, 0)


def response_sets(plan: Plan, responses: Responses) -> list[slice]:
    """The columns that share a fit: all of them, or each alone."""
    method, width = plan.method, responses.values.shape[1]
    if responses.classes:
        classes.refuse_too_many(method, width)
        return [slice(0, width)]
    missing = np.isnan(responses.values)
    alike = not plan.chain.selects and (missing == missing[:, :1]).all()
    if method.joint or (alike and not method.per_response):
        return [slice(0, width)]
    return [slice(column, column + 1) for column in range(width)]


@dataclass(frozen=True)
class Target:
    """The model of some `columns` of Y: one response, or a class response's indicators."""

    plan: Plan
    columns: slice

    def fit(self, data: Data) -> Fit:
        start, stop = self.columns.start, self.columns.stop
        shared = next(own for own in response_sets(self.plan, data.responses) if own.stop > start)
        if shared.stop - shared.start > MOST_SHARING and not self.plan.method.joint:
            shared = self.columns
        fit = solve(self.plan, replace(data, responses=data.responses.columns(shared)))
        return replace(fit, columns=slice(start - shared.start, stop - shared.start))

    def reference(self, Y: Array) -> Array:
        """The last column's values, with NaN in the rows that the model cannot train on."""
        method = self.plan.method
        needed = slice(None) if method.joint and not method.takes_gaps else self.columns
        return np.where(np.isnan(Y[:, needed]).any(axis=1), np.nan, Y[:, self.columns.stop - 1])

    def shaping_rows(self, Y: Array, weights: Array) -> Mask:
        rows: Mask = (weights > 0) & ~np.isnan(self.reference(Y))
        return rows

    def coefficients(self, data: Data) -> Array:
        regressor = self.fit(data).wanted
        if not isinstance(regressor, Linear):
            raise InputError(
                f'The method "{self.plan.method.name}" has no coefficients. Use one that has, such'
                ' as "pls".'
            )
        return regressor.coefficients
