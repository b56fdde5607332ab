"""A short way of writing ONNX nodes."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

OPSET = 18


class Graph:
    """Values go by name. Numbers and arrays among a node's inputs become constants."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.with_outputs(1, operator, *inputs, **attributes)[0]

    def with_outputs(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        outputs = [f"{operator}_{len(self.nodes)}_{place}" for place in range(count)]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, value: Any) -> str:
        self.constants.append(
            numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}")
        )
        return self.constants[-1].name

    def columns(self, X: str, index: Any) -> str:
        return self.node("Gather", X, np.asarray(index, dtype=np.int64), axis=1)

    def row_sums(self, X: str) -> str:
        """As (sample, 1)."""
        return self.node("ReduceSum", X, [1])

    def doubles(self, X: str) -> str:
        return self.node("Cast", X, to=TensorProto.DOUBLE)

    def integers(self, X: str) -> str:
        return self.node("Cast", X, to=TensorProto.INT64)

    def banded(self, X: str, sources: Any, weights: Any) -> str:
        """Column j is weights[j] @ x[sources[j]]."""
        terms = self.node("Mul", self.columns(X, sources), weights)
        return self.node("ReduceSum", terms, [2], keepdims=0)
