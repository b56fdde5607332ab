"""Keep the variables whose importance in one model passes a threshold."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from plsflow.preprocessing.selection.search import Search
from plsflow.preprocessing.selection.trials import Fits, Trials
from plsflow.solvers import importance
from plsflow.solvers.arrays import Array, Mask, reciprocal


def _passing(scores: Array, threshold: Array | float, offered: Mask) -> Mask:
    """If no variable passes, the best one does."""
    reachable = np.minimum(threshold, scores.max(axis=-1, keepdims=True))
    passing: Mask = offered & (scores >= reachable * (1 - 1e-9))
    return passing


class _ByScore(Search):
    threshold: float | None = Field(None, ge=0)
    """Keep the variables that score this or more."""
    top: int | None = Field(None, ge=1)
    """Keep this many variables instead."""

    @model_validator(mode="after")
    def _refuse_two_rules(self) -> Self:
        if self.threshold is not None and self.top:
            raise ValueError('"threshold" and "top" both say what to keep. Remove one.')
        return self

    def scores(self, fits: Fits) -> Array:
        raise NotImplementedError

    def usual_threshold(self, scores: Array, offered: Mask) -> Array | float:
        raise NotImplementedError

    def choose(self, trials: Trials) -> Mask:
        needed = trials.part(sets=slice(1)) if self.components else trials
        scores = self.scores(needed.fit())[:, 0, 0]
        if self.top:
            last = np.sort(scores)[:, -min(self.top, scores.shape[1]), None]
            return _passing(scores, last, trials.offered)
        usual = self.usual_threshold(scores, trials.offered)
        return _passing(scores, usual if self.threshold is None else self.threshold, trials.offered)


class ByVIP(_ByScore):
    """Keep the variables with a high VIP: by default, 1 or more."""

    name = "select_vip"

    def scores(self, fits: Fits) -> Array:
        return fits.vip()

    def usual_threshold(self, scores: Array, offered: Mask) -> float:
        return 1


class BySelectivityRatio(_ByScore):
    """Keep the variables with a high selectivity ratio: by default, the mean ratio or more."""

    name = "select_ratio"

    def scores(self, fits: Fits) -> Array:
        return fits.selectivity_ratio()

    def usual_threshold(self, scores: Array, offered: Mask) -> Array:
        # No fixed value suits all data: each of k equal, independent causes scores 1 / (k - 1).
        mean: Array = scores.mean(axis=-1, keepdims=True, where=offered)
        return mean


class ByJackknife(Search):
    """Keep the variables whose coefficient differs from 0 by the jackknife's t-test."""

    name = "select_jackknife"
    folds: int = Field(10, ge=2, le=1000)
    """The number of inner folds, each of which the jackknife leaves out once."""
    level: float = Field(0.05, gt=0, lt=1)
    """Keep the variables whose p is this or less."""

    def choose(self, trials: Trials) -> Mask:
        from scipy.special import stdtrit

        slopes = (trials.fit().coefficients()[:, 0] * trials.multipliers).swapaxes(0, 1)
        whole, estimates = np.abs(slopes[0]), slopes[1:]
        error = np.maximum(importance.jackknife_error(estimates), 1e-9 * whole)
        critical = float(stdtrit(len(estimates) - 1, 1 - self.level / 2))
        return _passing(whole * reciprocal(error), critical, trials.offered)
