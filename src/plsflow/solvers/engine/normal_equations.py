"""PCR and MLR folds from the smaller of each fold's two Gram matrices, with guards."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from plsflow.solvers.arrays import EPS, Array, Index, row_blocks
from plsflow.solvers.centring import centre, rounding
from plsflow.solvers.engine.batch import Batch, accumulate
from plsflow.solvers.engine.fold_grams import FoldGrams
from plsflow.solvers.pls_gram import GUARD
from plsflow.solvers.symmetric import leading_eigenpairs, solver_for

_PROBES = 4
_MOST_REFINEMENTS = 5


@dataclass(frozen=True)
class System:
    """Predictions are y_mean + new @ pinv(gram) @ right. `magnitudes` bound gram's rounding.

    `scale` holds the column multipliers. The system is over the training `rows` if they are
    given, and otherwise over the variables whose scale is not 0.
    """

    gram: Array
    right: Array
    new: Array
    y_mean: Array
    magnitudes: Array
    scale: Array
    rows: Index | None = None


class Systems:
    """Solves each fold over variables if the folds are tall, and over samples if they are wide.

    The predictions are (component, column, evaluated row), or None if they cannot be trusted.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        samples, variables = batch.x.raw.shape
        tall = samples - batch.folds.left_out.sizes.mean() > variables
        self.grams = FoldGrams(batch) if tall else None
        self.kernel = None if tall or batch.scaled else batch.x.row_products
        # As a sum of squares whose rounding fails the guards wherever stored digits could fake
        # a direction.
        self.stored_noise = rounding(batch.x.shift, samples) ** 2 / (GUARD * EPS)
        self.y_sd = batch.y_sd

    def _of(self, fold: int) -> System:
        return self._over_variables(fold, self.grams) if self.grams else self._over_rows(fold)

    def _over_variables(self, fold: int, source: FoldGrams) -> System:
        batch, part = self.batch, np.array([fold])
        grams, cross, x, y = source.sums(part)
        multipliers = batch.multipliers(part, x)
        scale = ((x.squares > 0) * (1.0 if multipliers is None else multipliers))[0]
        gram, right = grams[0] - (x.count * x.mean).T * x.mean, cross[0].T
        new = batch.x.rows(batch.folds.evaluated[fold])
        new -= x.mean
        magnitudes = source.magnitudes + self.stored_noise
        if multipliers is not None:
            gram *= scale
            gram *= scale[:, None]
            new *= scale
            right, magnitudes = right * scale[:, None], magnitudes * scale**2
        if not (used := scale > 0).all():
            gram, right = gram[np.ix_(used, used)], right[used]
            new, magnitudes = new[:, used], magnitudes[used]
        return System(gram, right, new, y.mean[0] + batch.y.shift, magnitudes, scale)

    def _over_rows(self, fold: int) -> System:
        batch, evaluated = self.batch, self.batch.folds.evaluated[fold]
        weights = batch.folds.weights_of(fold)
        rows = np.flatnonzero(weights)
        weights, both = weights[rows], np.concatenate([rows, evaluated])
        if self.kernel is None:
            scale, kernel = self._scaled_kernel(fold, both)
            kernel = kernel[:, : len(rows)]
        else:
            scale, kernel = np.ones(batch.x.raw.shape[1]), self.kernel[both].take(rows, axis=1)
        magnitudes = np.diagonal(kernel) * weights + np.max(self.stored_noise * scale**2)
        # Centring spreads the rounding of a long row over all the others.
        magnitudes += magnitudes.mean()
        shares, roots = weights / weights.sum(), np.sqrt(weights)
        kernel -= shares @ kernel[: len(rows)]
        kernel -= (kernel @ shares)[:, None]
        if (weights != 1).any():
            kernel *= roots
            kernel[: len(rows)] *= roots[:, None]
        y = centre(batch.y.raw[rows], weights)
        gram, new = kernel[: len(rows)], kernel[len(rows) :]
        return System(gram, y.values * roots[:, None], new, y.mean, magnitudes, scale, rows)

    def _scaled_kernel(self, fold: int, rows: Index) -> tuple[Array, Array]:
        """The fold's multipliers, and Z Z' for these rows, from blocks of Z's columns."""
        batch, part = self.batch, np.array([fold])
        x = batch.x.moments_under(batch.folds, part, batch.folds.training_weights(part))
        multipliers = batch.multipliers(part, x)
        assert multipliers is not None
        scale = (multipliers * (x.squares > 0))[0]

        def product(columns: slice) -> Array:
            Z = batch.x.shifted[rows, columns]
            Z -= x.mean[:, columns]
            Z *= scale[columns]
            result: Array = Z @ Z.T
            return result

        return scale, reduce(np.add, map(product, row_blocks(len(scale), len(rows), 2_000_000)))

    def pcr(self, fold: int) -> Array | None:
        system, components = self._of(fold), self.batch.components
        if len(system.gram) <= components or not np.isfinite(system.magnitudes).all():
            return None
        values, vectors = leading_eigenpairs(system.gram, components + 1)
        rounded = EPS * max(values[0], system.magnitudes.max())
        gaps = -np.diff(values)
        if min(gaps.min(), values[-1]) <= 1e6 * rounded:
            return None
        scores, slopes = (system.new @ vectors).T, vectors.T @ system.right / values[:, None]
        # Rounding turns each direction towards the next, by more as their gap closes.
        reach, pull = np.abs(scores).max(axis=1), (np.abs(slopes) / self.y_sd).max(axis=1)
        mixing = np.maximum(reach[1:], reach[:-1]) * np.maximum(pull[1:], pull[:-1]) / gaps
        if rounded * max(mixing.max(), 1 / values[-2] / self.batch.leniency) > GUARD:
            return None
        terms = scores[None, None, :-1], slopes[None, None, :-1]
        return accumulate(*terms, system.y_mean[None])[:, :, 0]

    def mlr(self, fold: int) -> Array | None:
        system = self._of(fold)
        gram, lengths = system.gram, np.sqrt(system.magnitudes)
        if not gram.size or not lengths.all():
            return None
        if system.rows is not None:
            # Centred rows have one null direction, which no right-hand side touches.
            null = np.sqrt(self.batch.folds.weights[system.rows])
            gram += np.outer(null, null * system.magnitudes.mean() / (null @ null))
        if (solve := solver_for(gram)) is None:
            return None
        # Solving for random errors of rounding's size shows what real ones would do.
        solved = solve(np.hstack([_probes(len(gram)) * lengths[:, None], system.right]))
        sizes = np.linalg.norm(solved * lengths[:, None], axis=0)
        if not EPS * sizes[:_PROBES].max() < 1e-3:
            return None
        probed = system.new @ solved[:, :_PROBES]
        predictions: Array = system.new @ solved[:, _PROBES:]
        if 4 * EPS * np.abs(probed).max() * (sizes[_PROBES:] / self.y_sd).max() > GUARD:
            if (refined := self._refined(fold, system, solve, solved[:, _PROBES:])) is None:
                return None
            predictions = refined
        result: Array = (predictions + system.y_mean).T[None]
        return result

    def _refined(
        self, fold: int, system: System, solve: Callable[[Array], Array], step: Array
    ) -> Array | None:
        """Fit the residuals until nothing moves. They come from X, which has lost no digit."""
        X, Y, folds = self.batch.x.shifted, self.batch.y.shifted, self.batch.folds
        weights, scale, rows = folds.weights_of(fold), system.scale[:, None], system.rows
        shares, used = weights / weights.sum(), system.scale > 0
        coefficients = np.zeros((X.shape[1], Y.shape[1]))
        before: Array | float = np.inf
        for _ in range(_MOST_REFINEMENTS):
            if rows is None:
                coefficients[used] += step * scale[used]
            else:
                mixture = np.zeros(Y.shape)
                mixture[rows] = step * np.sqrt(weights[rows, None])
                mixture -= shares[:, None] * mixture.sum(axis=0)
                coefficients += X.T @ mixture * scale**2
            fitted = X @ coefficients
            fitted -= shares @ fitted
            predictions: Array = fitted[folds.evaluated[fold]]
            if np.max(np.abs(predictions - before) / self.y_sd) < GUARD:
                return predictions
            residuals, before = Y - shares @ Y - fitted, predictions
            if rows is None:
                step = solve((X.T @ (residuals * weights[:, None]) * scale)[used])
            else:
                step = solve(residuals[rows] * np.sqrt(weights[rows, None]))
        return None


@cache
def _probes(size: int) -> Array:
    return np.random.default_rng(0).standard_normal((size, _PROBES))
