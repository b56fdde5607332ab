"""Each recipe step as ONNX nodes. A step that is not in `_WRITERS` is refused."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plsflow.errors import InputError
from plsflow.preprocessing import columns, intensities, logarithms, regridding, savgol, scatter
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.blocks import InBlock
from plsflow.preprocessing.steps import ScalingStep, Step
from plsflow.preprocessing.tolerant import TolerantSNV
from plsflow.routine.onnx.graph import Graph
from plsflow.solvers.arrays import EPS, Array, spans


@dataclass(frozen=True)
class Use:
    """A step, the name of its input with that input's axis, and any state that it learned."""

    step: Any
    X: str
    axis: Axis
    state: Array


def write_step(graph: Graph, use: Use) -> str:
    for kind in type(use.step).__mro__:
        if kind in _WRITERS:
            return _WRITERS[kind](graph, use)
    raise InputError(
        f'the step "{use.step.shown()[0]}" cannot be exported. Calibrate with a recipe that lacks'
        " it, or predict with plsflow."
    )


def _snv(graph: Graph, use: Use) -> str:
    node, count = graph.node, len(use.axis)
    mean = node("Div", graph.row_sums(use.X), float(count))
    centred = node("Sub", use.X, mean)
    squares = graph.row_sums(node("Mul", centred, centred))
    sd = node("Sqrt", node("Div", squares, float(max(count - 1, 1))))
    flat = node("LessOrEqual", sd, node("Mul", node("Abs", mean), float(16 * EPS)))
    instead = 0.0 if isinstance(use.step, TolerantSNV) else np.nan
    return node("Where", flat, instead, node("Div", centred, sd))


def _normalise(graph: Graph, use: Use) -> str:
    node, sizes = graph.node, graph.node("Abs", use.X)
    if use.step.by == "length":
        size = node("Sqrt", graph.row_sums(node("Mul", sizes, sizes)))
    elif use.step.by == "max":
        size = node("ReduceMax", sizes, [1])
    elif use.step.by == "sum":
        size = graph.row_sums(sizes)
    else:
        halves = [np.pad(np.diff(use.axis.positions[own]), 1) / 2 for own in use.axis.ranges]
        widths = np.concatenate([own[:-1] + own[1:] for own in halves])
        size = node("Abs", graph.row_sums(node("Mul", sizes, widths)))
    return node("Div", use.X, size)


def _without(graph: Graph, X: str, basis: Array) -> str:
    return graph.node("Sub", X, graph.node("MatMul", graph.node("MatMul", X, basis), basis.T))


def _detrend(graph: Graph, use: Use) -> str:
    return _without(graph, use.X, use.axis.polynomials(use.step.order))


def _msc(graph: Graph, use: Use) -> str:
    node, basis = graph.node, use.step.background(use.axis)
    background = basis @ (use.state[0] @ basis)
    shape, corrected = use.state[0] - background, _without(graph, use.X, basis)
    gain = node("Div", float(shape @ shape), graph.row_sums(node("Mul", corrected, shape)))
    return node("Add", node("Mul", corrected, gain), background)


def _filter(graph: Graph, use: Use) -> str:
    """A linear step whose every output rests on a few neighbouring inputs."""
    count, starts, weights = len(use.step.axis_after(use.axis)), [], []
    for outputs in spans(count, 256):
        units = np.eye(len(range(count)[outputs]), count, outputs.start)
        for row in use.step.transposed(units, use.axis):
            used = np.flatnonzero(row)
            starts.append(used[0])
            weights.append(row[used[0] : used[-1] + 1].copy())
    width = max(map(len, weights))
    sources = np.minimum(np.array(starts)[:, None] + np.arange(width), len(use.axis) - 1)
    padded = np.array([np.pad(own, (0, width - len(own))) for own in weights])
    return graph.banded(use.X, sources, padded)


def _crop(graph: Graph, use: Use) -> str:
    return graph.columns(use.X, use.step.apply(np.arange(len(use.axis))[None], use.axis)[0])


def _interpolate(graph: Graph, use: Use) -> str:
    node, count, positions = graph.node, len(use.axis), use.axis.positions
    missing, places = node("IsNaN", use.X), np.arange(count)

    def nearest_known(direction: int, none: int, extreme: str) -> str:
        """By a running maximum or minimum, whose reach doubles in each round."""
        found = node("Where", missing, float(none), places * 1.0)
        for power in range(count.bit_length()):
            others = graph.columns(found, np.clip(places + direction * 2**power, 0, count - 1))
            found = node(extreme, found, others)
        return found

    before, after = nearest_known(-1, -1, "Max"), nearest_known(1, count, "Min")
    # Past the last known value on one side, the other side's stands alone.
    before = node("Min", node("Where", node("Less", before, 0.0), after, before), count - 1.0)
    after = node("Where", node("Less", after, float(count)), after, before)
    ends = [graph.integers(own) for own in (before, after)]
    left, right = (node("GatherElements", use.X, own, axis=1) for own in ends)
    start, stop = (node("Gather", positions, own) for own in ends)
    share = node("Div", node("Sub", positions, start), node("Sub", stop, start))
    between = node("Add", left, node("Mul", share, node("Sub", right, left)))
    return node("Where", node("Equal", *ends), left, between)


def _log10(graph: Graph, X: str) -> str:
    return graph.node("Div", graph.node("Log", X), np.log(10))


def _log(graph: Graph, use: Use) -> str:
    return _log10(graph, graph.node("Add", use.X, float(use.step.offset)))


def _absorbance(graph: Graph, use: Use) -> str:
    return graph.node("Sub", 2.0 * use.step.percent, _log10(graph, use.X))


def _floored_log(graph: Graph, use: Use) -> str:
    node = graph.node
    floored = node("Where", node("Less", use.X, use.state), use.state, use.X)
    logged = node("Where", use.state > 0, _log10(graph, floored), 0.0)
    return node("Where", intensities.measured(use.axis), logged, use.X)


def _pqn(graph: Graph, use: Use) -> str:
    node = graph.node
    usable = node("And", node("Greater", use.X, 0.0), use.state > 0)
    quotients = node("Where", usable, node("Div", use.X, use.state), np.inf)
    rising = graph.with_outputs(2, "TopK", quotients, [len(use.axis)], largest=0)[0]
    counts = graph.row_sums(graph.doubles(usable))
    places = node("Max", node("Div", node("Add", counts, [-1.0, 0.0]), 2.0), 0.0)
    middles = node("GatherElements", rising, graph.integers(places), axis=1)
    median = node("Div", graph.row_sums(middles), 2.0)
    dilution = node("Where", node("Greater", counts, 0.0), median, 1.0)
    return node("Where", intensities.measured(use.axis), node("Div", use.X, dilution), use.X)


def _impute(graph: Graph, use: Use) -> str:
    return graph.node("Where", graph.node("IsNaN", use.X), use.state, use.X)


def _scale(graph: Graph, use: Use) -> str:
    return graph.node("Mul", graph.node("Sub", use.X, use.state[0]), use.state[1])


def _in_block(graph: Graph, use: Use) -> str:
    inside, axis = use.step.part(use.axis)
    before, own, after = np.split(np.arange(len(use.axis)), [inside.start, inside.stop])
    inner = replace(use, step=use.step.step, X=graph.columns(use.X, own), axis=axis)
    parts = [graph.columns(use.X, before)] if len(before) else []
    parts += [write_step(graph, inner), *([graph.columns(use.X, after)] if len(after) else [])]
    return graph.node("Concat", *parts, axis=1)


_WRITERS: dict[type[Step], Callable[[Graph, Use], str]] = {
    scatter.SNV: _snv,
    scatter.Normalise: _normalise,
    scatter.Detrend: _detrend,
    scatter.MSC: _msc,
    savgol.SavitzkyGolay: _filter,
    regridding.Resample: _filter,
    regridding.Crop: _crop,
    regridding.Interpolate: _interpolate,
    logarithms.Log: _log,
    logarithms.Absorbance: _absorbance,
    intensities.FlooredLog: _floored_log,
    intensities.PQN: _pqn,
    columns.Impute: _impute,
    ScalingStep: _scale,
    InBlock: _in_block,
}
