"""A recipe's variants: the chains of steps that its grid spans, each with its preprocessed rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis.stored import StoredRows
from plsflow.labelling import axis_of
from plsflow.labels import plain
from plsflow.metadata import facts
from plsflow.preprocessing.auto import is_tall
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.columns import Impute
from plsflow.preprocessing.recipes import one_chain
from plsflow.preprocessing.regridding import Interpolate

_MOST_PROBES = 4
# The principal components that the permutation test looks at.
LEADING_COMPONENTS = 60
# From here on, decompositions take long enough to be worth avoiding.
LARGE_CELLS = 200_000


@dataclass(frozen=True)
class Variant:
    """The `rows` have been through the chain's head."""

    chain: Chain
    rows: StoredRows

    @classmethod
    def of(cls, preprocessed: xr.DataTree, head: str, steps: Any) -> Variant:
        group, chain = preprocessed.children[head].to_dataset(inherit=False), one_chain(steps)
        samples, known = plain(preprocessed["sample"].values), facts(group)
        pending = Chain(chain.head.steps[len(known["steps"]) :])
        index = np.arange(len(samples))
        return cls(
            chain, StoredRows(group["X"], index, samples, axis_of(group), known["gaps"], pending)
        )

    @classmethod
    def all_in(cls, preprocessed: xr.DataTree) -> list[Variant]:
        return [cls.of(preprocessed, *own) for own in facts(preprocessed.dataset)["variants"]]

    @classmethod
    def for_kernels(cls, preprocessed: xr.DataTree) -> list[tuple[Variant, Sequence[float]]]:
        """Those that `auto` names for the average's kernels, each with its gammas."""
        listed = facts(preprocessed.dataset)["kernels"]
        return [(cls.of(preprocessed, head, steps), [gamma]) for head, steps, gamma in listed]


def imputing(chain: Chain) -> Chain:
    """For a method that cannot take gaps: the chain, with imputation if it has none."""
    if any(isinstance(step, Impute | Interpolate) for step in chain.steps):
        return chain
    return Chain((*chain.head.steps, Impute(), *chain.tail.steps))


def spread_out[Item](items: Sequence[Item], most: int) -> list[Item]:
    """Evenly, from the first to the last."""
    places = np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))
    return [items[place] for place in places] if items else []


def probed(variants: Sequence[Variant]) -> list[int]:
    """The numbers of those whose principal scores serve the permutation test."""
    plain = [k for k, own in enumerate(variants) if not own.chain.selects]
    return spread_out(plain, 1 if is_tall(*variants[0].rows.X.shape) else _MOST_PROBES)
