"""One PLS or SIMPLS model: a batch of one."""

import numpy as np

from plsflow.solvers.centring import Training
from plsflow.solvers.pls_stable import Views, stable_pls
from plsflow.solvers.solution import Factors, Solution, response_scores


def solve(training: Training, components: int, simpls: bool = False) -> Solution:
    """In Wold's convention, where the weights have unit length."""
    X, multipliers = training.x.values, training.multipliers
    scaling = multipliers[None] if training.scaled else None
    views = Views(X, training.weights[None], scaling, training.lengths[None], training.noise[None])
    parts = stable_pls(views, training.Y.T[None, None], min(components, *X.shape), simpls=simpls)
    lengths = np.diag(parts.triangle[0, 0])
    found = np.count_nonzero(lengths)
    W, R, Q, T = (
        part[0, 0, :found]
        for part in (parts.weights, parts.rotations(), parts.y_loadings, parts.scores)
    )
    P = (T * training.weights) @ X * multipliers
    size = lengths[:found, None]
    R, P, C, T = R * size, P / size, Q / size, T * size
    return Solution.of(Factors(W, R, P, C, T, response_scores(training.Y, T, C)), components)


def solve_simpls(training: Training, components: int) -> Solution:
    return solve(training, components, simpls=True)
