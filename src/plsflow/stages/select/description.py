"""The parts of a fit that only some models have. Each is None for a model that lacks it."""

from typing import Any

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.diagnostics.variables import Importance, Jackknife
from plsflow.methods.linear import Solved
from plsflow.models.data import TrainingSet
from plsflow.models.description import classical_tests, explained_shares
from plsflow.models.pipeline import Measures
from plsflow.models.solving import Fit
from plsflow.prediction.model import Model
from plsflow.results.equation import (
    BlockShares,
    Components,
    Equation,
    LeastSquares,
    Opls,
    RawEquation,
)
from plsflow.solvers.arrays import reciprocal
from plsflow.solvers.solution import response_scores


def equation(model: Model, fit: Fit, jackknife: Jackknife | None, within: bool) -> Equation | None:
    """A model `within` subjects has no equation for raw rows."""
    if not model.equation:
        return None
    coefficients, chain, raw = model.equation.coefficients, model.plan.chain, None
    if chain.linear and not within:
        raw = RawEquation(model.input_axis, chain.on_raw_data(coefficients.T, model.input_axis).T)
    return Equation(
        columns=np.array(model.columns),
        coefficients=coefficients,
        intercept=model.equation.intercept,
        x_sd=fit.training.x.sd,
        centroids=model.pipeline.centroids,
        raw=raw,
        least_squares=_least_squares(fit),
        jackknife=jackknife,
    )


def _least_squares(fit: Fit) -> LeastSquares | None:
    """The classical tests hold for one response, on variables not picked for their fit."""
    regressor, column = fit.regressor, fit.columns.start
    if not isinstance(regressor, Solved) or "standard_error" not in regressor.solution.extras:
        return None
    if fit.kept is not None or fit.columns.stop - column > 1:
        return None
    tests = regressor.solution.extras | classical_tests(regressor.coefficients, regressor.solution)
    own = {name: v[..., column] if "response" in dims else v for name, (dims, v) in tests.items()}
    plain: dict[str, Any] = {name: v if v.ndim else v.item() for name, v in own.items()}
    return LeastSquares(**plain)


def components(
    samples: Samples, rows: TrainingSet, fit: Fit, measures: Measures
) -> Components | None:
    if not isinstance(fit.regressor, Solved) or not (factors := fit.regressor.solution.factors):
        return None
    solution, training, count = fit.regressor.solution, fit.training, measures.scores.shape[1]
    loadings, y_scores = factors.y_loadings[:count], factors.y_scores[:count].T
    if rows.condensed:
        Y = rows.Y[:, np.isin(rows.data.responses.names, fit.names)]
        scaled = (Y - training.y.mean) * training.y_scale
        y_scores = response_scores(scaled, measures.scores[samples.train].T, loadings).T
    lacking = np.isnan(rows.Y).any(axis=1, keepdims=True) & (len(fit.names) > 1)
    x_shares, y_shares = explained_shares(training, solution, factors)
    inner = solution.extras.get("inner_coefficients")
    return Components(
        responses=fit.names,
        x_explained=x_shares,
        y_explained=y_shares[:, fit.columns].mean(axis=1),
        y_scores=samples.spread(np.where(lacking, np.nan, y_scores)),
        rotations=factors.x_rotations[:count].T,
        y_loadings=loadings.T,
        inner_coefficients=inner[1] if inner else None,
    )


def opls(fit: Fit, measures: Measures) -> Opls | None:
    regressor, training = fit.regressor, fit.training
    if not isinstance(regressor, Solved) or "predictive_scores" not in regressor.solution.extras:
        return None
    extras, factors, weights = (
        regressor.solution.extras,
        regressor.solution.factors,
        training.weights,
    )
    t, loadings = (extras[name][1][:, -1] for name in ("predictive_scores", "predictive_loadings"))
    squares = weights @ t**2
    # The fitted values are the predictive scores, stretched.
    slope = (weights * t) @ training.y.values[:, -1] * reciprocal(np.asarray(squares))
    centred = measures.predicted[:, -1] - regressor.y_mean[-1]
    orthogonal_scores = orthogonal_loadings = None
    if factors and measures.scores.shape[1] > 1:
        # Z times the second PLS weights, written in the first two PLS scores.
        overlap = factors.x_loadings[0] @ factors.x_weights[1]
        orthogonal_scores = measures.scores[:, 1] + overlap * measures.scores[:, 0]
        orthogonal_loadings = extras["orthogonal_loadings"][1][:, 0]
    return Opls(
        predictive_scores=centred * reciprocal(np.asarray(slope)),
        predictive_loadings=loadings,
        covariance=loadings * squares / max(weights.sum() - 1, 1),
        correlation=loadings * np.sqrt(squares) * reciprocal(training.lengths),
        orthogonal_scores=orthogonal_scores,
        orthogonal_loadings=orthogonal_loadings,
    )


def block_shares(model: Model, fit: Fit, importance: Importance | None) -> BlockShares | None:
    if "block" not in model.axis.extras or not (importance and model.equation):
        return None
    scaled = np.abs(model.equation.coefficients).max(axis=1) * fit.training.x.sd
    squares = (scaled if importance.vip is None else importance.vip) ** 2
    names, blocks = np.unique(model.axis.extras["block"], return_inverse=True)
    sums = np.bincount(blocks, squares)
    return BlockShares(names, sums * reciprocal(np.asarray(sums.sum())))
