"""Take a recipe's learned steps and any missing responses through the engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from plsflow.errors import InputError
from plsflow.methods.interface import Method, Params
from plsflow.models import classes
from plsflow.models.data import Data
from plsflow.models.solving import GAP_MEND, selection_units
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index, Mask, spans
from plsflow.solvers.engine import Batch, Columns, Folds, RowSets
from plsflow.validation.partitions import Partition, Schedule

Grids = Mapping[Method, Sequence[Params]]


@dataclass(frozen=True)
class Search:
    """The candidates to validate: a chain's tail, and each method's grid.

    `scores` are the principal scores of the data, if known. Settings with `log` serve only the
    `logged` responses, if those are named.
    """

    chain: Chain
    grids: Grids
    scale_y: bool = False
    scores: Array | None = None
    leniency: float = 1
    logged: Sequence[str] = ()

    def as_used(self, method: Method, data: Data) -> Method:
        """A response's indicators share one set of scores and one selection, as in `fit`."""
        parted = method.per_response or self.chain.selects
        return replace(method, joint=True) if data.responses.classes and parted else method

    @property
    def components(self) -> int:
        return max(params.components or 1 for grid in self.grids.values() for params in grid)


def predictions(search: Search, data: Data, joint: int, folds: Folds) -> dict[Method, Array]:
    """For each method, (candidate, column, evaluated row). Y is targets of `joint` columns each."""
    Y = data.responses.values
    missing = np.isnan(Y)
    requests: dict[bytes, dict[Method, list[int]]] = {}
    for name in search.grids:
        method = search.as_used(name, data)
        width = joint if method.joint else 1
        gaps = missing.reshape(len(Y), -1, width)
        lacking = gaps.all(axis=2) if method.takes_gaps else gaps.any(axis=2)
        for target, rows in enumerate(np.ascontiguousarray(lacking.T)):
            columns = requests.setdefault(rows.tobytes(), {}).setdefault(name, [])
            columns += range(target * width, (target + 1) * width)

    out: dict[Method, Array] = {}
    # Responses with different gaps share what is worked out from X alone.
    shared = Columns(data.table.values, uses=len(requests))
    for key, wanted in requests.items():
        lacks = np.frombuffer(key, dtype=bool)
        own = _without(folds, lacks)
        for table, some, span in _views(search.chain, data.table, own):
            view = replace(data, table=table)
            x = shared if table is data.table else Columns(table.values)
            for name, part in _solve(search, view, x, wanted, joint, some, lacks):
                if part.shape[1:] == (Y.shape[1], len(folds.evaluated.rows)):
                    out[name] = part
                    continue
                if name not in out:
                    out[name] = np.empty((len(part), Y.shape[1], len(folds.evaluated.rows)))
                out[name][:, wanted[name], span] = part
    return out


def _without(folds: Folds, lacking: Mask) -> Folds:
    folds = replace(folds, weights=folds.weights * ~lacking) if lacking.any() else folds
    usable = np.count_nonzero(folds.weights)
    if usable <= folds.left_out.sizes.max():
        counted = replace(folds, weights=(folds.weights > 0) * 1.0)
        if counted.training_sums(np.ones((len(lacking), 1))).min() < 1:
            raise InputError(
                f"Only {usable} samples have the responses, and one fold leaves out all of them."
                " Leave out the response with the fewest values, or use other folds."
            )
    return folds


def _views(chain: Chain, table: Table, folds: Folds) -> Iterator[tuple[Table, Folds, slice]]:
    """One X for all folds, or each fold's own where a learned step changes it."""
    if not chain.changing:
        yield table, folds, slice(None)
        return
    for fold in range(len(folds)):
        own = chain.learn(table, folds.weights_of(fold))[0]
        yield own, folds.subset([fold]), folds.evaluated.span(fold)


def _solve(
    search: Search,
    data: Data,
    x: Columns,
    wanted: Mapping[Method, list[int]],
    joint: int,
    folds: Folds,
    lacking: Mask,
) -> Iterator[tuple[Method, Array]]:
    table, chain, Y = data.table, search.chain, data.responses.values
    missing = np.isnan(Y)
    filled = np.where(missing, np.nanmean(Y, axis=0), Y) if missing.any() else Y
    whole = Batch(
        x,
        Columns(filled),
        folds,
        search.components,
        chain.rescale(table.axis),
        joint=joint,
        scale_y=search.scale_y,
        scores=None if chain.changing else search.scores,
        leniency=search.leniency,
    )

    @cache
    def kept(column: int) -> Array:
        alone = replace(whole, y=Columns(Y[:, [column]]), joint=1)
        return chain.select(alone, table.axis, selection_units(data.units))

    for name, columns in wanted.items():
        method, grid = search.as_used(name, data), search.grids[name]
        if not method.takes_gaps or chain.selects:
            table.refuse_gaps(GAP_MEND)
        gaps = method.takes_gaps and (table.gaps or bool(missing[~lacking][:, columns].any()))
        source = Y if gaps else filled
        if not chain.selects:
            y = source if len(columns) == source.shape[1] else source[:, columns]
            names = data.responses.names[columns]
            logged = np.isin(names, search.logged) if search.logged else None
            yield name, method.held_out(replace(whole, y=Columns(y), logged=logged), grid, gaps)
            continue
        parts = []
        for target in np.reshape(columns, (-1, joint if method.joint else 1)):
            masks = np.max([kept(int(column)) for column in target], axis=0)
            batch = replace(whole, y=Columns(source[:, target]), kept=masks)
            parts.append(method.held_out(batch, grid, gaps))
        yield name, np.concatenate(parts, axis=1)


def classifications(
    search: Search, data: Data, joint: int, folds: Folds
) -> dict[Method, tuple[Array, Index]]:
    """Predicted indicators as in `predictions`, and classes (candidate, target, evaluated row).

    A fold's class centroids come from its own training rows, so these are predicted as well.
    """
    for method in search.grids:
        classes.refuse_too_many(method, joint)
    Y = data.responses.values
    indicators = Y.reshape(len(Y), -1, joint).transpose(1, 0, 2)
    found: dict[Method, list[tuple[Array, Index]]] = {method: [] for method in search.grids}
    for span in spans(len(folds), 4_000_000 // (Y.size * max(map(len, search.grids.values())))):
        some = folds.subset(range(span.start, span.stop))
        everything = replace(some, evaluated=RowSets.of([np.arange(len(Y))] * len(some)))
        for method, values in predictions(search, data, joint, everything).items():
            for fold in range(len(some)):
                own = values[..., everything.evaluated.span(fold)]
                fitted = own.reshape(len(own), -1, joint, len(Y)).mT
                centres = classes.centroids(fitted, indicators, some.weights_of(fold))
                rows = some.evaluated[fold]
                found[method].append((own[..., rows], classes.nearest(fitted[:, :, rows], centres)))
    return {
        name: (np.concatenate([v for v, _ in parts], -1), np.concatenate([c for _, c in parts], -1))
        for name, parts in found.items()
    }


def by_row(search: Search, data: Data, partition: Partition) -> tuple[Array, Array | None]:
    """One method's predictions (candidate, column, row), and any classes (candidate, row).

    They are NaN in the rows that no fold evaluates.
    """
    [method], joint = search.grids, len(data.responses.names)
    schedule = Schedule.of(partition.labels[None], data.weights, partition.forward)
    entries = schedule.entries[0]

    def in_row_order(values: Array) -> Array:
        ordered: Array = values.take(entries, axis=-1)
        ordered[..., entries < 0] = np.nan
        return ordered

    if not data.responses.classes:
        return in_row_order(predictions(search, data, joint, schedule.folds)[method]), None
    scores, codes = classifications(search, data, joint, schedule.folds)[method]
    return in_row_order(scores), in_row_order(codes[:, 0] * 1.0)
