"""Carry a model to another instrument, by a few standards that were measured there."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis.samples import Samples
from plsflow.analysis.variants import imputing
from plsflow.errors import InputError, listing
from plsflow.labels import plain
from plsflow.models.data import Data
from plsflow.models.responses import Responses
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, models_in, root_facts, tree_of
from plsflow.preprocessing.chain import Chain
from plsflow.results import TriedRecipe
from plsflow.routine.measurements import mean_spectra, measurements
from plsflow.routine.transfer.correcting import Transferred, corrected
from plsflow.routine.transfer.refitting import refitted
from plsflow.routine.transfer.result import Transfer, transfer_of
from plsflow.routine.transfer.standards import (
    FEWEST,
    Standards,
    standards_of,
    with_originals,
)
from plsflow.solvers.threads import own_threads

_FEWEST_TO_SCREEN = 6
_MOST_FOR_A_LINE = 500
_GROSS = 8.0
_MOST_COMPONENTS = 20


@own_threads()
def transfer(
    model: AnyModel, standards: Any, reference: Any = None, *, original: Any = None, **layout: Any
) -> Transfer:
    """Correct a model for the instrument on which `standards` were measured.

    That takes their lab values, in `standards` or in `reference`, or their spectra on the first
    instrument, in `original`. Each is a path or an array, as for `check`.
    """
    tree = tree_of(model)
    parents, reading = _transferable(tree), root_facts(tree)["reading"]
    new = measurements(standards, reference, parents, reading | layout)
    found, notes = standards_of(new, parents), []
    if original is not None:
        found = with_originals(found, new, measurements(original, None, parents, reading), parents)
    elif lacking := [own.response for own in parents if not _has_lab_values(own, found)]:
        if len(lacking) == len(parents):
            raise InputError(
                f"{new.name}: there are fewer than {FEWEST} numeric reference values for"
                f" {listing(lacking)}. Add that column, or give a --response-file, or give the"
                " standards' spectra on the first instrument as --original."
            )
        notes.append(f"The new model lacks {listing(lacking)}, for want of reference values.")
        parents = [own for own in parents if own.response not in lacking]
    models = []
    for parent in parents:
        usable, remarks = _without_gross_errors(parent, found)
        models.append((parent, corrected(parent, usable)))
        notes += remarks
    return transfer_of(tree, models, found, notes)


@own_threads()
def transfer_with_training_data(
    tree: xr.DataTree,
    data: xr.Dataset,
    tried: list[TriedRecipe],
    standards: Any,
    layout: dict[str, Any],
) -> Transfer:
    """The standards are some of the run's `data`. Refits try each recipe that the run `tried`."""
    parents, samples = _transferable(tree), Samples(data)
    new = measurements(standards, None, parents, root_facts(tree)["reading"] | layout)
    if not (new.has_ids and samples.facts["has_ids"]):
        raise InputError(
            f"{new.name}: standards are joined to the dataset by id, so both need a column of"
            " sample ids. Add one, or name it with `id`."
        )
    sound = np.flatnonzero(~samples.wild)
    first = mean_spectra(samples.all_rows.subset(sound).whole(), plain(data["id"].values)[sound])
    found = standards_of(new, parents).joined(first, samples.facts["file"])
    chains = [chain for recipe in tried for chain in recipe.variants]
    # Refits are judged without lab values, so the corrections must be too.
    found, models, notes = replace(found, references={}), [], []
    for parent in parents:
        usable, remarks = _without_gross_errors(parent, found)
        models.append((parent, _best(parent, samples, usable, chains)))
        notes += remarks
    return transfer_of(tree, models, found, notes)


def _transferable(tree: xr.DataTree) -> list[Model]:
    models = models_in(tree)
    if not models[0].predicts:
        raise InputError(
            "A PCA has no predictions to correct. Run it on the new instrument's data."
        )
    return models


def _has_lab_values(model: Model, standards: Standards) -> bool:
    values = standards.references.get(model.response)
    return not model.classes and values is not None and np.sum(~np.isnan(values)) >= FEWEST


def _without_gross_errors(parent: Model, standards: Standards) -> tuple[Standards, list[str]]:
    """One mistyped value or mixed-up cup would spoil a correction from so few samples."""
    on_scale = parent.pipeline.on_model_scale
    if standards.original:
        aim = parent.measure(standards.original).predicted[:, 0]
    else:
        standards = standards.rows(np.flatnonzero(~np.isnan(standards.references[parent.response])))
        aim = standards.references[parent.response]
    if len(standards) < _FEWEST_TO_SCREEN or parent.classes:
        return standards, []
    from scipy.stats import siegelslopes

    x, y = on_scale(parent.measure(standards.new).predicted[:, 0]), on_scale(aim)
    some = slice(None, None, 1 + len(x) // _MOST_FOR_A_LINE)
    slope, bias = siegelslopes(y[some], x[some]) if np.ptp(x[some]) else (1, np.median(y - x))
    departures = np.abs(y - slope * x - bias)
    usual = np.fmax(np.quantile(departures, 0.75), parent.intervals.margin / 2)
    gross = departures > _GROSS * max(usual, 1e-9 * np.abs(y).max())
    if not gross.any():
        return standards, []
    note = (
        f"{parent.response}: left out, as they disagree grossly with the other standards:"
        f" {listing(standards.new.samples[gross])}. Check their ids and values."
    )
    return standards.rows(np.flatnonzero(~gross)), [note]


def _best(
    parent: Model, samples: Samples, standards: Standards, chains: list[Chain]
) -> Transferred:
    correction = corrected(parent, standards)
    if parent.classes or standards.new.gaps or (standards.original and standards.original.gaps):
        return correction
    y = samples.Y[:, samples.names.index(parent.response)]
    rows = np.flatnonzero(~np.isnan(y) & (samples.weights > 0))
    table = samples.training_rows.subset(rows).whole()
    responses = Responses(y[rows, None], np.array([parent.response]))
    raw = Data(table, responses, samples.weights[rows], samples.units[rows])
    recipes = (chain.without_selection() for chain in (parent.plan.chain, *chains))
    recipes = (imputing(chain) if table.gaps else chain for chain in recipes)
    most = max(_MOST_COMPONENTS, parent.plan.params.components or 0)
    most = min(most, len(table.axis), len(np.unique(raw.units)) // 2)
    refit = refitted(parent, raw, standards, [*dict.fromkeys(recipes)], most) if most else None
    if refit is None:
        return correction
    best = min(correction, refit, key=lambda own: own.tried[own.way])
    return replace(best, tried=correction.tried | refit.tried)
