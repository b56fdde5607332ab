"""A dataset's training rows and responses, as the stages need them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from plsflow.labels import Labels, plain
from plsflow.metadata import facts
from plsflow.models.labelling import axis_of
from plsflow.models.responses import Responses
from plsflow.models.units import units_of
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.methods import METHODS
from plsflow.storage import row_spans

_NO_STEPS = Chain()


@dataclass(frozen=True)
class Task:
    """Responses that can share a model: all the numeric ones, or one class response.

    `places` are their numbers in the dataset, and `labels` the classes.
    """

    places: list[int]
    names: list[str]
    labels: list[str]

    def responses(self, Y: Array) -> Responses:
        """From values or class codes (sample, all the dataset's responses)."""
        if self.labels:
            return Responses.indicators(Y[:, self.places[0]], self.names[0], self.labels)
        return Responses(Y[:, self.places], np.array(self.names))

    @property
    def width(self) -> int:
        return len(self.places) if len(self.labels) < 3 else len(self.labels)

    def condensable(self, Y: Array, methods: Iterable[str]) -> bool:
        """Classes are judged row by row, and NIPALS skips gaps row by row."""
        skips = any(METHODS[name].takes_gaps for name in methods) and bool(np.isnan(Y).any())
        return not (self.labels or skips)

    def columns(self, place: int) -> slice:
        first = self.places.index(place)
        return slice(0, self.width) if self.labels else slice(first, first + 1)


@dataclass(frozen=True)
class Source:
    """The rows `index` of an X that may be on disk."""

    X: xr.DataArray
    index: Index
    samples: Labels
    axis: Axis
    gaps: bool

    def blocks(self, head: Chain = _NO_STEPS) -> Iterator[Table]:
        for span in row_spans(self.X):
            first, last = np.searchsorted(self.index, [span.start, span.stop])
            if last > first:
                values = self.X.variable[span].values
                if last - first < len(values):
                    values = values[self.index[first:last] - span.start]
                yield head.apply(Table(values, self.samples[first:last], self.axis, self.gaps))

    def whole(self, head: Chain = _NO_STEPS) -> Table:
        axis, start, gaps = head.axis_after(self.axis), 0, False
        values = np.empty((len(self.index), len(axis)))
        for block in self.blocks(head):
            values[start : start + len(block.values)] = block.values
            start, gaps = start + len(block.values), gaps or block.gaps
        return Table(values, self.samples, axis, gaps)

    def subset(self, rows: Index) -> "Source":
        return Source(self.X, self.index[rows], self.samples[rows], self.axis, self.gaps)


class Study:
    def __init__(self, data: xr.Dataset) -> None:
        self.data, self.facts = data, facts(data)
        self.test = data["test"].values.astype(bool)
        self.train = np.flatnonzero(~self.test)
        self.all_weights: Array = data["weight"].values
        self.weights = self.all_weights[self.train]
        self.all_y: Array = data["Y"].values
        self.Y = self.all_y[self.train]
        self.names = [str(name) for name in data["response"].values]
        classes = self.facts.get("classes", {})
        numeric = [place for place, name in enumerate(self.names) if name not in classes]
        self.tasks = [Task(numeric, [self.names[p] for p in numeric], [])] if numeric else []
        self.tasks += [Task([self.names.index(k)], [k], labels) for k, labels in classes.items()]

    @cached_property
    def everything(self) -> Source:
        data, samples = self.data, plain(self.data["sample"].values)
        return Source(
            data["X"], np.arange(len(samples)), samples, axis_of(data), self.facts["gaps"]
        )

    @cached_property
    def training(self) -> Source:
        return self.everything.subset(self.train) if self.test.any() else self.everything

    def units_for(self, chain: Chain) -> Index | None:
        """The units of the folds that variable selection makes for itself, if the chain selects."""
        return self._selection_units if chain.selects else None

    @cached_property
    def _selection_units(self) -> Index:
        return linked_units(self.data, self.train, seed=0)


def linked_units(data: xr.Dataset, rows: Index, seed: int, together: bool = True) -> Index:
    """Number the sets of these rows that share a group or, if `together`, an id or predictors."""
    links = ["group", *(["fingerprint"] if together else [])]
    shared = [data[name].values[rows] for name in links if name in data.variables]
    if not facts(data).get("has_ids", True):
        # Row numbers say nothing of a sample, and would tie the folds to the row order.
        ids = data["fingerprint"].values[rows] if together else rows
    else:
        ids = data["id" if together else "sample"].values[rows].astype(str)
    return units_of(ids, shared, None, seed)


def strata(data: xr.Dataset) -> Index:
    """Each row's class in the first class response, which every split shares out evenly."""
    for name in facts(data).get("classes", {}):
        return np.asarray(np.nan_to_num(data["Y"].sel(response=name).values), dtype=np.intp)
    return np.zeros(data.sizes["sample"], dtype=np.intp)
