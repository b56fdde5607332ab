"""Figures of merit. A residual is the reference less the prediction."""

from typing import Any

import numpy as np

from plsflow.solvers.arrays import Array


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom > 0 else None


def regression_figures(reference: Array, predicted: Array, weights: Array) -> dict[str, Any]:
    """Over the rows that have both values. A figure that these cannot give is None."""
    known = ~np.isnan(reference) & ~np.isnan(predicted) & (weights > 0)
    if not known.any():
        return {}
    y, estimate, w = reference[known], predicted[known], weights[known]
    total, residuals = w.sum(), y - estimate
    centred = (y - w @ y / total) * (np.ptp(y) > 0)
    spread, error, bias = w @ centred**2, w @ residuals**2, w @ residuals / total
    scatter = w @ (residuals - bias) ** 2
    rmse = float(np.sqrt(error / total))
    counts = np.rint(w).astype(int)
    # Whole weights are repeats, for the quartiles too.
    repeated = np.repeat(y, counts) if (counts == w).all() and total < 1e7 else y
    low, high = np.quantile(repeated, [0.25, 0.75])
    return {
        "samples": int(known.sum()),
        "rmse": rmse,
        "r2": _ratio(spread - error, spread),
        "bias": float(bias),
        "sep": float(np.sqrt(scatter / (total - 1))) if total > 1 else None,
        "slope": _ratio((w * centred) @ (estimate - w @ estimate / total), spread),
        "rpd": _ratio(np.sqrt(spread), np.sqrt(scatter)),
        "rpiq": _ratio(high - low, rmse),
    }


def class_figures(
    reference: Array, predicted: Array, scores: Array, weights: Array
) -> dict[str, Any]:
    """From class codes and scores (sample, class). A confusion row is a true class."""
    known = ~np.isnan(reference) & ~np.isnan(predicted) & (weights > 0)
    if not known.any():
        return {}
    truth, w, count = reference[known].astype(int), weights[known], scores.shape[1]
    confusion = np.zeros((count, count))
    np.add.at(confusion, (truth, predicted[known].astype(int)), w)
    right, sizes, total = np.diag(confusion), confusion.sum(axis=1), confusion.sum()
    rejected = total - sizes - confusion.sum(axis=0) + right
    curves = [_roc(truth == k, scores[known, k], w) for k in range(count)]
    return {
        "samples": int(known.sum()),
        "accuracy": float(right.sum() / total),
        "balanced_accuracy": float(np.mean(right[sizes > 0] / sizes[sizes > 0])),
        "confusion": confusion.tolist(),
        "sensitivity": [_ratio(*pair) for pair in zip(right, sizes, strict=True)],
        "specificity": [_ratio(*pair) for pair in zip(rejected, total - sizes, strict=True)],
        "auc": [area for area, _ in curves],
        "roc": [points for _, points in curves],
    }


def _roc(member: Any, scores: Array, weights: Array) -> tuple[float | None, list[list[float]]]:
    """The area, and at most some hundred points as [false positive rates, true positive rates]."""
    level = np.unique(-scores, return_inverse=True)[1]
    false, true = (
        np.cumsum([0, *np.bincount(level, weights * side)]) for side in (~member, member)
    )
    if not false[-1] or not true[-1]:
        return None, [[], []]
    curve = np.stack([false / false[-1], true / true[-1]])
    shown = np.unique(np.linspace(0, len(false) - 1, 400).astype(int))
    return float(np.trapezoid(curve[1], curve[0])), curve[:, shown].tolist()
