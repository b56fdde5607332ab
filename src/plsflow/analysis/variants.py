"""A recipe's variants: the chains of steps that its grid spans, each with its preprocessed rows."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Variant:
    """The `rows` have been through the chain's head."""

    chain: Chain
    rows: StoredRows

    @classmethod
    def all_in(cls, preprocessed: xr.DataTree) -> list["Variant"]:
        known, samples = facts(preprocessed.dataset), plain(preprocessed["sample"].values)
        heads = {}
        for name, node in preprocessed.children.items():
            group = node.to_dataset(inherit=False)
            heads[name] = StoredRows(
                group["X"], np.arange(len(samples)), samples, axis_of(group), facts(group)["gaps"]
            )
        return [cls(one_chain(steps), heads[head]) for head, steps in known["variants"]]


def imputing(chain: Chain) -> Chain:
    """For a method that cannot take gaps: the chain, with imputation if it has none."""
    if any(isinstance(step, Impute | Interpolate) for step in chain.steps):
        return chain
    return Chain((*chain.head.steps, Impute(), *chain.tail.steps))
