"""Read a dataset, and settle which samples are the test set."""

import numpy as np
import xarray as xr

from plsflow.analysis.study import linked_units, strata
from plsflow.errors import InputError, listing
from plsflow.metadata import annotate, facts
from plsflow.models.arguments import as_counts
from plsflow.models.units import row_hashes
from plsflow.readers import read_dataset
from plsflow.readers.options import ReadOptions
from plsflow.solvers.arrays import Mask, reciprocal
from plsflow.solvers.centring import centre
from plsflow.storage import row_spans
from plsflow.validation.partitions import evenly_mixed
from plsflow.validation.sampling import kennard_stone


def ingest(options: ReadOptions, seed: int = 0) -> xr.Dataset:
    return prepare(read_dataset(options), options, seed)


def prepare(data: xr.Dataset, options: ReadOptions, seed: int = 0) -> xr.Dataset:
    """Add `test`, `weight`, and a `fingerprint` that identical predictors share."""
    X, hashes, flat, empty, gaps = data["X"], [], [], [], False
    for rows in row_spans(X):
        block = X.variable[rows].values
        hashes.append(row_hashes(block).view(np.int64))
        flat.append(np.ptp(block, axis=1) == 0)
        missing = np.isnan(block)
        empty.append(np.atleast_1d(missing.all(axis=1)))
        gaps = gaps or bool(missing.any())
    if (blank := np.concatenate(empty)).any():
        ids = listing(data["id"].values[blank], most=20)
        raise InputError(
            f"{options.file.name}: these samples have no predictor values at all: {ids}. Fill them"
            " in, or list them under `exclude`."
        )
    data = data.assign(fingerprint=("sample", np.concatenate(hashes)))
    if "test" not in data.coords:
        data = data.assign_coords(test=("sample", _drawn_test_set(data, options, seed)))
    test = data["test"].values
    weights = data["weight"].values * 1.0 if "weight" in data.coords else np.ones(len(X))
    weights[test], weights[~test] = as_counts(weights[test]), as_counts(weights[~test])
    data = data.assign_coords(weight=("sample", weights))
    trains = ~test & (weights > 0)
    if trains.sum() < 2:
        raise InputError(
            f"{options.file.name}: {trains.sum()} of its {len(X)} samples are left to train on, and"
            " a model needs two or more. Add samples, or make the test set smaller."
        )
    for name, values in zip(data["response"].values, data["Y"].values[trains].T, strict=True):
        if np.count_nonzero(~np.isnan(values)) < 2:
            raise InputError(
                f'{options.file.name}: fewer than two training samples have a value of "{name}".'
                ' Fill in the values, or remove it from "responses".'
            )
    notes = []
    if facts(data)["spectral"] and X.shape[1] > 1 and (blank := np.concatenate(flat)).any():
        names = listing(data["sample"].values[blank])
        notes.append(f"These spectra are flat, as failed scans are: {names}. Consider `exclude`.")
    return annotate(data, notes, gaps=gaps, reading=options.layout_options())


def _drawn_test_set(data: xr.Dataset, options: ReadOptions, seed: int) -> Mask:
    """A share of the samples, and of each class, taken in whole units."""
    samples = data.sizes["sample"]
    share = options.test and (options.test.random or options.test.kennard_stone)
    if not options.test or not share:
        return np.zeros(samples, dtype=bool)
    units = linked_units(data, np.arange(samples), seed)
    order = np.random.default_rng([seed, 1]).permutation(units.max() + 1)
    if options.test.kennard_stone:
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
