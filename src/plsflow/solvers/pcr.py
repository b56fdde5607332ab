"""Principal component regression."""

import numpy as np

from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Factors, Solution, response_scores
from plsflow.solvers.svd import numerical_rank, thin_svd


def solve(training: Training, components: int) -> Solution:
    """B = P pinv(T) Y."""
    _, values, Vt = thin_svd(training.rooted(training.Z), left=False)
    found = numerical_rank(values[:components], Vt[:components], len(training.Z), training.noise)
    loadings = Vt[:found]
    scores = loadings @ training.Z.T
    weighted = scores * training.weights
    # Solving with T'T, diagonal only up to rounding, keeps large components out of small ones.
    unit = values[:found, None]
    y_loadings = np.linalg.solve(weighted @ scores.T / unit / unit.T, weighted @ training.Y / unit)
    y_loadings /= unit
    y_scores = response_scores(training.Y, scores, y_loadings)
    return Solution.of(
        Factors(loadings, loadings, loadings, y_loadings, scores, y_scores), components
    )
