"""Refit the chosen models to one shard of the bootstrap's draws."""

from typing import Annotated

import numpy as np
import xarray as xr

from plsflow.analysis.samples import Samples
from plsflow.analysis.splits import Splits
from plsflow.analysis.training import with_training_data
from plsflow.diagnostics.refits import bootstrap_coefficients
from plsflow.records import Dims, Record
from plsflow.solvers.arrays import Array


class Estimates(Record):
    response: str
    coefficients: Annotated[Array, Dims("draw", "variable", "column")]


class Draws(Record):
    """For the responses whose models are equations."""

    estimates: list[Estimates]


def bootstrap(
    data: xr.Dataset, splits: Splits, model: xr.DataTree, seed: int, draws: range
) -> Draws:
    if not splits.validated:
        return Draws([])
    units, found = np.maximum(splits.units, 0), []
    for own in with_training_data(Samples(data), model):
        if own.model().equation:
            estimates = bootstrap_coefficients(own.target, own.training.data, units, seed, draws)
            found.append(Estimates(own.response, estimates))
    return Draws(found)
