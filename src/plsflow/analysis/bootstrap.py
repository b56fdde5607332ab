"""Bootstrap intervals for the chosen models' coefficients, in shards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from plsflow.analysis.split import Splits
from plsflow.analysis.study import Study
from plsflow.analysis.workbench import Workbench
from plsflow.diagnostics.refits import bootstrap_coefficients
from plsflow.diagnostics.variables import BY_COLUMN, bootstrap_intervals
from plsflow.models.labelling import labelled
from plsflow.prediction.finished import Finished


def bootstrap(
    data: xr.Dataset, splits: xr.Dataset, model: xr.DataTree, seed: int, draws: range
) -> xr.DataTree:
    study, groups = Study(data), {}
    plan = Splits.of(splits, study.train)
    for task in study.tasks if len(plan.partitions) and draws else []:
        bench = Workbench(study, plan, task, condensing=False)
        for place in task.places:
            chosen = Finished.from_dataset(model.children[f"model_{place}"].to_dataset())
            target = replace(chosen.target, columns=task.columns(place))
            rows = bench.data(target.plan)
            estimates = bootstrap_coefficients(target, rows, np.maximum(plan.units, 0), seed, draws)
            variables = {"coefficients": (("draw", *BY_COLUMN), estimates)}
            groups[f"response_{place}"] = labelled(
                variables, {}, draw=np.array(draws), variable=chosen.axis
            )
    return xr.DataTree.from_dict(groups)


def add_intervals(results: xr.DataTree, shards: Sequence[xr.DataTree]) -> xr.DataTree:
    results = results.copy()
    for name in shards[0].children:
        estimates = np.vstack(
            [shard.children[name].dataset["coefficients"].values for shard in shards]
        )
        results.children[name].update(labelled(bootstrap_intervals(estimates), {}))
    return results
