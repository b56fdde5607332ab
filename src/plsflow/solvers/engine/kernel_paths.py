"""Held-out predictions of kernel ridge regression.

Folds with the same column multipliers and the same rounded scale have the same kernel. They share
the work, and each still gets the model that its own training rows give.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from plsflow.solvers import kernel
from plsflow.solvers.arrays import Array, Index, Mask, row_blocks
from plsflow.solvers.distances import squared_distances
from plsflow.solvers.engine.batch import Batch
from plsflow.solvers.engine.folds import Folds
from plsflow.solvers.engine.training_sets import training_sets
from plsflow.solvers.kernel_ridge import (
    LandmarkBasis,
    draw_landmarks,
    exact_inverses,
    kernel_times,
    lottery,
    ridge,
    rounded_scale,
    similarity,
)

_MOST_CELLS = 64
_MOST_LEFT_OUT = 0.55


def held_out(batch: Batch, grid: Sequence[kernel.Setting]) -> Array:
    """Predictions (setting, column of Y, evaluated row). Each target has its own PLS scores."""
    terms, evaluated = kernel.terms_of(grid), batch.folds.evaluated
    out = np.empty((len(grid), batch.y.raw.shape[1], len(evaluated.rows)))
    if grid[0].components:
        for fold in range(len(evaluated)):
            _refit(batch, grid, fold, batch.joint, out)
        return out
    # The closed form costs the cube of the rows left out, which going forward in time are many.
    left_out = batch.folds.left_out.sizes / len(batch.x.raw)
    for group in _groups(batch, alone=(left_out > _MOST_LEFT_OUT) & (not grid[0].landmarks)):
        if len(group.numbers) == 1:
            _refit(batch, grid, group.numbers[0], out.shape[1], out)
            continue
        for (gamma, _), places in terms.items():
            penalties = np.array([grid[place].penalty for place in places])
            if landmarks := grid[0].landmarks:
                each = _on_landmarks(group, gamma / group.scale, penalties, landmarks)
            else:
                each = _closed_form(group, gamma / group.scale, penalties)
            for fold, predictions in zip(group.numbers, each, strict=True):
                out[places, :, evaluated.span(fold)] = predictions.mT
    return out


def _refit(batch: Batch, grid: Sequence[kernel.Setting], fold: int, width: int, out: Array) -> None:
    evaluated = batch.folds.evaluated
    X = batch.x.raw[evaluated[fold]]
    for columns, training in training_sets(batch, fold, width):
        predictions = kernel.fit_each(training, grid).predict(X)
        out[:, columns, evaluated.span(fold)] = predictions.T.reshape(len(grid), width, len(X))


@dataclass(frozen=True)
class _Group:
    """The folds of a batch that have one kernel."""

    batch: Batch
    numbers: list[int]
    multipliers: Array
    scale: float

    @cached_property
    def folds(self) -> Folds:
        return self.batch.folds.subset(self.numbers)

    @cached_property
    def rows(self) -> Index:
        """Those that some fold trains on.

        A wild row changes the scale of every fold that trains on it. It is thus kept out of the
        other folds' shared work, whose digits it would spoil.
        """
        absences = np.bincount(self.folds.left_out.rows, minlength=len(self.folds.weights))
        return np.flatnonzero((absences < len(self.folds)) & (self.folds.weights > 0))

    @cached_property
    def Z(self) -> Array:
        X = self.batch.x.raw
        Z: Array = X - X[self.rows].mean(axis=0)
        Z *= self.multipliers
        return Z

    @cached_property
    def squared_distances(self) -> Array:
        """From each row to those that some fold trains on."""
        if (self.multipliers != 1).any():
            return squared_distances(self.Z, self.Z[self.rows])
        products = self.batch.x.row_products
        lengths = products.diagonal()
        return np.maximum(lengths[:, None] + lengths[self.rows] - 2 * products[:, self.rows], 0)


def _groups(batch: Batch, alone: Mask) -> Iterator[_Group]:
    folds, numbers = batch.folds, defaultdict(list)
    for span in row_blocks(len(folds), max(batch.x.raw.shape), cells=4_000_000):
        part = np.arange(len(folds))[span]
        moments = batch.x.moments_under(folds, part, folds.training_weights(part))
        scaling = batch.multipliers(part, moments)
        multipliers = (moments.squares > 0) * (1.0 if scaling is None else scaling)
        variances = np.sum((moments.sd * multipliers) ** 2, axis=1)
        for fold, own, variance in zip(part, multipliers, variances, strict=True):
            key = own.tobytes(), rounded_scale(variance), fold if alone[fold] else -1
            numbers[key].append(int(fold))
    for (own, scale, _), members in numbers.items():
        yield _Group(batch, members, np.frombuffer(own), scale)


def _closed_form(group: _Group, gamma: float, penalties: Array) -> Iterator[Array]:
    """Each fold's predictions (penalty, evaluated row, column), from one inverse."""
    folds, rows = group.folds, group.rows
    similarities = similarity(group.squared_distances, gamma)
    among, Y = similarities[rows], group.batch.y.raw[rows]
    inverses = exact_inverses(among, folds.weights[rows], penalties)
    for span in row_blocks(len(folds), len(penalties) * Y.size):
        part = np.arange(len(folds))[span]
        weights = folds.training_weights(part)
        centred, y_means = _centred(Y, weights[:, rows])
        filled = _filled_in(inverses, centred, weights[:, rows] == 0)
        duals = (inverses @ filled.reshape(*filled.shape[:2], -1)).reshape(filled.shape)
        for place, (fold, own) in enumerate(zip(part.tolist(), weights, strict=True)):
            evaluated = folds.evaluated[fold]
            at = np.searchsorted(rows, evaluated).clip(max=len(rows) - 1)
            predictions = filled[:, at, place]
            if (others := (rows[at] != evaluated) | (own[evaluated] > 0)).any():
                kernel_rows = similarities[evaluated[others]] - own[rows] @ among / own.sum()
                predictions[:, others] = kernel_rows @ duals[:, :, place]
            yield predictions + y_means[place]


def _filled_in(inverses: Array, Y: Array, left_out: Mask) -> Array:
    """Y (row, fold, column) for each penalty, with predictions in the rows `left_out` (fold, row).

    A row whose response equals its prediction has a dual of zero, and so might as well be left
    out. The responses that give all the left-out rows a dual of zero are thus their predictions.
    """
    filled = np.tile(Y, (len(inverses), 1, 1, 1))
    duals = (inverses @ Y.reshape(len(Y), -1)).reshape(filled.shape)
    flat = inverses.reshape(len(inverses), -1)
    for fold, left in enumerate(map(np.flatnonzero, left_out)):
        block = flat.take(left[:, None] * len(Y) + left, axis=1)
        filled[:, left, fold] = -np.linalg.solve(block, duals[:, left, fold])
    return filled


def _centred(Y: Array, weights: Array) -> tuple[Array, Array]:
    """Y less each fold's mean, as (row, fold, column) with 0 for no weight; and those means."""
    trains = weights.T[..., None] > 0
    Y = np.where(trains, Y[:, None], 0)
    means = np.einsum("fr,rfc->fc", weights, Y) / weights.sum(axis=1, keepdims=True)
    return np.where(trains, Y - means, 0), means


def _on_landmarks(group: _Group, gamma: float, penalties: Array, count: int) -> Iterator[Array]:
    """As `_closed_form`. Features are made once for the landmarks of all the folds together."""
    folds, Z = group.folds, group.Z
    tickets = lottery(group.batch.x.raw, group.multipliers, group.scale)
    drawn = [draw_landmarks(tickets, folds.weights_of(f), count) for f in range(len(folds))]
    pool = np.unique(np.concatenate(drawn))
    among = similarity(squared_distances(Z[pool], Z[pool]), gamma)
    shared = LandmarkBasis.of(among)
    features = kernel_times(Z, Z[pool], gamma, shared.duals)
    features -= features[drawn[0]].mean(axis=0)
    Y = np.column_stack([np.ones(len(Z)), group.batch.y.shifted])
    for fold, (gram, sums, y_sums) in enumerate(_training_products(features, Y, folds)):
        mean, y_mean = sums[:, 0] / y_sums[0], y_sums[1:] / y_sums[0]
        cross, own = sums[:, 1:] - np.outer(sums[:, 0], y_mean), np.searchsorted(pool, drawn[fold])
        turn = shared.express(own, LandmarkBasis.of(among[np.ix_(own, own)]).duals)
        centred = turn.T @ (gram - np.outer(mean, sums[:, 0])) @ turn
        coefficients = turn @ ridge(centred, turn.T @ cross, penalties)
        intercepts = group.batch.y.shift + y_mean - mean @ coefficients
        yield features[folds.evaluated[fold]] @ coefficients + intercepts[:, None]


def _training_products(features: Array, Y: Array, folds: Folds) -> Iterator[list[Array]]:
    """Each fold's weighted F'F, F'Y and sums of Y, from those of the cells where they are few."""

    def products(rows: Index) -> list[Array]:
        rows = rows[folds.weights[rows] > 0]
        roots = np.sqrt(folds.weights[rows])[:, None]
        F, y = features[rows] * roots, Y[rows] * roots
        return [F.T @ F, F.T @ y, roots[:, 0] @ y]

    if not folds.few_cells(_MOST_CELLS):
        yield from (products(np.flatnonzero(folds.weights_of(f))) for f in range(len(folds)))
        return
    cells = np.arange(len(folds.cells))
    by_cell = [products(folds.cells[cell]) for cell in cells.tolist()]
    for fold in range(len(folds)):
        used = (by_cell[cell] for cell in np.delete(cells, folds.cells_left_out(fold)))
        yield [reduce(np.add, kind) for kind in zip(*used, strict=True)]
