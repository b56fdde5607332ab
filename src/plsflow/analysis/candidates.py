"""The models that a recipe offers, and their losses on some folds."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import xarray as xr

from plsflow.analysis.options import ModelOptions
from plsflow.analysis.preprocess import Variant, imputing
from plsflow.analysis.rows import Rows, training_rows
from plsflow.analysis.study import Study, Task
from plsflow.models import classes
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine import Folds
from plsflow.solvers.methods import METHODS
from plsflow.solvers.threads import in_parallel
from plsflow.validation import held_out

Result = TypeVar("Result")
_log = logging.getLogger("plsflow")
# Variants run side by side only when each is too small to fill the threads, or the memory.
_SIDE_BY_SIDE_CELLS = range(100_000, 6_000_000)


def methods_for(study: Study, options: ModelOptions) -> list[str]:
    if options.methods:
        return list(dict.fromkeys(options.methods))
    numeric = [task.places for task in study.tasks if not task.labels]
    if not numeric or len(numeric[0]) == 1:
        return ["mlr", "pcr", "pls"]
    # A joint model trains only on samples that have every response.
    complete = np.count_nonzero(~np.isnan(study.Y[:, numeric[0]]).any(axis=1))
    return ["mlr", "pcr", *(["pls"] if complete >= 0.3 * len(study.Y) else []), "pls1"]


@dataclass(frozen=True)
class Entrant:
    """One variant, and for each method that takes it, the largest count of components."""

    chain: Chain
    variant: Variant
    counts: dict[str, int]
    svd: xr.Dataset
    rank: int

    def rows(self, study: Study, task: Task, Y: Array, labellings: Iterable[Index]) -> Rows:
        labels = labellings if task.condensable(Y, self.counts) else None
        return training_rows(self.variant.source, self.chain.tail, Y, study.weights, labels)

    def setting(self, study: Study, rows: Rows, options: ModelOptions) -> held_out.Setting:
        known = "scores" in self.svd and not rows.condensed
        return held_out.Setting(
            rows.table,
            self.chain.tail,
            max(self.counts.values()),
            options.scale_y,
            study.units_for(self.chain),
            self.svd["scores"].values if known else None,
        )


def entrants(
    study: Study, preprocessed: xr.DataTree, svd: xr.DataTree, options: ModelOptions
) -> list[Entrant]:
    found, widest = [], max((task.width for task in study.tasks), default=0)
    methods = methods_for(study, options) if study.tasks else []
    for number, variant in enumerate(Variant.all_in(preprocessed)):
        decomposition = svd.children[f"variant_{number}"].to_dataset(inherit=False)
        rank = int(decomposition["rank"].values)
        most = max(1, min(options.components or options.max_components, rank))
        by_chain: dict[Chain, dict[str, int]] = {}
        for name in methods:
            method = METHODS[name]
            needs_filling = variant.source.gaps and (variant.chain.selects or not method.takes_gaps)
            chain = imputing(variant.chain) if needs_filling else variant.chain
            count = min(most, widest) if name == "pls_canonical" else most
            by_chain.setdefault(chain, {})[name] = count if method.has_components else 1
        found += [
            Entrant(chain, variant, counts, decomposition, rank)
            for chain, counts in by_chain.items()
        ]
    return found


def eligible(entrant: Entrant, options: ModelOptions) -> list[bool]:
    """For each candidate, whether it may be chosen. A fixed count rules out the others, and MLR."""
    allowed = []
    for name, count in entrant.counts.items():
        last = METHODS[name].has_components or len(entrant.counts) == 1
        allowed += [False] * (count - 1) + [last] if options.components else [True] * count
    return allowed


def candidate_coordinates(
    field: list[Entrant], options: ModelOptions
) -> dict[str, tuple[str, np.ndarray]]:
    """The mean comes first. MLR's `components` is the rank, which is what it spends."""
    rows = [("[]", "mean", 0)]
    for entrant in field:
        steps = json.dumps(entrant.chain.spec())
        for name, count in entrant.counts.items():
            counts = range(1, count + 1) if METHODS[name].has_components else [entrant.rank]
            rows += [(steps, name, a) for a in counts]
    steps_of, methods, components = (np.array(column) for column in zip(*rows, strict=True))
    recipes, variant = np.unique(steps_of, return_inverse=True)
    return {
        "steps": ("variant", recipes),
        "variant_number": ("candidate", variant),
        "method": ("candidate", methods),
        "components": ("candidate", components),
        "eligible": (
            "candidate",
            np.concatenate([[not options.components], *(eligible(own, options) for own in field)]),
        ),
    }


def for_each(field: list[Entrant], work: Callable[[Entrant], Result], doing: str) -> list[Result]:
    def logged(number: int) -> Result:
        _log.info("%s: variant %d of %d", doing, number + 1, len(field))
        return work(field[number])

    if len(field) > 1 and field[0].variant.source.X.size in _SIDE_BY_SIDE_CELLS:
        return in_parallel(logged, range(len(field)))
    return [logged(number) for number in range(len(field))]


@dataclass(frozen=True)
class Errors:
    """Weighted, as (count of components, response of each target, evaluated row). 0 where unknown.

    The loss is the squared residual or, for classes, a row's share in the balanced error.
    """

    loss: Array
    squares: Array
    residuals: Array


def errors(
    task: Task,
    Y: Array,
    folds: Folds,
    setting: held_out.Setting,
    counts: dict[str, int],
    mean: bool,
    final: Index | None = None,
) -> Iterator[Errors]:
    """For the `mean` if asked, then for each method. Y is targets side by side.

    `final` are the rows that the final choice judges, if the folds serve other choices too.
    """
    rows = folds.evaluated.rows
    reference = np.nan_to_num(Y.T).take(rows, axis=1)
    weights = (~np.isnan(Y.T) * folds.weights).take(rows, axis=1)
    plain = bool((weights == 1).all())

    def squared(predicted: Array) -> Errors:
        residuals = np.subtract(reference, predicted, out=predicted)
        weighted = residuals if plain else residuals * weights
        squares = weighted * residuals
        return Errors(squares, squares, weighted)

    if not task.labels:
        if mean:
            yield squared(held_out.mean_predictions(Y, folds))
        found = held_out.predictions(setting, [*counts], Y, task.width, folds)
        yield from (squared(found.pop(name)[:count]) for name, count in counts.items())
        return

    indicators = Y.reshape(len(Y), -1, task.width).transpose(1, 0, 2)
    members = np.nan_to_num(classes.memberships(indicators))
    # Going forward, the first rows are never judged, so they must not count in a class's size.
    judged = folds.weights * (np.bincount(rows if final is None else final, minlength=len(Y)) > 0)
    truth, shares = (
        members.argmax(axis=-1)[:, rows],
        classes.balanced_weights(indicators, folds.weights, judged)[:, rows],
    )

    def misclassified(predicted: Array, wrong: Array) -> Errors:
        squares = squared(predicted).squares.reshape(len(predicted), -1, task.width, len(rows))
        return Errors(wrong * shares, squares.sum(axis=2), np.zeros(wrong.shape))

    if mean:
        # With nothing to go by, every class is as good a guess as another.
        chance = 1 - 1 / np.count_nonzero(judged @ members[0])
        yield misclassified(held_out.mean_predictions(Y, folds), np.full((1, *truth.shape), chance))
    classified = held_out.classifications(setting, [*counts], Y, task.width, folds)
    for name, count in counts.items():
        predicted, codes = classified[name]
        yield misclassified(predicted[:count], 1.0 * (codes[:count] != truth))
