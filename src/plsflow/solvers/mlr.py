"""Least squares, and the shortest solution where there are many."""

from dataclasses import dataclass

import numpy as np

from plsflow.solvers.arrays import RANK_TOLERANCE, Array, reciprocal
from plsflow.solvers.centring import Training
from plsflow.solvers.solution import Solution
from plsflow.solvers.svd import numerical_rank, thin_svd


@dataclass(frozen=True)
class Pseudoinverse:
    """pinv(Z) = inverse @ basis', for weighted rows. `basis` is orthonormal."""

    basis: Array
    inverse: Array

    @classmethod
    def of(cls, training: Training) -> Pseudoinverse:
        # Rank is judged on columns of equal length, so that units cannot hide a column.
        lengths = training.lengths
        equalise = reciprocal(lengths)
        U, values, Vt = thin_svd(training.rooted(training.Z * equalise))
        rank = numerical_rank(values, Vt, len(U), training.noise * equalise, RANK_TOLERANCE)
        U, values, Vt = U[:, :rank], values[:rank], Vt[:rank]
        if rank == np.count_nonzero(lengths) or not rank:
            return cls(U, Vt.T * equalise[:, None] / values)
        # The norm to minimise is in Z's own units. QR wants the long rows first.
        order = np.argsort(-lengths)
        Q, R = np.linalg.qr((Vt * lengths).T[order])
        shortest = np.linalg.solve(R, Q.T).T[np.argsort(order)]
        return cls(U, shortest * (lengths > 0)[:, None] / values)


def solve(training: Training, components: int) -> Solution:
    """B = pinv(Z) Y. `components` has no meaning here."""
    pinv = Pseudoinverse.of(training)
    coefficients = np.zeros((len(pinv.inverse), training.Y.shape[1]))
    # The second round fits what rounding left of the first.
    for _ in range(2):
        residuals = training.rooted(training.Y - training.Z @ coefficients)
        coefficients += pinv.inverse @ (pinv.basis.T @ residuals)
    rank = pinv.basis.shape[1]
    extras = {}
    if rank == np.count_nonzero(training.lengths):
        extras = _inference(training, pinv.inverse, coefficients)
    return Solution(coefficients[None], rank, extras=extras)


def _inference(
    training: Training, inverse: Array, coefficients: Array
) -> dict[str, tuple[tuple[str, ...], Array]]:
    """The classical statistics of a full-rank fit. Standard errors are in the data's units."""
    count, rank = training.weights.sum(), inverse.shape[1]
    freedom = count - rank - 1
    if freedom <= 0 or not rank:
        return {}
    unscale = reciprocal(training.y_scale)
    error = training.weights @ (training.Y - training.Z @ coefficients) ** 2 * unscale**2
    sigma = np.sqrt(error / freedom)
    raw = inverse * training.multipliers[:, None]
    spread = np.linalg.norm(raw, axis=1)
    at_origin = np.sqrt(1 / count + np.sum((training.x.mean @ raw) ** 2))
    explained = (training.y.squares - error) / rank
    f_value = np.divide(
        explained, sigma**2, out=np.where(explained > 0, np.inf, 0), where=sigma > 0
    )
    return {
        "standard_error": (("variable", "response"), np.outer(spread, sigma)),
        "intercept_standard_error": (("response",), at_origin * sigma),
        "f_value": (("response",), f_value),
        "residual_freedom": ((), np.array(freedom)),
        "vif": (("variable",), spread**2 * training.x.squares),
    }
