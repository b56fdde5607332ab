"""Take a recipe's learned steps and any missing responses through the engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from plsflow.errors import InputError
from plsflow.models import classes
from plsflow.models.solving import GAP_MEND
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers import engine
from plsflow.solvers.arrays import Array, Index, Mask, reciprocal, spans
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets
from plsflow.solvers.methods import METHODS, Method


@dataclass(frozen=True)
class Setting:
    """X after the chain's head, and what is done with it in each fold.

    `scores` are its principal scores, if known. `units` is needed only to select variables.
    `indicators` says that a target's columns are the classes of one response.
    """

    table: Table
    chain: Chain
    components: int
    scale_y: bool = False
    units: Index | None = None
    scores: Array | None = None
    leniency: float = 1
    indicators: bool = False

    def method(self, name: str) -> Method:
        """A response's indicators share one set of scores and one selection, as in `fit`."""
        method = METHODS[name]
        parted = method.per_response or self.chain.selects
        return replace(method, joint=True) if self.indicators and parted else method


def predictions(
    setting: Setting, methods: Sequence[str], Y: Array, joint: int, folds: Folds
) -> dict[str, Array]:
    """For each method, (component, column, evaluated row). Y is targets of `joint` columns each."""
    missing = np.isnan(Y)
    filled = np.where(missing, np.nanmean(Y, axis=0), Y) if missing.any() else Y
    requests: dict[bytes, dict[str, list[int]]] = {}
    for name in methods:
        method = setting.method(name)
        width = joint if method.joint else 1
        gaps = missing.reshape(len(Y), -1, width)
        lacking = gaps.all(axis=2) if method.takes_gaps else gaps.any(axis=2)
        for target, rows in enumerate(np.ascontiguousarray(lacking.T)):
            columns = requests.setdefault(rows.tobytes(), {}).setdefault(name, [])
            columns += range(target * width, (target + 1) * width)

    out: dict[str, Array] = {}
    for key, wanted in requests.items():
        lacks = np.frombuffer(key, dtype=bool)
        own = _without(folds, lacks)
        for table, some, span in _views(setting, own):
            view = replace(setting, table=table)
            for name, part in _solve(view, wanted, Y, filled, joint, some, lacks):
                if part.shape[1:] == (Y.shape[1], len(folds.evaluated.rows)):
                    out[name] = part
                    continue
                if name not in out:
                    out[name] = np.empty((len(part), Y.shape[1], len(folds.evaluated.rows)))
                out[name][:, wanted[name], span] = part
    return out


def training_counts(folds: Folds, values: Array) -> Array:
    """Each fold's weighted sums of values (sample, column), as (fold, column)."""
    weighted = values * folds.weights[:, None]
    running = np.cumsum(weighted[folds.left_out.rows], axis=0)
    running = np.concatenate([np.zeros((1, values.shape[1])), running])
    sums: Array = weighted.sum(axis=0) - np.diff(running[folds.left_out.starts], axis=0)
    return sums


def mean_predictions(Y: Array, folds: Folds) -> Array:
    """The model with no components, as (1, column, evaluated row)."""
    centre = (
        np.nanmedian(Y[:: max(1, len(Y) // 1000)], axis=0)
        if not np.isnan(Y).any()
        else np.nanmean(Y, axis=0)
    )
    counts = training_counts(folds, ~np.isnan(Y) * 1.0)
    means = training_counts(folds, np.nan_to_num(Y - centre)) * reciprocal(counts) + centre
    return np.repeat(means.T, folds.evaluated.sizes, axis=1)[None]


def _without(folds: Folds, lacking: Mask) -> Folds:
    folds = replace(folds, weights=folds.weights * ~lacking) if lacking.any() else folds
    usable = np.count_nonzero(folds.weights)
    if usable <= folds.left_out.sizes.max():
        counted = replace(folds, weights=(folds.weights > 0) * 1.0)
        if training_counts(counted, np.ones((len(lacking), 1))).min() < 1:
            raise InputError(
                f"Only {usable} samples have the responses, and one fold leaves out all of them."
                " Leave out the response with the fewest values, or use other folds."
            )
    return folds


def _views(setting: Setting, folds: Folds) -> Iterator[tuple[Table, Folds, slice]]:
    """One X for all folds, or each fold's own where a learned step changes it."""
    if not setting.chain.changing:
        yield setting.table, folds, slice(None)
        return
    for fold in range(len(folds)):
        table = setting.chain.learn(setting.table, folds.weights_of(fold))[0]
        yield table, folds.subset([fold]), folds.evaluated.span(fold)


def _solve(
    setting: Setting,
    wanted: Mapping[str, list[int]],
    Y: Array,
    filled: Array,
    joint: int,
    folds: Folds,
    lacking: Mask,
) -> Iterator[tuple[str, Array]]:
    table, chain = setting.table, setting.chain
    scores = None if chain.changing else setting.scores
    rescale = chain.rescale(table.axis)
    whole = Batch(
        Columns(table.values),
        Columns(filled),
        folds,
        setting.components,
        rescale,
        joint=joint,
        scale_y=setting.scale_y,
        scores=scores,
        leniency=setting.leniency,
    )

    @cache
    def kept(column: int) -> Array:
        assert setting.units is not None
        alone = replace(whole, y=Columns(Y[:, [column]]), joint=1)
        return chain.select(alone, table.axis, setting.units)

    for name, columns in wanted.items():
        method = setting.method(name)
        if not method.takes_gaps or chain.selects:
            table.refuse_gaps(GAP_MEND)
        gaps = method.takes_gaps and (table.gaps or np.isnan(Y[~lacking][:, columns]).any())
        source = Y if gaps else filled
        if not chain.selects:
            y = source if len(columns) == source.shape[1] else source[:, columns]
            yield name, engine.held_out(replace(whole, y=Columns(y)), method, bool(gaps))
            continue
        parts = []
        for target in np.reshape(columns, (-1, joint if method.joint else 1)):
            masks = np.max([kept(int(column)) for column in target], axis=0)
            batch = replace(whole, y=Columns(source[:, target]), kept=masks)
            parts.append(engine.held_out(batch, method, bool(gaps)))
        yield name, np.concatenate(parts, axis=1)


def classifications(
    setting: Setting, methods: Sequence[str], Y: Array, joint: int, folds: Folds
) -> dict[str, tuple[Array, Index]]:
    """Predicted indicators as in `predictions`, and classes (component, target, evaluated row).

    A fold's class centroids come from its own training rows, so these are predicted as well.
    """
    classes.refuse_opls_of_many(methods, joint)
    samples, setting = len(Y), replace(setting, indicators=True)
    indicators = Y.reshape(samples, -1, joint).transpose(1, 0, 2)
    found: dict[str, list[tuple[Array, Index]]] = {name: [] for name in methods}
    step = 4_000_000 // (Y.size * setting.components)
    for span in spans(len(folds), step):
        some = folds.subset(range(span.start, span.stop))
        everything = replace(some, evaluated=RowSets.of([np.arange(samples)] * len(some)))
        for name, values in predictions(setting, methods, Y, joint, everything).items():
            for fold in range(len(some)):
                own = values[..., everything.evaluated.span(fold)]
                fitted = own.reshape(len(own), -1, joint, samples).mT
                centres = classes.centroids(fitted, indicators, some.weights_of(fold))
                rows = some.evaluated[fold]
                found[name].append((own[..., rows], classes.nearest(fitted[:, :, rows], centres)))
    return {
        name: (np.concatenate([v for v, _ in parts], -1), np.concatenate([c for _, c in parts], -1))
        for name, parts in found.items()
    }
