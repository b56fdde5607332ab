"""The lowest cross-validated loss that a recipe reaches on shuffled responses."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import xarray as xr

from plsflow.analysis.candidates import Entrant, eligible, entrants, errors, for_each
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.split import Splits
from plsflow.analysis.study import Study, Task
from plsflow.solvers.arrays import Array, spans
from plsflow.validation.partitions import Schedule
from plsflow.validation.shuffling import shuffled_response

_PREDICTED_CELLS = 45_000_000
_RESPONSE_CELLS = 40_000_000
_MOST_COLUMNS = 1000
# A shuffle's predictions only feed a pooled loss, which is then merely compared with another.
_LENIENCY = 30


def permute(
    data: xr.Dataset,
    splits: xr.Dataset,
    preprocessed: xr.DataTree,
    svd: xr.DataTree,
    models: ModelOptions,
    seed: int,
    shuffles: range,
) -> xr.Dataset:
    """A shuffle depends only on the seed and its number, so all recipes and shards agree."""
    study = Study(data)
    plan, field = Splits.of(splits, study.train), entrants(study, preprocessed, svd, models)
    if not field or not len(plan.partitions) or not shuffles:
        return xr.Dataset()
    partitions, used = plan.partitions[plan.levels == 0], np.flatnonzero(plan.units >= 0)
    # Rows trade places within a unit, and the file's order must not decide how.
    used = used[np.argsort(data["fingerprint"].values[study.train[used]], kind="stable")]
    uncondensed = cache(lambda: Schedule.of(partitions, study.weights, plan.forward))

    def shuffled(task: Task, number: int) -> Array:
        Y = study.Y.copy()
        for place in task.places:
            y = study.Y[used, place]
            Y[used, place] = shuffled_response(y, plan.units[used], seed, number, bool(task.labels))
        return task.responses(Y).values

    def lowest(task: Task, Y: Array, entrant: Entrant) -> Array:
        rows = entrant.rows(study, task, Y, partitions)
        schedule = (
            Schedule.of(partitions[:, rows.origin], rows.weights, plan.forward)
            if rows.condensed
            else uncondensed()
        )
        folds, setting = schedule.folds, entrant.setting(study, rows, models)
        setting = replace(setting, leniency=_LENIENCY)
        uses = np.bincount(schedule.entries[schedule.entries >= 0]) * 1.0
        step = _PREDICTED_CELLS // (task.width * len(uses) * sum(entrant.counts.values()))
        with_mean, found = entrant is field[0] and not models.components, []
        for targets in spans(Y.shape[1] // task.width, step):
            y = rows.Y[:, targets.start * task.width : targets.stop * task.width]
            losses = np.vstack(
                [
                    own.loss @ uses
                    for own in errors(task, y, folds, setting, entrant.counts, with_mean)
                ]
            )
            counts = (~np.isnan(y.T) * rows.weights)[:, folds.evaluated.rows] @ uses
            allowed = [True] * with_mean + eligible(entrant, models)
            found.append(
                np.fmin.reduce(losses[allowed], axis=0, initial=np.inf)
                / counts[:: task.width if task.labels else 1]
            )
        return np.concatenate(found).reshape(-1, len(task.places))

    result = np.empty((len(shuffles), len(study.names)))
    at_once = min(_RESPONSE_CELLS // len(study.Y), _MOST_COLUMNS)
    for task in study.tasks:
        for part in spans(len(shuffles), at_once // task.width):
            Y = np.empty((len(study.Y), len(shuffles[part]) * task.width))
            for place, number in enumerate(shuffles[part]):
                Y[:, place * task.width : (place + 1) * task.width] = shuffled(task, number)
            by_entrant = for_each(field, partial(lowest, task, Y), "Permuting")
            result[part, task.places] = np.min(by_entrant, axis=0)
            del Y  # before the next is made
    coordinates = {"shuffle": np.array(shuffles), "response": study.names}
    return xr.Dataset({"lowest_loss": (("shuffle", "response"), result)}, coordinates)
