"""SIMCA's cross-validation: one component at a time, on what the earlier ones have left."""

import numpy as np

from plsflow.methods.linear import Solved
from plsflow.models.solving import Fit, Plan
from plsflow.solvers.arrays import Array, Index, Mask, leading_direction, reciprocal, row_blocks


def applies(plan: Plan) -> bool:
    """It is defined for Wold's PLS. It never refits the recipe, so a selection would flatter it."""
    return plan.method.sequential and not (plan.chain.selects or plan.params.log)


def press_ratios(fit: Fit, partition: Index) -> Array | None:
    """For each component, its PRESS over the training sum of squares before it.

    The components before it come from all rows, and the folds are not centred again. None if
    cells are missing.
    """
    assert isinstance(fit.regressor, Solved)
    training, columns, solution = fit.training, fit.columns, fit.regressor.solution
    factors = solution.factors
    assert factors is not None
    X, Y, weights = training.x.values * training.multipliers, training.Y.copy(), training.weights
    if np.isnan(X).any() or np.isnan(Y).any():
        return None
    folds = np.unique(partition[partition >= 0])
    ratios = np.ones(len(factors.x_scores))
    for a, scores in enumerate(factors.x_scores[: solution.found]):
        press = sum(
            _press(X, Y, weights, partition == folds[some, None])[columns].sum()
            for some in row_blocks(len(folds), Y.shape[1] * sum(X.shape), cells=4_000_000)
        )
        if (before := np.sum(weights @ Y[:, columns] ** 2)) > 0:
            ratios[a] = press / before
        for rows in row_blocks(len(X), X.shape[1]):
            X[rows] -= np.outer(scores[rows], factors.x_loadings[a])
        Y -= np.outer(scores, factors.y_loadings[a])
    return ratios


def _press(X: Array, Y: Array, weights: Array, left_out: Mask) -> Array:
    """By response, for one component fitted without each set in `left_out` (fold, sample)."""
    judging = weights * left_out
    training = weights - judging
    weighted = training[:, None] * Y.T
    cross = (weighted.reshape(-1, len(X)) @ X).reshape(len(training), Y.shape[1], -1)
    scores = leading_direction(cross, cross, None) @ X.T
    slopes = np.matvec(weighted, scores) * reciprocal(np.vecdot(training, scores**2))[:, None]
    press: Array = np.matvec((Y.T - slopes[..., None] * scores[:, None]) ** 2, judging).sum(axis=0)
    return press
