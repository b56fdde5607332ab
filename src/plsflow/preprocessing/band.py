"""A filter whose every output is a weighted sum of neighbouring inputs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans


@dataclass(frozen=True)
class Band:
    """Output j is weights[j] @ input[starts[j] : starts[j] + width]."""

    starts: Index
    weights: Array

    def _tiles(self) -> Iterator[tuple[slice, slice, Array]]:
        """Small dense matrices, so that filtering is a few matrix products."""
        width = self.weights.shape[1]
        for outputs in spans(len(self.starts), max(48, width)):
            starts = self.starts[outputs]
            first, last = int(starts.min()), int(starts.max()) + width
            tile = np.zeros((len(starts), last - first))
            np.put_along_axis(
                tile, starts[:, None] - first + np.arange(width), self.weights[outputs], axis=1
            )
            yield slice(first, last), outputs, tile

    def apply(self, X: Array, out: Array) -> None:
        for inputs, outputs, tile in self._tiles():
            np.matmul(X[:, inputs], tile.T, out=out[:, outputs])

    def transposed(self, coefficients: Array, length: int) -> Array:
        result = np.zeros((len(coefficients), length))
        for inputs, outputs, tile in self._tiles():
            result[:, inputs] += coefficients[:, outputs] @ tile
        return result
