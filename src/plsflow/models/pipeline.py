"""What one fit makes of new rows: its learned steps, its latent space and its regressor."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from plsflow.methods.interface import Regressor
from plsflow.methods.logarithm import from_log
from plsflow.methods.space import LatentSpace
from plsflow.models import classes
from plsflow.models.data import Data
from plsflow.models.solving import Fit, Plan
from plsflow.preprocessing.chain import Chain, Table
from plsflow.solvers.arrays import Array, Index, row_blocks
from plsflow.solvers.threads import in_parallel

_GAP_MEND = 'Fill it in, or calibrate with "impute" or "interpolate" in the recipe.'
_NO_STEPS = Chain()


@dataclass(frozen=True)
class Measures:
    """Predictions (sample, column), Hotelling's T2, the squared residual Q, and scores."""

    predicted: Array
    t2: Array
    q: Array
    scores: Array

    @classmethod
    def joined(cls, parts: Iterable[Measures]) -> Measures:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def spread(self, index: Index, samples: int) -> Measures:
        """As the rows `index` of so many samples, of which the others get NaN."""
        wholes = [np.full((samples, *own.shape[1:]), np.nan) for own in vars(self).values()]
        for whole, own in zip(wholes, vars(self).values(), strict=True):
            whole[index] = own
        return Measures(*wholes)

    def rows(self, index: Index) -> Measures:
        return Measures(*(values[index] for values in vars(self).values()))


@dataclass(frozen=True)
class Projector:
    """Puts rows in a latent space. `chain` is the steps after the head, with their `states`."""

    chain: Chain
    states: list[Array]
    space: LatentSpace

    def predict(self, table: Table, as_given: Table) -> Array:
        return np.empty((len(table.values), 0))

    def project(self, table: Table) -> tuple[Array, Array]:
        """The scores, and the residuals of X."""
        table = self.chain.apply(table, self.states)
        return self.space.project(table.values, table.gaps)

    def measure(self, table: Table, head: Chain = _NO_STEPS, scores: int | None = 0) -> Measures:
        """`head` holds row steps that are still to apply. Only so many `scores` are kept."""
        space = self.space

        def block(rows: slice) -> Measures:
            given = table.rows(rows)
            own = self.chain.apply(head.apply(given), self.states)
            if space.gap_weights is None:
                own.refuse_gaps(_GAP_MEND)
            T, E = space.project(own.values, own.gaps)
            q = _squares_with_gaps(E) if own.gaps else np.vecdot(E, E)
            t2 = np.square(T) @ space.score_sd**-2.0
            return Measures(
                self.predict(own, given), t2, q * (q > space.q_floor), T[:, :scores].copy()
            )

        samples, width = table.values.shape
        blocks = list(row_blocks(samples, width, cells=max(100_000, 16 * width)))
        return Measures.joined(
            in_parallel(block, blocks) if len(blocks) > 8 else map(block, blocks)
        )


@dataclass(frozen=True)
class Pipeline(Projector):
    """Also predicts. A class response has the `centroids` of its classes' fitted indicators.

    With a `log_ceiling`, the regressor predicts the logarithm of the response.
    """

    regressor: Regressor
    centroids: Array | None = None
    log_ceiling: Array | None = None

    @classmethod
    def of(cls, plan: Plan, fit: Fit, data: Data, distances: bool = True) -> Pipeline:
        """Without `distances` it only predicts, which may spare a decomposition of X."""
        if distances or plan.method.takes_gaps:
            space = plan.method.space(fit.training, fit.regressor)
        else:
            space = LatentSpace.empty(fit.training)
        pipeline = cls(plan.chain.tail, fit.states, space, fit.wanted)
        if plan.params.log:
            y = fit.training.y
            ceiling = (y.values[fit.training.weights > 0].max(axis=0) + y.mean)[fit.columns]
            return replace(pipeline, log_ceiling=ceiling)
        if not data.responses.classes:
            return pipeline
        fitted = pipeline.measure(data.table).predicted
        centres = classes.centroids(fitted, data.responses.values, fit.training.weights)
        return replace(pipeline, centroids=centres)

    def predict(self, table: Table, as_given: Table) -> Array:
        predicted = self.regressor.predict_rows(
            as_given if self.regressor.takes_raw_rows else table
        )
        return predicted if self.log_ceiling is None else from_log(predicted, self.log_ceiling)

    def on_model_scale(self, y: Array) -> Array:
        """Where residuals are taken to be of one size."""
        return y if self.log_ceiling is None else np.log(np.maximum(y, np.finfo(float).tiny))

    def outcome(self, predicted: Array) -> Array:
        """Each row's predicted value, or the number of its class."""
        if self.centroids is None:
            return predicted[:, 0]
        unknown = np.isnan(predicted).all(axis=1)
        return np.where(unknown, np.nan, classes.nearest(predicted, self.centroids))


def _squares_with_gaps(E: Array) -> Array:
    """Each row's sum of squares, as if its missing cells were like its others."""
    present = np.maximum(np.count_nonzero(~np.isnan(E), axis=1), 1)
    squares: Array = np.nansum(E * E, axis=1) * E.shape[1] / present
    return squares
