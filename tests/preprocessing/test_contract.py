"""What every entry of STEPS must do."""

import numpy as np
import pytest
import xarray as xr
from made_up import spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.recipes import STEPS, one_chain
from plsflow.preprocessing.steps import LinearStep, RowStep, SelectionStep

AXIS = np.concatenate([np.arange(1000.0, 1030, 2), np.arange(1100.0, 1130, 2)])
# A step that has required options, or whose defaults are slow, needs an entry here.
OPTIONS = {
    "crop": {"from": 1004, "to": 1120},
    "resample": {"step": 3},
    "savgol": {"derivative": 1},
    "baseline": {"method": "asls"},
    "select_intervals": {"intervals": 4},
}
SELECTING = [name for name, kind in STEPS.items() if issubclass(kind, SelectionStep)]
OTHERS = [name for name in STEPS if name not in SELECTING]
FOLDS = np.arange(15) % 3


def recipe(name):
    return [{name: OPTIONS.get(name)}]


def data(name):
    table, y = spectra(AXIS, 15)
    if name in ("impute", "interpolate"):
        table.iloc[[1, 3, 5], [4, 8, 20]] = np.nan
    X = xr.DataArray(table, dims=("sample", "variable"))
    return X.assign_coords(block=("variable", np.where(AXIS < 1050, "low", "high"))), y.values


@pytest.mark.parametrize("name", OTHERS)
def test_a_step_changes_the_model_and_leaves_its_input_alone(name):
    X, y = data(name)
    stepped = plsflow.predict(plsflow.fit(X, y, components=2, recipe=recipe(name)), X).predicted
    plain = plsflow.predict(plsflow.fit(X, y, "nipals", components=2), X).predicted
    assert np.abs(stepped - plain).max() > 1e-5
    xr.testing.assert_identical(X, data(name)[0])


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls"])
def test_cross_validation_equals_learning_the_step_in_each_fold(name, method):
    X, y = data(name)
    options = {"method": method, "components": 3, "recipe": recipe(name)}
    held_out = plsflow.cross_validate(X, y, folds=FOLDS, **options).predicted[-1]
    for out in np.arange(3)[:, None] == FOLDS:
        model = plsflow.fit(X[~out], y[~out], **options)
        expected = plsflow.transform(model, X[out]).values @ model.coefficients.values[-1]
        assert_allclose(held_out[out], expected + model.intercept.values[-1], atol=1e-7 * y.std())


@pytest.mark.parametrize("name", [k for k, kind in STEPS.items() if not issubclass(kind, RowStep)])
def test_a_held_out_row_changes_nothing_in_its_folds_model(name):
    X, y = data(name)
    options = {"components": 3, "recipe": recipe(name), "folds": FOLDS}
    before = plsflow.cross_validate(X, y, **options).predicted
    X, y = X.copy(), y.copy()
    X[0], y[0] = 5 * X.values[0, ::-1] ** 2, 50
    moved = np.abs(plsflow.cross_validate(X, y, **options).predicted - before).max("component")
    assert moved[FOLDS == 0][1:].max() < 1e-7 * y[1:].std()
    assert moved[FOLDS != 0].min() > 1e-4


@pytest.mark.parametrize("name", OTHERS)
def test_a_step_learns_from_weights_as_from_dropped_and_repeated_rows(name):
    X, y = data(name)
    weights = np.resize([0, 2, 1, 3], len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted = plsflow.fit(X, y, components=2, recipe=recipe(name), weights=weights)
    repeated = plsflow.fit(X[rows], y[rows], components=2, recipe=recipe(name))
    assert_allclose(weighted.coefficients, repeated.coefficients, atol=1e-9)


@pytest.mark.parametrize("name", OTHERS)
def test_a_reversed_axis_gives_the_same_model(name):
    X, y = data(name)
    rising, falling = (
        plsflow.fit(own, y, components=2, recipe=recipe(name)) for own in (X, X[:, ::-1])
    )
    assert_allclose(falling.coefficients[:, ::-1], rising.coefficients, atol=1e-9)


@pytest.mark.parametrize("name", STEPS)
def test_a_saved_step_treats_one_row_as_the_fitted_one_treats_a_batch(name, tmp_path):
    X, y = data(name)
    model = plsflow.fit(X, y, components=2, recipe=recipe(name))
    plsflow.save(model, tmp_path / "model.nc")
    alone = plsflow.predict(tmp_path / "model.nc", X[[3]])
    xr.testing.assert_allclose(alone, plsflow.predict(model, X).isel(sample=[3]), rtol=1e-9)


@pytest.mark.parametrize("name", [k for k, kind in STEPS.items() if issubclass(kind, LinearStep)])
@pytest.mark.parametrize("axis", [AXIS, AXIS[::-1], np.geomspace(1000, 1200, 30)])
def test_a_linear_step_folds_into_coefficients_for_the_raw_data(name, axis):
    X, y = spectra(axis)
    model = plsflow.fit(X, y, components=2, recipe=recipe(name))
    coefficients = model.coefficients.values[-1]
    raw = one_chain(recipe(name)).on_raw_data(coefficients.T, Axis(axis))
    assert_allclose(X @ raw.T, plsflow.transform(model, X).values @ coefficients, atol=1e-10)
