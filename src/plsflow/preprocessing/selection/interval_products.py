"""Trials that each add one interval to those kept, solved from shared cross-products."""

from typing import NamedTuple

import numpy as np

from plsflow.preprocessing.selection.trials import Trials, packed
from plsflow.solvers.arrays import EPS, Array, Index, Mask, reciprocal, spans
from plsflow.solvers.pls_gram import gram_pls
from plsflow.solvers.threads import in_parallel

# A trial reads its products twice for each component, so they should stay in the cache.
_PART_CELLS = 1_000_000
_MOST_CELLS = 20_000_000


class _Intervals(NamedTuple):
    """Arrays over (fold, set, interval, ..., variable). Padding has a `metric` of 0.

    `rows` are those that a set leaves out, centred for the fold, and `mean` is what is left for
    the set to subtract. `gram` is X'X before that, and `metric` is the squared multipliers.
    """

    gram: Array
    rows: Array
    mean: Array
    metric: Array
    rounding: Array
    cross: Array

    def part(self, *index: Mask | slice) -> "_Intervals":
        return _Intervals(*(array[index] for array in self))


class IntervalProducts:
    """For short intervals. `kept` has the chosen ones side by side, as one interval.

    `order` (fold, interval) names those still `untried`, and `links` (fold, set, interval, kept
    variable, variable) are their products with `kept`.
    """

    @staticmethod
    def suit(trials: Trials, width: int, intervals: int) -> bool:
        """Whether this many intervals of `width` variables are quickest so, and fit memory."""
        variables, samples = width * intervals, len(trials.y)
        short = 5 * width < samples and variables <= 1.5 * samples
        return short and trials.multipliers.size * variables <= _MOST_CELLS

    def __init__(self, trials: Trials, intervals: Mask) -> None:
        """`intervals` is (interval, variable)."""
        places, real = packed(intervals)
        held_out, weights = trials.held_out, trials.held_out_weights
        offered = trials.offered[:, None, places] & real
        scale, noise = (own[..., places] * offered for own in (trials.multipliers, trials.noise))
        rows = trials.columns.T.take(places, axis=1)[held_out].swapaxes(2, 3)
        counts, weights = weights.sum(axis=-1)[..., None, None], weights[:, :, None]
        sums = np.vecmat(weights, rows)
        centre = sums.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
        rows = np.subtract(rows, centre[..., None, :], order="C")
        count = _of_others(counts)
        mean = _of_others(sums - counts * centre) / count
        y, y_mean = (own - trials.y_mean[:, :1] for own in (trials.y[held_out], trials.y_mean))
        cross = _of_others(np.vecmat(y[:, :, None] * weights, rows))
        cross -= y_mean[..., None] * count * mean
        rooted = rows * np.sqrt(weights)[..., None]
        products = rooted.mT @ rooted
        squares = np.diagonal(products, axis1=-2, axis2=-1).sum(axis=1, keepdims=True)
        rounding = EPS * squares + (noise * reciprocal(scale)) ** 2
        self.untried = _Intervals(_of_others(products), rows, mean, scale**2, rounding, cross)
        self.order: Index = np.tile(np.arange(len(intervals)), (len(rows), 1))
        self.links = products[..., :0, :]
        self.kept = _Intervals(
            *(array[:, :, :1, ..., :0] for array in (self.links, *self.untried[1:]))
        )

    def narrow(self, folds: Mask) -> None:
        if not folds.all():
            self.untried, self.kept = self.untried.part(folds), self.kept.part(folds)
            self.order, self.links = self.order[folds], self.links[folds]

    def add(self, trials: Trials, interval: Index) -> None:
        """Keep one more interval in each fold. The last takes its place, so that little moves."""
        folds, place = np.arange(len(interval)), np.argmax(self.order == interval[:, None], axis=1)
        arrays = (self.links, *self.untried)
        links, gram, *new = (array[folds, :, place][:, :, None] for array in arrays)
        for array in (*arrays, self.order[:, None]):
            array[folds, :, place] = array[:, :, -1]
        self.order, self.untried = self.order[:, :-1], self.untried.part(*np.s_[:, :, :-1])
        self.kept = _Intervals(
            np.block([[self.kept.gram, links], [links.mT, gram]]),
            *(np.concatenate(pair, axis=-1) for pair in zip(self.kept[1:], new, strict=True)),
        )
        weighted = new[0].mT * trials.held_out_weights[:, :, None, None]
        earlier, split = self.links, self.links.shape[3]
        self.links = np.empty((*self.untried.mean.shape[:3], split + gram.shape[3], gram.shape[3]))

        def link(intervals: slice) -> None:
            self.links[:, :, intervals, :split] = earlier[:, :, intervals]
            _of_others(
                weighted @ self.untried.rows[:, :, intervals], self.links[:, :, intervals, split:]
            )

        in_parallel(link, spans(self.links.shape[2], _PART_CELLS // (gram.size + new[0].size)))

    def press(self, trials: Trials) -> tuple[Array, Array]:
        """The PRESS (fold, interval) in `order`, and its relative error from rounding."""

        def solve(sets: slice) -> tuple[Array, Array]:
            kept, untried = (
                intervals.part(slice(None), sets) for intervals in (self.kept, self.untried)
            )
            with np.errstate(all="ignore"):
                return _solve(trials.part(sets=sets), kept, untried, self.links[:, sets])

        cells = self.links[:, 0].size + self.untried.gram[:, 0].size
        parts = spans(self.links.shape[1], _PART_CELLS // cells)
        errors, losses = zip(*in_parallel(solve, parts), strict=True)
        return np.sum(errors, axis=0).min(axis=-1), np.max(losses, axis=0)


def _solve(
    trials: Trials, kept: _Intervals, intervals: _Intervals, links: Array
) -> tuple[Array, Array]:
    """The PRESS (fold, interval, component) and the relative error (fold, interval)."""
    shape, split = links.shape[:3], links.shape[3]
    mean, metric, rounding, cross = (
        np.concatenate([np.broadcast_to(old, (*shape, split)), new], axis=-1)
        for old, new in zip(kept[2:], intervals[2:], strict=True)
    )
    sums = mean * trials.weights.sum(axis=-1)[..., None, None]

    def gram_times(directions: Array) -> Array:
        both = directions.reshape(mean.shape)
        old, new = both[..., :split], both[..., split:]
        products = (
            old @ kept.gram[:, :, 0] + np.matvec(links, new),
            np.vecmat(old, links) + np.matvec(intervals.gram, new),
        )
        product = np.concatenate(products, axis=-1)
        product -= np.vecdot(both, mean)[..., None] * sums
        return product.reshape(directions.shape)

    width = cross.shape[-1]
    most = min(trials.counts[-1], width)
    model = gram_pls(gram_times, cross.reshape(-1, 1, 1, width), most, metric.reshape(-1, width))
    rotations = model.rotations.reshape(*shape, most, width)
    scores = rotations[..., split:] @ intervals.rows.mT
    old = rotations.reshape(*shape[:2], -1, width)[..., :split]
    scores += (old @ kept.rows[:, :, 0].mT).reshape(scores.shape)
    scores -= np.matvec(rotations, mean)[..., None]
    loadings, y_length = model.y_loadings.reshape(*shape, most), trials.y_length()[:, None]
    errors = trials.errors(scores.swapaxes(1, 2), loadings.swapaxes(1, 2))
    # What the scores still explain of the residual shows how far from orthogonal they are.
    leftover = np.abs(model.leftover).reshape(loadings.shape) / y_length[..., None, None]
    return errors, (np.matvec(rotations**2, rounding) + leftover).max(axis=(1, 3))


def _of_others(sums: Array, out: Array | None = None) -> Array:
    """From sums (fold, set, ...) over the left-out rows to those over the training rows.

    The rows that a fold's sets leave out make up the fold.
    """
    others: Array = np.subtract(sums.sum(axis=1, keepdims=True), sums, out=out)
    return others
