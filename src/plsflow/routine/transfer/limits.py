"""A transferred model's own domain, intervals, expected error and verdict."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from plsflow.diagnostics.limits import Domain
from plsflow.models.pipeline import Measures
from plsflow.prediction.expectation import ExpectedError
from plsflow.prediction.model import Model
from plsflow.prediction.verdicts import Outcome
from plsflow.preprocessing.chain import Table
from plsflow.solvers.arrays import Array, reciprocal

_USEFUL_RPD = 1.4


def root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.nanmean(np.square(values))))


def margin_of(residuals: Array) -> float:
    """Half the width of a 95% interval, from a few residuals that were each held out."""
    count = np.count_nonzero(~np.isnan(residuals))
    return float(stdtrit(count - 1, 0.975)) * root_mean_square(residuals)


def recentred(model: Model, standards: Table) -> tuple[Model, Array] | None:
    """Take what all standards leave unexplained as the new zero of Q. No prediction changes.

    Also gives each standard's Q about the mean of the others.
    """
    pipeline, count = model.pipeline, len(standards.values)
    if pipeline.space.gap_weights is not None:
        return None
    residuals = pipeline.project(model.plan.chain.head.apply(model.standardised(standards)))[1]
    mean = residuals.mean(axis=0)
    shift = mean * reciprocal(pipeline.space.x_multipliers)
    pipeline = replace(
        pipeline, space=replace(pipeline.space, x_mean=pipeline.space.x_mean + shift)
    )
    if equation := model.equation:
        y_mean = equation.y_mean + shift @ equation.coefficients
        moved = replace(equation, x_mean=pipeline.space.x_mean, y_mean=y_mean)
        pipeline = replace(pipeline, regressor=moved)
    apart = (residuals - mean) * count / (count - 1)
    return replace(model, pipeline=pipeline), np.vecdot(apart, apart)


def widened(domain: Domain, new: Measures, original: Measures | None) -> Domain:
    """By what the new instrument adds to the standards' T2 and Q. It never narrows."""

    def growth(name: str, scale: Array) -> float:
        before = np.mean(getattr(original, name)) if original else scale
        return float(1 + max(np.mean(getattr(new, name)) - before, 0) / scale)

    t2, q = growth("t2", domain.t2_scale), growth("q", domain.q_scale)
    return replace(
        domain,
        t2_scale=np.array(domain.t2_scale * t2),
        q_scale=np.array(domain.q_scale * q),
        t2_limit=domain.t2_limit * t2,
        q_limit=domain.q_limit * q,
        t2_border=None if domain.t2_border is None else np.array(domain.t2_border * t2),
    )


def with_error(model: Model, margin: float, rmse: float, standards: int) -> Model:
    """The verdict can only get worse, since the standards say nothing of chance or the test set."""
    spread = model.error.spread if model.error else None
    verdict: Outcome | None = model.verdict
    if spread and not model.rejected and rmse * _USEFUL_RPD > spread:
        verdict = "weak" if rmse < spread else "no predictive model"
    return replace(
        model,
        intervals=replace(model.intervals, margin=np.array(margin)),
        error=ExpectedError("cross-validation of the transfer", standards, rmse, rmse, spread),
        verdict=verdict,
    )
