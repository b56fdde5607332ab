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
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.columns import Impute
from plsflow.preprocessing.recipes import one_chain
from plsflow.preprocessing.regridding import Interpolate

# The principal components that every variant keeps.
LEADING_COMPONENTS = 60


@dataclass(frozen=True)
class Variant:
    """The `rows` have been through the chain's head."""

    chain: Chain
    rows: StoredRows

    @classmethod
    def of(cls, preprocessed: xr.DataTree, head: str, steps: Any) -> "Variant":
        group, chain = preprocessed.children[head].to_dataset(inherit=False), one_chain(steps)
        samples, known = plain(preprocessed["sample"].values), facts(group)
        pending = Chain(chain.head.steps[len(known["steps"]) :])
        index = np.arange(len(samples))
        return cls(
            chain, StoredRows(group["X"], index, samples, axis_of(group), known["gaps"], pending)
        )

    @classmethod
    def all_in(cls, preprocessed: xr.DataTree) -> list["Variant"]:
        return [cls.of(preprocessed, *own) for own in facts(preprocessed.dataset)["variants"]]

    @classmethod
    def for_kernels(cls, preprocessed: xr.DataTree) -> list[tuple["Variant", Sequence[float]]]:
        """Those that `auto` names for the average's kernels, each with its gammas."""
        listed = facts(preprocessed.dataset)["kernels"]
        return [(cls.of(preprocessed, head, steps), [gamma]) for head, steps, gamma in listed]


def imputing(chain: Chain) -> Chain:
    """For a method that cannot take gaps: the chain, with imputation if it has none."""
    if any(isinstance(step, Impute | Interpolate) for step in chain.steps):
        return chain
    return Chain((*chain.head.steps, Impute(), *chain.tail.steps))
