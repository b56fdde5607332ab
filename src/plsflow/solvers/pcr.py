"""Principal component regression."""

import numpy as np

from plsflow.solvers.arrays import Array
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Factors, Solution, response_scores
from plsflow.solvers.svd import leading_svd, numerical_rank, thin_svd

_LARGE_CELLS = 2_000_000


def principal_axes(
    training: Training, components: int, known: tuple[Array, Array] | None = None
) -> tuple[Array, Array]:
    """Loadings (component, variable) and scores (component, sample), of those that Z has.

    Its singular values and first rows of V' may be `known`.
    """
    Z = training.rooted(training.Z)
    if known and len(known[1]) >= components:
        values, Vt = known
    elif Z.size > _LARGE_CELLS:
        values, Vt, _ = leading_svd(Z, components)
    else:
        # The whole SVD keeps more digits in a wide table's last directions, but copies it thrice.
        _, values, Vt = thin_svd(Z, left=False)
    found = numerical_rank(values[:components], Vt[:components], len(training.Z), training.noise)
    loadings = Vt[:found]
    scores = loadings @ training.Z.T
    squares = scores**2 @ training.weights
    # Rounding leaves a trace of large components in small ones, which a far-out row would magnify.
    trace = np.tril((scores * training.weights) @ scores.T / squares, -1)
    return loadings - trace @ loadings, scores - trace @ scores


def solve(training: Training, components: int) -> Solution:
    """B = P pinv(T) Y."""
    loadings, scores = principal_axes(training, components)
    squares = scores**2 @ training.weights
    y_loadings = (scores * training.weights) @ training.Y / squares[:, None]
    y_scores = response_scores(training.Y, scores, y_loadings)
    return Solution.of(
        Factors(loadings, loadings, loadings, y_loadings, scores, y_scores), components
    )
