"""A dataset's training rows and responses, as the stages need them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from plsflow.analysis.stored import StoredRows
from plsflow.labelling import axis_of
from plsflow.labels import Labels, plain, spell
from plsflow.metadata import facts
from plsflow.methods.logarithm import is_skewed
from plsflow.models.responses import Responses
from plsflow.models.units import linked
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.observations import Observations


@dataclass(frozen=True)
class ResponseSet:
    """Responses that can share a model: all the numeric ones, or one class response.

    `places` are their numbers in the dataset, and `classes` the classes.
    """

    places: list[int]
    names: list[str]
    classes: list[str]

    def responses(self, Y: Array) -> Responses:
        """From values or class codes (sample, all the dataset's responses)."""
        if self.classes:
            return Responses.indicators(Y[:, self.places[0]], self.names[0], self.classes)
        return Responses(Y[:, self.places], np.array(self.names))

    def only(self, wanted: Mask) -> ResponseSet:
        places, names = [*compress(self.places, wanted)], [*compress(self.names, wanted)]
        return ResponseSet(places, names, self.classes)

    @property
    def width(self) -> int:
        return len(self.places) if len(self.classes) < 3 else len(self.classes)

    def columns(self, place: int) -> slice:
        first = self.places.index(place)
        return slice(0, self.width) if self.classes else slice(first, first + 1)


class Samples:
    """The dataset of the `ingest` stage. Arrays are over the training rows, but for `all_...`.

    `test`, `wild` and `screened` are over all rows. A `wild` row has a gross error in its
    predictors, and is no training row. `Y` lacks the values that the final model's screen refused,
    or those in `refused`, which is another screen's mask over the training rows.
    """

    def __init__(self, data: xr.Dataset, refused: Mask | None = None) -> None:
        self.data, self.facts = data, facts(data)
        self.test: Mask = data["test"].values.astype(bool)
        self.wild: Mask = data["wild"].values.astype(bool)
        self.screened: Mask = data["screened"].values.astype(bool)
        self.train = np.flatnonzero(~self.test & ~self.wild)
        self.all_weights: Array = data["weight"].values
        self.weights = self.all_weights[self.train]
        self.all_y: Array = data["Y"].values
        refused = self.screened[self.train] if refused is None else refused
        lone = data["lone"].values[self.train].astype(bool)
        self.Y = np.where(refused | lone, np.nan, self.all_y[self.train])
        self.units: Index = data["unit"].values[self.train]
        self.names = [str(name) for name in data["response"].values]
        classes = self.facts.get("classes", {})
        numeric = [place for place, name in enumerate(self.names) if name not in classes]
        self.numeric_responses = self.Y[:, numeric]
        self.response_sets = [
            *([ResponseSet(numeric, [self.names[p] for p in numeric], [])] if numeric else []),
            *(ResponseSet([self.names.index(k)], [k], labels) for k, labels in classes.items()),
        ]

    def set_of(self, place: int) -> ResponseSet:
        return next(own for own in self.response_sets if place in own.places)

    def columns_of(self, place: int) -> slice:
        """Among the columns of one response set after another."""
        own = self.set_of(place)
        before = sum(other.width for other in self.response_sets[: self.response_sets.index(own)])
        return slice(before + own.columns(place).start, before + own.columns(place).stop)

    @cached_property
    def source_files(self) -> Labels | None:
        """Each row's file, test rows too, if several were stacked."""
        if not (fact := self.facts.get("file_fact")):
            return None
        files = np.asarray(self.data["sample_facts"].sel(fact=fact).values, dtype=str)
        return np.where(files == "", "(the test file)", files)

    @cached_property
    def skewed(self) -> list[bool]:
        """For each response, whether its logarithm is worth a try."""
        known = ~np.isnan(self.Y.T) & (self.weights > 0)
        return [
            name not in self.facts.get("classes", {}) and is_skewed(y[rows])
            for name, y, rows in zip(self.names, self.Y.T, known, strict=True)
        ]

    @cached_property
    def distinct_rows(self) -> int:
        """The fewest different training rows that any response has."""
        fingerprints = self.data["fingerprint"].values[self.train]
        usable = ~np.isnan(self.Y.T) & (self.weights > 0)
        return min(len(pd.unique(fingerprints[rows])) for rows in usable)

    def variable_name(self, column: int) -> str:
        label = self.all_rows.axis.labels[column]
        return spell(label) if isinstance(label, float) else str(label)

    @cached_property
    def all_rows(self) -> StoredRows:
        data, names = self.data, plain(self.data["sample"].values)
        return StoredRows(
            data["X"], np.arange(len(names)), names, axis_of(data), self.facts["gaps"]
        )

    @cached_property
    def training_rows(self) -> StoredRows:
        return (
            self.all_rows.subset(self.train) if len(self.train) < len(self.test) else self.all_rows
        )

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From the training rows to all rows, with NaN or False for the others."""
        blank = False if values.dtype == bool else np.nan
        whole = np.full((len(self.test), *values.shape[1:]), blank)
        whole[self.train] = values
        return whole


def linked_units(data: xr.Dataset, rows: Index, together: bool = True) -> Index:
    """Number the sets of these rows that share a group or, if `together`, are replicates."""
    together = together and not facts(data).get("independent")
    links = ["group", *(["fingerprint", "replicate"] if together else [])]
    shared = [data[name].values[rows] for name in links if name in data.variables]
    if not facts(data)["has_ids"]:
        return linked(rows, shared)
    return linked(data["id" if together else "sample"].values[rows].astype(str), shared)


def observed(data: xr.Dataset, rows: Index) -> Observations:
    """These rows, for the checks of the data."""
    known = facts(data)
    is_class = np.array([name in known["classes"] for name in data["response"].values], dtype=bool)
    X, Y, hashes = data["X"].variable, data["Y"].values, data["fingerprint"].values
    return Observations.of(X, Y, is_class, known["spectral"], rows, hashes)


def strata(data: xr.Dataset) -> Index:
    """Each row's class in the first class response, which every split shares out evenly."""
    for name in facts(data).get("classes", {}):
        return np.asarray(np.nan_to_num(data["Y"].sel(response=name).values), dtype=np.intp)
    return np.zeros(data.sizes["sample"], dtype=np.intp)
