"""The responses of one model, as numbers or as indicators of classes."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, listing
from plsflow.labels import Labels
from plsflow.models.classes import memberships
from plsflow.models.inputs import Given
from plsflow.solvers.arrays import Array, Index


@dataclass(frozen=True)
class Responses:
    """Numeric columns. A class response is one model's only response, as indicator columns."""

    values: Array
    names: Labels
    classes: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any, rows: Given) -> Responses:
        given = Given.of(data, "Y", "response").in_order_of(rows, "Y")
        given.refuse_repeated_columns("Y")
        width = given.values.shape[1]
        names = given.columns
        if names is None:
            names = np.array(["y"] if width == 1 else [f"y{i + 1}" for i in range(width)])
        declared = (
            json.loads(data.attrs.get("classes", "{}")) if isinstance(data, xr.DataArray) else {}
        )
        if coded := [str(name) for name in names if name in declared]:
            if width > 1:
                raise InputError(f"Y holds the classes {listing(coded)}. Model each one alone.")
            return cls.indicators(given.numbers("Y")[:, 0], coded[0], declared[coded[0]])
        categorical = isinstance(getattr(data, "dtype", None), pd.CategoricalDtype)
        if width == 1 and (categorical or given.values.dtype.kind in "OUT"):
            text = pd.Series(given.values[:, 0])
            wordy = pd.to_numeric(text, errors="coerce").isna().all()
            if text.notna().any() and (categorical or wordy):
                codes, labels = pd.factorize(text, sort=True)
                known = np.where(codes < 0, np.nan, codes)
                return cls.indicators(known, str(names[0]), [str(label) for label in labels])
        values = given.numbers("Y")
        if given.has_gaps(values, "Y") and (empty := np.isnan(values).all(axis=0)).any():
            raise InputError(f"Y has no values for {listing(names[empty])}. Leave that out.")
        return cls(values, names)

    @classmethod
    def indicators(cls, codes: Array, name: str, labels: list[str]) -> Responses:
        """A column of 0 and 1 for each class. Two classes need only the second's."""
        if len(labels) < 2:
            raise InputError(
                f'"{name}" has one class only, {listing(labels)}. It needs two or more.'
            )
        shown = np.arange(len(labels) == 2, len(labels))
        values = np.where(np.isnan(codes)[:, None], np.nan, codes[:, None] == shown)
        return cls(values, np.array([f"{name}: {labels[k]}" for k in shown]), {name: labels})

    @classmethod
    def none(cls, samples: int) -> Responses:
        return cls(np.empty((samples, 0)), np.array([], dtype=str))

    @property
    def strata(self) -> Index:
        """Each row's class, which folds share out evenly. Numbers are all of one."""
        if not self.classes:
            return np.zeros(len(self.values), dtype=np.intp)
        return np.asarray(memberships(self.values).argmax(axis=1))

    def columns(self, index: Index | slice) -> Responses:
        return replace(self, values=self.values[:, index], names=self.names[index])
