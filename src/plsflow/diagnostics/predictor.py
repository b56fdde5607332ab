"""One model at one count of components, as plain arrays that measure new rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plsflow.models import classes
from plsflow.models.solving import Data, Fitted, Plan, response_sets, solve
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Mask, reciprocal, row_blocks
from plsflow.solvers.centring import Training, deviations
from plsflow.solvers.methods import METHODS
from plsflow.solvers.mlr import Pseudoinverse
from plsflow.solvers.nipals import scores_with_gaps
from plsflow.solvers.svd import numerical_rank, thin_svd
from plsflow.solvers.threads import in_parallel

_GAP_MEND = 'Fill it in, or calibrate with "impute" or "interpolate" in the recipe.'
# Residuals this much smaller than a typical row are rounding.
_ROUNDING = 1e-18


@dataclass(frozen=True)
class Measures:
    """Predictions (sample, column), Hotelling's T2, and the squared residual Q."""

    predicted: Array
    t2: Array
    q: Array
    scores: Array


@dataclass(frozen=True)
class Predictor:
    """With z = (x - x_mean) * x_multipliers, the scores are projection @ z.

    `chain` holds the steps still to apply. NIPALS's `gap_weights` and `gap_slopes` serve rows with
    missing cells, and `centroids` a class response.
    """

    chain: Chain
    states: list[Array]
    x_mean: Array
    x_multipliers: Array
    y_mean: Array
    coefficients: Array
    projection: Array
    reconstruction: Array
    score_sd: Array
    q_floor: Array
    gap_weights: Array | None = None
    gap_slopes: Array | None = None
    centroids: Array | None = None

    @cached_property
    def _matrices(self) -> tuple[Array, Array]:
        """One product with centred rows gives scores and predictions."""
        forward = np.hstack([(self.projection * self.x_multipliers).T, self.coefficients])
        return np.ascontiguousarray(forward), np.ascontiguousarray(self.reconstruction)

    def residuals(self, table: Table) -> tuple[Array, Array, Array]:
        """Predictions, scores, and what the scores leave of z, for rows after the chain."""
        forward, reconstruction = self._matrices
        count = len(reconstruction)
        if table.gaps and self.gap_weights is None:
            table.refuse_gaps(_GAP_MEND)
        Z = table.values - self.x_mean
        both = Z @ forward
        scores, predicted = both[:, :count], both[:, count:]
        if (self.x_multipliers != 1).any():
            Z *= self.x_multipliers
        if table.gaps and self.gap_weights is not None and self.gap_slopes is not None:
            gappy = np.isnan(Z).any(axis=1)
            scores[gappy] = scores_with_gaps(Z[gappy], self.gap_weights, reconstruction)
            predicted[gappy] = scores[gappy] @ self.gap_slopes
        Z -= scores @ reconstruction
        return predicted + self.y_mean, scores, Z

    def measure(self, table: Table, head: Chain | None = None) -> Measures:
        """`head` holds any row steps that the table has not been through yet."""
        samples = len(table.values)
        predicted, (t2, q) = np.empty((samples, len(self.y_mean))), np.empty((2, samples))
        scores = np.empty((samples, len(self.score_sd)))

        def block(rows: slice) -> None:
            own = table.rows(rows)
            own = self.chain.apply(head.apply(own) if head else own, self.states)
            predicted[rows], scores[rows], E = self.residuals(own)
            t2[rows] = np.square(scores[rows]) @ self.score_sd**-2.0
            q[rows] = _squares_with_gaps(E) if own.gaps else np.vecdot(E, E)

        width = len(table.axis)
        blocks = list(row_blocks(samples, width, cells=max(100_000, 16 * width)))
        if len(blocks) > 8:
            in_parallel(block, blocks)
        else:
            for rows in blocks:
                block(rows)
        q[q <= self.q_floor] = 0
        return Measures(predicted, t2, q, scores)

    def outcome(self, predicted: Array) -> Array:
        """The predictions themselves, or class codes, as (sample, response)."""
        if self.centroids is None:
            return predicted
        return classes.nearest(predicted, self.centroids)[:, None] * 1.0

    def for_columns(self, columns: slice) -> "Predictor":
        slopes = None if self.gap_slopes is None else self.gap_slopes[:, columns]
        coefficients, y_mean = self.coefficients[:, columns], self.y_mean[columns]
        return replace(self, coefficients=coefficients, y_mean=y_mean, gap_slopes=slopes)


@dataclass(frozen=True)
class Target:
    """The model of some `columns` of Y: one response, or a class response's indicators.

    With `count` 0 it predicts the mean, and the plan's components only describe X.
    """

    plan: Plan
    columns: slice
    count: int

    def fit(self, data: Data) -> tuple[Fitted, slice]:
        """The fit, and the place of the columns among its responses."""
        sets = response_sets(self.plan, data.responses)
        covering = [s for s in sets if s.stop > self.columns.start and s.start < self.columns.stop]
        first, last = covering[0].start, covering[-1].stop
        own = replace(data, responses=data.responses.columns(slice(first, last)))
        return solve(self.plan, own), slice(self.columns.start - first, self.columns.stop - first)

    def reference(self, Y: Array) -> Array:
        """The last column's values, with NaN in the rows that the model cannot train on."""
        method = METHODS[self.plan.method]
        needed = slice(None) if method.joint and not method.takes_gaps else self.columns
        return np.where(np.isnan(Y[:, needed]).any(axis=1), np.nan, Y[:, self.columns.stop - 1])

    def fit_rows(self, data: Data) -> Mask:
        """The rows that shape the model."""
        rows: Mask = (data.weights > 0) & ~np.isnan(self.reference(data.responses.values))
        return rows

    def coefficients(self, data: Data) -> Array:
        fitted, columns = self.fit(data)
        return fitted.equation()[0][-1, :, columns] * (self.count > 0)

    def predictor(self, data: Data, fit: tuple[Fitted, slice] | None = None) -> Predictor:
        fitted, columns = fit or self.fit(data)
        training, factors = fitted.training, fitted.solution.factors
        if factors:
            found = min(fitted.solution.found, self.plan.components)
            projection, reconstruction = factors.x_rotations[:found], factors.x_loadings[:found]
            squares: Array = factors.x_scores[:found] ** 2 @ training.weights
        else:
            found = fitted.solution.found
            projection, reconstruction, squares = _whole_space(training, found)
        total = training.weights.sum()
        predictor = Predictor(
            self.plan.chain.tail,
            fitted.states,
            training.x.mean,
            training.multipliers,
            training.y.mean,
            fitted.equation()[0][-1] * (self.count > 0),
            projection,
            reconstruction,
            deviations(squares, total),
            np.array((_ROUNDING * training.lengths**2 + 1e4 * training.noise**2).sum() / total),
        )
        if factors and self.plan.method == "nipals":
            slopes = factors.y_loadings[:found] * reciprocal(training.y_scale) * (self.count > 0)
            predictor = replace(predictor, gap_weights=factors.x_weights[:found], gap_slopes=slopes)
        predictor = predictor.for_columns(columns)
        if not data.responses.classes:
            return predictor
        fitted_values = predictor.measure(data.table).predicted
        centres = classes.centroids(fitted_values, data.responses.values, training.weights)
        return replace(predictor, centroids=centres)


def _squares_with_gaps(E: Array) -> Array:
    """Each row's sum of squares, as if its missing cells were like its others."""
    present = np.maximum(np.count_nonzero(~np.isnan(E), axis=1), 1)
    squares: Array = np.nansum(E * E, axis=1) * E.shape[1] / present
    return squares


def _whole_space(training: Training, rank: int) -> tuple[Array, Array, Array]:
    """For MLR: the projection, reconstruction and scores' squares of all of Z's directions."""
    rooted = training.rooted(training.Z)
    _, values, Vt = thin_svd(rooted, left=False)
    if numerical_rank(values, Vt, len(rooted)) >= rank:
        return Vt[:rank], Vt[:rank], values[:rank] ** 2
    # Principal components lose the small columns beside huge ones, which MLR itself does not.
    pinv = Pseudoinverse.of(training)
    return pinv.inverse.T, pinv.basis.T @ rooted, np.ones(rank)
