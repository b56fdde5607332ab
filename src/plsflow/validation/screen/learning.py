"""The screen as a learned step: bounds and quick models from some rows, applied to any."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.observations import Observations
from plsflow.validation.screen.bounds import is_code
from plsflow.validation.screen.predictors import PredictorCheck
from plsflow.validation.screen.responses import ResponseCheck
from plsflow.validation.screen.ridge import features

FEWEST_ROWS = 10
_MOST_ROWS = 1000


@dataclass(frozen=True)
class Finding:
    """One gross error. `kind` is "response", "cell", "dead", "noise" or "scale".

    `column` is the number of the response or the variable, if one is to blame.
    """

    kind: str
    column: int | None = None
    value: float | None = None
    expected: float | None = None


@dataclass(frozen=True)
class Screen:
    """`marked_classes` are those whose rows mostly look wild, which is then what marks them."""

    predictors: PredictorCheck
    responses: dict[int, ResponseCheck]
    marked_classes: dict[int, Array]
    spectral: bool

    @classmethod
    def learn(cls, rows: Observations, units: Index) -> Screen:
        """From at least FEWEST_ROWS rows."""
        rows, units = rows.take(slice(_MOST_ROWS)), units[:_MOST_ROWS]
        X, Y = rows.X, rows.Y
        predictors = PredictorCheck.learn(X, rows.spectral)
        wild = predictors.wild(X)
        views = _views(X, predictors, rows.spectral)
        responses, marked = {}, {}
        for place, y in enumerate(Y.T):
            if rows.is_class[place]:
                by_class = pd.Series(wild).groupby(y)
                marks = (by_class.mean() > 0.5) & (by_class.sum() > 1)
                marked[place] = marks.index[marks].to_numpy()
                continue
            # Scans of one sample share its mistyped value, and would vouch for each other.
            again = pd.DataFrame({"unit": units, "y": y}).duplicated().to_numpy()
            used = ~(wild | again | np.isnan(y))
            if used.sum() >= FEWEST_ROWS and np.ptp(y[used]):
                own = [view[used] for view in views]
                responses[place] = ResponseCheck.learn(own, y[used], not rows.spectral)
        return cls(predictors, responses, marked, rows.spectral)

    def apply(self, X: Array, Y: Array) -> tuple[Mask, Mask]:
        """The rows with a gross error in X, and the cells of Y with one."""
        wild, wrong = self.predictors.wild(X), np.zeros(Y.shape, dtype=bool)
        for place, classes in self.marked_classes.items():
            wild &= ~np.isin(Y[:, place], classes)
        views = _views(X, self.predictors, self.spectral)
        for place, check in self.responses.items():
            expected = check.expected(views)
            # A blank, or a sample far stronger than the rest, has the response to match.
            wild &= ~(check.borne_out(Y[:, place], expected) & ~_has_code(X, wild))
            wrong[:, place] = check.gross(Y[:, place], expected)
        return wild, wrong & ~wild[:, None]

    def findings(self, x: Array, y: Array) -> list[Finding]:
        """What is wrong with one row."""
        wild, wrong = self.apply(x[None], y[None])
        if wild[0]:
            kind, variable = self.predictors.describe(x)
            if variable is None:
                return [Finding(kind)]
            return [Finding(kind, variable, x[variable], self.predictors.typical[variable])]
        views = _views(x[None], self.predictors, self.spectral)
        return [self._finding(x, y, int(place), views) for place in np.flatnonzero(wrong[0])]

    def _finding(self, x: Array, y: Array, place: int, views: list[Array]) -> Finding:
        check = self.responses[place]
        expected = check.expected(views)
        if check.is_far(y[[place]])[0] or abs(expected[0] - check.model.level) < 10 * check.sd:
            return Finding("response", place, y[place], expected[0])
        # The value is ordinary and the prediction absurd, so the predictors are to blame.
        if self.spectral:
            return Finding("scale")
        pull = np.abs((views[0][0] - check.model.centre) * check.model.coefficients)
        variable = int(pull.argmax())
        return Finding("cell", variable, x[variable], self.predictors.typical[variable])


def _has_code(X: Array, among: Mask) -> Mask:
    found = among.copy()
    found[among] = is_code(X[among]).any(axis=1)
    return found


def _views(X: Array, predictors: PredictorCheck, spectral: bool) -> list[Array]:
    if np.isnan(X).any():
        if spectral:
            X = pd.DataFrame(X).T.interpolate(limit_direction="both").T.to_numpy()
        X = np.where(np.isnan(X), predictors.typical, X)
    return features(X, spectral)
