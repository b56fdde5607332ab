"""Replace very many rows by a few weighted ones with the same sums and cross-products.

Every linear model, and its squared error on any stratum, is then unchanged. The sums are kept as
QR factors, which do not square the condition number.
"""

from collections.abc import Iterable

import numpy as np

from plsflow.solvers.arrays import Array, Index, spans
from plsflow.solvers.centring import robust_centre
from plsflow.solvers.engine import RowSets
from plsflow.solvers.threads import in_parallel


def condense(blocks: Iterable[Array], strata: Index, weights: Array) -> tuple[Array, Array]:
    """From consecutive blocks of rows to rows (stratum, row, column) and their weights."""
    start = 0
    for block in blocks:
        if not start:
            shift, width = robust_centre(block), block.shape[1] + 1
            factors = np.zeros((strata.max() + 1, width, width))
        rows = slice(start, start + len(block))
        _absorb(factors, block, shift, RowSets.by_label(strata[rows]), np.sqrt(weights[rows]))
        start = rows.stop
    totals = np.bincount(strata, weights)[:, None]
    root = np.where(totals > 0, factors[:, 0, :1], 1)
    means = factors[:, 0, 1:] / root + shift
    # Orthonormal columns that each sum to zero spread the centred factor around the mean.
    around = np.linalg.qr(np.ones((width, 1)), mode="complete")[0][:, 1:]
    spread = around @ factors[:, 1:, 1:] * (np.sqrt(width) / root)[..., None]
    return means[:, None] + spread, np.repeat(totals / width, width, axis=1)


def _absorb(factors: Array, block: Array, shift: Array, strata: RowSets, roots: Array) -> None:
    def absorb(stratum: int) -> None:
        members = strata[stratum]
        for span in spans(len(members), 8 * factors.shape[1]):
            rows = members[span]
            fresh = np.column_stack([np.ones(len(rows)), block[rows] - shift]) * roots[rows, None]
            factors[stratum] = np.linalg.qr(np.vstack([factors[stratum], fresh]), mode="r")

    in_parallel(absorb, range(len(strata)))
