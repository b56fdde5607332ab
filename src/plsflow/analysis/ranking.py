"""All recipes' candidates in one table, in order of simplicity."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from plsflow.analysis.candidates import Candidate, CandidateList
from plsflow.analysis.losses import HeldOutLosses, RecipeScores
from plsflow.methods import every_method
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.regridding import Crop
from plsflow.solvers.arrays import Array, Index


class CandidateTable:
    """Fewer components are simpler. Among equals come fewer steps, then the plainer method.

    So the mean comes first. A `family` is one chain and method with the same options. `listed`
    gives each candidate's place in the config's order. Only with `log` are there candidates for
    the response's logarithm, and with `only_log` no others are eligible. A fixed `count` rules out
    the other counts.
    """

    def __init__(
        self,
        recipes: Mapping[str, RecipeScores],
        log: bool,
        only_log: bool = False,
        count: int | None = None,
    ) -> None:
        self.recipes, plainness = recipes, list(every_method())
        offered = [(name, c) for name, own in recipes.items() for c in own.training.candidates]
        first: dict[object, int] = {}
        for place, (_, own) in enumerate(offered):
            if log or not own.params.log:
                first.setdefault((own.chain, own.method.name, own.params), place)

        def simplicity(place: int) -> tuple[float, int, int]:
            own = offered[place][1]
            return (
                own.params.complexity,
                len(own.chain.steps) + own.params.log,
                plainness.index(own.method.name),
            )

        self.listed: Index = np.array(sorted(first.values(), key=simplicity))
        self.recipe_names = [offered[place][0] for place in self.listed]
        self.candidates: list[Candidate] = [offered[place][1] for place in self.listed]
        self.columns = CandidateList.of(self.candidates)
        self.eligible = self.columns.eligible
        families: dict[object, int] = {}
        keys = ((own.chain, own.method.name, own.params.label) for own in self.candidates)
        self.family: Index = np.array([families.setdefault(key, len(families)) for key in keys])
        if only_log:
            self.eligible = self.eligible & self.columns.log
        if count:
            counts, most = self.columns.components, np.zeros(len(families), dtype=np.intp)
            np.maximum.at(most, self.family, counts)
            fixed = (counts > 0) & (counts == np.minimum(most, count)[self.family])
            self.eligible = self.eligible & (fixed if fixed.any() else counts != 0)

    @property
    def shared(self) -> HeldOutLosses:
        """For the levels and counts, which are the same in every recipe."""
        return next(iter(self.recipes.values())).held_out

    def gather(self, values: Callable[[RecipeScores], Any]) -> Array:
        """From each recipe's array over its own candidates."""
        return np.concatenate([values(own) for own in self.recipes.values()])[self.listed]

    def departures(self, axis: Axis) -> Array:
        """For a crop to less than half of the axis, and for a log, unless all models have it."""
        narrow = [
            any(isinstance(step, Crop) for step in chain.steps)
            and 2 * len(chain.axis_after(axis)) < len(axis)
            for chain in self.columns.chains
        ]
        counts = np.array(narrow, dtype=float)[self.columns.chain] + self.columns.log
        return np.asarray(
            np.maximum(counts - counts[1:].min(initial=2, where=self.eligible[1:]), 0)
        )

    def first_listed(self, among: Any = True) -> int:
        """The first of these candidates in the config, but for the mean."""
        allowed = among & (np.arange(len(self.listed)) > 0)
        return int(np.argmin(np.where(allowed, self.listed, np.inf)))

    def members(self, candidate: int) -> Index:
        """Its family, by rising count of components."""
        return np.flatnonzero(self.family == self.family[candidate])

    def test_statistics(self, response: int) -> tuple[float, Array]:
        """The lowest over all recipes: for the real response, and for each shuffle."""
        by_recipe = [own.shuffled for own in self.recipes.values()]
        real = min(
            (own.real_loss[response] for shards in by_recipe for own in shards), default=np.nan
        )
        shuffled = [
            np.concatenate([[], *(own.lowest_loss[:, response] for own in shards)])
            for shards in by_recipe
        ]
        return float(real), np.min(shuffled, axis=0)
