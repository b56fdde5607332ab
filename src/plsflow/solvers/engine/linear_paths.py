"""Take PCR and MLR folds through ever slower paths, until one can be trusted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine import refit
from plsflow.solvers.engine.batch import Batch, Columns
from plsflow.solvers.engine.mlr_closed import ClosedForm
from plsflow.solvers.engine.normal_equations import Systems
from plsflow.solvers.engine.pcr_secular import Secular
from plsflow.solvers.mlr import solve as solve_mlr
from plsflow.solvers.pcr import solve as solve_pcr
from plsflow.solvers.solver import Solver
from plsflow.solvers.threads import blas_threads, in_parallel, on_all_cores


def pcr(batch: Batch, out: Array) -> None:
    folds = batch.folds
    remaining: Index = np.arange(len(folds))
    one_row_each = len(folds) > 2 and all(
        (sets.sizes == 1).all() for sets in (folds.left_out, folds.evaluated)
    )
    if one_row_each and not batch.scaled and (secular := Secular(batch)).usable:
        step = 150_000 // (batch.components * len(secular.poles))
        parts = [remaining[span] for span in spans(len(remaining), step)]
        remaining = np.concatenate(in_parallel(lambda f: f[~secular.predict(f, out)], parts))
    if len(remaining):
        remaining = _attempt(batch, remaining, out, Systems(batch).pcr)
    scores = batch.scores
    if scores is not None and batch.on_scores and 1.5 * scores.size < batch.x.raw.size:
        inherited = np.linalg.norm(batch.x.shift) + np.abs(scores).max()
        batch = replace(batch, x=Columns(scores, inherited))
    refit_each(batch, Solver(solve_pcr, "pcr"), remaining, out)


def mlr(batch: Batch, out: Array) -> None:
    remaining: Index = np.arange(len(batch.folds))
    (samples, variables), left = batch.x.raw.shape, batch.folds.left_out.sizes.max()

    def by_normal_equations(folds: Index) -> Index:
        return _attempt(batch, folds, out, Systems(batch).mlr)

    def by_closed_form(folds: Index) -> Index:
        pays = len(folds) > 2 and batch.kept is None and not (batch.scaled and variables >= samples)
        closed = ClosedForm.from_scores(batch) or (ClosedForm.of(batch) if pays else None)
        return _attempt(batch, folds, out, closed.predict) if closed else folds

    paths = [by_normal_equations, by_closed_form]
    small_folds = left < 0.05 * min(samples, variables) and len(remaining) > 2
    # The SVD stage's scores make the closed form cheap, and it does not mind dependent columns.
    spanned = batch.scores is not None and (samples - left > variables or not left)
    for path in reversed(paths) if small_folds or spanned else paths:
        if len(remaining):
            remaining = path(remaining)
    refit_each(batch, Solver(solve_mlr, "mlr", has_components=False), remaining, out)


def refit_each(batch: Batch, method: Solver, folds: Index, out: Array) -> None:
    _each(batch, folds, lambda fold: refit.predict(batch, method, fold, out))


def _attempt(
    batch: Batch,
    folds: Index,
    out: Array,
    predict: Callable[[int], Array | None],
) -> Index:
    """Store the trusted predictions, and return the other folds."""
    done = np.zeros(len(batch.folds), dtype=bool)

    def attempt(fold: int) -> None:
        if (predictions := predict(fold)) is not None:
            out[..., batch.folds.evaluated.span(fold)] = predictions
            done[fold] = True

    # Data that defeat a path in the first few folds will in the others.
    trial = 2 if len(folds) <= 20 else 4
    _each(batch, folds[:trial], attempt)
    if done.any():
        _each(batch, folds[trial:], attempt)
    return folds[~done[folds]]


def _each(batch: Batch, folds: Index, work: Callable[[int], None]) -> None:
    """Threads pay only when a fold's work is mostly inside LAPACK, and each holds a copy of X."""
    if min(batch.x.raw.shape) < 64 or batch.x.raw.size > 20_000_000:
        with blas_threads():
            for fold in folds:
                work(fold)
    else:
        on_all_cores(work, list(folds))
