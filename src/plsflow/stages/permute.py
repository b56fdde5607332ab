"""The lowest cross-validated loss that a recipe reaches on shuffled responses."""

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
from plsflow.models.responses import Responses
from plsflow.solvers.arrays import Array, spans
from plsflow.validation.errors import errors
from plsflow.validation.partitions import Schedule
from plsflow.validation.shuffling import shuffled_response

_PREDICTED_CELLS = 45_000_000
_RESPONSE_CELLS = 40_000_000
_MOST_COLUMNS = 1000
# A shuffle's predictions only feed a pooled loss, which is then merely compared with another.
_LENIENCY = 30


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
        return ShuffledLosses(names, np.empty((0, len(names))))
    grids = variant_grids(samples, preprocessed, svd, models)
    partitions, used = splits.partitions[splits.levels == 0], np.flatnonzero(splits.units >= 0)
    # Rows trade places within a unit, and the file's order must not decide how.
    used = used[np.argsort(data["fingerprint"].values[samples.train[used]], kind="stable")]
    uncondensed = cache(lambda: Schedule.of(partitions, samples.weights, splits.forward))

    def shuffled(own: ResponseSet, numbers: range) -> Responses:
        """The shuffles side by side."""
        values, Y = np.empty((len(samples.Y), len(numbers), own.width)), samples.Y.copy()
        for k, number in enumerate(numbers):
            for place in own.places:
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
            else uncondensed()
        )
        folds, uses = schedule.folds, np.bincount(schedule.entries[schedule.entries >= 0]) * 1.0
        with_mean, found = grid is grids[0] and not models.components, []
        allowed = [True] * with_mean + [candidate.eligible for candidate in grid.candidates(models)]
        step = _PREDICTED_CELLS // (width * len(uses) * len(allowed))
        for targets in spans(len(responses.names) // width, step):
            some = data.responses.columns(slice(targets.start * width, targets.stop * width))
            by_method = errors(search, replace(data, responses=some), width, folds, with_mean)
            losses = np.vstack([method.loss @ uses for method in by_method])
            counts = (~np.isnan(some.values.T) * data.weights)[:, folds.evaluated.rows] @ uses
            least = np.fmin.reduce(losses[allowed], axis=0, initial=np.inf)
            found.append(least / counts[:: width if own.classes else 1])
        return np.concatenate(found).reshape(-1, len(own.places))

    result = np.empty((len(shuffles), len(names)))
    at_once = min(_RESPONSE_CELLS // len(samples.Y), _MOST_COLUMNS)
    for own in samples.response_sets:
        for part in spans(len(shuffles), at_once // own.width):
            # Not named, so that each batch of shuffles is freed before the next is made.
            by_grid = for_each(
                grids, partial(lowest, own, shuffled(own, shuffles[part])), "Permuting"
            )
            result[part, own.places] = np.min(by_grid, axis=0)
    return ShuffledLosses(names, result)
