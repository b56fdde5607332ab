"""Fit one method with one recipe, for every count of components."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError, listing
from plsflow.metadata import attributes
from plsflow.models import classes
from plsflow.models.inputs import Given, Responses, component_count, frequencies, method_named
from plsflow.models.labelling import Variables, labelled
from plsflow.models.units import units_of
from plsflow.preprocessing.axis import Axis, Labels
from plsflow.preprocessing.chain import Chain, Table
from plsflow.preprocessing.recipes import Written, one_chain
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets
from plsflow.solvers.methods import METHODS
from plsflow.solvers.solution import Solution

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


def fit(
    X: Any,
    Y: Any,
    method: str = "pls",
    components: int = 10,
    recipe: Written = (),
    scale_y: bool = False,
    weights: Any = None,
    groups: Any = None,
) -> xr.Dataset:
    """Fit the models with 1 to `components` components.

    X and Y are centred, and nothing else unless `recipe` or `scale_y` says so. Weights are
    frequencies. `groups` keeps rows together wherever the model must hold some out: in variable
    selection, and for the limits of `predict`.
    """
    plan = Plan(
        one_chain(recipe), method, component_count(components, method_named(method)), scale_y
    )
    given = Given.of(X, "X")
    raw = given.table()
    data = Data(plan.chain.head.apply(raw), Responses.of(Y, given), frequencies(weights, given))
    if (shared := given.links(groups)) or plan.chain.selects:
        data = replace(data, units=units_of(raw.samples, shared, raw.values))
    return fit_plan(plan, data, raw.axis, named=given.columns is not None)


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


def fit_plan(plan: Plan, data: Data, input_axis: Axis, named: bool = True) -> xr.Dataset:
    """The labelled model. If responses have their own scores, every array is by response."""
    sets = response_sets(plan, data.responses)
    pieces, notes = [], []
    for columns in sets:
        own = replace(data, responses=data.responses.columns(columns))
        fitted = solve(plan, own)
        pieces.append(model_variables(fitted))
        notes += fit_notes(plan, fitted)
    variables = pieces[0] if len(pieces) == 1 else by_response(pieces)
    variables |= _training_record(plan, data, fitted)
    labels: dict[str, Labels | Axis] = {
        "component": np.arange(1, plan.components + 1),
        "sample": data.table.samples,
        "variable": fitted.axis,
        "response": data.responses.names,
    }
    if plan.chain.changing:
        labels["input_variable"] = input_axis
    if plan.method == "opls":
        labels["orthogonal"] = np.arange(1, plan.components)
    attrs = attributes(
        notes,
        method=plan.method,
        recipe=plan.chain.spec(),
        scale_y=bool(plan.scale_y),
        classes=data.responses.classes,
        named=named,
    )
    return labelled(variables, attrs, **labels)


def model_variables(fitted: Fitted) -> Variables:
    training, solution = fitted.training, fitted.solution
    coefficients, intercept = fitted.equation()
    variables: Variables = {
        "coefficients": (("component", "variable", "response"), coefficients),
        "intercept": (("component", "response"), intercept),
        "x_mean": (("variable",), training.x.mean),
        "x_multipliers": (("variable",), training.multipliers),
        "y_mean": (("response",), training.y.mean),
        "y_multipliers": (("response",), training.y_scale),
        "rank": ((), solution.found),
        **solution.extras,
    }
    if factors := solution.factors:
        squares = factors.x_scores**2 @ training.weights
        x_total, y_total = (
            training.lengths @ training.lengths,
            training.y.squares * training.y_scale**2,
        )
        x_shares = squares * np.vecdot(factors.x_loadings, factors.x_loadings) / (x_total or 1)
        y_shares = squares[:, None] * factors.y_loadings**2 * reciprocal(y_total)
        if "inner_coefficients" in solution.extras:
            # Canonical loadings belong to u, so what X explains of Y comes from the fit itself.
            errors = [
                training.weights @ (training.Y - training.Z @ B) ** 2 for B in solution.coefficients
            ]
            y_shares = -np.diff([y_total, *errors], axis=0) * reciprocal(y_total)
        variables |= {
            "x_scores": (("sample", "component"), factors.x_scores.T),
            "y_scores": (("sample", "component"), factors.y_scores.T),
            "x_weights": (("variable", "component"), factors.x_weights.T),
            "x_rotations": (("variable", "component"), factors.x_rotations.T),
            "x_loadings": (("variable", "component"), factors.x_loadings.T),
            "y_loadings": (("response", "component"), factors.y_loadings.T),
            "x_explained": (("component",), x_shares),
            "y_explained": (("component", "response"), y_shares),
        }
    if "standard_error" in solution.extras:
        variables |= _significance(coefficients[0], solution)
    if fitted.kept is not None:
        variables["selected"] = (("variable",), fitted.kept > 0)
    return variables | state_variables(fitted.states)


def state_variables(states: list[Array]) -> Variables:
    """What each learned step that changes X has learned, in the recipe's order."""
    return {
        f"state_{number}": ((f"state_{number}_row", f"state_{number}_column"), state)
        for number, state in enumerate(states)
    }


def _significance(coefficients: Array, solution: Solution) -> Variables:
    from scipy.special import fdtrc, stdtr

    error, freedom, f_value = (
        solution.extras[name][1] for name in ("standard_error", "residual_freedom", "f_value")
    )
    perfect = np.where(coefficients == 0, 0, np.copysign(np.inf, coefficients))
    t_value = np.divide(coefficients, error, out=perfect, where=error > 0)
    return {
        "t_value": (("variable", "response"), t_value),
        "p_value": (("variable", "response"), 2 * stdtr(freedom, -np.abs(t_value))),
        "f_p_value": (("response",), fdtrc(solution.found, freedom, f_value)),
    }


def by_response(pieces: list[Variables]) -> Variables:
    joined: Variables = {}
    for name, (dims, _) in pieces[0].items():
        if all(name in piece for piece in pieces):
            arrays = [piece[name][1] for piece in pieces]
            if "response" in dims:
                joined[name] = (dims, np.concatenate(arrays, axis=dims.index("response")))
            else:
                joined[name] = ((*dims, "response"), np.stack(arrays, axis=-1))
    return joined


def _training_record(plan: Plan, data: Data, fitted: Fitted) -> Variables:
    """The model's own copy of its data, from which diagnostics and limits are worked out later."""
    offset: Array
    if plan.chain.tail.changing:
        dim, X, offset = "head_variable", data.table.values.copy(), np.zeros(len(data.table.axis))
    else:
        dim, X, offset = "variable", fitted.training.x.values, fitted.training.x.mean
    record: Variables = {
        "training_x": (("sample", dim), X),
        "training_offset": ((dim,), offset),
        "training_y": (("sample", "response"), data.responses.values.copy()),
        "training_weights": (("sample",), data.weights.copy()),
    }
    if data.units is not None:
        record["training_units"] = (("sample",), data.units)
    return record


def fit_notes(plan: Plan, fitted: Fitted) -> list[str]:
    training, found, names = fitted.training, fitted.solution.found, fitted.names
    notes = []
    if (constant := training.x.squares == 0).any():
        notes.append(
            f"Constant variables get no coefficient: {listing(fitted.axis.labels[constant])}."
        )
    if (constant := training.y.squares == 0).any():
        notes.append(
            f"Constant responses are predicted as that constant: {listing(names[constant])}."
        )
    if lacking := fitted.lacking:
        notes.append(
            f"{lacking} samples lack a value of {listing(names)}, and do not shape that model."
        )
    if not METHODS[plan.method].has_components:
        if found < (varying := np.count_nonzero(training.lengths)):
            notes.append(
                f"The {varying} variables have rank {found}, so least squares has many solutions."
                " This is the one of minimum norm."
            )
    elif found < plan.components:
        notes.append(
            f"The data hold only {found} components for {listing(names)}: their rank is reached, or"
            " nothing is left to explain. Larger counts give the same model."
        )
    for component in fitted.solution.unconverged:
        notes.append(
            f"NIPALS did not converge on component {component}. With complete data, the method"
            ' "pls" finds it directly.'
        )
    return notes
