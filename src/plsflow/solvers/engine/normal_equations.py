"""PCR and MLR folds from the smaller of each fold's two Gram matrices, with guards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import EPS, Array, reciprocal
from plsflow.solvers.centring import centre, rounding
from plsflow.solvers.engine.batch import Batch, accumulate
from plsflow.solvers.engine.scatter import Scatter
from plsflow.solvers.pls_gram import GUARD


@dataclass(frozen=True)
class System:
    """Predictions are y_mean + new @ pinv(gram) @ right. `magnitudes` bound gram's rounding.

    `null` is a direction known to be in gram's null space.
    """

    gram: Array
    right: Array
    new: Array
    y_mean: Array
    magnitudes: Array
    null: Array | None = None


class Systems:
    """Makes each fold's system, over variables if the folds are tall and over samples if wide."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        samples, variables = batch.x.raw.shape
        rows = samples - batch.folds.left_out.sizes.mean()
        self.scatter = Scatter(batch) if rows > variables else None
        self.kernel = None
        if self.scatter is None and not batch.scaled:
            self.kernel = batch.x.shifted @ batch.x.shifted.T

    @cached_property
    def _stored_noise(self) -> Array:
        """As a sum of squares whose rounding would fail the guards just as the stored digits do."""
        return rounding(self.batch.x.shift, len(self.batch.x.raw)) ** 2 / (GUARD * EPS)

    def of(self, fold: int) -> System:
        return (
            self._over_variables(fold, self.scatter) if self.scatter else self._over_samples(fold)
        )

    def _over_variables(self, fold: int, scatter: Scatter) -> System:
        batch, part = self.batch, np.array([fold])
        sums = scatter.of(part)
        multipliers = batch.multipliers(part, sums.x)
        used = (sums.x.squares * (1 if multipliers is None else multipliers))[0] > 0
        gram, right = sums.gram()[0], sums.cross[0].T
        new = batch.x.rows(batch.folds.evaluated[fold]) - sums.x.mean
        magnitudes = scatter.magnitudes + self._stored_noise
        if multipliers is not None:
            scale = multipliers[0]
            gram, right = gram * scale * scale[:, None], right * scale[:, None]
            new, magnitudes = new * scale, magnitudes * scale**2
        if not used.all():
            gram, right = gram[np.ix_(used, used)], right[used]
            new, magnitudes = new[:, used], magnitudes[used]
        return System(gram, right, new, sums.y.mean[0] + batch.y.shift, magnitudes)

    def _over_samples(self, fold: int) -> System:
        batch, evaluated = self.batch, self.batch.folds.evaluated[fold]
        weights = batch.folds.weights_of(fold)
        rows = np.flatnonzero(weights)
        weights, both = weights[rows], np.concatenate([rows, evaluated])
        noise = self._stored_noise
        if self.kernel is None:
            x = centre(batch.x.raw[both], np.concatenate([weights, np.zeros(len(evaluated))]))
            scale = (x.squares > 0) * (batch.rescale(x.sd) if batch.rescale else 1.0)
            scale = scale if batch.kept is None else scale * batch.kept[fold]
            Z = np.multiply(x.values, scale, out=x.values)
            kernel, noise = (Z @ Z.T)[:, : len(rows)], noise * scale**2
        else:
            kernel = self.kernel[both].take(rows, axis=1)
        magnitudes = np.diagonal(kernel) * weights + noise.max()
        # Centring spreads the rounding of a long row over all the others.
        magnitudes += magnitudes.mean()
        shares, roots = weights / weights.sum(), np.sqrt(weights)
        kernel = kernel - shares @ kernel[: len(rows)]
        kernel -= (kernel @ shares)[:, None]
        kernel *= roots
        y = centre(batch.y.raw[rows], weights)
        gram, new = kernel[: len(rows)] * roots[:, None], kernel[len(rows) :]
        return System(gram, y.values * roots[:, None], new, y.mean, magnitudes, np.sqrt(shares))


def pcr(system: System, components: int, y_sd: Array) -> Array | None:
    """Predictions (component, column, row), or None if they cannot be trusted."""
    size = len(system.gram)
    if size <= components:
        return None
    if size > 250:
        from scipy.linalg import eigh  # slow to import, and quicker only for large matrices

        wanted = (size - components - 1, size - 1)
        values, vectors = eigh(system.gram, subset_by_index=wanted, check_finite=False)
    else:
        values, vectors = np.linalg.eigh(system.gram)
    values, vectors = values[::-1][: components + 1], vectors[:, ::-1][:, : components + 1].copy()
    rounded = EPS * max(values[0], system.magnitudes.max())
    gaps = -np.diff(values)
    if min(gaps.min(), values[-1]) < 1e6 * rounded:
        return None
    scores, slopes = (system.new @ vectors).T, vectors.T @ system.right / values[:, None]
    # Rounding turns each direction towards the next, by an angle that grows as their gap closes.
    reach, pull = np.abs(scores).max(axis=1), (np.abs(slopes) / y_sd).max(axis=1)
    mixing = np.maximum(reach[1:], reach[:-1]) * np.maximum(pull[1:], pull[:-1]) / gaps
    if rounded * max(mixing.max(), 1 / values[-2]) > GUARD:
        return None
    return accumulate(scores[None, None, :-1], slopes[None, None, :-1], system.y_mean[None])[
        :, :, 0
    ]


def mlr(system: System, y_sd: Array) -> Array | None:
    """Predictions (1, column, row), or None if they cannot be trusted."""
    gram, lengths = system.gram, np.sqrt(system.magnitudes)
    if not gram.size or not lengths.all():
        return None
    if system.null is not None:
        gram = gram + np.outer(system.null, system.null * system.magnitudes.mean())
    # Solving for random errors of rounding's size shows what real ones would do.
    probes = np.random.default_rng(0).standard_normal((len(gram), 4))
    probes *= lengths[:, None] * reciprocal(np.linalg.norm(probes, axis=0)) * np.sqrt(len(gram))
    try:
        solved = np.linalg.solve(gram, np.hstack([probes, system.right]))
    except np.linalg.LinAlgError:
        return None
    sizes = np.linalg.norm(solved * lengths[:, None], axis=0)
    predictions = system.new @ solved
    error = 4 * EPS * np.abs(predictions[:, :4]).max() * (sizes[4:] / y_sd).max()
    if not (EPS * sizes[:4].max() < 1e-4 and error < GUARD):
        return None
    result: Array = (predictions[:, 4:] + system.y_mean).T[None]
    return result
