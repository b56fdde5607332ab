"""A filter whose every output is a weighted sum of neighbouring inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plsflow.solvers.arrays import Array, Index, row_blocks, spans


@dataclass(frozen=True)
class Band:
    """Output j is weights[j] @ input[starts[j] : starts[j] + width]."""

    starts: Index
    weights: Array

    @cached_property
    def _tiles(self) -> list[tuple[slice, slice, Array]]:
        """Small dense matrices, so that filtering is a few matrix products."""
        width, tiles = self.weights.shape[1], []
        for outputs in spans(len(self.starts), max(48, width)):
            starts = self.starts[outputs]
            first, last = int(starts.min()), int(starts.max()) + width
            tile = np.zeros((len(starts), last - first))
            np.put_along_axis(
                tile, starts[:, None] - first + np.arange(width), self.weights[outputs], axis=1
            )
            tiles.append((slice(first, last), outputs, tile))
        return tiles

    def apply(self, X: Array, out: Array) -> None:
        for rows in row_blocks(len(X), X.shape[1]):
            for inputs, outputs, tile in self._tiles:
                np.matmul(X[rows, inputs], tile.T, out=out[rows, outputs])

    def transposed(self, coefficients: Array, length: int) -> Array:
        result = np.zeros((len(coefficients), length))
        for inputs, outputs, tile in self._tiles:
            result[:, inputs] += coefficients[:, outputs] @ tile
        return result
