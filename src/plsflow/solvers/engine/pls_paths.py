"""Choose the cheapest way through a batch of PLS folds, and redo what its guard distrusts."""

from dataclasses import replace
from typing import Literal

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.engine import gram_path, stable_path
from plsflow.solvers.engine.batch import Batch
from plsflow.solvers.engine.fold_grams import FoldGrams
from plsflow.solvers.engine.shared_gram import SharedGram
from plsflow.solvers.engine.stand_ins import principal_scores, square_factor
from plsflow.solvers.threads import on_all_cores, workers

Path = Literal["stable", "row_factor", "fold_grams", "shared_gram", "principal_scores"]
_SQUARING = ("fold_grams", "shared_gram", "principal_scores")

_SAFE_COMPONENTS = 20
_CACHED_CELLS = 500_000
_MOST_CELLS = 12_000_000
# A product with a matrix that all folds share runs at full speed from about this many columns.
_EFFICIENT_COLUMNS = 96


def cheapest(batch: Batch) -> Path:
    """By a count of operations, in which fetching a value from memory counts as several."""
    (samples, variables), folds = batch.x.raw.shape, len(batch.folds)
    size = variables if batch.scaled else min(samples, variables)

    def products(cells: int, columns: int) -> int:
        fetching = 8 if cells < 2_000_000 else 16
        return batch.components * cells * (fetching if columns == 1 else 2 * columns + 3 * fetching)

    models = folds * batch.targets
    gram = samples * size * (size if batch.on_scores else variables)
    removing_rows = 2 * products(len(batch.folds.left_out.rows) * size, batch.targets)
    costs: dict[Path, float] = {
        "stable": 2 * products(samples * variables, models),
        "fold_grams": gram + folds * (40 * size**2 + products(size**2, batch.targets)),
        "shared_gram": gram + products(size**2, models) + removing_rows,
    }
    if not batch.scaled and samples < variables:
        costs["row_factor"] = 2 * gram / batch.x.uses + 1.4 * products(samples**2, models)
    # Many components often reach directions too faint for a Gram matrix, and are then done twice.
    risk = max(0, batch.components - _SAFE_COMPONENTS) / (2 * _SAFE_COMPONENTS)
    redoing = min(risk, 1) * min(costs["stable"], costs.get("row_factor", np.inf))
    if not batch.scaled and (batch.folds.weights == 1).all():
        rotating = 0 if batch.on_scores else gram + 2 * (samples + 4 * size) * size**2
        costs["principal_scores"] = rotating + removing_rows
    return min(costs, key=lambda path: costs[path] + redoing * (path in _SQUARING))


def predict(batch: Batch, out: Array, simpls: bool = False, path: Path | None = None) -> None:
    """Fill out (component, column, evaluated row). `path` overrules the choice."""
    length = max(batch.x.raw.shape[0], min(batch.x.raw.shape[1], 20_000))
    cached = max(_EFFICIENT_COLUMNS, _CACHED_CELLS // (batch.components * min(batch.x.raw.shape)))
    for targets in spans(
        batch.targets, min(cached, _MOST_CELLS // (2 * batch.components * length))
    ):
        columns = slice(targets.start * batch.joint, targets.stop * batch.joint)
        some = batch.for_targets(targets)
        folds: Index = np.arange(len(batch.folds))
        chosen = "stable" if simpls else path or cheapest(some)
        if chosen == "row_factor":
            folds = _by_stable_form(replace(some, x=some.x.row_factor), folds, out[:, columns])
        elif chosen != "stable":
            folds = _by_shortcut(some, chosen, out[:, columns])
        if len(folds):
            _by_stable_form(some, folds, out[:, columns], simpls)


def _by_shortcut(batch: Batch, path: Path, out: Array) -> Index:
    """Returns the folds that the guard distrusts."""
    if batch.on_scores or path == "principal_scores":
        batch = replace(batch, x=principal_scores(batch.x, batch.scores))
    elif not batch.scaled and len(batch.x.raw) < batch.x.raw.shape[1]:
        batch = replace(batch, x=square_factor(batch.x))
    grams = FoldGrams(batch) if path == "fold_grams" else SharedGram(batch)
    size, rows = batch.x.raw.shape[1], int(batch.folds.left_out.sizes.max())
    cells = 2 * batch.targets * batch.components * (size + rows) + size * rows
    folds, fewest = np.arange(len(batch.folds)), 1
    if path == "fold_grams":
        cells, fewest = cells + size**2, min(5, len(folds) // workers())
    elif path == "shared_gram":
        fewest = _EFFICIENT_COLUMNS // batch.targets

    def distrusted(part: Index) -> Index:
        return part[~gram_path.predict(grams, part, out)]

    # On a diagonal with few rows every operation is short, and threads would only trade the GIL.
    short = path == "principal_scores" and batch.targets * rows * size < 20_000
    each = map if short else on_all_cores
    return np.concatenate([*each(distrusted, _parts(batch, folds, cells, fewest))])


def _by_stable_form(batch: Batch, folds: Index, out: Array, simpls: bool = False) -> Index:
    """Returns the folds to distrust if the batch's X is a stand-in."""
    cells = batch.targets * (batch.components + 4 * batch.joint) * sum(batch.x.raw.shape)

    def distrusted(part: Index) -> Index:
        return part[~stable_path.predict(batch, part, out, simpls)]

    parts = _parts(batch, folds, cells, _EFFICIENT_COLUMNS // batch.targets)
    return np.concatenate([*on_all_cores(distrusted, parts)])


def _parts(batch: Batch, folds: Index, cells_per_fold: int, fewest: int) -> list[Index]:
    """Folds of like size: as many as fit the cache, but at least `fewest` if memory allows."""
    size = max(1, _CACHED_CELLS // cells_per_fold, min(fewest, _MOST_CELLS // cells_per_fold))
    count = -(-len(folds) // size)
    if count > 1:
        count += -count % workers()
    by_size = folds[np.argsort(batch.folds.left_out.sizes[folds], kind="stable")]
    return np.array_split(by_size, min(count, len(folds)))
