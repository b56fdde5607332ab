"""The errors of candidates on the rows that some folds evaluate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from plsflow.methods.mean import MEAN, NO_COMPONENTS
from plsflow.models import classes
from plsflow.models.data import Data
from plsflow.preprocessing.chain import Chain
from plsflow.solvers.arrays import Array, Index
from plsflow.solvers.engine import Folds
from plsflow.validation import held_out
from plsflow.validation.held_out import Search

_THE_MEAN = Search(Chain(), {MEAN: [NO_COMPONENTS]})


@dataclass(frozen=True)
class Errors:
    """Weighted, as (candidate, response of each target, evaluated row). 0 where unknown.

    The loss is the squared residual or, for classes, a row's share in the balanced error.
    `kept` are predictions (candidate, column, row).
    """

    loss: Array
    squares: Array
    residuals: Array
    absolute: Array
    kept: Array | None


def errors(
    search: Search,
    data: Data,
    width: int,
    folds: Folds,
    mean: bool,
    classify: bool = True,
    final: Index | None = None,
    kept: Index | None = None,
) -> Iterator[Errors]:
    """For the `mean` if asked, then for each method. Y is targets of `width` columns each.

    Unless asked to `classify`, the loss of classes is their indicators' squared residual. `final`
    are the rows that the final choice judges, if the folds serve other choices too. `kept` numbers
    the evaluated rows whose predictions are wanted.
    """
    Y, rows, has_classes = data.responses.values, folds.evaluated.rows, bool(data.responses.classes)
    reference = np.nan_to_num(Y.T).take(rows, axis=1)
    weights = (~np.isnan(Y.T) * folds.weights).take(rows, axis=1)
    plain = bool((weights == 1).all())
    means = list(held_out.predictions(_THE_MEAN, data, width, folds).values()) if mean else []

    def of_columns(predicted: Array) -> Errors:
        wanted = None if kept is None else predicted.take(kept, axis=-1)
        residuals = np.subtract(reference, predicted, out=predicted)
        weighted = residuals if plain else residuals * weights
        parts = [weighted * residuals, weighted, np.abs(weighted)]
        if has_classes:
            parts = [own.reshape(len(own), -1, width, len(rows)).sum(axis=2) for own in parts]
        return Errors(parts[0], parts[0], parts[1], parts[2], wanted)

    if not (has_classes and classify):
        yield from map(of_columns, means)
        found = held_out.predictions(search, data, width, folds)
        yield from (of_columns(found.pop(method)) for method in search.grids)
        return

    indicators = Y.reshape(len(Y), -1, width).transpose(1, 0, 2)
    members = np.nan_to_num(classes.memberships(indicators))
    # Going forward, the first rows are never judged, so they must not count in a class's size.
    judged = folds.weights * (np.bincount(rows if final is None else final, minlength=len(Y)) > 0)
    truth = members.argmax(axis=-1)[:, rows]
    shares = classes.balanced_weights(indicators, folds.weights, judged)[:, rows]

    def misclassified(predicted: Array, wrong: Array) -> Errors:
        return replace(of_columns(predicted), loss=wrong * shares, residuals=np.zeros(wrong.shape))

    # With nothing to go by, every class is as good a guess as another.
    chance = 1 - 1 / np.count_nonzero(judged @ members[0])
    yield from (misclassified(own, np.full((1, *truth.shape), chance)) for own in means)
    for predicted, codes in held_out.classifications(search, data, width, folds).values():
        yield misclassified(predicted, 1.0 * (codes != truth))
