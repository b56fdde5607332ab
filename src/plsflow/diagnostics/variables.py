"""Each variable's part in a model."""

import numpy as np

from plsflow.diagnostics.predictor import Predictor
from plsflow.models.labelling import Variables
from plsflow.models.solving import Fitted
from plsflow.solvers import importance
from plsflow.solvers.arrays import Array, reciprocal

# A response has one column of coefficients, unless it has three or more classes.
BY_COLUMN = ("variable", "column")


def variable_diagnostics(fitted: Fitted, columns: slice, predictor: Predictor) -> Variables:
    """VIP needs components, so MLR has none."""
    training, factors, count = fitted.training, fitted.solution.factors, len(predictor.score_sd)
    Z = np.nan_to_num(training.Z) if np.ndim(training.x.count) else training.Z
    squares = training.lengths**2
    fitted_values = Z @ (predictor.coefficients * reciprocal(training.multipliers)[:, None])
    weighted = fitted_values.T * training.weights
    ratios = importance.selectivity_ratio(
        weighted @ Z, np.vecdot(weighted, fitted_values.T)[:, None], squares
    )
    variables: Variables = {"selectivity_ratio": (("variable",), ratios.max(axis=0))}
    if not factors or not count:
        return variables
    score_squares = factors.x_scores[:count] ** 2 @ training.weights
    explained = score_squares[:, None] * factors.y_loadings[:count] ** 2
    # SIMPLS's weights are not orthogonal. Made so in order, they are those of NIPALS.
    weights = np.linalg.qr(factors.x_weights[:count].T)[0].T
    taking_part = len(squares) if fitted.kept is None else int(fitted.kept.sum())
    by_variable = score_squares[:, None] * factors.x_loadings[:count] ** 2
    return variables | {
        "vip": (
            ("variable",),
            importance.vip(weights, explained[:, columns].sum(axis=1), taking_part),
        ),
        "vip_overall": (("variable",), importance.vip(weights, explained.sum(axis=1), taking_part)),
        "variable_explained": (("variable",), by_variable.sum(axis=0) * reciprocal(squares)),
    }


def jackknife_intervals(coefficients: Array, estimates: Array) -> Variables:
    """As R's `jack.test`, from estimates (fold, variable, column) that each left one fold out."""
    from scipy.special import stdtr, stdtrit

    error, freedom = importance.jackknife_error(estimates), len(estimates) - 1
    t_value = coefficients * reciprocal(error)
    certain = (error == 0) & (coefficients != 0)
    half = stdtrit(freedom, 0.975) * error
    return {
        "jackknife_error": (BY_COLUMN, error),
        "jackknife_p": (BY_COLUMN, np.where(certain, 0, 2 * stdtr(freedom, -np.abs(t_value)))),
        "jackknife_lower": (BY_COLUMN, coefficients - half),
        "jackknife_upper": (BY_COLUMN, coefficients + half),
    }


def bootstrap_intervals(estimates: Array) -> Variables:
    """95% percentile intervals from estimates (draw, variable, column)."""
    lower, upper = np.quantile(estimates, [0.025, 0.975], axis=0)
    return {"bootstrap_lower": (BY_COLUMN, lower), "bootstrap_upper": (BY_COLUMN, upper)}
