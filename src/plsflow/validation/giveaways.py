"""Single columns that tell the response: bookkeeping that is confounded with it, or a predictor."""

import numpy as np
import pandas as pd

from plsflow.labels import Labels
from plsflow.solvers.arrays import Array, Mask, reciprocal
from plsflow.validation.resemblance import standardised

_CONFOUNDED = 0.4
_MOST_CHANCE = 0.002
GIVES_AWAY = 0.98
_FEWEST_ROWS = 8


def confounding(column: Labels, y: Array, is_class: bool) -> float | None:
    """The share of the response that this column of text explains, if that is much.

    Numbers count as levels, such as batches, and as a trend, such as the order of the runs.
    """
    from scipy.special import fdtrc

    known = ~np.isnan(y) & (column != "")
    column, y = column[known], y[known]
    if len(y) < _FEWEST_ROWS or not np.ptp(y):
        return None
    target = _centred_indicators(y) if is_class else standardised(y[:, None])
    levels = pd.factorize(column)[0]
    fits = [(pd.DataFrame(target).groupby(levels).transform("mean").to_numpy(), int(levels.max()))]
    ranks = pd.to_numeric(pd.Series(column), errors="coerce").rank().to_numpy()
    if not np.isnan(ranks).any():
        trend = standardised(ranks[:, None].astype(float))
        fits.append((trend @ (trend.T @ target) / len(y), 1))
    shares = [0.0]
    for fitted, terms in fits:
        left, explained = len(y) - 1 - terms, np.sum(fitted**2) / np.sum(target**2)
        if terms and left >= len(y) / 4:
            unexplained = max(1 - explained, 1e-12) / left
            if fdtrc(terms, left, explained / terms / unexplained) < _MOST_CHANCE:
                shares.append(1 - unexplained * (len(y) - 1))
    return float(max(shares)) if max(shares) >= _CONFOUNDED else None


def giveaways(X: Array, y: Array, is_class: bool) -> list[int]:
    """The columns of which each alone gives the response."""
    X, y = X[~np.isnan(y)], y[~np.isnan(y)]
    if len(y) < _FEWEST_ROWS or not np.ptp(y):
        return []
    complete = np.isnan(X).mean(axis=0) <= 0.1
    gives = _separates(X, y) if is_class else _squared_correlations(X, y) >= GIVES_AWAY
    return [int(column) for column in np.flatnonzero(gives & complete)]


def _squared_correlations(X: Array, y: Array) -> Array:
    """By value or, for a column that is the response on another scale, by rank."""
    table, response = pd.DataFrame(X), pd.Series(y)
    found = []
    for A, b in ((X, y), (table.rank().to_numpy(), response.rank().to_numpy())):
        known = ~np.isnan(A)
        count = np.maximum(known.sum(axis=0), 1)
        a = np.where(known, A - np.nansum(A, axis=0) / count, 0)
        paired = known * (b[:, None] - b @ known / count)
        squares = np.sum(a**2, axis=0) * np.sum(paired**2, axis=0)
        found.append(np.sum(a * paired, axis=0) ** 2 * reciprocal(squares))
    # Few ranks agree too easily.
    return np.asarray(np.maximum(found[0], found[1] * (len(y) >= 2 * _FEWEST_ROWS)))


def _separates(X: Array, y: Array) -> Mask:
    """Whether the classes' ranges do not overlap, where chance would hardly bring that about."""
    from scipy.special import gammaln

    by_class = pd.DataFrame(X).groupby(y)
    low, high = (
        np.sort(by_class.min().to_numpy(), axis=0),
        np.sort(by_class.max().to_numpy(), axis=0),
    )
    sizes = by_class.size().to_numpy()
    log_chance = gammaln(len(sizes) + 1) + gammaln(sizes + 1).sum() - gammaln(len(y) + 1)
    apart = (low[1:] > high[:-1]).all(axis=0)
    return np.asarray(apart & (log_chance + np.log(X.shape[1]) < np.log(0.01)))


def _centred_indicators(y: Array) -> Array:
    indicators = 1.0 * (y[:, None] == np.unique(y))
    return np.asarray(indicators - indicators.mean(axis=0))
