"""MLR, PCR and the kinds of PLS: methods that end in an equation."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import ClassVar

import numpy as np

from plsflow.methods.interface import Blend, Method, Params, Regressor, Size
from plsflow.methods.logarithm import from_log, to_log
from plsflow.methods.space import LatentSpace
from plsflow.solvers import engine
from plsflow.solvers.arrays import Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.mlr import Pseudoinverse
from plsflow.solvers.solution import Solution
from plsflow.solvers.solver import Solver
from plsflow.solvers.svd import numerical_rank, thin_svd
from plsflow.solvers.threads import blas_threads


class Linear(Regressor):
    """An equation, with coefficients (variable, column).

    NIPALS predicts a row with missing cells from its scores in `gap_space`, by `gap_slopes`.
    """

    coefficients: Array
    x_mean: Array
    y_mean: Array
    gap_space: LatentSpace | None
    gap_slopes: Array | None

    @property
    def intercept(self) -> Array:
        at_zero: Array = self.y_mean - self.x_mean @ self.coefficients
        return at_zero

    def predict(self, X: Array) -> Array:
        predicted: Array = (X - self.x_mean) @ self.coefficients
        if self.gap_space and self.gap_slopes is not None:
            gappy = np.isnan(X).any(axis=1)
            predicted[gappy] = self.gap_space.project(X[gappy], gaps=True)[0] @ self.gap_slopes
        return predicted + self.y_mean

    def sensitivity(self, X: Array) -> Array:
        return np.asarray(np.linalg.norm(self.coefficients, axis=1))

    def columns(self, columns: slice) -> Linear:
        slopes = None if self.gap_slopes is None else self.gap_slopes[:, columns]
        return Linear(
            self.coefficients[:, columns], self.x_mean, self.y_mean[columns], self.gap_space, slopes
        )


class Solved(Linear):
    """An equation with all that its solver found on the way: scores, loadings and statistics."""

    solution: Solution


def in_data_units(coefficients: Array, training: Training) -> Array:
    """From a solver's coefficients (..., variable, column), which relate scaled X and Y."""
    return coefficients * (training.multipliers[:, None] * reciprocal(training.y_scale))


@dataclass(frozen=True)
class LinearMethod(Method):
    """`family` is the engine's path that predicts as `solve` does, if there is one."""

    solve: Callable[[Training, int], Solution]
    family: str | None
    _: KW_ONLY
    per_response: bool = False
    deflates_y: bool = False  # so there are no more components than responses

    needs_sums_only: ClassVar[bool] = True

    @property
    def solver(self) -> Solver:
        return Solver(self.solve, self.family, self.joint, self.per_response, self.has_components)

    def grid(self, size: Size) -> list[Params]:
        most = size.principal if self.family == "pcr" else None
        return super().grid(size)[: size.responses if self.deflates_y else most]

    def fit(self, training: Training, params: Params) -> Solved:
        with blas_threads():
            solution = self.solve(training, params.components or 1)
        space = slopes = None
        if self.takes_gaps and (factors := solution.factors):
            weights = factors.x_weights[: solution.found]
            space = replace(_space_of(training, solution), gap_weights=weights)
            slopes = factors.y_loadings[: solution.found] * reciprocal(training.y_scale)
        coefficients = in_data_units(solution.coefficients[-1], training)
        return Solved(coefficients, training.x.mean, training.y.mean, space, slopes, solution)

    def blend(self, training: Training, blend: Blend) -> Linear:
        """One equation, from one fit with the largest count."""
        counts = [params.components or 1 for params, _ in blend]
        fullest = self.fit(training, blend[np.argmax(counts)][0])
        shares = np.bincount(counts, [share for _, share in blend])[1:]
        coefficients = in_data_units(
            np.tensordot(shares, fullest.solution.coefficients, 1), training
        )
        if (slopes := fullest.gap_slopes) is not None:
            # A component counts in every model that has it.
            slopes = slopes * np.cumsum(shares[::-1])[::-1][: len(slopes), None]
        return Linear(coefficients, fullest.x_mean, fullest.y_mean, fullest.gap_space, slopes)

    def space(self, training: Training, regressor: Regressor) -> LatentSpace:
        assert isinstance(regressor, Solved)
        return regressor.gap_space or _space_of(training, regressor.solution)

    def held_out(self, batch: engine.Batch, grid: Sequence[Params], gaps: bool) -> Array:
        """Any settings with `log` come last, and are NaN for the columns that are not `logged`."""
        Y, folds = batch.y.raw, batch.folds
        places = [(params.components or 1) - 1 for params in grid]
        plain = sum(not params.log for params in grid)
        batch = replace(batch, components=max(places) + 1)
        if plain == len(grid):
            by_count = engine.held_out(batch, self.solver, gaps)
            return by_count if len(places) == len(by_count) else by_count[places]

        # The logarithms are further columns of one batch, so that X is gone through once.
        wanted = slice(None) if batch.logged is None or self.joint else batch.logged
        Z, first = to_log(Y[:, wanted]), Y.shape[1] if plain else 0
        found = np.full((len(grid), Y.shape[1], len(folds.evaluated.rows)), np.nan)
        if (both := np.hstack([Y[:, :first], Z])).size:
            by_count = engine.held_out(replace(batch, y=engine.Columns(both)), self.solver, gaps)
            tops = [Z[folds.weights_of(fold) > 0].max(axis=0) for fold in range(len(folds))]
            ceilings = np.repeat(np.transpose(tops), folds.evaluated.sizes, axis=1)
            found[:plain, :first] = by_count[places[:plain], :first]
            found[plain:, wanted] = from_log(by_count[places[plain:], first:], ceilings)
        return found


def _space_of(training: Training, solution: Solution) -> LatentSpace:
    """The model's own components or, for MLR, all the directions of Z."""
    found = solution.found
    if factors := solution.factors:
        squares = factors.x_scores[:found] ** 2 @ training.weights
        return LatentSpace.of(
            training, factors.x_rotations[:found], factors.x_loadings[:found], squares
        )
    rooted = training.rooted(training.Z)
    _, values, Vt = thin_svd(rooted, left=False)
    if numerical_rank(values, Vt, len(rooted)) >= found:
        return LatentSpace.of(training, Vt[:found], Vt[:found], values[:found] ** 2)
    # Principal components lose the small columns beside huge ones, which MLR itself does not.
    pinv = Pseudoinverse.of(training)
    return LatentSpace.of(training, pinv.inverse.T, pinv.basis.T @ rooted, np.ones(found))
