"""Trial PLS models on subsets of the variables, for many folds and their inner folds at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plsflow.solvers import importance
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.solvers.engine import Batch, Folds, RowSets, stable_path
from plsflow.solvers.pls_stable import Components, Views, stable_pls

# Errors this close are equal. Rounding differs from batch to batch, so it must decide nothing.
_TIE = 1e-7
_PERFECT_FIT = 1e-12
_BY_SET = ("weights", "held_out", "held_out_weights", "y_mean", "multipliers", "lengths", "noise")


def first_lowest(errors: Array) -> Index:
    """Along the last axis, the first place whose error is the lowest but for rounding."""
    places: Index = np.argmax(errors <= errors.min(axis=-1, keepdims=True) * (1 + _TIE), axis=-1)
    return places


def packed(masks: Mask) -> tuple[Index, Mask]:
    """Each mask's places, padded to the same number, and which of them are real."""
    places = np.argsort(~masks, axis=-1, kind="stable")[..., : masks.sum(axis=-1).max()]
    return places, np.take_along_axis(masks, places, axis=-1)


@dataclass(frozen=True)
class _SubsetViews(Views):
    """Equally many problems in a row share each of `subsets` (subset, column, sample)."""

    subsets: Array

    def times(self, directions: Array) -> Array:
        assert self.multipliers is not None
        scaled = directions[:, 0] * self.multipliers
        product = scaled.reshape(len(self.subsets), -1, scaled.shape[-1]) @ self.subsets
        scores: Array = product.reshape(len(directions), 1, -1)
        return scores

    def transposed_times(self, weighted: Array) -> Array:
        assert self.multipliers is not None
        product = weighted.reshape(len(self.subsets), -1, weighted.shape[-1]) @ self.subsets.mT
        cross: Array = (product.reshape(len(weighted), -1) * self.multipliers)[:, None, None]
        return cross


@dataclass(frozen=True)
class Trials:
    """Some folds, each with several sets: first its training rows, then those of its inner folds.

    `columns` is X transposed, `counts` are the counts of components to choose from, and `offered`
    (fold, variable) is what earlier steps have kept. The other arrays are (fold, set, ...).
    `held_out` lists the rows that a set leaves out, padded with rows of weight 0.
    """

    columns: Array
    y: Array
    counts: range
    offered: Mask
    weights: Array
    held_out: Index
    held_out_weights: Array
    y_mean: Array
    multipliers: Array
    lengths: Array
    noise: Array

    @classmethod
    def of(cls, batch: Batch, folds: Index, inner: Index, counts: range) -> Trials:
        """`inner` (fold, sample) numbers the inner folds, which are as many in every fold."""
        outer = batch.folds.training_weights(folds)[:, None]
        testing = outer * (inner[:, None] == np.arange(-1, inner.max() + 1)[:, None])
        shape = (*testing.shape[:2], -1)
        left_out = RowSets.of([*map(np.flatnonzero, np.vstack([*(outer == testing)]))])
        offered = np.ones((len(folds), batch.x.raw.shape[1]), dtype=bool)
        if batch.kept is not None:
            offered = batch.kept[folds] > 0
        sets = Folds(batch.folds.weights, left_out, left_out)
        views, y = stable_path.views_of(replace(batch, folds=sets, kept=None), np.arange(len(sets)))
        y_mean = y.mean + batch.y.shift
        scale = np.ones_like(views.lengths) if views.multipliers is None else views.multipliers
        multipliers, lengths, noise, y_mean = (
            array.reshape(shape) for array in (scale, views.lengths, views.noise, y_mean)
        )
        held_out = packed(testing > 0)[0]
        return cls(
            columns=views.X.T,
            y=batch.y.raw[:, 0],
            counts=counts,
            offered=offered,
            weights=outer - testing,
            held_out=held_out,
            held_out_weights=np.take_along_axis(testing, held_out, axis=-1),
            y_mean=y_mean,
            multipliers=multipliers * (lengths > 0),
            lengths=lengths,
            noise=noise,
        )

    def part(self, folds: Mask | slice = slice(None), sets: slice = slice(None)) -> Trials:
        arrays = {name: getattr(self, name)[folds, sets] for name in _BY_SET}
        return replace(self, offered=self.offered[folds], **arrays)

    def y_length(self) -> Array:
        """For each fold, the root of the PRESS of predicting the mean."""
        squares = self.held_out_weights * (self.y[self.held_out] - self.y_mean) ** 2
        length: Array = np.sqrt(squares.sum(axis=(1, 2)))
        return length

    def errors(self, scores: Array, y_loadings: Array) -> Array:
        """The PRESS (fold, subset, component), which is infinite for counts not on offer.

        `y_loadings` is (fold, subset, set, component), and `scores` has the held-out rows too.
        """
        y, weights = self.y[self.held_out] - self.y_mean, self.held_out_weights
        squares = np.tri(y_loadings.shape[-1]) * y_loadings[..., None, :] @ scores
        squares -= y[:, None, :, None]
        squares *= squares
        errors: Array = np.matvec(squares, weights[:, None]).sum(axis=2)
        errors += _PERFECT_FIT * self.y_length()[:, None, None] ** 2
        errors[..., : min(self.counts[0], errors.shape[-1]) - 1] = np.inf
        return errors

    def fit(self, kept: Mask | None = None) -> Fits:
        """A model for each subset in `kept` (fold, subset, set or 1, variable), on each set."""
        kept = self.offered[:, None, None] if kept is None else kept
        needed = np.asarray(kept.any(axis=2))
        width = int(needed.sum(axis=-1).max())
        if 2 * width > len(self.columns):
            # Copies of most of X would cost more than multiplying by zeros.
            width, subsets = len(self.columns), self.columns[None]
            places: Index = np.broadcast_to(np.arange(width), needed.shape)[:, :, None]
        else:
            places = packed(needed)[0][:, :, None]
            subsets = self.columns[places.reshape(-1, width)]
        shape = (*kept.shape[:2], self.weights.shape[1])
        inside = np.take_along_axis(kept, places, axis=-1)

        def by_row(array: Array) -> Array:
            return np.repeat(array, shape[1], axis=0).reshape(-1, array.shape[-1])

        def by_column(array: Array) -> Array:
            own = np.take_along_axis(array[:, None], places, axis=-1) * inside
            return np.reshape(own, (-1, width))

        multipliers, lengths, noise = map(by_column, (self.multipliers, self.lengths, self.noise))
        views = _SubsetViews(
            subsets[0].T, by_row(self.weights), multipliers, lengths, noise, subsets=subsets
        )
        most = min(self.counts[-1], width, self.weights.shape[-1])
        Y = by_row(self.y - self.y_mean)[:, None, None]
        return Fits(self, places, views, stable_pls(views, Y, most))


@dataclass(frozen=True)
class Fits:
    """The models of `Trials.fit`. A subset's sets share the count of components that suits it.

    Results are (fold, subset, set, variable) unless they say otherwise.
    """

    trials: Trials
    places: Index
    views: Views
    parts: Components

    def _unfolded(self, array: Array) -> Array:
        shape = (*self.places.shape[:2], self.trials.weights.shape[1])
        return array.reshape(*shape, *array.shape[1:])

    def _widened(self, values: Array) -> Array:
        """From (problem, column of its subset) to all variables, with 0 for the others."""
        values = self._unfolded(values)
        whole = np.zeros((*values.shape[:-1], len(self.trials.columns)))
        np.put_along_axis(whole, self.places, values, axis=-1)
        return whole

    @cached_property
    def _errors(self) -> Array:
        rows = self.trials.held_out[:, None, :, None]
        scores = np.take_along_axis(self._unfolded(self.parts.scores[:, 0]), rows, axis=-1)
        return self.trials.errors(scores, self._unfolded(self.parts.y_loadings[:, 0, :, 0]))

    @property
    def press(self) -> Array:
        """As (fold, subset)."""
        lowest: Array = self._errors.min(axis=-1)
        return lowest

    @cached_property
    def _y_loadings(self) -> Array:
        """As (problem, component), and 0 past the chosen count."""
        last = np.repeat(first_lowest(self._errors).ravel(), self.trials.weights.shape[1])
        loadings = self.parts.y_loadings[:, 0, :, 0]
        return np.where(np.arange(loadings.shape[1]) <= last[:, None], loadings, 0)

    def coefficients(self) -> Array:
        """For the scaled variables."""
        return self._widened(np.vecmat(self._y_loadings, self.parts.rotations()[:, 0]))

    def vip(self) -> Array:
        unit = self._widened(importance.vip(self.parts.weights[:, 0], self._y_loadings**2, 1))
        scaled: Array = unit * np.sqrt(self.trials.offered.sum(axis=-1))[:, None, None, None]
        return scaled

    def selectivity_ratio(self) -> Array:
        fitted = np.vecmat(self._y_loadings, self.parts.scores[:, 0])
        weighted = fitted * self.views.weights
        covariances = self.views.transposed_times(weighted[:, None, None])[:, 0, 0]
        squares = np.vecdot(weighted, fitted)[:, None]
        return self._widened(
            importance.selectivity_ratio(covariances, squares, self.views.lengths**2)
        )
