"""The results tree, as the plain arrays and facts that the report reads."""

from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from plsflow.errors import suggestion
from plsflow.labels import spell
from plsflow.metadata import facts, notes
from plsflow.report.options import ReportOptions
from plsflow.report.wording import titled

Values = NDArray[Any]

FLAGS = {"t2_flag": "T2", "q_flag": "Q", "residual_flag": "residual"}
SETS = {
    "nested": "Nested cross-validation",
    "cross_validated": "Cross-validation",
    "calibration": "Calibration",
    "test": "Test",
    "test_without_repeats": "Test, without repeats",
}
_LARGEST_KEPT = 20_000


class Group:
    """One group of the tree. Large arrays are read anew each time, so memory stays bounded."""

    def __init__(self, node: xr.DataTree) -> None:
        dataset = node.to_dataset(inherit=False)
        self.facts, self.notes = facts(dataset), notes(dataset)
        self._variables = dataset.variables
        self._kept: dict[str, Values] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._variables

    def __getitem__(self, name: str) -> Values:
        values = self._kept[name] if name in self._kept else self._variables[name].values
        if values.size <= _LARGEST_KEPT:
            self._kept[name] = values
        return values

    def part(self, name: str, rows: slice) -> Values:
        return self._variables[name][rows].values

    @property
    def has_q(self) -> bool:
        """When the components span all of X, Q is rounding noise and both limits are its floor."""
        return bool(self["q_limit"][-1] > self["q_limit"][0])

    @property
    def axis_units(self) -> str:
        return str(self._variables["variable"].attrs.get("units", ""))

    def labels(self, name: str = "variable") -> Values:
        """A coordinate as text, with 850 for 850.0."""
        return as_text(self[name])


class Response(Group):
    """One response's chosen model. `number` stands for it in file names and anchors."""

    def __init__(self, node: xr.DataTree, place: int, units: dict[str, str]) -> None:
        super().__init__(node)
        self.place, self.number = place, place + 1
        self.name = str(self.facts["response"])
        self.classes: list[str] = self.facts["classes"]
        self.summary: dict[str, Any] = self.facts["summary"]
        self.units = units.get(self.name, "")

    @cached_property
    def ranking(self) -> Values:
        """The candidates, best first. Equals keep their order of simplicity."""
        key = self["place"] if "place" in self else ~self["chosen"]
        return np.argsort(key, kind="stable")

    @cached_property
    def chosen(self) -> int:
        return int(np.argmax(self["chosen"]))

    def best_of(self, column: str) -> Values:
        """The best candidate with each value of this column, best first."""
        firsts = np.unique(self[column][self.ranking], return_index=True)[1]
        return self.ranking[np.sort(firsts)]

    def family(self, candidate: int) -> Values:
        """The candidates that differ from this one only in their count of components."""
        columns = [self[f"candidate_{name}"] for name in ("recipe", "steps", "method")]
        alike = np.flatnonzero(np.all([own == own[candidate] for own in columns], axis=0))
        return alike[np.argsort(self["candidate_components"][alike], kind="stable")]

    @property
    def equation(self) -> tuple[Values, Values, Values]:
        """Labels, intercepts and coefficients (variable, column), for raw data where possible."""
        if "raw_coefficients" in self:
            return self.labels("input_variable"), self["intercept"], self["raw_coefficients"]
        return self.labels(), self["intercept"], self["coefficients"]

    @property
    def honest(self) -> str:
        """The least flattered of the training samples' figures of merit."""
        return next(
            (kind for kind in ("nested", "cross_validated") if self.summary["figures"].get(kind)),
            "calibration",
        )

    @property
    def error_label(self) -> str:
        return "Balanced error" if self.classes else titled("RMSECV", self.units)


class Results:
    def __init__(self, tree: xr.DataTree, options: ReportOptions) -> None:
        self.options = options
        root = Group(tree)
        self.facts = root.facts
        self.samples = root["sample"]
        self.data, self.pca = Group(tree.children["data"]), Group(tree.children["pca"])
        self.test = self.data["test"].astype(bool)
        self.responses = [
            Response(tree.children[f"response_{place}"], place, options.units)
            for place in range(len(self.facts["responses"]))
        ]
        self.notes = root.notes + self._idle_options()

    def _idle_options(self) -> list[str]:
        """Not errors, since one `report` key may serve datasets with different responses."""
        names = [response.name for response in self.responses]
        colourings = [*names, "set", *["group"] * ("group" in self.data)]
        asked = [("units", name, names) for name in self.options.units]
        if self.options.colour_by:
            asked.append(("colour_by", self.options.colour_by, colourings))
        return [
            f'report.{key} names "{name}", which this dataset lacks. {suggestion(name, known)}'
            for key, name, known in asked
            if name not in known
        ]


def as_text(labels: Values) -> Values:
    return np.array([*map(spell if labels.dtype.kind == "f" else str, labels.tolist())], object)


def class_names(codes: Values, classes: list[str]) -> Values:
    """Empty where the code is NaN."""
    return np.array([*classes, ""], dtype=object).take(np.nan_to_num(codes, nan=-1).astype(np.intp))


def largest(values: Values, count: int) -> Values:
    """The places of the largest values, in order. NaN is left out."""
    places = np.flatnonzero(~np.isnan(values))
    if len(places) > count:
        places = places[values[places] >= np.partition(values[places], -count)[-count]]
    return places[np.argsort(-values[places], kind="stable")[:count]]
