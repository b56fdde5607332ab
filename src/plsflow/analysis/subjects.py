"""Paired designs, in which each subject has rows in several classes."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.grouping import label_columns
from plsflow.errors import InputError, listing
from plsflow.labelling import axis_of
from plsflow.labels import Labels
from plsflow.metadata import annotate, facts
from plsflow.preprocessing.auto_tables import examined_rows, intensity_parts
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.within import Within
from plsflow.readers.options import GROUP_MARK, ReadOptions
from plsflow.solvers.arrays import Mask

_FEWEST_SUBJECTS_TO_OFFER = 5
_LEAST_SHARE_PAIRED = 0.8
# A column with more rows than this for each label and class holds batches rather than subjects.
_MOST_REPLICATES = 3


def centred_within_subjects(data: xr.Dataset, name: str) -> xr.Dataset:
    """The subjects are the `group`s. Those with nothing to compare are left out."""
    subjects, notes = data["group"].values, []
    if obstacle := _obstacle(data, subjects):
        raise InputError(f"{name}: {obstacle}")
    if not (paired := _paired(data, subjects).any(axis=1)).all():
        alone = listing(pd.unique(subjects[~paired]), most=20)
        notes.append(f"Left out, as `within` needs a subject's rows in several classes: {alone}.")
        data, subjects = data.isel(sample=paired), subjects[paired]
    table, trains = Table(data["X"].values, data["sample"].values, axis_of(data)), ~_test(data)
    examined = table.rows(examined_rows(trains * 1.0, len(table.axis)))
    logged = [] if facts(data)["spectral"] else list(intensity_parts(examined))
    within = Within(logged, int(np.unique(subjects[trains], return_counts=True)[1].min()))
    blocks = f" of {listing(logged)}" if any(logged) else ""
    notes.append(
        "This is a within-subject model: each subject's rows were centred on their own mean"
        + f", after taking log10 of the intensities{blocks}" * bool(logged)
        + ". Its errors are for new subjects that have a row in each class."
    )
    X = data["X"].copy(data=within.centred(table, subjects).values)
    return annotate(data.assign(X=X), notes, within=asdict(within))


def offer_of_within(data: xr.Dataset, options: ReadOptions) -> list[str]:
    """A note, if the design looks paired and `within` would work."""
    classes = facts(data)["classes"].values()
    if not classes or options.weights:
        return []
    most_rows = _MOST_REPLICATES * max(map(len, classes))
    for key, subjects in _possible_subjects(data, options):
        count = len(pd.unique(subjects))
        too_large = len(subjects) > most_rows * count and not options.group
        if too_large or not _FEWEST_SUBJECTS_TO_OFFER <= count <= len(subjects) / 1.5:
            continue
        # In a design most subjects have equally many rows. Ages, which pair by chance, do not.
        if pd.Series(subjects).value_counts().value_counts(normalize=True).max() < 0.5:
            continue
        if _paired(data, subjects).mean() >= _LEAST_SHARE_PAIRED and not _obstacle(data, subjects):
            return [
                "The design looks paired, with each subject in several classes. To model what"
                f" changes within a subject, set `within: {json.dumps(key, ensure_ascii=False)}`."
            ]
    return []


def _possible_subjects(data: xr.Dataset, options: ReadOptions) -> Iterator[tuple[str, Labels]]:
    """Each value that `within` could have, with the subjects that it would give."""
    if options.group:
        yield options.group, data["group"].values
    elif options.group is None and not options.fold:
        yield from ((name, own) for name, own in label_columns(data).items() if (own != "").all())
        yield GROUP_MARK, data["id"].values


def _test(data: xr.Dataset) -> Mask:
    return data["test"].values if "test" in data.coords else np.zeros(data.sizes["sample"], bool)


def _paired(data: xr.Dataset, subjects: Labels) -> Mask:
    """Whether a row's subject has several classes of each response, as (sample, response)."""
    return pd.DataFrame(data["Y"].values).groupby(subjects).transform("nunique").to_numpy() > 1


def _obstacle(data: xr.Dataset, subjects: Labels) -> str | None:
    names, test = data["response"].values.tolist(), _test(data)
    if not names:
        return "`within` compares classes. Name them under `responses`."
    if numeric := [name for name in names if name not in facts(data)["classes"]]:
        return (
            f"`within` compares classes, and {listing(numeric)} holds numbers. List it under"
            " `classes`, or remove it from `responses`."
        )
    if len(parted := np.intersect1d(subjects[test], subjects[~test])):
        return (
            f"the subjects {listing(parted)} have both training and test rows, which `within` would"
            " mix. Put all of a subject's rows in one set."
        )
    if len(fixed := np.array(names)[~_paired(data, subjects)[~test].any(axis=0)]):
        return (
            f"no training subject has rows in several classes of {listing(fixed)}, so `within`"
            " would remove all their differences. Use `group` in its place."
        )
    return None
