"""What carries a model to another instrument."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.records import Coordinate, Dims, PerVariable, Record
from plsflow.solvers.arrays import Array, Index


class Correction(Record):
    """Maps new spectra onto the model's `axis` beforehand, and corrects the predictions afterwards.

    Variable j becomes weights[j] @ x[sources[j]] + offset[j], and a prediction slope * y + bias.
    With `log`, y is the prediction's logarithm. A part that changes nothing is None.
    """

    axis: Annotated[Axis, Coordinate("variable")]
    sources: Annotated[Index, Dims("variable", "neighbour")] | None = None
    weights: Annotated[Array, Dims("variable", "neighbour")] | None = None
    offset: PerVariable | None = None
    slope: Annotated[Array, Dims("column")] | None = None
    bias: Annotated[Array, Dims("column")] | None = None
    log: bool = False

    def spectra(self, table: Table) -> Table:
        X = table.values
        if self.sources is not None and self.weights is not None:
            X = np.zeros((len(X), len(self.axis)))
            for sources, weights in zip(self.sources.T, self.weights.T, strict=True):
                X += table.values[:, sources] * weights
        return replace(table, values=X if self.offset is None else X + self.offset, axis=self.axis)

    def predictions(self, predicted: Array) -> Array:
        if self.slope is None or self.bias is None:
            return predicted
        if self.log:
            return np.asarray(predicted**self.slope * np.exp(self.bias))
        return predicted * self.slope + self.bias
