"""Each variable's part in a linear model."""

import numpy as np

from plsflow.methods.linear import Solved
from plsflow.models.solving import Fit
from plsflow.records import PerCoefficient, PerVariable, Record
from plsflow.solvers import importance
from plsflow.solvers.arrays import Array, reciprocal


class Importance(Record):
    """VIP needs components, so MLR has only the selectivity ratio."""

    selectivity_ratio: PerVariable
    vip: PerVariable | None = None
    vip_overall: PerVariable | None = None
    variable_explained: PerVariable | None = None


class Jackknife(Record):
    """The coefficients' standard errors, p and 95% intervals."""

    error: PerCoefficient
    p: PerCoefficient
    lower: PerCoefficient
    upper: PerCoefficient

    @classmethod
    def of(cls, coefficients: Array, estimates: Array) -> Jackknife:
        """As R's `jack.test`, from estimates (fold, variable, column) that each left a fold out."""
        from scipy.special import stdtr, stdtrit

        error, freedom = importance.jackknife_error(estimates), len(estimates) - 1
        t_value = coefficients * reciprocal(error)
        certain = (error == 0) & (coefficients != 0)
        p = np.where(certain, 0, 2 * stdtr(freedom, -np.abs(t_value)))
        half = stdtrit(freedom, 0.975) * error
        return cls(error, p, coefficients - half, coefficients + half)


class Bootstrap(Record):
    """The coefficients' 95% percentile intervals."""

    lower: PerCoefficient
    upper: PerCoefficient

    @classmethod
    def of(cls, estimates: Array) -> Bootstrap:
        """From estimates (draw, variable, column)."""
        return cls(*np.quantile(estimates, [0.025, 0.975], axis=0))


def importance_in(fit: Fit) -> Importance | None:
    """None unless the model is an equation in the variables."""
    if not isinstance(fit.regressor, Solved):
        return None
    training, solution, columns = fit.training, fit.regressor.solution, fit.columns
    Z = np.nan_to_num(training.Z) if np.ndim(training.x.count) else training.Z
    squares = training.lengths**2
    fitted = Z @ solution.coefficients[-1][:, columns]
    weighted = fitted.T * training.weights
    ratios = importance.selectivity_ratio(
        weighted @ Z, np.vecdot(weighted, fitted.T)[:, None], squares
    ).max(axis=0)
    factors, count = solution.factors, solution.found
    if not factors or not count:
        return Importance(ratios)
    score_squares = factors.x_scores[:count] ** 2 @ training.weights
    explained = score_squares[:, None] * factors.y_loadings[:count] ** 2
    # SIMPLS's weights are not orthogonal. Made so in order, they are those of NIPALS.
    weights = np.linalg.qr(factors.x_weights[:count].T)[0].T
    taking_part = len(squares) if fit.kept is None else int(fit.kept.sum())
    by_variable = score_squares[:, None] * factors.x_loadings[:count] ** 2
    return Importance(
        ratios,
        importance.vip(weights, explained[:, columns].sum(axis=1), taking_part),
        importance.vip(weights, explained.sum(axis=1), taking_part),
        by_variable.sum(axis=0) * reciprocal(squares),
    )
