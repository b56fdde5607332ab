"""The samples that were measured on the new instrument, and what is known of them otherwise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plsflow.errors import InputError, counted, listing
from plsflow.models.inputs import Given
from plsflow.prediction.correction import Correction
from plsflow.prediction.model import Model
from plsflow.preprocessing.axis import Axis, ordered_numbers
from plsflow.preprocessing.chain import Table
from plsflow.readers.id_matching import best_match
from plsflow.routine.measurements import Measurements, mean_of_scans, mean_spectra
from plsflow.routine.transfer.maps import interpolation
from plsflow.solvers.arrays import Array, Index

FEWEST = 3


@dataclass(frozen=True)
class Standards:
    """One row for each sample. `new` and `original` are both on the model's variables.

    The new instrument has the variables `axis`, from which `regridding` leads to the model's.
    """

    name: str
    axis: Axis
    regridding: tuple[Correction, ...]
    new: Table
    original: Table | None
    references: dict[Any, Array]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.new.values)

    def lab_values(self, model: Model) -> Array | None:
        """If there are enough to correct it by."""
        lab = self.references.get(model.response)
        return None if model.classes or lab is None or np.sum(~np.isnan(lab)) < FEWEST else lab

    def rows(self, index: Index) -> Standards:
        """Refuses to leave too few."""
        if len(index) < FEWEST:
            raise InputError(
                f"{self.name}: {counted(len(index), 'standard')} can be used, and a transfer needs"
                f" at least {FEWEST}. Measure about ten that span the calibration."
            )
        return replace(
            self,
            new=self.new.rows(index),
            original=self.original and self.original.rows(index),
            references={name: values[index] for name, values in self.references.items()},
        )

    def joined(self, original: Table, source: str) -> Standards:
        """With their spectra on the first instrument, whose samples are ids."""
        ours, theirs = (own.samples.astype(str).astype(object) for own in (self.new, original))
        partners = best_match(ours, theirs).rows
        if (partners < 0).all():
            raise InputError(
                f"{self.name}: none of its ids ({listing(ours, 3)}) is in {source}"
                f" ({listing(theirs, 3)}). Spell them alike."
            )
        alone = listing(ours[partners < 0])
        told = [f"{self.name}: left out, as {source} lacks them: {alone}."] if alone else []
        both = replace(self, original=original.rows(partners), notes=self.notes + told)
        return both.rows(np.flatnonzero(partners >= 0))


def standards_of(new: Measurements, models: list[Model]) -> Standards:
    table, regridding, notes = _on_the_models_axis(new, models[0])
    on_axis = regridding[0].spectra(table) if regridding else table
    rows, remarks = new.sound_rows(on_axis, new.causes(on_axis, models), FEWEST)
    references = {k: mean_of_scans(own[rows], new.ids[rows]) for k, own in new.references.items()}
    spectra = mean_spectra(on_axis.rows(rows), new.ids[rows])
    notes = new.notes + notes + remarks
    found = Standards(new.name, table.axis, regridding, spectra, None, references, notes)
    return found.rows(np.arange(len(found)))


def with_originals(
    standards: Standards, new: Measurements, original: Measurements, models: list[Model]
) -> Standards:
    """Joined by id or, if neither has ids, by row."""
    if new.has_ids != original.has_ids or not (new.has_ids or len(new.ids) == len(original.ids)):
        raise InputError(
            f"{new.name} and {original.name} cannot be matched by id, nor row by row. Give both a"
            " column of sample ids."
        )
    table = original.table_for(models[0])
    rows, remarks = original.sound_rows(table, original.causes(table, models), FEWEST)
    standards = replace(standards, notes=standards.notes + remarks)
    return standards.joined(mean_spectra(table.rows(rows), original.ids[rows]), original.name)


def _on_the_models_axis(
    new: Measurements, model: Model
) -> tuple[Table, tuple[Correction, ...], list[str]]:
    """The spectra as read and, if their axis is another, the way to the model's."""
    try:
        return new.table_for(model), (), []
    except InputError:
        table, wanted = Given.of(new.X, "X").table(), model.input_axis
        axes = (table.axis, wanted)
        if not model.named or any(len(a) < 2 or ordered_numbers(a.labels) is None for a in axes):
            raise
    try:
        regridding, beyond = interpolation(table.axis, wanted)
    except InputError as error:
        raise InputError(f"{new.name}: {error}") from None
    note = f"{new.name} has another axis, and is interpolated onto the model's."
    if beyond:
        note += f" Its end values stand in for {counted(beyond, 'point')} that it lacks."
    return table, (regridding,), [note]
