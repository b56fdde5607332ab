"""Read a dataset, find its replicates and gross errors, and settle the test set."""

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.grouping import with_replicates
from plsflow.analysis.samples import linked_units, strata
from plsflow.analysis.screening import with_screen
from plsflow.analysis.subjects import centred_within_subjects, offer_of_within
from plsflow.errors import InputError, listing
from plsflow.metadata import annotate, facts
from plsflow.models.arguments import as_counts
from plsflow.models.units import fingerprints, shuffled
from plsflow.readers import read_dataset
from plsflow.readers.options import HeldOut, ReadOptions
from plsflow.solvers.arrays import Index, Mask, reciprocal
from plsflow.solvers.centring import centre
from plsflow.storage import row_spans
from plsflow.validation.partitions import evenly_mixed
from plsflow.validation.sampling import kennard_stone


def ingest(options: ReadOptions, seed: int = 0, screen: bool = True) -> xr.Dataset:
    data = annotate(read_dataset(options), reading=options.layout_options(), named=True)
    if options.within:
        data = centred_within_subjects(data, options.file.name)
    else:
        data = annotate(data, offer_of_within(data, options))
    return prepare(data, options.file.name, options.test, seed, screen)


def prepare(
    data: xr.Dataset, name: str, drawn: HeldOut | None = None, seed: int = 0, screen: bool = True
) -> xr.Dataset:
    """Add each row's `test`, `weight` and `unit`, and the `fingerprint` of its predictors."""
    X, hashes, flat, empty, gaps = data["X"], [], [], [], False
    for rows in row_spans(X):
        block = X.variable[rows].values
        hashes.append(fingerprints(block))
        flat.append(np.ptp(block, axis=1) == 0)
        missing = np.isnan(block)
        empty.append(np.atleast_1d(missing.all(axis=1)))
        gaps = gaps or bool(missing.any())
    if (blank := np.concatenate(empty)).any():
        ids = listing(data["id"].values[blank], most=20)
        raise InputError(
            f"{name}: these samples have no predictor values at all: {ids}. Fill them"
            " in, or list them under `exclude`."
        )
    data = with_replicates(data.assign(fingerprint=("sample", np.concatenate(hashes))))
    if "test" not in data.coords:
        data = data.assign_coords(test=("sample", _drawn_test_set(data, drawn, seed)))
    test = data["test"].values
    weights = data["weight"].values * 1.0 if "weight" in data.coords else np.ones(len(X))
    weights[test], weights[~test] = as_counts(weights[test]), as_counts(weights[~test])
    data = data.assign_coords(weight=("sample", weights))
    trains = ~test & (weights > 0)
    if trains.sum() < 2:
        raise InputError(
            f"{name}: {trains.sum()} of its {len(X)} samples are left to train on, and"
            " a model needs two or more. Add samples, or make the test set smaller."
        )
    for response, values in zip(data["response"].values, data["Y"].values[trains].T, strict=True):
        if np.count_nonzero(~np.isnan(values)) < 2:
            raise InputError(
                f'{name}: fewer than two training samples have a value of "{response}".'
                ' Fill in the values, or remove it from "responses".'
            )
    units = np.full(len(X), -1)
    units[~test] = linked_units(data, np.flatnonzero(~test))
    data = data.assign(unit=("sample", units), repeats_training=("sample", _repeats_training(data)))
    data, notes = with_screen(data.drop_vars("replicate_anywhere"), name, screen), []
    blank = np.concatenate(flat) & ~data["wild"].values
    if facts(data)["spectral"] and X.shape[1] > 1 and blank.any():
        names = listing(data["sample"].values[blank])
        notes.append(f"These spectra are flat, as failed scans are: {names}. Consider `exclude`.")
    return annotate(data, notes, gaps=gaps)


def _drawn_test_set(data: xr.Dataset, drawn: HeldOut | None, seed: int) -> Mask:
    """A share of the samples, and of each class, taken in whole units."""
    samples = data.sizes["sample"]
    share = drawn and (drawn.random or drawn.kennard_stone)
    if not drawn or not share:
        return np.zeros(samples, dtype=bool)
    units = shuffled(linked_units(data, np.arange(samples)), seed)
    order: Index = np.random.default_rng([seed, 1]).permutation(units.max() + 1)
    if drawn.kennard_stone:
        columns = centre(data["X"].values, np.ones(samples))
        Z = np.nan_to_num(columns.values) * (
            1 if facts(data)["spectral"] else reciprocal(columns.sd)
        )
        means = np.zeros((len(order), Z.shape[1]))
        np.add.at(means, units, Z)
        order = kennard_stone(means / np.bincount(units)[:, None])[::-1]
    order = evenly_mixed(order, units, strata(data))
    taken = np.argmin(np.abs(np.cumsum(np.bincount(units)[order]) - share * samples)) + 1
    return np.isin(units, order[:taken])


def _repeats_training(data: xr.Dataset) -> Mask:
    """Test rows whose predictors, id or group a training row has, and its replicates."""
    test = data["test"].values
    repeats = np.zeros(len(test), dtype=bool)
    for name in ("fingerprint", "id", "group", "replicate_anywhere"):
        if test.any() and name in data.variables and (name != "id" or facts(data)["has_ids"]):
            values = data[name].values
            repeats[test] |= pd.Index(values[test]).isin(values[~test])
    return repeats
