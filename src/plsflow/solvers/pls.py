"""One PLS or SIMPLS model: a batch of one."""

import numpy as np

from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.pls_gram import (
    AMPLIFICATION,
    GramComponents,
    gram_matrix,
    gram_pls,
    square_stand_in,
)
from plsflow.solvers.pls_stable import Views, stable_pls
from plsflow.solvers.solution import Factors, Solution, response_scores, rotations


def solve(training: Training, components: int, simpls: bool = False) -> Solution:
    used = training.multipliers != 0
    # Selection leaves most columns without a multiplier, and the rest are cheap to copy.
    if 0 < np.count_nonzero(used) < len(used) / 2:
        factors = _quickest(training.columns(used), components, simpls).widened(used)
    else:
        factors = _quickest(training, components, simpls)
    return Solution.of(factors, components)


def solve_simpls(training: Training, components: int) -> Solution:
    return solve(training, components, simpls=True)


def _quickest(training: Training, components: int, simpls: bool) -> Factors:
    short, long = sorted(training.x.values.shape)
    most, factors = min(components, short), None
    # One Gram matrix replaces two passes over X per component.
    if long > 2 * short and short < 30 * most and not simpls:
        factors = (_of_tall if long == len(training.weights) else _of_wide)(training, most)
    return factors or _from_rows(training, most, simpls)


def _from_rows(training: Training, components: int, simpls: bool) -> Factors:
    X, multipliers = training.x.values, training.multipliers
    scaling = multipliers[None] if training.scaled else None
    views = Views(X, training.weights[None], scaling, training.lengths[None], training.noise[None])
    parts = stable_pls(views, training.Y.T[None, None], components, simpls=simpls)
    lengths = np.diag(parts.triangle[0, 0])
    found = np.count_nonzero(lengths)
    W, R, Q, T = (
        part[0, 0, :found]
        for part in (parts.weights, parts.rotations(), parts.y_loadings, parts.scores)
    )
    P = (T * training.weights) @ X * multipliers
    size = lengths[:found, None]
    return _factors(training, W, R * size, P / size, Q / size, T * size)


def _guarded(
    training: Training, gram: Array, cross: Array, components: int, magnitudes: Array, noise: Array
) -> tuple[Array, Array, Array] | None:
    """Rotations and loadings for unit scores, or None if the guard does not trust them."""
    whole = gram_pls(lambda r: r @ gram, cross[None, None], components)
    sizes = np.abs(whole.y_loadings[0, 0]).max(axis=1)
    # Once y is used up, the next direction is rounding, and may repeat an earlier one.
    found = int(np.logical_and.accumulate(~(sizes < 1e-12 * sizes[0])).sum())
    parts = GramComponents(*(part[:, :, :found] for part in vars(whole).values()))
    # New rows may lie further out than the training rows.
    reach = np.full(found, 10 / np.sqrt(training.weights.sum()))
    y_sd = np.maximum(training.y.sd * training.y_scale, np.finfo(float).tiny)
    with np.errstate(all="ignore"):
        if not parts.trusted(magnitudes, noise**2, reach, y_sd):
            return None
    return parts.rotations[0, 0], parts.loadings[0, 0], parts.y_loadings[0, 0]


def _of_tall(training: Training, components: int) -> Factors | None:
    X, multipliers = training.x.values, training.multipliers
    gram = gram_matrix(training.rooted(X)) * multipliers * multipliers[:, None]
    cross = (training.Y.T * training.weights) @ X * multipliers
    magnitudes = AMPLIFICATION * training.lengths**2
    if not (found := _guarded(training, gram, cross, components, magnitudes, training.noise)):
        return None
    R, P, Q = found
    # The weights are the rotations, made orthonormal in order.
    basis, triangle = np.linalg.qr(R.T)
    lengths = np.diag(triangle)[:, None]
    size = np.abs(lengths)
    R = R / size
    return _factors(
        training, basis.T * np.sign(lengths), R, P * size, Q * size, R * multipliers @ X.T
    )


def _of_wide(training: Training, components: int) -> Factors | None:
    Z, weights = training.Z, training.weights
    square, blur = square_stand_in(gram_matrix(Z.T))
    rooted, cross = training.rooted(square), (training.Y.T * weights) @ square
    gram, noise = rooted.T @ rooted, np.full(len(square), training.noise.max())
    magnitudes = AMPLIFICATION * np.diag(gram) + blur * weights.max()
    if not (found := _guarded(training, gram, cross, components, magnitudes, noise)):
        return None
    R, _, Q = found
    T = R @ square.T
    # Back among the variables, w is Z'u and p is Z't.
    W, P = np.split(np.vstack([response_scores(training.Y, T, Q), T]) * weights @ Z, 2)
    W /= np.sqrt(np.vecdot(W, W))[:, None]
    size = np.vecdot(W, P)[:, None]
    P /= size
    return _factors(training, W, rotations(W, P), P, Q / size, T * size)


def _factors(training: Training, W: Array, R: Array, P: Array, C: Array, T: Array) -> Factors:
    """In Wold's convention, where the weights have unit length."""
    return Factors(W, R, P, C, T, response_scores(training.Y, T, C))
