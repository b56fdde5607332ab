"""A model as an ONNX graph, from raw variables to predictions. Importing this needs `onnx`."""

import json
from collections.abc import Sequence

import numpy as np
from onnx import ModelProto, TensorProto, helper

from plsflow import __version__
from plsflow.errors import InputError
from plsflow.models.classes import TIE
from plsflow.prediction.model import Model
from plsflow.preprocessing.steps import LearnedStep
from plsflow.routine.onnx.graph import OPSET, Graph
from plsflow.routine.onnx.steps import Use, write_step


def as_onnx(models: Sequence[Model], model_id: str) -> ModelProto:
    graph, columns = Graph(), []
    for model in models:
        try:
            columns.append(_predicted(graph, model))
        except InputError as error:
            raise InputError(f"{model.response}: {error}") from None
    graph.nodes.append(helper.make_node("Concat", columns, ["predicted"], axis=1))
    variables = models[0].input_axis.labels.tolist()
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.DOUBLE, ["sample", width])]
        for name, width in (("X", len(variables)), ("predicted", len(models)))
    ]
    proto = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, model_id, ends[0], ends[1], graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="plsflow",
        producer_version=__version__,
    )
    facts = {
        "variables": variables,
        "responses": [own.response for own in models],
        "classes": {own.response: own.classes for own in models if own.classes},
    }
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in facts.items()}
    helper.set_model_props(proto, texts | {"model": model_id})
    return proto


def _predicted(graph: Graph, model: Model) -> str:
    """As (sample, 1)."""
    node, equation, pipeline = graph.node, model.equation, model.pipeline
    if not model.predicts:
        raise InputError("this model only screens samples, and has no predictions to export.")
    if not equation:
        raise InputError(
            f'the method "{model.plan.method.name}" has no equation, and cannot be exported. Export'
            " the model.nc of a run with linear methods."
        )
    centred = node("Sub", _preprocessed(graph, model), equation.x_mean)
    y = node("Add", node("MatMul", centred, equation.coefficients), equation.y_mean)
    if (ceiling := pipeline.log_ceiling) is not None:
        above = node("Where", node("Less", y, ceiling), 0.0, node("Sub", y, ceiling))
        y = node("Mul", node("Exp", node("Sub", y, above)), node("Add", above, 1.0))
    for own in (own for own in model.corrections if own.bias is not None):
        y = node("Add", node("Mul", node("Log", y) if own.log else y, own.slope), own.bias)
        y = node("Exp", y) if own.log else y
    if (centres := pipeline.centroids) is None:
        return y
    lengths = np.nan_to_num(np.vecdot(centres, centres), nan=np.inf)
    distances = node("Sub", lengths, node("MatMul", y, 2 * np.nan_to_num(centres).T))
    nearest = node("LessOrEqual", distances, node("Add", node("ReduceMin", distances, [1]), TIE))
    number = graph.doubles(node("ArgMax", graph.doubles(nearest), axis=1))
    return node("Where", node("IsNaN", graph.row_sums(y)), np.nan, number)


def _preprocessed(graph: Graph, model: Model) -> str:
    X, axis, states = "X", model.input_axis, iter(model.pipeline.states)
    for own in reversed(model.corrections):
        X = X if own.sources is None else graph.banded(X, own.sources, own.weights)
        X, axis = X if own.offset is None else graph.node("Add", X, own.offset), own.axis
    for step in model.plan.chain.changing:
        state = next(states) if isinstance(step, LearnedStep) else np.empty(0)
        X, axis = write_step(graph, Use(step, X, axis, state)), step.axis_after(axis)
    return X
