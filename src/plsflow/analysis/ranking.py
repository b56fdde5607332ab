"""All recipes' candidates in one table, in order of simplicity."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.options import ModelOptions
from plsflow.diagnostics.predictor import Target
from plsflow.models.solving import Plan
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.recipes import one_chain
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.methods import METHODS
from plsflow.validation.choice import Contest

_PLAINEST_FIRST = ["mean", "mlr", "pls1", "pls", "opls", "nipals", "simpls", "pcr", "pls_canonical"]


@dataclass(frozen=True)
class Outcome:
    """What the stages made of one named recipe."""

    svd: xr.DataTree
    calibration: xr.Dataset
    losses: xr.Dataset
    shuffled: Sequence[xr.Dataset] = ()


class Field:
    """Fewer components are simpler. Among equals come fewer steps, then the plainer method."""

    def __init__(self, recipes: Mapping[str, Outcome], options: ModelOptions) -> None:
        self.recipes, self.options = recipes, options
        frames = []
        for name, outcome in recipes.items():
            own = outcome.calibration
            frame = pd.DataFrame({k: own[k].values for k in ("method", "components", "eligible")})
            frame["steps"] = own["steps"].values[own["variant_number"].values]
            frames.append(frame.assign(recipe=name))
        table = pd.concat(frames, ignore_index=True).drop_duplicates(
            ["steps", "method", "components"]
        )
        self.chains: dict[str, Chain] = {
            s: one_chain(json.loads(s)) for s in table["steps"].unique()
        }
        keys = [
            [
                _PLAINEST_FIRST.index(name) if name in _PLAINEST_FIRST else 99
                for name in table["method"]
            ],
            [len(self.chains[steps].steps) for steps in table["steps"]],
            table["components"].to_numpy(),
        ]
        self.table = table.iloc[np.lexsort(np.array(keys))]
        self.family: Index = self.table.groupby(["steps", "method"], sort=False).ngroup().to_numpy()
        self.validated = "loss" in next(iter(recipes.values())).losses

    def _gather(self, stage: str, name: str, response: int) -> Array:
        arrays = (
            getattr(own, stage)[name].variable[:, response].values for own in self.recipes.values()
        )
        return np.concatenate(list(arrays))[self.table.index]

    def calibration(self, name: str, response: int) -> Array:
        return self._gather("calibration", name, response)

    @cached_property
    def levels(self) -> list[int]:
        return list(next(iter(self.recipes.values())).losses["level"].values.tolist())

    def contests(
        self, response: int, seed: int, fit_errors: Callable[[int, int], Array]
    ) -> dict[int, Contest]:
        """By level. `fit_errors` takes a level and a family's last candidate."""
        loss, press, sums = (
            self._gather("losses", k, response) for k in ("loss", "press", "residual_sum")
        )
        counts = next(iter(self.recipes.values())).losses["count"].values[response]
        eligible = self.table["eligible"].to_numpy()
        return {
            level: Contest(
                loss[:, place],
                counts[place],
                press[:, place],
                sums[:, place],
                self.family,
                eligible,
                partial(fit_errors, level),
                seed,
            )
            for place, level in enumerate(self.levels)
        }

    def unvalidated_choice(self) -> int:
        """With nothing to judge by: the first recipe and method, with all its components."""
        allowed = self.table[self.table["eligible"] & (self.table["method"] != "mean")]
        first = self.table.index.get_loc(allowed.index.min())
        return int(np.flatnonzero(self.family == self.family[first])[-1])

    def target(self, candidate: int, columns: slice) -> Target:
        row = self.table.iloc[candidate]
        if row["method"] == "mean":
            # The mean has no space of its own, so a principal plane says what is in domain.
            plain = self.table["steps"].loc[self.table.index[self.table.index > 0].min()]
            return Target(Plan(self.chains[plain].without_selection(), "pcr", 2), columns, 0)
        count = int(row["components"]) if METHODS[row["method"]].has_components else 1
        plan = Plan(self.chains[row["steps"]], row["method"], count, self.options.scale_y)
        return Target(plan, columns, count)

    def lowest_shuffled(self, response: int) -> Array:
        """For each shuffle, the lowest mean loss over all recipes."""
        by_recipe = [
            np.concatenate([[], *(s["lowest_loss"].values[:, response] for s in own.shuffled if s)])
            for own in self.recipes.values()
        ]
        lowest: Array = np.min(by_recipe, axis=0)
        return lowest
