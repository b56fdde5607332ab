"""Figures of merit. A residual is the reference less the prediction."""

from typing import Any

import numpy as np

from plsflow.records import Record
from plsflow.solvers.arrays import Array


class RegressionMerit(Record):
    """A figure that the samples cannot give is None."""

    samples: int
    rmse: float
    r2: float | None
    bias: float
    sep: float | None
    slope: float | None
    rpd: float | None
    rpiq: float | None

    @property
    def headline(self) -> str:
        return f"an error of {self.rmse:.3g}"

    @property
    def beats_guessing(self) -> bool:
        return (self.r2 or 0) > 0


class ClassMerit(Record):
    """Each list is by class. A row of `confusion` is a true class.

    A class's `roc` is [false positive rates, true positive rates].
    """

    samples: int
    accuracy: float
    balanced_accuracy: float
    confusion: list[list[float]]
    sensitivity: list[float | None]
    specificity: list[float | None]
    auc: list[float | None]
    roc: list[list[list[float]]]

    @property
    def headline(self) -> str:
        return f"an accuracy of {self.accuracy:.1%}"

    @property
    def chance(self) -> float:
        """The balanced accuracy of guessing."""
        return 1 / sum(map(any, self.confusion))

    @property
    def beats_guessing(self) -> bool:
        return self.balanced_accuracy > self.chance


Merit = RegressionMerit | ClassMerit


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom > 0 else None


def regression_merit(reference: Array, predicted: Array, weights: Array) -> RegressionMerit | None:
    """Over the rows that have both values."""
    known = ~np.isnan(reference) & ~np.isnan(predicted) & (weights > 0)
    if not known.any():
        return None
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
    return RegressionMerit(
        samples=int(known.sum()),
        rmse=rmse,
        r2=_ratio(spread - error, spread),
        bias=float(bias),
        sep=float(np.sqrt(scatter / (total - 1))) if total > 1 else None,
        slope=_ratio((w * centred) @ (estimate - w @ estimate / total), spread),
        rpd=_ratio(np.sqrt(spread), np.sqrt(scatter)),
        rpiq=_ratio(high - low, rmse),
    )


def class_merit(
    reference: Array, predicted: Array, scores: Array, weights: Array
) -> ClassMerit | None:
    """From class codes and scores (sample, class)."""
    known = ~np.isnan(reference) & ~np.isnan(predicted) & (weights > 0)
    if not known.any():
        return None
    truth, w, count = reference[known].astype(int), weights[known], scores.shape[1]
    confusion = np.zeros((count, count))
    np.add.at(confusion, (truth, predicted[known].astype(int)), w)
    right, sizes, total = np.diag(confusion), confusion.sum(axis=1), confusion.sum()
    rejected = total - sizes - confusion.sum(axis=0) + right
    curves = [_roc(truth == k, scores[known, k], w) for k in range(count)]
    return ClassMerit(
        samples=int(known.sum()),
        accuracy=float(right.sum() / total),
        balanced_accuracy=float(np.mean(right[sizes > 0] / sizes[sizes > 0])),
        confusion=confusion.tolist(),
        sensitivity=[_ratio(*pair) for pair in zip(right, sizes, strict=True)],
        specificity=[_ratio(*pair) for pair in zip(rejected, total - sizes, strict=True)],
        auc=[area for area, _ in curves],
        roc=[points for _, points in curves],
    )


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
