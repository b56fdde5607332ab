"""Leave-one-out PCR without a decomposition per row.

In principal scores, leaving out row t turns the Gram matrix diag(d) into diag(d) - rho t t'. Its
eigenvalues are the roots m of 1 = rho sum(t**2 / (d - m)), one between each pair of neighbouring
d, and its eigenvectors are t / (d - m).
"""

import numpy as np

from plsflow.solvers.arrays import EPS, Array, Index, Mask
from plsflow.solvers.centring import centre, rounding
from plsflow.solvers.engine.batch import Batch, accumulate, store
from plsflow.solvers.pls_gram import GUARD
from plsflow.solvers.svd import thin_svd


class Secular:
    def __init__(self, batch: Batch) -> None:
        self.batch, weights = batch, batch.folds.weights
        if batch.scores is not None and (weights == 1).all():
            self.scores = batch.scores
        else:
            X = centre(batch.x.raw, weights).values
            self.scores = X @ thin_svd(X * np.sqrt(weights)[:, None], left=False)[2].T
        self.y = centre(batch.y.raw, weights)
        self.poles = weights @ self.scores**2
        self.cross = (self.scores.T * weights) @ self.y.values
        stored = np.linalg.norm(rounding(batch.x.shift, weights.sum()))
        values = np.sqrt(self.poles[: batch.components + 1])
        self.blur = EPS * values[0]
        gap = -np.diff(values, append=0)
        self.usable = len(values) > batch.components and gap.min() > 1e4 * (self.blur + stored)

    def predict(self, part: Index, out: Array) -> Mask:
        """Fill `out`, and return which folds can be trusted."""
        folds, count = self.batch.folds, self.y.count
        rows = folds.left_out.rows[part]
        weight, t, y = folds.weights[rows], self.scores[rows], self.y.values[rows]
        stretch = count / (count - weight)
        rho = (weight * stretch)[:, None]
        with np.errstate(all="ignore"):
            roots, inverse_gaps, error = _roots(self.poles, rho * t**2, self.batch.components)
            vectors = np.multiply(inverse_gaps, t[:, None], out=inverse_gaps)
            length = np.sqrt(np.vecdot(vectors, vectors))
            along = np.matvec(vectors, t) / length
            slopes = (
                vectors @ self.cross / length[..., None] - (rho * along)[..., None] * y[:, None]
            )
            slopes /= roots[..., None]
            scores = along * stretch[:, None]
            y_mean = self.y.mean - (weight / (count - weight))[:, None] * y
            store(out, folds, part, accumulate(scores[:, None, :, None], slopes[:, None], y_mean))
            size = np.abs(scores) * (np.abs(slopes) / self.batch.y_sd).max(axis=-1)
            trusted: Mask = (error * np.maximum(size, 1)).max(axis=1) < GUARD / 10
        return trusted


def _roots(poles: Array, mass: Array, count: int) -> tuple[Array, Array, Array]:
    """The largest roots (row, root), 1 / (poles - root), and that matrix's relative error."""
    own = np.arange(count)
    width = poles[:count] - poles[1 : count + 1]
    # Measuring each root from its nearer pole keeps the small differences exact.
    middle = poles[1 : count + 1] + width / 2
    upper_half = mass @ (1 / (poles - middle[:, None])).T < 1
    origin = np.where(upper_half, poles[:count], poles[1 : count + 1])
    differences = poles - origin[..., None]
    top, bottom = np.where(upper_half, 0, width), np.where(upper_half, -width, 0)
    offset = (top + bottom) / 2
    above = own[:, None] >= own
    inverse, square = np.empty((2, *differences.shape))
    for _ in range(30):
        np.reciprocal(np.subtract(differences, offset[..., None], out=inverse), out=inverse)
        np.square(inverse, out=square)
        excess, slope = np.matvec(inverse, mass) - 1, np.matvec(square, mass)
        error = np.abs(excess / slope / offset)
        noise = 4 * EPS * (1 + 2 * np.matvec(np.abs(inverse[..., :count]), mass[:, :count]))
        noise /= np.abs(slope * offset)
        if not (error > 1e-13 + 4 * noise).any():
            break
        # Model the poles on each side as one, with the true value and slopes, and solve that.
        to_top, to_bottom = top - offset, bottom - offset
        upper_slope = np.matvec(square[..., :count] * above, mass[:, :count])
        upper, lower = upper_slope * to_top**2, np.maximum(slope - upper_slope, 0) * to_bottom**2
        constant = excess - upper / to_top - lower / to_bottom
        linear = constant * (top + bottom) + upper + lower
        free = upper * bottom + lower * top
        root = np.sqrt(np.abs(linear**2 - 4 * constant * free))
        offset = np.where(linear > 0, 2 * free / (linear + root), (linear - root) / (2 * constant))
    return origin + offset, inverse, error + noise
