"""Each training sample's distance from a model, and the flags that follow."""

from dataclasses import replace

import numpy as np

from plsflow.diagnostics.limits import LEVELS, jackson_mudholkar, leverage, t2_limits
from plsflow.models.data import Data, TrainingSet
from plsflow.models.pipeline import Measures, Pipeline, Projector
from plsflow.models.solving import Target
from plsflow.preprocessing.chain import Table
from plsflow.records import PerLevel, PerSample, Record, SampleMask
from plsflow.solvers.arrays import Array, Mask, reciprocal, row_blocks


class SampleDiagnostics(Record):
    """A flag means beyond the 99% limit. Limits are at `LEVELS`. A PCA has no residuals of y."""

    t2: PerSample
    q: PerSample
    dmodx: PerSample
    leverage: PerSample
    t2_flag: SampleMask
    q_flag: SampleMask
    t2_limit: PerLevel
    q_limit: PerLevel
    dmodx_limit: PerLevel
    studentised: PerSample | None = None
    residual_flag: SampleMask | None = None
    residual_limit: PerLevel | None = None

    @property
    def flagged(self) -> Mask:
        flags = self.t2_flag | self.q_flag
        return flags if self.residual_flag is None else flags | self.residual_flag

    @property
    def severity(self) -> Array:
        """Of a flagged sample, the most of T2, Q and the squared residual, over their limits."""
        parts = [(self.t2, self.t2_limit), (self.q, self.q_limit)]
        if self.studentised is not None and self.residual_limit is not None:
            parts.append((self.studentised**2, self.residual_limit**2))
        shares = np.nan_to_num([own * reciprocal(limits[-1:]) for own, limits in parts])
        return np.where(self.flagged, shares.max(axis=0), 0)


def sample_diagnostics(
    projector: Projector, data: Data, measures: Measures, weights: Array
) -> SampleDiagnostics:
    """`measures` and `weights` are per real row, for which `data` may stand in.

    In both, only the rows that shaped the model have weight.
    """
    samples, space = float(weights.sum()), projector.space
    t2_limit = t2_limits(samples, len(space.score_sd))[0]
    q_limit = np.maximum(_q_limits(projector, data), space.q_floor)
    per_mean_q = reciprocal(np.asarray(np.average(measures.q, weights=weights)))
    return SampleDiagnostics(
        t2=measures.t2,
        q=measures.q,
        dmodx=np.sqrt(measures.q * per_mean_q),
        leverage=leverage(measures.t2, samples),
        t2_flag=measures.t2 > t2_limit[-1],
        q_flag=measures.q > q_limit[-1],
        t2_limit=t2_limit,
        q_limit=q_limit,
        dmodx_limit=np.sqrt(q_limit * per_mean_q),
    )


def training_diagnostics(
    target: Target, pipeline: Pipeline, training: TrainingSet, measures: Measures
) -> SampleDiagnostics:
    """With the studentised residuals, which classes lack. `measures` are of the real rows."""
    from scipy.special import stdtrit

    reference, weights = pipeline.on_model_scale(target.reference(training.Y)), training.weights
    known, residuals = (
        ~np.isnan(reference),
        reference - pipeline.on_model_scale(measures.predicted[:, -1]),
    )
    diagnostics = sample_diagnostics(pipeline, training.within(known), measures, weights * known)
    freedom = weights[known].sum() - len(pipeline.space.score_sd) - 1
    studentised, limit = np.full(len(residuals), np.nan), np.full(len(LEVELS), np.nan)
    if freedom > 1 and pipeline.centroids is None:
        error = weights[known] @ residuals[known] ** 2
        inflated = residuals**2 / np.maximum(1 - diagnostics.leverage, 1e-12)
        # Each row is judged against the others' scatter, so that it cannot mask itself.
        others = np.maximum(error - inflated, 1e-6 * error) / (freedom - 1)
        exact = error <= 1e-20 * (weights[known] @ reference[known] ** 2)
        studentised = np.sign(residuals) * np.sqrt(inflated * reciprocal(others)) * (not exact)
        limit = stdtrit(freedom - 1, (1 + LEVELS) / 2)
    flag = np.abs(studentised) > limit[-1]
    return replace(diagnostics, studentised=studentised, residual_flag=flag, residual_limit=limit)


def _q_limits(projector: Projector, data: Data) -> Array:
    E = np.empty((len(data.weights), len(projector.space.x_mean)))
    for rows in row_blocks(len(E), E.shape[1], cells=4_000_000):
        E[rows] = np.nan_to_num(projector.project(data.table.rows(rows))[1], copy=False)
    E *= np.sqrt(data.weights / max(data.weights.sum() - 1, 1e-9))[:, None]
    return jackson_mudholkar(E @ E.T if len(E) < E.shape[1] else E.T @ E)


def contributions(projector: Projector, table: Table) -> tuple[Array, Array]:
    """Each variable's part in these rows' T2 and Q. The parts of a row sum to its whole."""
    space, (scores, E) = projector.space, projector.project(table)
    E = np.nan_to_num(E)
    Z = scores @ space.reconstruction + E
    return Z * (scores / space.score_sd**2 @ space.projection), E**2
