"""Apply each variant's leading row steps to the training rows, once.

The result has a group for each distinct head of steps. The root lists the variants, with the steps
that travel on: crops and the like, which are quicker to redo than to store, and the learned steps,
which are fitted in each fold.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import xarray as xr

from plsflow.analysis.samples import Samples
from plsflow.labelling import labelled
from plsflow.metadata import attributes
from plsflow.preprocessing.auto import kernel_variants, spectrum_variants
from plsflow.preprocessing.auto_tables import examined_rows, table_variants
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.columns import Impute
from plsflow.preprocessing.recipes import variants
from plsflow.preprocessing.regridding import Crop, Interpolate
from plsflow.preprocessing.savgol import SavitzkyGolay
from plsflow.preprocessing.tolerant import TolerantSNV
from plsflow.preprocessing.within import refuse_unsuited_steps, suits_centred_rows
from plsflow.storage import Streamed

_FEWEST_TO_STORE = 3


def preprocess(data: xr.Dataset, recipe: Any) -> Iterator[tuple[str, xr.Dataset | Streamed]]:
    samples = Samples(data)
    rows, spectral = samples.training_rows, samples.facts["spectral"]
    notes, kernels = [], {}
    if recipe != "auto":
        chains = variants(recipe)
    elif spectral:
        chains = spectrum_variants(rows.axis, len(rows.samples))
        kernels = kernel_variants(rows.axis)
    else:
        examined = rows.subset(examined_rows(samples.weights, len(rows.axis)))
        chains = table_variants(examined.whole(), len(rows.samples))
        if rows.gaps and len(chains) > 1:
            notes.append(
                "Missing predictor cells are filled in as the recipe shows. `impute(by low)` takes"
                " them to be below detection."
            )
    if "within" in samples.facts:
        chains = list(filter(suits_centred_rows, chains)) if recipe == "auto" else chains
        kernels = {own: gamma for own, gamma in kernels.items() if suits_centred_rows(own)}
        for chain in chains:
            refuse_unsuited_steps(chain)
    if rows.gaps:
        filled = [_filling_gaps(chain, spectral, always=recipe == "auto") for chain in chains]
        if filled != chains:
            how = (
                "from their neighbours in the spectrum"
                if spectral
                else "with each fold's training means"
            )
            notes.append(f"Missing predictor cells are filled in {how}.")
        chains = filled
        kernels = {_filling_gaps(own, spectral, True): gamma for own, gamma in kernels.items()}
    stored = {chain: _without_last(chain.head, Crop, TolerantSNV) for chain in (*chains, *kernels)}
    if recipe == "auto":
        # A filter that few variants share is redone, which is as quick as to write and read it.
        uses = Counter(stored.values())
        for chain in (chain for chain, head in stored.items() if uses[head] < _FEWEST_TO_STORE):
            stored[chain] = _without_last(chain.head, Crop, TolerantSNV, SavitzkyGolay)
    heads = {head: f"head_{n}" for n, head in enumerate(dict.fromkeys(stored.values()))}
    known = attributes(
        notes,
        auto=recipe == "auto",
        variants=[(heads[stored[chain]], chain.spec()) for chain in chains],
        kernels=[(heads[stored[chain]], chain.spec(), gamma) for chain, gamma in kernels.items()],
    )
    coordinates = {"sample": rows.samples, "weight": ("sample", samples.weights)}
    yield "/", xr.Dataset(coords=coordinates, attrs=known)
    for head, name in heads.items():
        gaps = rows.gaps and not any(isinstance(step, Interpolate) for step in head.steps)
        group = labelled(
            {}, attributes(steps=head.spec(), gaps=gaps), variable=head.axis_after(rows.axis)
        )
        yield name, Streamed(group, (block.values for block in rows.blocks(head)))


def _without_last(head: Chain, *kinds: type) -> Chain:
    steps = head.steps
    while steps and isinstance(steps[-1], kinds):
        steps = steps[:-1]
    return Chain(steps)


def _filling_gaps(chain: Chain, spectral: bool, always: bool) -> Chain:
    """Fill gaps before the first step that cannot take them. If none, the method decides later."""
    stops = [not step.takes_gaps for step in chain.steps]
    place = stops.index(True) if any(stops) else 0
    filled = any(isinstance(step, Impute | Interpolate) for step in chain.steps[: place or None])
    if (filled and not (stops and stops[0])) or not (always or any(stops)):
        return chain
    filler = Interpolate() if spectral else Impute()
    return replace(chain, steps=(*chain.steps[:place], filler, *chain.steps[place:]))
