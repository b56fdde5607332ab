"""Apply each variant's leading row steps to the training rows, once.

The result has a group for each distinct head of steps. The learned steps travel on in the root's
list of variants, to be fitted in each fold.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis.study import Source, Study
from plsflow.labels import plain
from plsflow.metadata import attributes, facts
from plsflow.models.labelling import axis_of, labelled
from plsflow.preprocessing.auto import automatic
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.columns import Impute
from plsflow.preprocessing.recipes import one_chain, variants
from plsflow.preprocessing.regridding import Interpolate
from plsflow.storage import Streamed


@dataclass(frozen=True)
class Variant:
    """`source` has been through the chain's head."""

    chain: Chain
    source: Source

    @classmethod
    def all_in(cls, preprocessed: xr.DataTree) -> list["Variant"]:
        known, samples = facts(preprocessed.dataset), plain(preprocessed["sample"].values)
        sources = {}
        for name, node in preprocessed.children.items():
            group = node.to_dataset(inherit=False)
            sources[name] = Source(
                group["X"], np.arange(len(samples)), samples, axis_of(group), facts(group)["gaps"]
            )
        return [cls(one_chain(steps), sources[head]) for head, steps in known["variants"]]


def preprocess(data: xr.Dataset, recipe: Any) -> Iterator[tuple[str, xr.Dataset | Streamed]]:
    study = Study(data)
    source, spectral = study.training, study.facts["spectral"]
    chains = automatic(source.axis, spectral) if recipe == "auto" else variants(recipe)
    notes = []
    if source.gaps:
        filled = [_filling_gaps(chain, spectral, always=recipe == "auto") for chain in chains]
        if filled != chains:
            how = (
                "from their neighbours in the spectrum"
                if spectral
                else "with each fold's training means"
            )
            notes.append(f"Missing predictor cells are filled in {how}.")
        chains = filled
    heads = {head: f"head_{n}" for n, head in enumerate(dict.fromkeys(c.head for c in chains))}
    listed = [(heads[chain.head], chain.spec()) for chain in chains]
    coordinates = {"sample": source.samples, "weight": ("sample", study.weights)}
    yield "/", xr.Dataset(coords=coordinates, attrs=attributes(notes, variants=listed))
    for head, name in heads.items():
        gaps = source.gaps and not any(isinstance(step, Interpolate) for step in head.steps)
        group = labelled(
            {}, attributes(steps=head.spec(), gaps=gaps), variable=head.axis_after(source.axis)
        )
        yield name, Streamed(group, (block.values for block in source.blocks(head)))


def _filling_gaps(chain: Chain, spectral: bool, always: bool) -> Chain:
    """Fill gaps before the first step that cannot take them. If none, the method decides later."""
    stops = [not step.takes_gaps for step in chain.steps]
    place = stops.index(True) if any(stops) else 0
    filled = any(isinstance(step, Impute | Interpolate) for step in chain.steps[: place or None])
    if (filled and not (stops and stops[0])) or not (always or any(stops)):
        return chain
    filler = Interpolate() if spectral else Impute()
    return replace(chain, steps=(*chain.steps[:place], filler, *chain.steps[place:]))


def imputing(chain: Chain) -> Chain:
    """For a method that cannot take gaps: the chain, with imputation if it has none."""
    if any(isinstance(step, Impute | Interpolate) for step in chain.steps):
        return chain
    return Chain((*chain.head.steps, Impute(), *chain.tail.steps))
