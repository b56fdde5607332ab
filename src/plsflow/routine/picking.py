"""Rank unlabelled samples by how much their lab values would teach a model."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, counted, listing
from plsflow.labels import Labels
from plsflow.metadata import notes
from plsflow.methods.space import LatentSpace
from plsflow.models.inputs import Given
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, models_in, tree_of
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.tolerant import TolerantSNV
from plsflow.readers import read
from plsflow.routine.measurements import mean_spectra, measurements
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.svd import leading_svd
from plsflow.solvers.threads import own_threads
from plsflow.validation.observations import is_spectral
from plsflow.validation.screen.predictors import PredictorCheck

_COMPONENTS = 20
_FEWEST_TO_SCREEN = 10
_FEWEST_FOR_SNV = 15
# A lab value's noise, beside the variance of a typical sample about which nothing is known.
_NOISE = 0.1
_FAULTS = {
    "dead": "a dead scan",
    "cell": "an impossible value",
    "noise": "a noisy scan",
    "scale": "out of scale",
}


@own_threads()
def pick(data: Any, count: int, given: AnyModel | None = None, **layout: Any) -> pd.DataFrame:
    """The `count` samples that best span the pool or, with a model, that it knows least.

    `data` is a path or an array. The columns are `rank`, `sample` and `novelty`: how unknown a
    sample still is after those above it, where the pool's average, or with a model a typical
    calibration sample, starts at 1. `attrs` has the `notes`, and why samples were `set_aside`.
    """
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"The count is {count!r}. Ask for a whole number of samples, from 1 up.")
    models, table, ids, causes, told = _pool(data, given, layout)
    causes = _with_faulty_scans(table, causes)
    sound, aside = np.flatnonzero(causes == ""), causes != ""
    if count > (available := len(pd.unique(ids[sound]))):
        why = f" The first one set aside: {causes[aside][0].rstrip('.')}." if aside.any() else ""
        raise InputError(
            f"The pool has {counted(available, 'sound sample')}, and {count:,} are asked for."
            f" Ask for fewer.{why}"
        )
    pool = mean_spectra(table.rows(sound), ids[sound])
    features = _as_models_see(pool, models) if models else _spanning_features(pool)
    order, novelty = _greedy_design(features, count, for_the_pool=not models)
    ranked = pd.DataFrame(
        {"rank": np.arange(1, count + 1), "sample": pool.samples[order], "novelty": novelty}
    )
    reasons = dict(zip(table.samples[aside].tolist(), causes[aside].tolist(), strict=True))
    for cause in list(dict.fromkeys(reasons.values()))[:10]:
        names = listing((name for name, own in reasons.items() if own == cause), most=20)
        told.append(f"Set aside, to be scanned again: {names} ({cause.rstrip('.')}).")
    ranked.attrs = {"notes": told, "set_aside": reasons}
    return ranked


def _pool(
    data: Any, given: AnyModel | None, layout: dict[str, Any]
) -> tuple[list[Model], Table, Labels, Labels, list[str]]:
    """The models, the rows, their ids, why any row is unreadable, and the notes."""
    if given is not None:
        tree = tree_of(given)
        models = models_in(tree)
        new = measurements(tree, models, data, None, layout, uses_lab=False)
        table = new.table_for(models[0])
        return models, table, new.ids, new.causes(table, models), list(new.notes)
    data = read(Path(data), **layout) if isinstance(data, str | PathLike) else data
    told = notes(data) if isinstance(data, xr.Dataset) else []
    rows = Given.of(data["X"] if isinstance(data, xr.Dataset) else data, "X")
    table = rows.table()
    ids = table.samples if rows.ids is None or rows.ids.dtype.kind != "U" else rows.ids
    return [], table, ids, np.full(len(ids), "", dtype=object), told


def _with_faulty_scans(table: Table, causes: Labels) -> Labels:
    """A faulty scan is the most novel of all, and would come first."""
    causes, X = causes.copy(), table.values
    causes[(causes == "") & (np.isnan(X).mean(axis=1) > 0.5)] = "mostly empty"
    rows = np.flatnonzero(causes == "")
    if len(rows) >= _FEWEST_TO_SCREEN:
        check = PredictorCheck.learn(X[rows], is_spectral(table))
        for row in rows[check.wild(X[rows])]:
            causes[row] = _FAULTS[check.describe(X[row])[0]]
    return causes


def _filled(X: Array) -> Array:
    means = np.nansum(X, axis=0) * reciprocal(np.sum(~np.isnan(X), axis=0) * 1.0)
    return np.where(np.isnan(X), means, X)


def _spanning_features(pool: Table) -> Array:
    """Scores, halfway to equal size: an analyte often shows in a small component."""
    X, spectral = _filled(pool.values), is_spectral(pool)
    if spectral and len(pool.axis) >= _FEWEST_FOR_SNV:
        X = TolerantSNV().apply(X, pool.axis)
    rescale = None if spectral else reciprocal
    training = Training.of(X, np.empty((len(X), 0)), np.ones(len(X)), rescale, False)
    space = LatentSpace.principal(training, _COMPONENTS)
    scores = space.project(X, gaps=False)[0]
    return scores * reciprocal(np.sqrt(space.score_sd * space.score_sd.sum()))


def _as_models_see(pool: Table, models: list[Model]) -> Array:
    """A row's squared length is about its mean distance from the models, in typical distances."""
    parts = []
    for model in models:
        pipeline, domain = model.pipeline, model.domain
        scores, residuals = pipeline.project(model.plan.chain.head.apply(model.standardised(pool)))
        parts.append(scores / pipeline.space.score_sd / np.sqrt(domain.t2_scale))
        residuals = np.nan_to_num(residuals)
        if np.vecdot(residuals, residuals).max() > pipeline.space.q_floor:
            directions = leading_svd(residuals, _COMPONENTS)[1][:_COMPONENTS]
            parts.append(residuals @ directions.T / np.sqrt(domain.q_scale))
    return np.asarray(np.hstack(parts) / np.sqrt(2 * len(models)))


def _greedy_design(features: Array, count: int, for_the_pool: bool) -> tuple[Index, Array]:
    """Take one sample at a time, and update what a ridge regression would then be unsure of.

    The next is the one that most lowers the whole pool's uncertainty, or else the least certain.
    """
    noise = _NOISE if for_the_pool else 1.0
    moments, unsure = features.T @ features, features.copy()
    order, novelty = np.zeros(count, dtype=np.intp), np.zeros(count)
    for place in range(count):
        variance = np.vecdot(unsure, features)
        gain = (
            np.vecdot(unsure @ moments, unsure) / (noise + variance) if for_the_pool else variance
        )
        merit = gain.copy()
        merit[order[:place]] = -np.inf
        order[place] = row = np.argmax(merit)
        novelty[place] = variance[row]
        unsure -= np.outer(unsure @ features[row], unsure[row]) / (noise + variance[row])
    return order, novelty
