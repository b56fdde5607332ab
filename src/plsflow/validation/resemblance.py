"""How alike rows are in their predictors, apart from what their responses explain.

Rows at one level of a design are alike only because their response is. Scans of one sample, and
neighbours in time, stay alike when that is taken out, and only then can one give the other away.
"""

import numpy as np
import pandas as pd

from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.validation.observations import Observations

_WHITENED_COMPONENTS = (4, 8, 16, 32)


def views(rows: Observations) -> list[Array]:
    """Coordinates (row, component) of what a fit on the responses leaves of X, seen in some ways.

    The first is X as it is. The others give leading components equal length, as a regression does,
    and free spectra of the baseline and scale that differ from scan to scan.
    """
    found = []
    for Z in [
        _comparable(rows),
        *([_shapes(rows.X)] if rows.spectral and rows.all_x.shape[1] > 5 else []),
    ]:
        scores = _principal_scores(_unexplained(Z, rows))
        whitened, most = scores / np.linalg.norm(scores, axis=0), min(len(scores.T), len(Z) // 2)
        found += [scores] if scores.size else []
        found += [whitened[:, :count] for count in _WHITENED_COMPONENTS if count <= most]
    return found


def explained_share(rows: Observations, levels: Index) -> float:
    """How much of the predictors' differences between these levels the responses explain."""
    Z = _comparable(rows)
    scatter = np.sum(pd.DataFrame(Z).groupby(levels).transform("mean").to_numpy() ** 2)
    explained = np.sum((Z - _unexplained(Z, rows)) ** 2)
    return float(explained / scatter) if scatter else 0.0


def distances(view: Array) -> Array:
    squares = np.sum(view**2, axis=1)
    between: Array = np.sqrt(np.maximum(squares[:, None] + squares - 2 * view @ view.T, 0))
    return between


def standardised(values: Array) -> Array:
    tamed = _tamed(values)
    tamed *= reciprocal(tamed.std(axis=0))
    return tamed


def _comparable(rows: Observations) -> Array:
    return _tamed(rows.X) if rows.spectral else standardised(rows.X)


def _shapes(X: Array) -> Array:
    """Spectra less a straight baseline and a multiple of the typical spectrum."""
    typical = np.nan_to_num(pd.DataFrame(X).median().to_numpy())
    scatter = np.linalg.qr(np.c_[np.vander(np.arange(len(typical)), 2), typical])[0]
    Z = np.where(np.isnan(X), typical, X)
    return _tamed(Z - Z @ scatter @ scatter.T)


def _principal_scores(Z: Array) -> Array:
    wide = Z.shape[1] > len(Z)
    variances, vectors = np.linalg.eigh(Z @ Z.T if wide else Z.T @ Z)
    kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    scores: Array = vectors[:, kept] * np.sqrt(variances[kept]) if wide else Z @ vectors[:, kept]
    return scores


def _tamed(values: Array) -> Array:
    """Centred columns with no gaps, and no value so wild that it would rule them."""
    ordered, known = np.sort(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0)
    places = np.rint(np.outer([0.1, 0.5, 0.9], known - 1)).astype(np.intp)
    low, middle, high = np.take_along_axis(ordered, places, axis=0)
    reach = np.where(high > low, 2 * (high - low), np.inf)
    tamed: Array = np.clip(np.nan_to_num(values - middle), -reach, reach)
    tamed -= tamed.sum(axis=0) / len(tamed)
    return tamed


def _unexplained(Z: Array, rows: Observations) -> Array:
    """Less a fit on the classes, and on as many terms as leave most levels unexplained."""
    Y = rows.Y
    classes = [y[:, None] == np.unique(y[~np.isnan(y)]) for y in Y.T[rows.is_class][:1]]
    numbers = standardised(Y[:, ~rows.is_class])
    terms = np.hstack([numbers, numbers**2])[:, : max(1, len(np.unique(numbers, axis=0)) // 3)]
    design = np.hstack([np.ones((len(Y), 1)), *classes, terms])
    left: Array = Z - design @ (np.linalg.pinv(design) @ Z)
    return left
