"""The models that a recipe offers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Annotated

import numpy as np
import xarray as xr

from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.training import is_streamed
from plsflow.analysis.variants import LARGE_CELLS, Variant, imputing
from plsflow.errors import InputError, suggestion
from plsflow.labels import Labels
from plsflow.metadata import facts
from plsflow.methods import METHODS, every_method
from plsflow.methods.interface import Method, Params, Size
from plsflow.methods.mean import MEAN, NO_COMPONENTS
from plsflow.models.solving import MOST_SHARING
from plsflow.preprocessing.chain import Chain
from plsflow.records import Dims, Record
from plsflow.solvers.arrays import Array, Index, Mask

_STANDING_OUT = 1.2
_ENOUGH_FOR_A_PART = 20


@dataclass(frozen=True)
class Candidate:
    chain: Chain
    method: Method
    params: Params
    eligible: bool


@dataclass(frozen=True)
class VariantGrid:
    """The grids of the methods that take one variant with this chain.

    `scores` can stand for X. `logged` names the responses whose logarithms are tried.
    """

    chain: Chain
    variant: Variant
    grids: dict[Method, list[Params]]
    scores: xr.DataArray | None
    logged: Sequence[str] = ()

    def by_method(self, options: ModelOptions) -> list[list[Candidate]]:
        return [
            [
                Candidate(self.chain, method, own, self._eligible(method, own, options))
                for own in grid
            ]
            for method, grid in self.grids.items()
        ]

    def candidates(self, options: ModelOptions) -> list[Candidate]:
        return [candidate for own in self.by_method(options) for candidate in own]

    def _eligible(self, method: Method, params: Params, options: ModelOptions) -> bool:
        # A fixed count rules out the others, and any method without components if it can.
        counted = method.has_components or len(self.grids) == 1
        fixed = counted and params.components == self.grids[method][-1].components
        return fixed or not options.count_for_all


def the_mean(options: ModelOptions) -> Candidate:
    return Candidate(Chain(), MEAN, NO_COMPONENTS, eligible=not options.count_for_all)


def methods_for(samples: Samples, options: ModelOptions, first: bool) -> list[Method]:
    """By default the last is PLS of each response alone. The others seldom beat it and cost far
    more, so they are tried on a recipe's `first` variant only."""
    names, numeric = options.methods or ["mlr", "pcr", "pls"], samples.numeric_responses
    if not options.methods and numeric.shape[1] > 1:
        # A joint model trains only on samples that have every response.
        mostly_complete = np.mean(~np.isnan(numeric).any(axis=1)) >= 0.3
        joint = mostly_complete and numeric.shape[1] <= MOST_SHARING
        names = ["mlr", "pcr", *["pls"] * bool(joint), "pls1"]
    return [
        METHODS[name] for name in dict.fromkeys(names if first or options.methods else names[-1:])
    ]


def variant_grids(
    samples: Samples, preprocessed: xr.DataTree, svd: xr.DataTree, options: ModelOptions
) -> list[VariantGrid]:
    if not samples.response_sets:
        return []
    _refuse_unmeetable(samples, options)
    found, widest = [], max(own.width for own in samples.response_sets)
    freedom = samples.distinct_rows - 1
    asked = options.methods or options.components
    free_hand = facts(preprocessed.dataset)["auto"] and not asked
    tries_log = free_hand and not is_streamed(samples) and any(samples.skewed)
    sparing = not asked and samples.training_rows.X.size > LARGE_CELLS
    auto_spectra = free_hand and samples.facts["spectral"]
    logged = [*compress(samples.names, samples.skewed), *options.log]
    for number, variant in enumerate(Variant.all_in(preprocessed)):
        decomposition = svd.children[f"variant_{number}"].to_dataset(inherit=False)
        rank = min(freedom, len(variant.rows.axis))
        if facts(decomposition)["whole_rank"]:
            rank = int(decomposition["rank"].values)
        most = max(1, min(options.most_components(len(samples.train)), rank))
        size = Size(len(samples.train), rank, widest, most, bool(variant.chain.tail.steps))
        if sparing and not number:
            size = replace(size, principal=_above_noise(decomposition, most))
        elif sparing and auto_spectra and _runs_out_early(variant, samples):
            size = replace(size, components=min(most, max(_ENOUGH_FOR_A_PART, most // 2)))
        by_chain: dict[Chain, dict[Method, list[Params]]] = {}
        methods = methods_for(samples, options, first=not number)
        for method in methods:
            needs_filling = variant.rows.gaps and (variant.chain.selects or not method.takes_gaps)
            chain = imputing(variant.chain) if needs_filling else variant.chain
            grid = method.grid(size)
            if not (method.has_components or options.methods) and grid[0].complexity >= freedom:
                # A model that fits every row exactly can show no outlier, so it must be asked for.
                continue
            if options.log or (tries_log and method is methods[-1]):
                grid += [replace(params, log=True) for params in grid]
            by_chain.setdefault(chain, {})[method] = grid
        scores = decomposition["scores"] if facts(decomposition)["stands_in"] else None
        found += [
            VariantGrid(chain, variant, grids, scores, logged) for chain, grids in by_chain.items()
        ]
    return found


def _runs_out_early(variant: Variant, samples: Samples) -> bool:
    """A small part of a spectrum holds few components, and scaling lets the noise in sooner."""
    part = 2 * len(variant.rows.axis) < len(samples.training_rows.axis)
    return part or bool(variant.chain.tail.steps)


def _above_noise(decomposition: xr.Dataset, most: int) -> int | None:
    """How many principal components stand out from the first that would not be tried anyway.

    The others are nearly equal, so their order is chance, and they are slow to tell apart.
    """
    values = decomposition["singular_values"].values
    if len(values) <= most:
        return None
    return max(1, int(np.sum(values[:most] > _STANDING_OUT * values[most])))


def _refuse_unmeetable(samples: Samples, options: ModelOptions) -> None:
    for key, names in {"components": options.counts_by_response, "log": options.log}.items():
        for name in (name for name in names if name not in samples.names):
            raise InputError(f'{key}: "{name}" is no response. {suggestion(name, samples.names)}')
    for place in map(samples.names.index, options.log):
        if samples.set_of(place).classes or np.nanmin(samples.Y[:, place]) <= 0:
            raise InputError(
                f'log: "{samples.names[place]}" is not all positive numbers. Remove it.'
            )
        if is_streamed(samples):
            raise InputError("log: these are too many rows. Put the logarithm in a column instead.")


class CandidateList(Record):
    """Candidates as columns. `components` is -1 for a method that has none."""

    chains: list[Chain]
    chain: Annotated[Index, Dims("candidate")]
    method: Annotated[Labels, Dims("candidate")]
    components: Annotated[Index, Dims("candidate")]
    complexity: Annotated[Array, Dims("candidate")]
    options: Annotated[Labels, Dims("candidate")]
    log: Annotated[Mask, Dims("candidate")]
    eligible: Annotated[Mask, Dims("candidate")]

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> CandidateList:
        chains: dict[Chain, int] = {}
        numbers = [chains.setdefault(own.chain, len(chains)) for own in candidates]
        params = [own.params for own in candidates]
        return cls(
            list(chains),
            np.array(numbers),
            np.array([own.method.name for own in candidates]),
            np.array([-1 if own.components is None else own.components for own in params]),
            np.array([own.complexity for own in params], dtype=float),
            np.array([json.dumps(dict(own.options)) for own in params]),
            np.array([own.log for own in params]),
            np.array([own.eligible for own in candidates]),
        )

    def __iter__(self) -> Iterator[Candidate]:
        methods = every_method()
        for k, count in enumerate(self.components.tolist()):
            options = tuple(json.loads(self.options[k]).items())
            params = Params(
                None if count < 0 else count, float(self.complexity[k]), options, bool(self.log[k])
            )
            yield Candidate(
                self.chains[self.chain[k]], methods[self.method[k]], params, bool(self.eligible[k])
            )
