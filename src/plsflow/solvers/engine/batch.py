"""The problem that the engine solves: many folds and many responses over one X."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask, reciprocal, row_blocks
from plsflow.solvers.centring import Rescale, centre, deviations, robust_centre, rounding
from plsflow.solvers.engine.folds import Folds
from plsflow.solvers.pls_gram import gram_matrix
from plsflow.solvers.svd import triangular_factor


@dataclass(frozen=True)
class Moments:
    """Weighted moments of shifted columns, as (fold, column)."""

    count: Array
    mean: Array
    squares: Array

    @property
    def sd(self) -> Array:
        return deviations(self.squares, self.count)


@dataclass(frozen=True)
class Products:
    """Some folds' centred X'X, as a function that multiplies by it, and their Y'X."""

    times: Callable[[Array], Array]
    cross: Array
    x: Moments
    y: Moments


@dataclass(frozen=True)
class Columns:
    """A matrix, and its rows moved to near the centre so that sums of squares keep their digits.

    `inherited` is the size of any values that it was computed from, whose rounding it carries.
    `blur` is a sum of squares whose rounding its products carry, in every direction.
    `uses` counts the batches that share it, and so the cost of its factors.
    """

    raw: Array
    inherited: float = 0
    blur: float = 0
    uses: int = 1

    @cached_property
    def shift(self) -> Array:
        return robust_centre(self.raw)

    @cached_property
    def shifted(self) -> Array:
        return self.raw - self.shift

    @cached_property
    def row_products(self) -> Array:
        """XX' of the shifted rows."""
        return gram_matrix(self.shifted.T)

    @cached_property
    def row_factor(self) -> Triangular:
        """Of wide X, a square matrix with the same XX'. QR loses no digits to squaring."""
        return Triangular(triangular_factor(self.shifted.T).T.copy(), np.abs(self.shift).max())

    def rows(self, index: Index) -> Array:
        """Shifted rows, without a shifted copy of the whole."""
        rows = self.raw.take(index, axis=0)
        rows -= self.shift
        return rows

    def moments_under(self, folds: Folds, part: Index, weights: Array) -> Moments:
        """From the folds' training weights (fold, sample)."""
        X = self.shifted
        sums = weights @ X
        blocks = row_blocks(X.shape[1], len(X), cells=max(200_000, 64 * len(X)))
        squares = np.hstack([weights @ np.square(X[:, block]) for block in blocks])
        count = weights.sum(axis=1, keepdims=True)
        return self.moments(folds, part, count, sums, squares, squares)

    def moments(
        self,
        folds: Folds,
        part: Index,
        count: Array,
        sums: Array,
        squares: Array,
        summed: Array | None,
    ) -> Moments:
        """From plain sums. `summed` is what they were taken from, to detect cancellation."""
        mean = sums / count
        squares = squares - sums * mean
        cancelled = squares < (-np.inf if summed is None else 1e-4 * summed)
        for place in np.flatnonzero(cancelled.any(axis=1)):
            columns = np.flatnonzero(cancelled[place])
            exact = centre(self.raw[:, columns], folds.weights_of(part[place]))
            mean[place, columns] = exact.mean - self.shift[columns]
            squares[place, columns] = exact.squares
        squares[squares <= rounding(self.shift, 1) ** 2 * count] = 0
        return Moments(count, mean, squares)


class Unshifted(Columns):
    """Columns near their centre already, with a pattern that a shift would spoil."""

    @cached_property
    def shift(self) -> Array:
        return np.zeros(self.raw.shape[1])

    @cached_property
    def shifted(self) -> Array:
        return self.raw


class Triangular(Unshifted):
    """A matrix with only zeros above its diagonal."""


@dataclass(frozen=True)
class Batch:
    """Y's columns are targets of `joint` responses each. Every fold gets a model per target.

    `kept` (fold, variable) selects variables. `scores` are X's principal scores, if known.
    `leniency` multiplies the error that guards allow. Models of a logarithm are wanted for the
    `logged` columns of Y only.
    """

    x: Columns
    y: Columns
    folds: Folds
    components: int
    rescale: Rescale | None = None
    kept: Array | None = None
    joint: int = 1
    scale_y: bool = False
    scores: Array | None = None
    leniency: float = 1
    logged: Mask | None = None

    @property
    def scaled(self) -> bool:
        return self.rescale is not None or self.kept is not None

    @property
    def on_scores(self) -> bool:
        """Whether known scores can stand in for X. No rotation survives a change of scale."""
        return self.scores is not None and not self.scaled

    @property
    def targets(self) -> int:
        return int(self.y.raw.shape[1]) // self.joint

    def multipliers(self, part: Index, moments: Moments) -> Array | None:
        """As (fold, variable), or None if the columns stay as they are."""
        if not self.scaled:
            return None
        multipliers = self.rescale(moments.sd) if self.rescale else np.ones_like(moments.squares)
        return multipliers if self.kept is None else multipliers * self.kept[part]

    def rescale_of(self, fold: int) -> Rescale | None:
        """With the fold's selection of variables."""
        if self.kept is None:
            return self.rescale
        kept, rescale = self.kept[fold], self.rescale or np.ones_like
        return lambda sd: rescale(sd) * kept

    def y_scale(self, moments: Moments) -> Array | None:
        """As (fold, target, response). Scaling matters only among joint responses."""
        if not self.scale_y or self.joint == 1:
            return None
        return reciprocal(moments.sd).reshape(-1, self.targets, self.joint)

    def for_targets(self, targets: slice) -> Batch:
        columns = slice(targets.start * self.joint, targets.stop * self.joint)
        return replace(self, y=Columns(self.y.raw[:, columns]))

    @cached_property
    def y_sd(self) -> Array:
        """The unit in which guards judge errors."""
        sd = centre(self.y.raw, self.folds.weights).sd
        return np.where(sd > 0, sd, 1) * self.leniency


def accumulate(scores: Array, y_loadings: Array, y_mean: Array) -> Array:
    """Predictions (component, column, fold, row) for each count of components.

    Scores are (fold, target, component, row), loadings (fold, target, component, response) and
    the means (fold, column).
    """
    terms = np.multiply(
        scores.transpose(2, 1, 0, 3)[:, :, None],
        y_loadings.transpose(2, 1, 3, 0)[..., None],
        order="C",
    )
    predictions: Array = terms.reshape(len(terms), -1, *terms.shape[-2:])
    predictions[0] += y_mean.T[..., None]
    for a in range(1, len(predictions)):
        predictions[a] += predictions[a - 1]
    return predictions


def store(out: Array, folds: Folds, part: Index, predictions: Array) -> None:
    """Put padded predictions (component, column, fold, row) at their places in `out`."""
    starts, sizes = folds.evaluated.starts[part].tolist(), folds.evaluated.sizes[part].tolist()
    for place, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        out[..., start : start + size] = predictions[:, :, place, :size]
