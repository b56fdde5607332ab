import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import xarray as xr
from made_up import spectra as peaks
from routine.meat import QUICK, elsewhere, spectra

import plsflow

AXIS = np.r_[np.arange(1100.0, 1040, -2), np.arange(900.0, 860, -2)]
SLOPE = {"savgol": {"window": 7, "derivative": 1}}


def assert_alike(model, X, folder):
    plsflow.export(model, path := folder / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    [found] = onnxruntime.InferenceSession(path).run(["predicted"], {"X": np.asarray(X)})
    expected = plsflow.predict(model, X).predicted.values
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "recipe",
    [
        [],
        ["snv", SLOPE, "autoscale"],
        [{"savgol": {"window": 9, "derivative": 2}}, {"crop": [880, 1080]}, "pareto"],
        ["autoscale", "detrend"],
        ["msc"],
        ["absorbance", "emsc"],
        [{"log": {"offset": 1}}, {"resample": {"step": 3}}],
        *([{"normalise": {"by": by}}] for by in ("length", "max", "sum", "area")),
    ],
    ids=str,
)
def test_onnxruntime_predicts_as_plsflow_does(recipe, tmp_path):
    X, y = peaks(AXIS, 40)
    assert_alike(plsflow.fit(X[:30], y[:30], components=4, recipe=recipe), X[30:], tmp_path)


@pytest.mark.parametrize(
    "recipe",
    [
        ["interpolate", "snv_or_zero"],
        [{"impute": {"by": "median"}}],
        ["pqn", {"impute": {"by": "low"}}, "floored_log", "pareto"],
        ["floored_log", "impute", "autoscale"],
    ],
    ids=str,
)
def test_gaps_zeros_and_flat_rows_are_treated_alike(recipe, tmp_path):
    X, y = peaks(AXIS, 40)
    chance = np.random.default_rng(0).random(X.shape)
    X = X.mask(chance < 0.15).mask(chance > 0.97, 0.0)
    X.iloc[31, :19] = X.iloc[32, -7:] = np.nan
    X.iloc[33], X.iloc[34] = 1.5, 0.0
    assert_alike(plsflow.fit(X[:30], y[:30], components=3, recipe=recipe), X[30:], tmp_path)


def test_blocks_have_steps_of_their_own(tmp_path):
    X, y = peaks(np.arange(30.0), 30)
    X = xr.DataArray(X, dims=("sample", "variable"))
    X = X.assign_coords(block=("variable", np.repeat(["a", "b", "c"], 10)))
    recipe = [{"in_block": {"a": ["snv"], "b": [SLOPE, "msc"]}}, "autoscale", "block_scale"]
    assert_alike(plsflow.fit(X, y.values, components=3, recipe=recipe), X, tmp_path)


def test_logarithms_classes_and_several_responses_are_exported(meat, tmp_path):
    grade = pd.cut(meat.fat, [0, 10, 25, 60], labels=["lean", "usual", "rich"]).astype(str)
    Y, X, lean = meat[["fat", "protein"]].assign(grade=grade), spectra(meat), meat.fat < 35
    assert_alike(plsflow.calibrate(X[lean], Y[lean], log="fat", **QUICK).model, X, tmp_path)


def test_a_transferred_model_is_exported_with_its_corrections(calibration, meat, tmp_path):
    X = spectra(meat)
    second = elsewhere(X).rename(columns=lambda nm: nm + 0.7)
    moved = plsflow.transfer(calibration.model, second[:12], original=X[:12])
    assert_alike(moved.model, second, tmp_path)


def test_what_cannot_be_exported_is_refused_by_name(command, calibration):
    plsflow.save(plsflow.fit(*peaks(AXIS), components=2, recipe=["baseline"]), "baseline.nc")
    plsflow.save(calibration.average, "average.nc")
    for name in ("baseline", "average"):
        done = command(f"export {name}.nc -o out.onnx")
        assert done.exit_code == 2 and f'"{name}"' in done.stderr
    assert command("export model.nc -o model.nc").exit_code == 2
    assert command("export model.nc -o out.onnx").exit_code == 0
