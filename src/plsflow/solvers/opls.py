"""Orthogonal PLS of one response: a PLS model, rotated."""

from dataclasses import replace

import numpy as np

from plsflow.solvers import pls
from plsflow.solvers.arrays import Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Solution, rotations


def solve(training: Training, components: int) -> Solution:
    """Count a means one predictive and a - 1 orthogonal components, and predicts as PLS with a.

    Orthogonal component k is the same in every model that has it. The predictive one is not, so
    its arrays hold at `component = a` that of the model with a components.
    """
    solution = pls.solve(training, components)
    assert solution.factors is not None
    Z, weights, W = training.Z, training.weights, solution.factors.x_weights
    # Trygg and Wold's orthogonal weights are the later PLS weights, up to sign.
    later = W[1:]
    projections = W @ Z.T
    scores, loadings = np.zeros((components - 1, len(Z))), np.zeros_like(later)
    predictive = np.tile(projections[0], (components, 1))
    for k in range(solution.found - 1):
        scores[k] = projections[k + 1] - (loadings[:k] @ later[k]) @ scores[:k]
        loadings[k] = (weights * scores[k]) @ Z / (weights @ scores[k] ** 2)
        predictive[k + 1 :] -= (loadings[k] @ W[0]) * scores[k]
    # Scores that rise with y put the variables that rise with it on the right of the S-plot.
    predictive *= -1 if solution.factors.y_loadings[0, 0] < 0 else 1
    predictive_loadings = (predictive * weights) @ Z * reciprocal(predictive**2 @ weights)[:, None]

    def share_of_x(scores: Array, loadings: Array) -> Array:
        squares: Array = (scores**2 @ weights) * np.vecdot(loadings, loadings)
        return squares / (float(training.lengths @ training.lengths) or 1)

    return replace(
        solution,
        extras={
            "predictive_scores": (("sample", "component"), predictive.T),
            "predictive_loadings": (("variable", "component"), predictive_loadings.T),
            "predictive_explained": (("component",), share_of_x(predictive, predictive_loadings)),
            "orthogonal_explained": (("orthogonal",), share_of_x(scores, loadings)),
            "orthogonal_scores": (("sample", "orthogonal"), scores.T),
            "orthogonal_loadings": (("variable", "orthogonal"), loadings.T),
            "orthogonal_weights": (("variable", "orthogonal"), later.T),
            "orthogonal_rotations": (("variable", "orthogonal"), rotations(later, loadings).T),
        },
    )
