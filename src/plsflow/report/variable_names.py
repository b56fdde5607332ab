"""What the file says of the variables, and the factors that some of them are levels of."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from plsflow.preprocessing.axis import Axis
from plsflow.report.values import Values, as_text
from plsflow.report.wording import width

Pooling = Literal["sum", "max", "rms"]

# In characters, as beside a figure's bars.
_LABEL_WIDTH = 26


@dataclass(frozen=True)
class VariableNames:
    """`headings` are those of `DataAsRead.variable_facts`."""

    axis: Axis
    headings: dict[str, str]

    @cached_property
    def factors(self) -> Values:
        """Each variable's factor, or "" for a number."""
        return self.axis.extras.get("factor", np.full(len(self.axis), ""))

    @cached_property
    def owners(self) -> Values:
        """The place of the variable's factor, which is that of its first level, or else its own."""
        places = np.arange(len(self.axis))
        if not len(levels := places[self.factors != ""]):
            return places
        # Two blocks may have a factor of the same name.
        keys = [self.axis.extras.get("block", self.factors)[levels], self.factors[levels]]
        places[levels] = pd.Series(levels).groupby(keys).transform("min").to_numpy()
        return places

    def pooled(self, values: Values, pooling: Pooling) -> Values:
        """With one value for a factor, in the place of its first level, and NaN for the others."""
        if not (self.factors != "").any():
            return values
        if pooling == "rms":
            found = pd.Series(values**2).groupby(self.owners).mean() ** 0.5
        else:
            found = pd.Series(values).groupby(self.owners).agg(pooling)
        return found.reindex(range(len(values))).to_numpy(float)

    def facts(self, places: Values | slice = slice(None)) -> dict[str, Values]:
        """As text, by heading."""
        extras = self.axis.extras
        found = {name: extras[key][places] for key, name in self.headings.items() if key in extras}
        return {name: np.where(pd.isna(own), "", as_text(own)) for name, own in found.items()}

    def labels(self, places: Values, pooled: bool = False) -> list[str]:
        """If `pooled`, a level stands for its whole factor."""
        labels: list[str] = as_text(self.axis.labels[places]).tolist()
        for k in np.flatnonzero(self.factors[places] != "") if pooled else ():
            levels = np.count_nonzero(self.owners == self.owners[places[k]])
            labels[k] = f"{self.factors[places[k]]} ({levels} levels)"
        return labels

    def brief(self, places: Values, pooled: bool = False) -> list[str]:
        """With those facts that there is room for."""
        labels = self.labels(places, pooled)
        for facts in self.facts(places).values():
            for k, fact in enumerate(facts):
                longer = f"{labels[k]} · {fact}"
                if fact not in labels[k] and width(longer) <= _LABEL_WIDTH:
                    labels[k] = longer
        return labels

    def full(self, places: Values, pooled: bool = False) -> list[str]:
        """With every fact and its heading."""
        labels = self.labels(places, pooled)
        for heading, facts in self.facts(places).items():
            for k in np.flatnonzero(facts != ""):
                labels[k] += f" · {heading} {facts[k]}"
        return labels
