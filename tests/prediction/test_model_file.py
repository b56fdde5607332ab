import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import linear

import plsflow
from plsflow.methods import METHODS

X, Y = linear()


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_predicts_as_the_fitted_one(method, tmp_path):
    model = plsflow.fit(X, Y, method, components=3, recipe=["autoscale"], scale_y=True)
    plsflow.save(model, tmp_path / "model.nc", components=2)
    new = np.where(np.eye(24, 5) * METHODS[method].takes_gaps, np.nan, X + 1)
    found = plsflow.predict(plsflow.load(tmp_path / "model.nc"), new)
    xr.testing.assert_allclose(found, plsflow.predict(model, new, components=2), rtol=1e-12)


@pytest.mark.parametrize(
    "labels",
    [
        ["a/b", "=1+1", "試料1", "<script>", " "],
        [5, 4, 3, 2, 1],
        np.float32([0.1, 0.2, 0.3, 0.4, 0.5]),
        pd.date_range("2020-01-01", periods=5, freq="6h"),
    ],
    ids=["text", "integers", "single precision", "dates"],
)
def test_labels_survive_the_file(labels, tmp_path):
    table = pd.DataFrame(X, columns=labels)
    model = plsflow.fit(table, pd.DataFrame(Y, columns=["fat / %", "水分"]), components=2)
    plsflow.save(model, tmp_path / "model.nc")
    found = plsflow.predict(str(tmp_path / "model.nc"), table.iloc[:, ::-1])
    xr.testing.assert_allclose(found, plsflow.predict(model, X))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.nc"
    plsflow.save(plsflow.fit(X, Y, components=2, recipe=["msc"]), path)
    return path


@pytest.fixture
def path(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def test_the_file_has_a_version_provenance_and_a_group_per_response_but_no_samples(path):
    with netCDF4.Dataset(path) as file:
        assert file.format_version == 2
        assert plsflow.__version__ in file.provenance
        assert list(file.groups) == ["model_0", "model_1"]
        assert all("sample" not in group.dimensions for group in file.groups.values())


def change_a_coefficient(path):
    with netCDF4.Dataset(path, "a") as file:
        file["model_1/coefficients"][0, 2, 0] *= 1 + 1e-12


def change_the_recipe(path):
    with netCDF4.Dataset(path, "a") as file:
        file["model_0"].plsflow = file["model_0"].plsflow.replace("msc", "snv")


def drop_a_response(path):
    plsflow.load(path).drop_nodes("model_1").to_netcdf(path)


DAMAGE = {
    "a changed value": change_a_coefficient,
    "a changed recipe": change_the_recipe,
    "a lost group": drop_a_response,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-2000]),
    "empty": lambda path: path.write_bytes(b""),
    "a table": lambda path: path.write_text("sample,fat\na,1\n"),
    "other NetCDF": lambda path: xr.Dataset({"a": ("b", [1])}).to_netcdf(path),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_file_is_refused(path, kind):
    DAMAGE[kind](path)
    with pytest.raises(plsflow.InputError, match=r"model.nc is damaged.* Copy"):
        plsflow.predict(path, X)


def test_a_newer_format_is_refused_with_both_versions(path):
    with netCDF4.Dataset(path, "a") as file:
        file.format_version = 3
    with pytest.raises(plsflow.InputError, match=r"newer model format 3.* up to 2. Upgrade"):
        plsflow.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(plsflow.InputError, match=r"absent.nc: there is no such model file. Give"):
        plsflow.load(tmp_path / "absent.nc")


def test_a_saved_model_refuses_what_needs_the_training_data(path):
    with pytest.raises(plsflow.InputError, match=r"its chosen count only. Leave"):
        plsflow.predict(path, X, components=1)
    for function in (plsflow.diagnose, plsflow.jackknife, plsflow.bootstrap):
        with pytest.raises(plsflow.InputError, match="needs the result of `fit`"):
            function(plsflow.load(path))


@pytest.mark.parametrize("in_place", [True, False])
def test_a_loaded_model_that_is_changed_predicts_as_changed(in_place, tmp_path):
    plsflow.save(plsflow.fit(X, Y[:, 0], components=2), tmp_path / "model.nc")
    model = plsflow.load(tmp_path / "model.nc")
    before = plsflow.predict(model, X)["predicted"]
    if in_place:
        model["model_0/y_mean"].values += 1
    else:
        model["model_0/y_mean"] = model["model_0/y_mean"] + 1
    xr.testing.assert_allclose(plsflow.predict(model, X)["predicted"], before + 1)
