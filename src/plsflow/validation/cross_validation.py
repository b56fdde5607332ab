"""Cross-validate one method with one recipe, for every count of components."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.errors import InputError, counted, listing
from plsflow.labelling import Variables, labelled
from plsflow.metadata import attributes
from plsflow.methods import method_named
from plsflow.methods.interface import Params
from plsflow.models import classes
from plsflow.models.arguments import checked_seed, frequencies, params_for
from plsflow.models.data import Data
from plsflow.models.inputs import Given
from plsflow.models.pipeline import Pipeline
from plsflow.models.responses import Responses
from plsflow.models.solving import Plan, Target, response_sets
from plsflow.models.units import fingerprints, linked
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.recipes import Written, one_chain
from plsflow.solvers.arrays import Array, Index, Mask, reciprocal
from plsflow.solvers.threads import own_threads
from plsflow.validation import held_out
from plsflow.validation.observations import Observations, is_spectral
from plsflow.validation.partitions import Partition
from plsflow.validation.replicates import find_replicates
from plsflow.validation.schemes import random_folds


@own_threads()
def cross_validate(
    X: Any,
    Y: Any,
    method: str = "pls",
    components: int = 20,
    folds: Any = None,
    groups: Any = None,
    seed: int = 0,
    recipe: Written = (),
    scale_y: bool = False,
    weights: Any = None,
) -> xr.Dataset:
    """Held-out predictions and their pooled errors. Learned steps are refitted in every fold.

    `folds` is a count, "loo", or one label per sample. With a count, replicates and the rows of
    one group share a fold; the other two are taken literally.
    """
    chosen, chain = method_named(method), one_chain(recipe)
    last = params_for(chosen, components)
    grid = [Params(count, count) for count in range(1, last.components or 0)] + [last]
    given = Given.of(X, "X")
    raw, responses, weights = given.table(), Responses.of(Y, given), frequencies(weights, given)
    linking = _is_count(folds) or chain.selects or chosen.tunes
    units = given.linked(raw.values, groups) if linking else np.arange(len(weights))
    units, grouped = _with_replicates(units, raw, responses, given) if linking else (units, [])
    data = Data(chain.head.apply(raw), responses, weights, units)
    labels, notes = fold_labels(folds, given, data, seed)
    search = held_out.Search(chain.tail, {chosen: grid}, scale_y)
    if chosen.tunes:
        predicted, codes = _tuned_in_each_fold(Plan(chain, chosen, last, scale_y), data, labels)
    else:
        predicted, codes = held_out.by_row(search, data, Partition(labels))
    variables: Variables = {"fold": (("sample",), labels)}
    if codes is not None:
        variables |= _class_errors(codes.astype(np.intp), responses, weights)
    variables |= _errors(predicted, responses.values, weights)
    notes += grouped + _notes(data.table, labels, predicted, responses)
    return labelled(
        variables,
        attributes(notes, method=method, recipe=chain.spec()),
        component=np.arange(1, len(grid) + 1),
        sample=raw.samples,
        response=responses.names,
    )


def _with_replicates(
    units: Index, raw: Table, responses: Responses, given: Given
) -> tuple[Index, list[str]]:
    """The units that a run would find, and a note if they are not these."""
    Y, named = responses.values, given.ids is not None and given.ids.dtype.kind == "U"
    if responses.classes:
        Y = np.where(np.isnan(Y[:, :1]), np.nan, responses.strata[:, None])
    if not named and pd.Index(fingerprints(Y)).is_unique:
        return units, []
    X, is_class = (
        xr.Variable(("sample", "variable"), raw.values),
        np.full(len(Y.T), bool(responses.classes)),
    )
    everything = np.arange(len(Y))
    seen = Observations.of(X, Y, is_class, is_spectral(raw), everything, fingerprints(raw.values))
    ids = given.ids[seen.index] if named and given.ids is not None else None
    found = find_replicates(seen, units[seen.index], ids, {})
    if not found.reasons:
        return units, []
    note = f"Replicates stay in one fold: {found.reason}."
    return linked(units, [found.sets[np.argsort(seen.index)]]), [note]


def _tuned_in_each_fold(plan: Plan, data: Data, labels: Index) -> tuple[Array, Array | None]:
    """As `by_row`. No held-out row has a say in the settings that predict it."""
    predicted, codes = np.empty(data.responses.values.T.shape), np.empty(len(labels))
    for rows in np.unique(labels)[:, None] == labels:
        training = replace(data, weights=data.weights * ~rows)
        for columns in response_sets(plan, data.responses):
            fit = Target(plan, columns).fit(training)
            pipeline = Pipeline.of(plan, fit, training, distances=False)
            found = pipeline.measure(data.table.rows(np.flatnonzero(rows))).predicted
            predicted[columns, rows], codes[rows] = found.T, pipeline.outcome(found)
    return predicted[None], codes[None] if data.responses.classes else None


def _is_count(folds: Any) -> bool:
    return folds is None or isinstance(folds, int | np.integer)


def fold_labels(folds: Any, given: Given, data: Data, seed: Any) -> tuple[Index, list[str]]:
    """From the argument `folds`. Labels in it are joined to the `given` rows."""
    notes: list[str] = []
    if _is_count(folds):
        labels, notes = random_folds(data, folds, checked_seed(seed))
    elif isinstance(folds, str | float):
        if folds != "loo":
            raise InputError(f'folds is {folds!r}. Give a count, "loo", or one label per sample.')
        labels = np.arange(len(given.values))
    else:
        labels = pd.factorize(given.per_sample(folds, "folds"), sort=True)[0]
        if labels.min() < 0:
            raise InputError(f"folds has no label for row {labels.argmin()}. Give every row one.")
    if labels.max() < 1:
        raise InputError(
            "All samples fall in one fold, so none is left to train on. Use two or more."
        )
    return labels, notes


def _constant(Y: Array) -> Mask:
    return np.array([np.fmax.reduce(y) == np.fmin.reduce(y) for y in Y.T])


def _errors(predicted: Array, Y: Array, weights: Array) -> Variables:
    reference = Y.T.copy()
    counts = ~np.isnan(reference) * weights
    reference[counts == 0] = 0
    total = counts.sum(axis=1)
    centred = reference - np.vecdot(counts, reference)[:, None] * reciprocal(total)[:, None]
    spread = np.vecdot(counts, centred**2) * ~_constant(Y)
    press = np.array([np.vecdot(np.square(own - reference), counts) for own in predicted])
    return {
        "predicted": (("component", "sample", "response"), predicted.mT),
        "rmse": (("component", "response"), np.sqrt(press * reciprocal(total))),
        # A constant response has nothing to explain, so no model does better than its mean.
        "q2": (("component", "response"), (spread > 0) - press * reciprocal(spread)),
    }


def _class_errors(codes: Index, responses: Responses, weights: Array) -> Variables:
    [labels] = responses.classes.values()
    wrong = codes != classes.memberships(responses.values).argmax(axis=1)
    balanced = classes.balanced_weights(responses.values, weights)
    return {
        "predicted_class": (("component", "sample"), np.array(labels)[codes]),
        "balanced_error": (("component",), wrong @ balanced / balanced.sum()),
    }


def _notes(table: Table, labels: Index, predicted: Array, responses: Responses) -> list[str]:
    notes = []
    if len(constant := constant_in_a_fold(table.values, labels)):
        notes.append(
            "Variables that are constant in a training set get no coefficient there:"
            f" {listing(table.axis.labels[constant])}."
        )
    if (flat := _constant(responses.values)).any():
        notes.append(
            f"Constant responses are predicted as that constant: {listing(responses.names[flat])}."
        )
    if len(predicted) > 1 and np.array_equal(predicted[-1], predicted[-2]):
        found = 1 + np.argmax((predicted == predicted[-1]).all(axis=(1, 2)))
        notes.append(
            f"No fold holds more than {counted(int(found), 'component')}: its rank is reached, or"
            " nothing is left to explain. Larger counts give the same predictions."
        )
    return notes


def constant_in_a_fold(X: Array, labels: Index) -> Index:
    """The columns that vary in at most one fold."""
    suspects = np.arange(X.shape[1])
    second = int(np.argmax(labels != labels[0]))
    third = int(np.argmax((labels != labels[0]) & (labels != labels[second])))
    if third:
        # Of three rows from three folds, two must agree.
        a, b, c = X[0], X[second], X[third]
        suspects = np.flatnonzero((a == b) | (a == c) | (b == c))
    constant = np.zeros(len(suspects), dtype=bool)
    for row in (0, second) if len(suspects) else ():
        differs = X[:, suspects] != X[row, suspects]
        fold = labels[differs.argmax(axis=0)]
        constant |= ~(differs & (labels[:, None] != fold)).any(axis=0)
    return suspects[constant]
