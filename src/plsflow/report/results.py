"""The results tree, as the plain arrays and facts that the report reads."""

from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from plsflow.errors import suggestion
from plsflow.metadata import facts, notes
from plsflow.report.options import ReportOptions

Values = NDArray[Any]

FLAGS = {"t2_flag": "T2", "q_flag": "Q", "residual_flag": "residual"}
_LARGEST_KEPT = 200_000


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
    texts = map(str, labels.tolist())
    if labels.dtype.kind == "f":
        return np.array([text.removesuffix(".0") for text in texts], dtype=object)
    return np.array(list(texts), dtype=object)


def class_names(codes: Values, classes: list[str]) -> Values:
    """Empty where the code is NaN."""
    return np.array([*classes, ""], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)]
