"""PLS folds in the stable form. On X itself it needs no guard."""

import numpy as np

from plsflow.solvers.arrays import EPS, Array, Index, Mask
from plsflow.solvers.centring import rounding
from plsflow.solvers.engine.batch import Batch, Moments, Triangular, accumulate, store
from plsflow.solvers.pls_gram import AMPLIFICATION, GUARD
from plsflow.solvers.pls_stable import TriangularViews, Views, stable_pls


def views_of(batch: Batch, part: Index) -> tuple[Views, Moments]:
    """The folds' views of X, and their moments of Y."""
    weights = batch.folds.training_weights(part)
    x, y = (columns.moments_under(batch.folds, part, weights) for columns in (batch.x, batch.y))
    multipliers = batch.multipliers(part, x)
    lengths, noise = np.sqrt(x.squares), rounding(batch.x.shift + x.mean, x.count)
    if multipliers is not None:
        lengths, noise = lengths * multipliers, noise * multipliers
    kind = TriangularViews if isinstance(batch.x, Triangular) and not batch.scaled else Views
    return kind(batch.x.shifted, weights, multipliers, lengths, noise), y


def predict(batch: Batch, part: Index, out: Array, simpls: bool = False) -> Mask:
    """Returns the folds whose components are all far above the rounding of a rotated X."""
    views, y = views_of(batch, part)
    Y = (batch.y.shifted.T - y.mean[..., None]) * (y.squares > 0)[..., None]
    Y = np.ascontiguousarray(Y).reshape(len(part), batch.targets, batch.joint, -1)
    components = stable_pls(views, Y, batch.components, batch.y_scale(y), simpls)
    y_mean = y.mean + batch.y.shift
    evaluated = batch.folds.evaluated
    rows = evaluated.rows[evaluated.padded(part)[0]]
    scores = components.scores[np.arange(len(part))[:, None], :, :, rows].transpose(0, 2, 3, 1)
    store(out, batch.folds, part, accumulate(scores, components.y_loadings, y_mean))
    blur = EPS * np.linalg.norm(views.lengths, axis=1) + rounding(batch.x.inherited, len(views.X))
    faintest = np.diagonal(components.triangle, axis1=-2, axis2=-1).min(axis=(1, 2))
    return np.asarray(faintest * GUARD > AMPLIFICATION * blur)
