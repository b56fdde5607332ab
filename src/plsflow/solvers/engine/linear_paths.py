"""Take PCR and MLR folds through ever slower paths, until one can be trusted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine import normal_equations, refit
from plsflow.solvers.engine.batch import Batch, Columns
from plsflow.solvers.engine.mlr_closed import ClosedForm
from plsflow.solvers.engine.normal_equations import Systems
from plsflow.solvers.engine.pcr_secular import Secular
from plsflow.solvers.methods import METHODS
from plsflow.solvers.svd import triangular_factor
from plsflow.solvers.threads import in_parallel


def pcr(batch: Batch, out: Array) -> None:
    folds = batch.folds
    remaining: Index = np.arange(len(folds))
    one_row_each = len(folds) > 2 and (folds.left_out.sizes == 1).all()
    if one_row_each and not batch.scaled and (secular := Secular(batch)).usable:
        step = 150_000 // (batch.components * len(secular.poles))
        parts = [remaining[span] for span in spans(len(remaining), step)]
        remaining = np.concatenate(in_parallel(lambda f: f[~secular.predict(f, out)], parts))
    if len(remaining):
        systems, y_sd = Systems(batch), batch.y_sd
        remaining = _attempt(
            batch, remaining, out, lambda f: normal_equations.pcr(systems.of(f), len(out), y_sd)
        )
    samples, variables = batch.x.raw.shape
    if len(remaining) > 1 and variables > 1.5 * samples and not batch.scaled:
        batch = replace(batch, x=_narrowed(batch))
    _each(batch, remaining, lambda fold: refit.predict(batch, METHODS["pcr"], fold, out))


def _narrowed(batch: Batch) -> Columns:
    """Wide X, rotated into as many columns as it has rows."""
    scores = batch.scores
    if scores is None:
        scores = triangular_factor(batch.x.shifted.T).T
    return Columns(scores, float(np.linalg.norm(batch.x.shift) + np.abs(scores).max()))


def mlr(batch: Batch, out: Array) -> None:
    remaining: Index = np.arange(len(batch.folds))

    def by_normal_equations(folds: Index) -> Index:
        systems, y_sd = Systems(batch), batch.y_sd
        return _attempt(batch, folds, out, lambda f: normal_equations.mlr(systems.of(f), y_sd))

    def by_closed_form(folds: Index) -> Index:
        samples, variables = batch.x.raw.shape
        if len(folds) < 3 or batch.kept is not None or (batch.scaled and variables >= samples):
            return folds
        closed = ClosedForm(batch)
        if batch.scaled and not closed.ignores_scaling:
            return folds
        return _attempt(batch, folds, out, closed.predict, give_up=False)

    paths = [by_normal_equations, by_closed_form]
    small_folds = batch.folds.left_out.sizes.max() < 0.05 * min(batch.x.raw.shape)
    for path in reversed(paths) if small_folds else paths:
        if len(remaining):
            remaining = path(remaining)
    _each(batch, remaining, lambda fold: refit.predict(batch, METHODS["mlr"], fold, out))


def _attempt(
    batch: Batch,
    folds: Index,
    out: Array,
    predict: Callable[[int], Array | None],
    give_up: bool = True,
) -> Index:
    """Store the trusted predictions, and return the other folds."""
    done = np.zeros(len(batch.folds), dtype=bool)

    def attempt(fold: int) -> None:
        if (predictions := predict(fold)) is not None:
            out[..., batch.folds.evaluated.span(fold)] = predictions
            done[fold] = True

    # Data that defeat a path in two folds will in the others.
    _each(batch, folds[:2], attempt)
    if done.any() or not give_up:
        _each(batch, folds[2:], attempt)
    return folds[~done[folds]]


def _each(batch: Batch, folds: Index, work: Callable[[int], None]) -> None:
    """Threads pay only when a fold's work is mostly inside LAPACK, and each holds a copy of X."""
    if min(batch.x.raw.shape) < 64 or batch.x.raw.size > 20_000_000:
        for fold in folds:
            work(fold)
    else:
        in_parallel(work, folds)
