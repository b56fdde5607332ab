"""Each training sample's distance from a model, and the flags that follow."""

import numpy as np

from plsflow.diagnostics.limits import LEVELS, jackson_mudholkar, leverage, t2_limits
from plsflow.diagnostics.predictor import Measures, Predictor
from plsflow.models.labelling import Variables
from plsflow.models.solving import Data
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Array, reciprocal, row_blocks


def sample_diagnostics(
    predictor: Predictor, data: Data, measures: Measures, reference: Array, weights: Array
) -> Variables:
    """`measures`, `reference` and `weights` are per real row, for which `data` may stand in.

    A flag means beyond the 99% limit.
    """
    from scipy.special import stdtrit

    known = ~np.isnan(reference)
    samples, count = float(weights[known].sum()), len(predictor.score_sd)
    freedom = samples - count - 1
    t2_limit = t2_limits(samples, count)[0]
    q_limit = np.maximum(_q_limits(predictor, data), predictor.q_floor)
    mean_q = np.average(measures.q, weights=weights * known)
    hat = leverage(measures.t2, samples)

    residuals = reference - measures.predicted[:, -1]
    studentised = np.full(len(residuals), np.nan)
    residual_limit = np.full(len(LEVELS), np.nan)
    if freedom > 1 and predictor.centroids is None:
        error = weights[known] @ residuals[known] ** 2
        inflated = residuals**2 / np.maximum(1 - hat, 1e-12)
        # Each row is judged against the others' scatter, so that it cannot mask itself.
        others = np.maximum(error - inflated, 1e-6 * error) / (freedom - 1)
        exact = error <= 1e-20 * (weights[known] @ reference[known] ** 2)
        studentised = np.sign(residuals) * np.sqrt(inflated * reciprocal(others)) * (not exact)
        residual_limit = stdtrit(freedom - 1, (1 + LEVELS) / 2)

    def as_dmodx(q: Array) -> Array:
        return np.sqrt(q * reciprocal(np.asarray(mean_q)))

    return {
        "t2": (("sample",), measures.t2),
        "q": (("sample",), measures.q),
        "dmodx": (("sample",), as_dmodx(measures.q)),
        "leverage": (("sample",), hat),
        "studentised": (("sample",), studentised),
        "t2_flag": (("sample",), measures.t2 > t2_limit[-1]),
        "q_flag": (("sample",), measures.q > q_limit[-1]),
        "residual_flag": (("sample",), np.abs(studentised) > residual_limit[-1]),
        "t2_limit": (("level",), t2_limit),
        "q_limit": (("level",), q_limit),
        "dmodx_limit": (("level",), as_dmodx(q_limit)),
        "residual_limit": (("level",), residual_limit),
    }


def _q_limits(predictor: Predictor, data: Data) -> Array:
    E = np.empty((len(data.weights), len(predictor.x_mean)))
    for rows in row_blocks(len(E), E.shape[1], cells=4_000_000):
        table = predictor.chain.apply(data.table.rows(rows), predictor.states)
        E[rows] = np.nan_to_num(predictor.residuals(table)[2], copy=False)
    E *= np.sqrt(data.weights / max(data.weights.sum() - 1, 1e-9))[:, None]
    return jackson_mudholkar(E @ E.T if len(E) < E.shape[1] else E.T @ E)


def contributions(predictor: Predictor, table: Table) -> Variables:
    """Each variable's part in these rows' T2 and Q. The parts of a row sum to its whole."""
    _, scores, E = predictor.residuals(predictor.chain.apply(table, predictor.states))
    E = np.nan_to_num(E)
    Z = scores @ predictor.reconstruction + E
    to_t2 = Z * (scores / predictor.score_sd**2 @ predictor.projection)
    return {
        "t2_contribution": (("flagged", "variable"), to_t2),
        "q_contribution": (("flagged", "variable"), E**2),
    }
