"""Trials that each add one run of variables to those kept, solved from shared cross-products."""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.preprocessing.selection.trials import Trials, packed
from plsflow.solvers.arrays import EPS, Array, Index, Mask
from plsflow.solvers.pls_gram import GUARD, gram_pls

_MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class RunProducts:
    """Arrays over (fold, set, run, ...), whose last axis is a run's variables, padded with zeros.

    The rows that the sets leave out make up the fold, so a set's sums are all theirs less its own.
    `rows` are centred for the fold, and `mean` is what is left for a set to subtract. `own` is each
    run's X'X, and `linked` its products with the runs in `chosen` (fold, round).
    """

    rows: Array
    mean: Array
    scale: Array
    rounding: Array
    cross: Array
    own: Array
    linked: Array
    chosen: Index

    @staticmethod
    def suit(trials: Trials, variables: int) -> bool:
        """Whether trials on this many variables are quicker from products than from the rows."""
        cells = trials.multipliers.size * variables
        return variables <= 3 * len(trials.y) and cells <= _MOST_CELLS

    @classmethod
    def of(cls, trials: Trials, runs: Mask) -> "RunProducts":
        """`runs` is (run, variable)."""
        places, real = packed(runs)
        judged, weights = trials.judged, trials.judged_weights
        offered = trials.offered[:, None, places] & real
        scale, noise = (own[..., places] * offered for own in (trials.multipliers, trials.noise))
        rows = trials.columns.T.take(places, axis=1)[judged].swapaxes(2, 3)
        counts, weights = weights.sum(axis=-1)[..., None, None], weights[:, :, None]
        sums = np.vecmat(weights, rows)
        centre = sums.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
        rows = np.subtract(rows, centre[..., None, :], order="C")
        count = _of_others(counts)
        mean = _of_others(sums - counts * centre) / count
        y, y_mean = (own - trials.y_mean[:, :1] for own in (trials.y[judged], trials.y_mean))
        cross = _of_others(np.vecmat(y[:, :, None] * weights, rows))
        cross = (cross - y_mean[..., None] * count * mean) * scale
        squares = np.einsum("fsri,fsrij,fsrij->frj", weights, rows, rows)[:, None]
        own = _products(trials, (rows, mean, scale), (rows, mean, scale))
        rounding, none = EPS * squares * scale**2 + noise**2, np.zeros((len(rows), 0), np.intp)
        return cls(rows, mean, scale, rounding, cross, own, own[..., :0, :], none)

    def part(self, folds: Mask) -> "RunProducts":
        if folds.all():
            return self
        return RunProducts(**{name: array[folds] for name, array in vars(self).items()})

    def adding(self, trials: Trials, run: Index) -> "RunProducts":
        """With one more run chosen in each fold."""
        every = (self.rows, self.mean, self.scale)
        rows, mean, scale = (own[np.arange(len(run)), :, run][:, :, None] for own in every)
        links = _products(trials, (rows, mean, scale), every)
        linked = np.concatenate([self.linked, links], axis=3)
        return replace(self, linked=linked, chosen=np.column_stack([self.chosen, run]))

    def _kept(self, array: Array) -> Array:
        """The chosen runs side by side on the last axis, as (fold, set, ..., variable)."""
        runs = np.moveaxis(array[np.arange(len(array))[:, None], :, self.chosen], 1, -2)
        return runs.reshape(*runs.shape[:-2], self.linked.shape[3])

    def errors(self, trials: Trials) -> Array:
        """PRESS (fold, run). NaN where too few digits are left, or a trial's components run out."""
        shape, split = self.cross.shape[:3], self.linked.shape[3]
        among_kept = self._kept(self.linked)

        def joined(array: Array) -> Array:
            kept = np.broadcast_to(self._kept(array)[:, :, None], (*shape, split))
            return np.concatenate([kept, array], axis=-1)

        def gram_times(directions: Array) -> Array:
            both = directions.reshape(*shape, -1)
            old, new = both[..., :split], both[..., split:]
            products = (
                old @ among_kept + np.matvec(self.linked, new),
                np.vecmat(old, self.linked) + np.matvec(self.own, new),
            )
            return np.concatenate(products, axis=-1).reshape(directions.shape)

        cross = joined(self.cross)
        most = min(trials.counts[-1], cross.shape[-1])
        model = gram_pls(gram_times, cross.reshape(-1, shape[2], 1, cross.shape[-1]), most)
        rotations = model.rotations.reshape(*shape, most, -1)
        with np.errstate(all="ignore"):
            loss = np.matvec(rotations**2, joined(self.rounding)).max(axis=(1, 3))
            slopes = np.tri(most) * model.y_loadings.reshape(*shape, 1, most) @ rotations
            slopes *= joined(self.scale)[..., None, :]
            predicted = slopes[..., split:] @ self.rows.mT
            old = slopes[..., :split].reshape(*shape[:2], shape[2] * most, split)
            predicted += (old @ self._kept(self.rows).mT).reshape(predicted.shape)
            predicted -= np.matvec(slopes, joined(self.mean))[..., None]
            errors = trials.errors(predicted.swapaxes(1, 2)).min(axis=-1)
        return np.where(loss < GUARD, errors, np.nan)


def _of_others(sums: Array) -> Array:
    """From sums (fold, set, ...) over the left-out rows to those over the training rows."""
    others: Array = sums.sum(axis=1, keepdims=True) - sums
    return others


def _products(trials: Trials, left: tuple[Array, ...], right: tuple[Array, ...]) -> Array:
    """Each set's centred and scaled X'X between two sets of runs, each as (rows, mean, scale)."""
    (left_rows, left_mean, left_scale), (rows, mean, scale) = left, right
    weights, count = trials.judged_weights[:, :, None, None], trials.weights.sum(axis=-1)
    products = _of_others((left_rows.mT * weights) @ rows)
    products -= (count[..., None, None] * left_mean)[..., None] * mean[..., None, :]
    products *= left_scale[..., None]
    products *= scale[..., None, :]
    return products
