"""Choose the cheapest way through a batch of PLS folds, and redo what its guard distrusts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine import gram_path, stable_path
from plsflow.solvers.engine.batch import Batch, Columns
from plsflow.solvers.engine.gram_path import PerFoldGram, SharedGram, Source
from plsflow.solvers.pls_gram import gram_matrix, square_stand_in
from plsflow.solvers.threads import in_parallel, on_all_cores, workers

# Costs are in flops of a matrix product. Streaming one value through the cache takes about this.
_STREAM = 8
# Below this, a shortcut saves less than its set-up and the chance that its guard trips.
_NEGLIGIBLE_COST = 7e7
_PART_CELLS = 1_000_000
_LARGEST_PART_CELLS = 12_000_000
_WIDEST_GRAM = 6000
# The SVD's scores err in the first power of the condition number, and products in the second.
_SVD_BLUR = 3e-4


@dataclass(frozen=True)
class _Centred(Columns):
    """Columns that need no shift, and whose orthogonality a shift would spoil."""

    @cached_property
    def shift(self) -> Array:
        return np.zeros(self.raw.shape[1])

    @cached_property
    def shifted(self) -> Array:
        return self.raw


def _base(batch: Batch) -> tuple[Batch, float]:
    """The batch on the SVD stage's scores where they can stand in for X."""
    if batch.scores is None or batch.scaled:
        return batch, 0
    first = batch.scores[:, 0]
    return _standing_in(batch, batch.scores), _SVD_BLUR * float(first @ first)


def _per_fold(batch: Batch) -> tuple[Source, float]:
    base, blur = _base(batch)
    return PerFoldGram(base), blur


def _shared(batch: Batch) -> tuple[Source, float]:
    base, blur = _base(batch)
    return SharedGram(base, orthogonal=base is not batch and _unweighted(batch)), blur


def _rotated(batch: Batch) -> tuple[Source, float]:
    """On principal scores from the smaller Gram matrix, where a product costs one diagonal."""
    X = batch.x.shifted
    wide = len(X) < X.shape[1]
    values, vectors = np.linalg.eigh(gram_matrix(X.T if wide else X))
    scores = vectors * np.sqrt(np.maximum(values, 0)) if wide else _product(X, vectors)
    rotated = _standing_in(batch, scores)
    return SharedGram(rotated, orthogonal=_unweighted(batch)), 3 * values[-1]


def _narrowed(batch: Batch) -> tuple[Source, float]:
    """On a square matrix whose rows have the same inner products as those of wide X."""
    square, blur = square_stand_in(gram_matrix(batch.x.shifted.T))
    return SharedGram(_standing_in(batch, square)), blur


def _product(X: Array, matrix: Array) -> Array:
    return np.vstack(in_parallel(lambda rows: rows @ matrix, np.array_split(X, workers())))


def _standing_in(batch: Batch, X: Array) -> Batch:
    return replace(batch, x=_Centred(X, float(np.abs(batch.x.shift).max())))


def _unweighted(batch: Batch) -> bool:
    return bool((batch.folds.weights == 1).all())


SHORTCUTS: dict[str, Callable[[Batch], tuple[Source, float]]] = {
    "per_fold": _per_fold,
    "shared": _shared,
    "rotated": _rotated,
    "narrowed": _narrowed,
}


def cheapest(batch: Batch) -> str:
    """The name of a shortcut, or "stable"."""
    (n, p), folds = batch.x.raw.shape, len(batch.folds)
    A, targets, left = batch.components, batch.targets, float(batch.folds.left_out.sizes.mean())
    problems = folds * targets
    small = min(n, p)

    def product(cells: float, columns: float) -> float:
        return cells * (_STREAM if columns == 1 else 2 * columns + 3 * _STREAM)

    def loop(length: int) -> float:
        return problems * A * length * _STREAM * (A + 12 * batch.joint)

    def shared(d: int, diagonal: bool) -> float:
        corrections = folds * (2 * A * product(left * d, targets) + 10 * _STREAM * left * d)
        return corrections + loop(d) + (0 if diagonal else n * d * d + A * product(d * d, problems))

    costs = {"stable": 2 * A * product(n * p, problems) + loop(n) * 1.5 + loop(p) / 3}
    if costs["stable"] < _NEGLIGIBLE_COST:
        return "stable"
    known = batch.scores is not None and not batch.scaled
    d = small if known else p
    if d <= _WIDEST_GRAM:
        costs["shared"] = shared(d, known and _unweighted(batch))
        forming = folds * d * d * (5 * _STREAM + (left if folds > 100 else 0))
        costs["per_fold"] = n * d * d + forming + folds * A * product(d * d, targets) + loop(d)
    if not batch.scaled and not known and small <= _WIDEST_GRAM:
        rotating = n * p * small * (1 if n < p else 3) + 10 * small**3 + 3000 * small**2
        costs["rotated"] = rotating + shared(small, _unweighted(batch))
        if n < p:
            costs["narrowed"] = n * n * p + n**3 + shared(n, diagonal=False)
    return min(costs, key=lambda name: costs[name])


def _parts(batch: Batch, folds: Index, cells_per_fold: float, fewest: int) -> list[Index]:
    """Folds in groups that fit the cache, but of at least `fewest` where memory allows."""
    folds = folds[np.argsort(batch.folds.left_out.sizes[folds], kind="stable")]
    size = int(max(_PART_CELLS / cells_per_fold, min(fewest, _LARGEST_PART_CELLS / cells_per_fold)))
    count = -(-len(folds) // max(size, 1))
    if count > 1:
        count += -count % workers()
    return [folds[span] for span in spans(len(folds), -(-len(folds) // count))]


def predict(batch: Batch, out: Array, simpls: bool = False, path: str | None = None) -> None:
    """Fill out (component, column, evaluated row). `path` overrules the cost model."""
    length = max(batch.x.raw.shape[0], min(batch.x.raw.shape[1], 20_000))
    most_targets = max(1, _LARGEST_PART_CELLS // (2 * batch.components * length))
    for targets in spans(batch.targets, most_targets):
        columns = slice(targets.start * batch.joint, targets.stop * batch.joint)
        _predict(batch.for_targets(targets), out[:, columns], simpls, path)


def _predict(batch: Batch, out: Array, simpls: bool, path: str | None) -> None:
    remaining = np.arange(len(batch.folds))
    path = "stable" if simpls else path or cheapest(batch)
    fewest = -(-96 // batch.targets)
    if path != "stable":
        source, blur = SHORTCUTS[path](batch)
        d = source.batch.x.raw.shape[1]
        rows = int(batch.folds.left_out.sizes.max())
        cells = 2 * batch.targets * batch.components * (d + rows)
        cells += d * (d + rows if path == "per_fold" else rows)
        dense = isinstance(source, SharedGram) and source.gram is not None
        # Larger parts hold the GIL for a smaller share of their time.
        size = min(5, len(remaining) // workers()) if path == "per_fold" else fewest if dense else 1
        parts = _parts(batch, remaining, cells, size)

        def distrusted(part: Index) -> Index:
            return part[~gram_path.predict(source, part, out, blur)]

        # On a diagonal with one target every operation is short, and threads only trade the GIL.
        alone = not dense and path != "per_fold" and batch.targets * rows * d < 20_000
        remaining = np.concatenate(
            [*map(distrusted, parts)] if alone else on_all_cores(distrusted, parts)
        )
    if len(remaining):
        cells = batch.targets * (batch.components + 4 * batch.joint) * sum(batch.x.raw.shape)
        batch.x.shifted, batch.y.shifted  # noqa: B018  (made once, before the threads share them)
        parts = _parts(batch, remaining, cells, fewest)
        on_all_cores(lambda part: stable_path.predict(batch, part, out, simpls), parts)
