"""Gross errors in a numeric response.

Clean data have residuals of ten standard deviations and more, so size alone does not convict. A
large residual is an error if the value is also far from all others, or if moving its decimal point
puts it right. Only an enormous one needs no such sign.
"""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.solvers.arrays import Array, Mask
from plsflow.validation.screen.bounds import Bounds
from plsflow.validation.screen.ridge import Ridge

_SUSPECT, _LARGE, _ENORMOUS = 4.0, 5.0, 25.0
_PUT_RIGHT = _UNUSUAL = 3.0
_SLIPS = 10.0 ** np.array([-3, -2, -1, 1, 2, 3])
_BEYOND_THE_TAIL = 1.5
_SKEWED = _FORESEEN = 2.0
_MOST_SUSPECTS = 0.05
# A model that explains less than this cannot tell an error from a long tail.
_TELLING_Q2 = 0.5
# Where the predictors give y exactly, rounding is not to be taken for an error.
_LEAST_SPREAD = 0.02


@dataclass(frozen=True)
class ResponseCheck:
    """`spread` is the held-out error of `model` on features number `view`, and `sd` that of y.

    `largest` is the largest residual that is no error.
    """

    bounds: Bounds
    model: Ridge
    view: int
    sd: float
    spread: float
    largest: float

    @classmethod
    def learn(cls, views: list[Array], y: Array, autoscale: bool) -> ResponseCheck:
        low, middle, high = np.quantile(y, [0.1, 0.5, 0.9])
        skewed = high - middle > _SKEWED * (middle - low)
        bounds = Bounds.of(y[:, None], reach=1.0, log_reach=float(skewed))

        def without(suspects: Mask) -> tuple[ResponseCheck, Array]:
            """The check, and every row's held-out residual."""
            kept = y[~suspects]
            models = [Ridge.fit(X[~suspects], kept, autoscale) for X in views]
            view = int(np.argmin([model.loss for model in models]))
            residuals = y - models[view].predict(views[view])
            residuals[~suspects] = models[view].residuals
            return cls(bounds, models[view], view, float(kept.std()), np.inf, 0), residuals

        far = bounds.exceeded(y[:, None])[:, 0]
        check, residuals = without(far)
        size = np.abs(residuals)
        most = max(1, int(_MOST_SUSPECTS * len(y)))
        large = size >= max(_SUSPECT * 1.48 * np.median(size), np.sort(size[~far])[-most])
        if (large & ~far).any():
            check, residuals = without(far | large)
        # Errors hide each other, so each suspect is weighed against the smaller residuals only.
        order = np.argsort(np.abs(residuals))
        sizes = np.abs(residuals[order])
        spreads = np.sqrt(np.cumsum(sizes**2) / np.arange(1, len(y) + 1))
        spreads = np.maximum(spreads, _LEAST_SPREAD * check.sd)
        for place in range(max(1, len(y) - int(np.sum(far | large))), len(y)):
            row, trial = (
                order[place : place + 1],
                replace(check, spread=spreads[place - 1], largest=sizes[place - 1]),
            )
            if trial.gross(y[row], y[row] - residuals[row])[0]:
                return trial
        return replace(check, spread=spreads[-1], largest=sizes[-1])

    def expected(self, views: list[Array]) -> Array:
        return self.model.predict(views[self.view])

    def gross(self, y: Array, expected: Array) -> Mask:
        size = np.abs(y - expected)
        large = size > max(_LARGE * self.spread, _BEYOND_THE_TAIL * self.largest)
        # A true value far beyond the others is predicted far out too, if less exactly.
        pull = (expected - self.model.level) * np.sign(y - self.model.level)
        foreseen = (pull > _FORESEEN * self.sd) & (size < _LARGE * pull)
        far = self.is_far(y) & ~foreseen
        if self.spread**2 > (1 - _TELLING_Q2) * self.sd**2:
            return np.asarray(large & far)
        corrected = np.abs(y[:, None] * _SLIPS - expected[:, None]).min(axis=1)
        slipped = (corrected < _PUT_RIGHT * self.spread) & (corrected < size / 3)
        enormous = (size > _ENORMOUS * self.spread) & ~self.borne_out(y, expected)
        gross: Mask = large & (far | slipped | enormous)
        return gross

    def borne_out(self, y: Array, expected: Array) -> Mask:
        """Whether y is a blank's 0 or far beyond the others, and the predictors say so too.

        They may overshoot: at the edge of a design it is the ridge regression that is wrong.
        """
        unusual = (y == 0) | (np.abs(y - self.model.level) > _UNUSUAL * self.sd)
        away = y - self.model.level
        agrees = (expected - self.model.level) * np.sign(away) > np.abs(away) / 2
        return np.asarray(unusual & agrees)

    def is_far(self, values: Array) -> Mask:
        return self.bounds.exceeded(values[:, None]).ravel()
