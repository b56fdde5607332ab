"""One PLS or SIMPLS model: a batch of one."""

import numpy as np

from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.pls_gram import AMPLIFICATION, gram_pls
from plsflow.solvers.pls_stable import Views, stable_pls
from plsflow.solvers.solution import Factors, Solution, response_scores


def solve(training: Training, components: int, simpls: bool = False) -> Solution:
    samples, variables = training.x.values.shape
    most = min(components, samples, variables)
    gram_is_cheaper = samples > 2 * variables and variables < 20 * most
    factors = _from_gram(training, most) if gram_is_cheaper and not simpls else None
    return Solution.of(factors or _from_rows(training, most, simpls), components)


def solve_simpls(training: Training, components: int) -> Solution:
    return solve(training, components, simpls=True)


def _from_rows(training: Training, components: int, simpls: bool) -> Factors:
    X, multipliers = training.x.values, training.multipliers
    views = Views(
        X, training.weights[None], multipliers[None], training.lengths[None], training.noise[None]
    )
    parts = stable_pls(views, training.Y.T[None, None], components, simpls=simpls)
    lengths = np.diag(parts.triangle[0, 0])
    found = np.count_nonzero(lengths)
    W, R, Q, T = (
        part[0, 0, :found]
        for part in (parts.weights, parts.rotations(), parts.y_loadings, parts.scores)
    )
    P = (T * training.weights) @ X * multipliers
    return _factors(training, W, R, P, Q, T, lengths[:found])


def _from_gram(training: Training, components: int) -> Factors | None:
    """None if the guard does not trust the result."""
    X, multipliers = training.x.values, training.multipliers
    rooted = training.rooted(X)
    gram = rooted.T @ rooted * multipliers * multipliers[:, None]
    cross = (training.Y.T * training.weights) @ X * multipliers
    parts = gram_pls(lambda r: r @ gram, cross[None, None], components)
    # New rows may lie further out than the training rows, and loadings are reported as well.
    reach = np.full(components, 10 / np.sqrt(training.weights.sum()))
    y_sd = np.maximum(training.y.sd * training.y_scale, np.finfo(float).tiny)
    with np.errstate(all="ignore"):
        if not parts.trusted(AMPLIFICATION * training.lengths**2, training.noise**2, reach, y_sd):
            return None
    R, P, Q = parts.rotations[0, 0], parts.loadings[0, 0], parts.y_loadings[0, 0]
    # The weights are the rotations, made orthonormal in order.
    basis, triangle = np.linalg.qr(R.T)
    lengths = np.diag(triangle)
    # Once y is used up, the next direction is rounding, and may repeat an earlier one.
    if np.abs(Q).max(axis=1).min() < 1e-12 * np.abs(Q).max() or not lengths.all():
        return None
    W = basis.T * np.sign(lengths)[:, None]
    return _factors(training, W, R, P, Q, (R * multipliers) @ X.T, 1 / np.abs(lengths))


def _factors(
    training: Training, W: Array, R: Array, P: Array, Q: Array, T: Array, lengths: Array
) -> Factors:
    """From scores of unit length to Wold's convention, where the weights have it."""
    size = lengths[:, None]
    scores, y_loadings = T * size, Q / size
    y_scores = response_scores(training.Y, scores, y_loadings)
    return Factors(W, R * size, P / size, y_loadings, scores, y_scores)
