"""What the rest of plsflow asks of a method, and of the regressor that it fits."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from plsflow.methods.space import LatentSpace
from plsflow.preprocessing.chain import Table
from plsflow.records import Record
from plsflow.solvers.arrays import Array, spans
from plsflow.solvers.centring import Training
from plsflow.solvers.engine import Batch


@dataclass(frozen=True)
class Params:
    """One point of a method's grid. `complexity` counts in components, and ranks the candidates.

    With `log`, the model is of the response's natural logarithm.
    """

    components: int | None
    complexity: float
    options: tuple[tuple[str, float], ...] = ()
    log: bool = False

    @property
    def keywords(self) -> dict[str, Any]:
        return dict(self.options)

    @property
    def label(self) -> str:
        settings = [f"{name} {value:g}" for name, value in self.options]
        return ", ".join(settings + ["log of the response"] * self.log)


# Settings of one method, each with its share of the prediction.
Blend = tuple[tuple[Params, float], ...]


@dataclass(frozen=True)
class Size:
    """What a grid may depend on. `components` is the most to try.

    `learns` says that the recipe changes X from fold to fold. If only some `principal` components
    stand out from the noise, that is their number.
    """

    samples: int
    rank: int
    responses: int
    components: int
    learns: bool = False
    principal: int | None = None


class Regressor(Record):
    """Fitted numbers that predict. A model file stores its fields, under its class's name."""

    # Whether it applies recipes of its own, and so is given the rows as read.
    takes_raw_rows: ClassVar[bool] = False

    @property
    def holds_samples(self) -> bool:
        """Whether a file of it gives away training samples."""
        return False

    def predict(self, X: Array) -> Array:
        """As (sample, column), from X before centring and column scaling."""
        raise NotImplementedError

    def predict_rows(self, table: Table) -> Array:
        return self.predict(table.values)

    def sensitivity(self, X: Array) -> Array | None:
        """In proportion to each variable's typical slope at these rows, if that is known."""
        return None


class Blended(Regressor):
    parts: list[Regressor]
    shares: Array

    def predict(self, X: Array) -> Array:
        return np.tensordot(self.shares, [part.predict(X) for part in self.parts], 1)


@dataclass(frozen=True)
class Method:
    """A subclass gives `fit`, and may give more. The defaults treat each response alone."""

    name: str
    label: str
    _: KW_ONLY
    has_components: bool = True
    joint: bool = False  # the responses shape each other's models
    per_response: bool = True  # responses cannot share a fit unless it is joint
    takes_gaps: bool = False
    two_classes_only: bool = False
    sequential: bool = False  # SIMCA's cumulative Q2 is defined for it

    # Whether sums and cross-products settle the fit, so that a few rows can stand for many.
    needs_sums_only: ClassVar[bool] = False
    # Whether `fit` needs options, which cross-validation then picks from the grid.
    tunes: ClassVar[bool] = False
    domain_components: ClassVar[int] = 10

    def grid(self, size: Size) -> list[Params]:
        """The candidates of a search."""
        if not self.has_components:
            return [Params(None, size.rank)]
        return [Params(count, count) for count in range(1, size.components + 1)]

    def fit(self, training: Training, params: Params) -> Regressor:
        raise NotImplementedError

    def blend(self, training: Training, blend: Blend) -> Regressor:
        """For an average. A method whose settings share their work can do better than this."""
        parts = [self.fit(training, params) for params, _ in blend]
        return Blended(parts, np.array([share for _, share in blend]))

    def space(self, training: Training, regressor: Regressor) -> LatentSpace:
        """Where T2 and Q are measured: by default, on the leading principal components."""
        return LatentSpace.principal(training, self.domain_components)

    def held_out(self, batch: Batch, grid: Sequence[Params], gaps: bool) -> Array:
        """Predictions (candidate, column of Y, evaluated row), by default from a fit in each fold.

        `gaps` says that X or Y has missing cells, as only a method that takes them is told.
        """
        X, Y, folds = batch.x.raw, batch.y.raw, batch.folds
        out = np.empty((len(grid), Y.shape[1], len(folds.evaluated.rows)))
        for fold in range(len(folds)):
            weights, new = folds.weights_of(fold), X[folds.evaluated[fold]]
            for columns in spans(Y.shape[1], batch.joint if self.joint else 1):
                training = Training.of(
                    X, Y[:, columns], weights, batch.rescale_of(fold), batch.scale_y
                )
                for place, params in enumerate(grid):
                    predicted = self.fit(training, params).predict(new)
                    out[place, columns, folds.evaluated.span(fold)] = predicted.T
        return out
