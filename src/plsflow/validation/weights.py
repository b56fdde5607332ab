"""The weights of an average, from summed held-out errors alone."""

import numpy as np

from plsflow.solvers.arrays import Array

# Found on public data. More samples tell candidates apart more surely, hence the root of n.
_SHARPNESS = 0.4
# Future samples differ in ways that no fold shows, so past this count the weights get no sharper.
_MOST_TELLING_SAMPLES = 300
# A member with less than this of the best one's weight is not worth its cost.
_NEGLIGIBLE = 0.02


def error_score(press: Array, absolute: Array) -> Array:
    """In proportion to RMSE x MAE, on which a few large residuals have less hold than on MSE."""
    return np.nan_to_num(np.sqrt(press) * absolute, nan=np.inf, posinf=np.inf)


def weights_for(scores: Array, independent: Array | float) -> Array:
    """(score / the lowest) ^ (-0.4 sqrt(n)) along the first axis, with a sum of 1.

    `independent` counts the samples, with replicates as one.
    """
    lowest = scores.min(axis=0)
    with np.errstate(all="ignore"):
        ratios = np.where(scores <= lowest, 1, scores / lowest)
    weights = ratios ** (-_SHARPNESS * np.sqrt(np.clip(independent, 1, _MOST_TELLING_SAMPLES)))
    weights[weights < _NEGLIGIBLE] = 0
    return np.asarray(weights / weights.sum(axis=0))
