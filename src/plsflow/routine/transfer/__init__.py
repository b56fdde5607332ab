"""Carry a model to another instrument, by a few standards that were measured there."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis.samples import Samples
from plsflow.errors import InputError, listing
from plsflow.labels import plain
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import AnyModel, models_in, tree_of
from plsflow.results import TriedRecipe
from plsflow.routine.measurements import mean_spectra, measurements
from plsflow.routine.transfer.correcting import Transferred, corrected
from plsflow.routine.transfer.refitting import refitted_or_corrected
from plsflow.routine.transfer.result import Transfer, transfer_of
from plsflow.routine.transfer.screening import without_gross_errors
from plsflow.routine.transfer.standards import FEWEST, Standards, standards_of, with_originals
from plsflow.solvers.threads import own_threads


@own_threads()
def transfer(
    model: AnyModel, standards: Any, reference: Any = None, *, original: Any = None, **layout: Any
) -> Transfer:
    """Correct a model for the instrument on which `standards` were measured.

    That takes their lab values, in `standards` or in `reference`, or their spectra on the first
    instrument, in `original`. Each is a path or an array, as for `check`.
    """
    tree = tree_of(model)
    parents = _transferable(tree)
    new = measurements(tree, parents, standards, reference, layout)
    found, notes = standards_of(new, parents), []
    if original is not None:
        first = measurements(tree, parents, original, None, {}, uses_lab=False)
        found = with_originals(found, new, first, parents)
    elif all(own.classes for own in parents):
        raise InputError(
            "Known classes are not enough to transfer a model. Give the standards' spectra on the"
            " first instrument as --original."
        )
    elif lacking := [own.response for own in parents if found.lab_values(own) is None]:
        if len(lacking) == len(parents):
            raise InputError(
                f"{new.name}: there are fewer than {FEWEST} numeric reference values for"
                f" {listing(lacking)}. Add that column, or give a --response-file, or give the"
                " standards' spectra on the first instrument as --original."
            )
        notes.append(f"The new model lacks {listing(lacking)}, for want of reference values.")
        parents = [own for own in parents if own.response not in lacking]
    return _transferred(tree, parents, replace(found, notes=found.notes + notes), corrected)


@own_threads()
def transfer_with_training_data(
    tree: xr.DataTree,
    data: xr.Dataset,
    tried: list[TriedRecipe],
    standards: Any,
    layout: dict[str, Any],
    average: xr.DataTree | None = None,
) -> Transfer:
    """The standards are some of the run's `data`. Refits try each recipe that the run `tried`.

    An `average` is only corrected, since a refit would make it a single model.
    """
    parents, samples = _transferable(tree), Samples(data)
    new = measurements(tree, parents, standards, None, layout, uses_lab=False)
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
    found = replace(found, references={})
    single = _transferred(tree, parents, found, partial(refitted_or_corrected, samples, chains))
    if average is None:
        return single
    moved = _transferred(average, models_in(average), found, corrected)
    return Transfer(single.model, single.summary | {"average": moved.summary}, moved.model)


def _transferred(
    tree: xr.DataTree,
    parents: list[Model],
    standards: Standards,
    carry: Callable[[Model, Standards], Transferred],
) -> Transfer:
    models, notes = [], []
    for parent in parents:
        usable, remarks = without_gross_errors(parent, standards)
        models.append((parent, carry(parent, usable)))
        notes += remarks
    return transfer_of(tree, models, standards, notes)


def _transferable(tree: xr.DataTree) -> list[Model]:
    models = models_in(tree)
    if not models[0].predicts:
        raise InputError(
            "A PCA has no predictions to correct. Run it on the new instrument's data."
        )
    return models
