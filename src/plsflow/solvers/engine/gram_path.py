"""PLS folds from cross-products, with a guard that says which results to distrust."""

import numpy as np

from plsflow.solvers.arrays import Array, Index, Mask, row_blocks
from plsflow.solvers.centring import rounding
from plsflow.solvers.engine.batch import accumulate, store
from plsflow.solvers.engine.fold_grams import FoldGrams
from plsflow.solvers.engine.shared_gram import SharedGram
from plsflow.solvers.pls_gram import AMPLIFICATION, gram_pls


def predict(grams: FoldGrams | SharedGram, part: Index, out: Array) -> Mask:
    """Fill `out`, and return which folds can be trusted."""
    batch, products = grams.batch, grams.products(part)
    multipliers = batch.multipliers(part, products.x)
    model = gram_pls(
        products.times,
        products.cross.reshape(len(part), batch.targets, batch.joint, -1),
        batch.components,
        None if multipliers is None else multipliers**2,
        batch.y_scale(products.y),
    )
    evaluated = batch.folds.evaluated
    rows = evaluated.rows[evaluated.padded(part)[0]]
    rotations = model.rotations.reshape(len(part), -1, model.rotations.shape[-1])
    scores = np.empty((*rotations.shape[:2], rows.shape[1]))
    with np.errstate(all="ignore"):
        for block in row_blocks(rows.shape[1], len(part) * rotations.shape[2], cells=300_000):
            np.matmul(rotations, batch.x.rows(rows[:, block]).mT, out=scores[..., block])
        scores -= np.matvec(rotations, products.x.mean)[..., None]
        scores = scores.reshape(*model.rotations.shape[:3], -1)
        y_mean = products.y.mean + batch.y.shift
        store(out, batch.folds, part, accumulate(scores, model.y_loadings, y_mean))
        trusted = model.trusted(
            AMPLIFICATION * grams.magnitudes + batch.x.blur,
            rounding(np.abs(batch.x.shift) + batch.x.inherited, len(batch.x.raw)) ** 2,
            np.maximum(scores.max(axis=-1), -scores.min(axis=-1)),
            batch.y_sd.reshape(-1, 1, batch.joint),
        )
    return np.asarray(trusted.all(axis=1))
