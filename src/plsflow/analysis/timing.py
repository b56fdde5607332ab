"""Whether a dataset's rows drift in time, and how to validate them if they do."""

from dataclasses import dataclass, replace

import numpy as np

from plsflow.analysis.options import FoldOptions
from plsflow.analysis.samples import Samples, observed
from plsflow.solvers.arrays import Array, Index, Mask
from plsflow.validation.partitions import DEFAULT_FOLDS, contiguous, in_row_order, in_time_order
from plsflow.validation.serial import drifting_responses

# The first models would otherwise learn from a handful of rows, and rule the error and the choice.
_LEAD_IN = 1 / 3
_FEWEST_TO_GO_FORWARD = 30
_FEWEST_IN_THE_LEAD_IN = 8


@dataclass(frozen=True)
class Timing:
    """`scheme` is set where the drift decides it. `caution` is for the responses that drift."""

    times: Array | None
    drifting: list[bool]
    scheme: str | None = None
    lead_in: float = 0.0
    caution: str = ""


def timing_of(samples: Samples, usable: Mask, units: Index, folding: FoldOptions) -> Timing:
    """For the `usable` training rows. A scheme that follows the rows' order takes it for time."""
    rows, origin = samples.train[usable], samples.facts.get("time")
    times = samples.data["time"].values[rows] if origin else None
    in_order = folding.scheme in ("blocks", "forward")
    timing = Timing(times, [False] * len(samples.names))
    if times is None and not in_order:
        return timing
    ranks = in_row_order(units) if times is None else in_time_order(units, times)
    firsts = np.unique(ranks, return_index=True)[1]
    series = replace(observed(samples.data, rows[:0]), all_y=samples.spread(samples.Y))
    drifting = drifting_responses(replace(series, index=rows[firsts]))
    if not drifting.any():
        return timing

    found = f"Neighbours in time ({origin or 'the order of the rows'}) resemble each other"
    chance = "the permutation test allows for the drift"
    timing = replace(timing, drifting=drifting.tolist())
    if in_order:
        return replace(timing, caution=f"{found}, so {chance}.")
    chosen = folding.scheme or "fold" in samples.data.coords
    known = ~np.isnan(samples.Y[usable][firsts])
    scheme = None if chosen else _scheme(known, bool(series.is_class.any()), folding.folds)
    if not scheme:
        flattered = "the folds may separate neighbours, which makes the error optimistic"
        return replace(timing, caution=f"{found}. So {chance}, but {flattered}.")
    caution = (
        f"{found}, so validation is in time order and {chance}. If the samples are independent, set"
        " `time: false`."
    )
    if _tested_in_between(samples):
        caution += " The test samples lie among the others in time, so their error is optimistic."
    return replace(timing, scheme=scheme, lead_in=_LEAD_IN * (scheme == "forward"), caution=caution)


def _tested_in_between(samples: Samples) -> bool:
    """Whether most test rows have a training row next to them in time."""
    test = samples.test[np.argsort(samples.data["time"].values, kind="stable")]
    return bool(np.count_nonzero(np.diff(test)) > max(2, test.sum() / 2))


def _scheme(known: Mask, has_classes: bool, folds: int | None) -> str | None:
    """`known` (unit, response) is in time order. None if a response has too short a stretch."""
    count = len(known)
    early = [known[: int(share * count)].sum(axis=0).min() for share in (_LEAD_IN, _LEAD_IN**2)]
    enough = count >= max(_FEWEST_TO_GO_FORWARD, 2 * (folds or 0))
    # Classes are often measured one after another, and going forward would meet each unlearned.
    if enough and not has_classes and early[0] >= _FEWEST_IN_THE_LEAD_IN and early[1] > 1:
        return "forward"
    blocks = contiguous(np.arange(count), folds or DEFAULT_FOLDS)
    needed = min(3, blocks.max() + 1)
    return "blocks" if all(len(set(blocks[own])) >= needed for own in known.T) else None
