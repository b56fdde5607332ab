"""The rows that fits are given: the training rows themselves or, if very many, a condensate."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.samples import ResponseSet, Samples
from plsflow.analysis.splits import Splits
from plsflow.analysis.stored import StoredRows
from plsflow.methods.interface import Method
from plsflow.models.data import Data, TrainingSet
from plsflow.models.responses import Responses
from plsflow.models.solving import Plan, Target
from plsflow.prediction.model_file import models_in
from plsflow.prediction.trained import Trained
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.condensing import condense

FEWEST_TO_CONDENSE = 50_000
_MOST_STRATA = 2000
_KEPT_CELLS = 20_000_000


def training_set(
    rows: StoredRows,
    chain: Chain,
    responses: Responses,
    weights: Array,
    units: Index,
    labellings: Iterable[Index] | None,
) -> TrainingSet:
    """After the chain's head. Rows that agree in all `labellings` may be condensed together."""
    # Sums and cross-products settle a model only if no step learns from single rows.
    learns = chain.tail.changing or chain.selects
    if labellings is not None and len(weights) >= FEWEST_TO_CONDENSE and not (rows.gaps or learns):
        condensed = _condensed(rows, chain.head, responses, weights, labellings)
        if condensed:
            return condensed
    return TrainingSet.of(Data(rows.whole(chain.head), responses, weights, units))


def is_streamed(samples: Samples) -> bool:
    """Whether the table is tall enough that its rows may be condensed."""
    return len(samples.train) >= FEWEST_TO_CONDENSE


def unsupervised_set(rows: StoredRows, chain: Chain, weights: Array) -> TrainingSet:
    """With no responses and no folds."""
    count = len(weights)
    return training_set(rows, chain, Responses.none(count), weights, np.arange(count), [])


def condensable(responses: Responses, methods: Iterable[Method]) -> bool:
    """Classes are judged row by row, and NIPALS skips gaps row by row."""
    gaps = bool(np.isnan(responses.values).any())
    by_sums = (own.needs_sums_only and not (own.takes_gaps and gaps) for own in methods)
    return not responses.classes and all(by_sums)


class TrainingSets:
    """One response set's training rows for each plan, of which the latest are kept."""

    def __init__(self, samples: Samples, response_set: ResponseSet, splits: Splits) -> None:
        self.samples, self.response_set, self.splits = samples, response_set, splits
        self.responses = response_set.responses(samples.Y)
        self._kept: dict[tuple[Chain, bool], TrainingSet] = {}

    def at(self, level: int) -> TrainingSets:
        """As that level of nesting has them, after its own screen for gross errors."""
        if not (number := self.splits.screen_of_level[level]):
            return self
        samples = Samples(self.samples.data, self.splits.screens[number].astype(bool))
        return TrainingSets(samples, self.response_set, self.splits)

    def of(self, plan: Plan, condensing: bool = True) -> TrainingSet:
        samples, splits = self.samples, self.splits
        condensing = condensing and condensable(self.responses, [plan.method])
        if (key := (plan.chain, condensing)) not in self._kept:
            if sum(own.data.table.values.size for own in self._kept.values()) > _KEPT_CELLS:
                self._kept.clear()
            self._kept[key] = training_set(
                samples.training_rows,
                plan.chain,
                self.responses,
                samples.weights,
                samples.units,
                [splits.outer_fold, *splits.partitions[:1]] if condensing else None,
            )
        return self._kept[key]


def with_training_data(samples: Samples, model: xr.DataTree) -> Iterator[Trained]:
    """A run's models, one for each response, with their real training rows."""
    for place, one in enumerate(models_in(model)):
        own, chain = samples.set_of(place), one.plan.chain
        table = samples.training_rows.whole(chain.head)
        data = Data(table, own.responses(samples.Y), samples.weights, samples.units)
        target = Target(one.plan, own.columns(place))
        yield Trained(one.response, target, TrainingSet.of(data), partial(replace, one))


def _condensed(
    source: StoredRows,
    head: Chain,
    responses: Responses,
    weights: Array,
    labellings: Iterable[Index],
) -> TrainingSet | None:
    """None unless that makes far fewer rows."""
    Y = responses.values
    strata = np.zeros(len(Y), dtype=np.intp)
    patterns = [pd.factorize(gaps)[0] for gaps in np.isnan(Y.T) if gaps.any()]
    for labels in (*labellings, *patterns):
        strata = pd.factorize(strata * (int(labels.max()) + 2) + labels + 1)[0]
    count = int(strata.max()) + 1
    if count > _MOST_STRATA or 4 * count * (len(source.axis) + Y.shape[1] + 1) > len(Y):
        return None
    axis = head.axis_after(source.axis)

    def blocks() -> Iterable[Array]:
        start = 0
        for block in source.blocks(head):
            y = Y[start : (start := start + len(block.values))]
            yield np.hstack([block.values, np.nan_to_num(y)])

    rows, shares = condense(blocks(), strata, weights)
    origin = np.repeat(np.unique(strata, return_index=True)[1], rows.shape[1])
    X, y = np.hsplit(rows.reshape(len(origin), -1), [len(axis)])
    table = Table(np.ascontiguousarray(X), np.arange(len(X)), axis)
    standing_in = replace(responses, values=np.where(np.isnan(Y[origin]), np.nan, y))
    data = Data(table, standing_in, shares.ravel(), origin)
    return TrainingSet(data, Y, weights, origin, lambda real: source.subset(real).blocks(head))
