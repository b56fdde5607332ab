"""Trials on tall data, solved from the part of X'X that each subset of variables picks."""

from typing import NamedTuple

import numpy as np

from plsflow.preprocessing.selection.trials import Trials, packed
from plsflow.solvers.arrays import EPS, Array, Mask, reciprocal
from plsflow.solvers.pls_gram import gram_pls


class TrialGrams(NamedTuple):
    """Arrays over (fold, set, variable, ...), each centred on its set's training rows.

    `gram` is X'X, `cross` is X'y, and `held_out` has the rows left out.
    `rounding` is what the rounding of X'X adds to a column's sum of squares.
    """

    gram: Array
    cross: Array
    held_out: Array
    rounding: Array

    @classmethod
    def of(cls, trials: Trials) -> TrialGrams:
        weights, rows = trials.held_out_weights, trials.columns.T[trials.held_out]
        counts = weights.sum(axis=-1, keepdims=True)
        rows -= (np.vecmat(weights, rows).sum(axis=1) / counts.sum(axis=1))[:, None, None]
        sums, rooted = _of_others(np.vecmat(weights, rows)), rows * np.sqrt(weights)[..., None]
        products, mean = rooted.mT @ rooted, sums / _of_others(counts)
        y, y_mean = (y - trials.y_mean[:, :1] for y in (trials.y[trials.held_out], trials.y_mean))
        cross = _of_others(np.vecmat(y * weights, rows)) - y_mean * sums
        squares = np.diagonal(products, axis1=-2, axis2=-1).sum(axis=1, keepdims=True)
        rounding = EPS * squares + (trials.noise * reciprocal(trials.multipliers)) ** 2
        gram = _of_others(products) - sums[..., None] * mean[..., None, :]
        return cls(gram, cross, (rows - mean[:, :, None]).mT.copy(), rounding)

    def part(self, folds: Mask) -> TrialGrams:
        return self if folds.all() else TrialGrams(*(array[folds] for array in self))

    def press(self, trials: Trials, subsets: Mask) -> tuple[Array, Array]:
        """The PRESS (fold, subset), and its relative error from rounding."""
        places, real = (array[:, :, None] for array in packed(subsets))
        folds, _, sets, _ = np.ogrid[: len(places), :1, : self.cross.shape[1], :1]
        picked, width = (folds, sets, places), places.shape[-1]
        starts = np.ravel_multi_index(picked, self.cross.shape) * self.cross.shape[-1]
        gram = self.gram.take(starts[..., None] + places[..., None, :]).reshape(-1, width, width)
        model = gram_pls(
            lambda directions: directions @ gram,
            self.cross[picked].reshape(-1, 1, 1, width),
            min(trials.counts[-1], width),
            np.square(trials.multipliers[picked] * real).reshape(-1, width),
        )
        rotations = model.rotations.reshape(*starts.shape[:3], -1, width)
        loadings = model.y_loadings.reshape(rotations.shape[:4])
        errors = trials.errors(rotations @ self.held_out[picked], loadings)
        # What the scores still explain of the residual shows how far from orthogonal they are.
        leftover = np.abs(model.leftover).reshape(len(errors), -1) / trials.y_length()[:, None]
        loss = np.matvec(rotations**2, self.rounding[picked]) + leftover.reshape(loadings.shape)
        return errors.min(axis=-1), loss.max(axis=(2, 3))


def _of_others(sums: Array) -> Array:
    """From sums (fold, set, ...) over the left-out rows to those over the training rows.

    The rows that a fold's sets leave out make up the fold.
    """
    others: Array = sums.sum(axis=1, keepdims=True) - sums
    return others
