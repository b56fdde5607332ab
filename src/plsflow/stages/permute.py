"""The statistic of the permutation test, for the real responses and for shuffles of them.

A permutation test is exact for any statistic that is fixed before the responses are seen. So this
one does not repeat the search. It is the lowest cross-validated error of a few quick models on
principal scores. Only variable selection, which finds what those would miss, is repeated, in few
folds if the samples are many.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import VariantGrid, variant_grids
from plsflow.analysis.losses import ShuffledLosses
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.scoring import for_each, search_of
from plsflow.analysis.splits import Splits
from plsflow.analysis.stored import StoredRows
from plsflow.analysis.variants import LEADING_COMPONENTS, Variant, probed
from plsflow.methods import METHODS
from plsflow.methods.interface import Params
from plsflow.methods.kernel import KERNEL, params_of
from plsflow.models.responses import Responses
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain
from plsflow.solvers import kernel
from plsflow.solvers.arrays import Array, Index, spans
from plsflow.validation.errors import errors
from plsflow.validation.partitions import Schedule
from plsflow.validation.shuffling import shuffled_response

_PREDICTED_CELLS = 45_000_000
_RESPONSE_CELLS = 40_000_000
_MOST_COLUMNS = 1000
# A shuffle's predictions only feed a pooled loss, which is then merely compared with another.
_LENIENCY = 30
_PROBE_COMPONENTS = 10
_PROBE_LANDMARKS = 100
_SELECTING_FOLDS, _ENOUGH_IN_A_FOLD = 3, 50


def permute(
    data: xr.Dataset,
    splits: Splits,
    preprocessed: xr.DataTree,
    svd: xr.DataTree,
    models: ModelOptions,
    seed: int,
    shuffles: range,
) -> ShuffledLosses:
    """A shuffle depends only on the seed and its number, so all recipes and shards agree."""
    samples = Samples(data)
    names = np.array(samples.names, dtype=str)
    if not splits.validated or not shuffles:
        return ShuffledLosses(names, np.full(len(names), np.nan), np.empty((0, len(names))))
    tested = probed(Variant.all_in(preprocessed))
    plain = [svd.children[f"variant_{k}"].to_dataset(inherit=False) for k in tested]
    grids = _probes(samples, variant_grids(samples, preprocessed, svd, models), plain)
    partitions, used = splits.unstratified, np.flatnonzero(splits.units >= 0)
    # Rows trade places within a unit, and the file's order must not decide how.
    used = used[np.argsort(data["fingerprint"].values[samples.train[used]], kind="stable")]

    @cache
    def uncondensed(selects: bool) -> Schedule:
        own = _few_folds(samples, splits) if selects else partitions
        return Schedule.of(own, samples.weights, splits.forward)

    def shuffled(own: ResponseSet, numbers: Sequence[int]) -> Responses:
        """The shuffles side by side. The number -1 stands for the real responses."""
        values, Y = np.empty((len(samples.Y), len(numbers), own.width)), samples.Y.copy()
        for k, number in enumerate(numbers):
            for place in own.places if number >= 0 else ():
                y, serial = samples.Y[used, place], splits.drifting[place]
                units = (splits.time_rank if serial else splits.units)[used]
                Y[used, place] = shuffled_response(
                    y, units, seed, number, bool(own.classes), serial
                )
            values[:, k] = own.responses(Y).values
        responses = own.responses(samples.Y)
        labels = np.tile(responses.names, len(numbers))
        return Responses(values.reshape(len(Y), -1), labels, responses.classes)

    def lowest(own: ResponseSet, responses: Responses, grid: VariantGrid) -> Array:
        search, training = search_of(grid, samples, responses, partitions, models)
        search, data, width = replace(search, leniency=_LENIENCY), training.data, own.width
        schedule = (
            Schedule.of(partitions[:, training.origin], data.weights, splits.forward)
            if training.condensed
            else uncondensed(grid.chain.selects)
        )
        folds, uses = schedule.folds, np.bincount(schedule.entries[schedule.entries >= 0]) * 1.0
        with_mean, found = grid is grids[0] and not models.components, []
        allowed = [True] * with_mean
        allowed += [not grid.chain.selects or own.eligible for own in grid.candidates(models)]
        step = _PREDICTED_CELLS // (width * len(uses) * len(allowed))
        for targets in spans(len(responses.names) // width, step):
            some = data.responses.columns(slice(targets.start * width, targets.stop * width))
            # Without selection, each class's indicator can be a response of its own.
            some = some if grid.chain.selects else replace(some, classes={})
            by_method = errors(
                search, replace(data, responses=some), width, folds, with_mean, False
            )
            losses = np.vstack([method.loss @ uses for method in by_method])
            counts = (~np.isnan(some.values.T) * data.weights)[:, folds.evaluated.rows] @ uses
            if own.classes:
                losses = losses.reshape(len(losses), len(counts) // width, -1).sum(axis=2)
            least = np.fmin.reduce(losses[allowed], axis=0, initial=np.inf)
            found.append(least / counts[:: width if own.classes else 1])
        return np.concatenate(found).reshape(-1, len(own.places))

    numbers = [-1, *shuffles]
    result = np.empty((len(numbers), len(names)))
    at_once = min(_RESPONSE_CELLS // len(samples.Y), _MOST_COLUMNS)
    for own in samples.response_sets:
        for part in spans(len(numbers), at_once // own.width):
            # Not named, so that each batch of shuffles is freed before the next is made.
            by_grid = for_each(
                grids, partial(lowest, own, shuffled(own, numbers[part])), "Permuting"
            )
            result[part, own.places] = np.min(by_grid, axis=0)
    return ShuffledLosses(names, result[0], result[1:])


def _few_folds(samples: Samples, splits: Splits) -> Index:
    """The first partition with its folds merged, unless that leaves any with few known values."""
    labels = splits.unstratified[0]
    merged = np.where(labels < 0, -1, labels % _SELECTING_FOLDS)
    fewest = min(
        len(np.unique(splits.units[known & (merged == fold)]))
        for known in ~np.isnan(samples.Y.T)
        for fold in range(_SELECTING_FOLDS)
    )
    return splits.unstratified if splits.forward or fewest < _ENOUGH_IN_A_FOLD else merged[None]


def _probes(
    samples: Samples, grids: list[VariantGrid], plain: list[xr.Dataset]
) -> list[VariantGrid]:
    """PLS on the scores of a few variants, and a kernel on the first, for a curved relation."""
    probes: list[VariantGrid] = []
    if not all("scores" in own for own in plain):
        # A streamed table has no scores, but its few condensed rows are quick to search.
        return grids
    for decomposition in plain:
        # What a spectrum holds lies in its leading components. Other tables may need them all.
        rank = max(int(decomposition["rank"].values), 1)
        scores = decomposition["scores"][
            :, : min(rank, LEADING_COMPONENTS) if samples.facts["spectral"] else rank
        ]
        count, rows = min(_PROBE_COMPONENTS, scores.shape[1]), samples.training_rows
        by_method = {METHODS["pls1"]: [Params(own, own) for own in range(1, count + 1)]}
        if not probes:
            landmarks = _PROBE_LANDMARKS * (len(scores) > 4 * _PROBE_LANDMARKS)
            settings = kernel.grid(len(scores), kernel.AVERAGED_GAMMAS)[:3]
            by_method[KERNEL] = params_of([replace(own, landmarks=landmarks) for own in settings])
        axis = Axis(np.arange(scores.shape[1]))
        stored = StoredRows(scores, np.arange(len(scores)), rows.samples, axis, gaps=False)
        orthogonal = scores if (samples.weights == 1).all() else None
        probes.append(VariantGrid(Chain(), Variant(Chain(), stored), by_method, orthogonal))
    return probes + [_with_one_method(grid) for grid in grids if grid.chain.selects]


def _with_one_method(grid: VariantGrid) -> VariantGrid:
    """The last of those with the most components, which by default is PLS."""
    method = max(reversed(grid.grids), key=lambda own: grid.grids[own][-1].components or 0)
    return replace(grid, grids={method: [own for own in grid.grids[method] if not own.log]})
