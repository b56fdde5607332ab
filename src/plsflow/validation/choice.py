"""Choose among candidates from their losses alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask

# How many standard errors of the paired difference make a candidate measurably worse.
MARGIN = 1.0
# What a component must gain in log(RMSE x MAE), times the number of independent samples.
_COMPONENT_COST = 0.5
# What a part of the axis, or a logarithm, must gain, times the root of that number. It is about
# the score's own uncertainty: these win by chance often, and then fail on unusual samples.
_DEPARTURE_COST = 2.0
# By how many standard errors the winner must beat the mean, which is hard to beat by chance.
_MARGIN_OVER_THE_MEAN = 1.5
_WOLD_RATIO = 0.9
_RANDOMISATION_LEVEL = 0.01


@dataclass(frozen=True)
class Losses:
    """One response's cross-validation. Candidates are in order of simplicity, the mean first.

    `loss` (candidate, block) and `counts` (block) are sums over blocks of rows. `press` is the
    summed squared residual, which is the loss except for classes. A `family` is one recipe and
    method, and `fit_errors` gives a family's training sums of squares from 0 components on.
    `sequential_ratios` gives SIMCA's PRESS / SS by component, for the families that have it.
    `score` is RMSE x MAE, but for a common factor, and None for classes. `departures` counts a
    candidate's narrow crop and its logarithm.
    """

    loss: Array
    counts: Array
    press: Array
    residual_sum: Array
    family: Index
    eligible: Mask
    fit_errors: Callable[[int], Array]
    seed: int = 0
    sequential_ratios: Callable[[int], Array | None] | None = None
    score: Array | None = None
    complexity: Array | None = None
    independent: float = 1
    departures: Array | float = 0

    @cached_property
    def total(self) -> Array:
        total: Array = np.nan_to_num(self.loss.sum(axis=1), nan=np.inf)
        return total

    @cached_property
    def best(self) -> int:
        """The lowest loss. Among losses equal but for rounding, the simplest."""
        total = np.where(self.eligible, self.total, np.inf)
        return int(np.argmax(total <= total.min() * (1 + 1e-7) + 1e-20 * self.total[0]))

    @cached_property
    def ladder(self) -> Index:
        """The mean, then the best candidate's family by rising count of components."""
        return np.union1d([0], np.flatnonzero(self.family == self.family[self.best]))

    def standard_error(self, loss: Array) -> Array:
        """Of the total of each row of loss (candidate, block)."""
        blocks = int(np.count_nonzero(self.counts))
        expected = loss.sum(axis=-1, keepdims=True) * self.counts / self.counts.sum()
        error: Array = np.sqrt(
            np.sum((loss - expected) ** 2, axis=-1) * blocks / max(blocks - 1, 1)
        )
        return error

    def within(self, margin: float, candidate: int) -> Mask:
        """The candidates that are at most so many standard errors worse than this one."""
        own = self.loss[candidate]
        # One wild prediction inflates a difference and its error alike, so cap by its own.
        error = np.minimum(self.standard_error(self.loss - own), self.standard_error(own))
        close: Mask = self.total <= self.total[candidate] * (1 + 1e-7) + margin * error
        return close & self.eligible

    @cached_property
    def ties(self) -> Mask:
        """The candidates that are not measurably worse than the best."""
        return self.within(MARGIN, self.best)

    def places(self) -> Index:
        """1 for the lowest loss, and so on. Losses equal but for rounding share a place."""
        places: Index = np.searchsorted(np.sort(self.total), self.total * (1 - 1e-7)) + 1
        return places


def _simplest(losses: Losses) -> int:
    return int(np.argmax(losses.ties))


def _penalised(losses: Losses) -> int:
    """The lowest error, with a small charge for each component and each departure."""
    if losses.score is None or losses.complexity is None:
        return _simplest(losses)
    # An exact fit leaves only rounding, which must not pick among the exact fits.
    floor = 1e-20 * losses.score[0] + np.finfo(float).tiny
    charge = _COMPONENT_COST * losses.complexity / losses.independent
    charge += _DEPARTURE_COST * losses.departures / np.sqrt(losses.independent)
    cost = np.where(losses.eligible, np.log(losses.score + floor) + charge, np.inf)
    winner = int(np.argmax(cost <= cost.min() + 1e-7))
    return 0 if losses.within(_MARGIN_OVER_THE_MEAN, winner)[0] else winner


def _minimum(losses: Losses) -> int:
    return losses.best


def _onesigma(losses: Losses) -> int:
    """R's rule: the fewest components whose error, less one standard error, is below the best."""
    ladder, n = losses.ladder, losses.counts.sum()
    total = losses.total[ladder]
    variance = np.maximum(total - losses.residual_sum[ladder] ** 2 / n, 0) / max(n - 1, 1)
    within = np.sqrt(total / n) - np.sqrt(variance / n) < np.sqrt(losses.total[losses.best] / n)
    return int(ladder[np.argmax(within | (ladder == losses.best))])


def _randomisation(losses: Losses) -> int:
    """Van der Voet's test: the fewest components whose losses could be the best's, swapped."""
    ladder = losses.ladder
    differences = losses.loss[ladder] - losses.loss[losses.best]
    signs = np.random.default_rng(losses.seed).choice([-1.0, 1.0], (differences.shape[1], 999))
    count = (differences @ signs >= differences.sum(axis=1, keepdims=True)).sum(axis=1)
    return int(
        ladder[np.argmax(((count + 0.5) / 1000 > _RANDOMISATION_LEVEL) | (ladder == losses.best))]
    )


def _wold_q2(losses: Losses) -> int:
    """Add components while each one's PRESS is below 0.9 of the previous model's training error."""
    ladder = losses.ladder
    if len(ladder) == 1:
        return 0
    last = int(ladder[-1])
    if losses.sequential_ratios and (ratios := losses.sequential_ratios(last)) is not None:
        significant = ratios < _WOLD_RATIO
    else:
        before = losses.fit_errors(last)[: len(ladder) - 1]
        significant = losses.press[ladder[1:]] < _WOLD_RATIO * before
    if not losses.ties[0]:
        # Spectra often open with a component of mere baseline. Stopping there would deny a model
        # that clearly exists.
        significant[: np.argmax(significant)] = True
    return int(ladder[np.logical_and.accumulate(significant).sum()])


RULES = {
    "penalised": _penalised,
    "simplest": _simplest,
    "minimum": _minimum,
    "onesigma": _onesigma,
    "randomisation": _randomisation,
    "wold_q2": _wold_q2,
}


def choose(losses: Losses, rule: str) -> int:
    if not losses.counts.any():
        return int(np.argmax(losses.eligible))
    # With a fixed count, only the recipe and the method are left to choose.
    fixed = not losses.eligible[0] and rule not in ("simplest", "penalised")
    return RULES["minimum" if fixed else rule](losses)
