from operator import attrgetter

import numpy as np
import pytest
import xarray as xr

from plsflow import calibrate, storage
from plsflow.analysis import training
from plsflow.solvers.condensing import condense


def test_condensed_rows_keep_each_stratums_weighted_moments():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 5)) + 1e4
    strata, weights = random.integers(0, 3, 900), random.uniform(0, 2, 900)
    few, shares = condense(np.array_split(X, 4), strata, weights)
    for k in range(3):
        own, w = X[strata == k], weights[strata == k]
        assert shares[k].sum() == pytest.approx(w.sum())
        np.testing.assert_allclose(few[k].mean(axis=0), np.average(own, 0, w), rtol=1e-13)
        covariance = np.cov(own.T, aweights=w, ddof=0)
        np.testing.assert_allclose(np.cov(few[k].T, ddof=0), covariance, atol=1e-10)


@pytest.mark.parametrize("scheme", ["kfold", "forward"])
def test_a_streamed_run_equals_one_in_memory(tmp_path, monkeypatch, scheme):
    random = np.random.default_rng(1)
    X = random.normal(size=(9000, 5)) * [1, 10, 100, 1, 1]
    Y = X @ random.normal(size=(5, 2)) + 20 * random.normal(size=(9000, 2))
    Y[::7, 1] = np.nan
    table = {"X": (("sample", "variable"), X), "Y": (("sample", "response"), Y)}
    xr.Dataset(table, {"variable": [*"abcde"], "response": ["u", "v"]}).to_netcdf(tmp_path / "t.nc")
    dataset = {"file": tmp_path / "t.nc", "responses": ["u", "v"], "test": {"random": 0.1}}
    validation = {"permutations": 3, "scheme": scheme}
    whole = calibrate(**dataset, validation=validation, choice="minimum", average=False)

    monkeypatch.setattr(training, "FEWEST_TO_CONDENSE", 1000)
    calls = []
    monkeypatch.setattr(training, "condense", lambda *given: calls.append(1) or condense(*given))
    streamed = calibrate(**dataset, validation=validation, choice="minimum", average=False)
    assert calls
    for field in (
        "predictions.predicted",
        "predictions.nested",
        "predictions.lower",
        "candidates.standings.error",
        "space.diagnostics.t2",
        "equation.coefficients",
    ):
        found, expected = (attrgetter(field)(own.response("v")) for own in (streamed, whole))
        np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_very_many_sample_names_come_back_as_they_were_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_LONGEST_INDEX", 3)
    names = ["007", "試料1", "a b", ""]
    storage.save(xr.Dataset(coords={"sample": names}), tmp_path / "t.nc")
    with storage.load(tmp_path / "t.nc") as loaded:
        assert loaded["sample"].values.tolist() == names
