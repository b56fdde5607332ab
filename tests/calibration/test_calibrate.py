"""The whole analysis in memory, from a file and from arrays."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from made_up import frame, linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow.results import Results
from plsflow.storage import save

QUICK = {"validation": {"permutations": 0}, "max_components": 4}
X, Y = linear(40)
TABLE = frame(X, Y, kind=np.where(Y[:, 0] > 10, "high", "low"), batch=np.arange(40) // 2)
PREDICTORS = [f"x{k}" for k in range(5)]


def without_notes(summary):
    return summary | {"notes": None}


@pytest.fixture(scope="module")
def result():
    table = TABLE.set_index("sample")
    test = np.arange(40) >= 32
    return plsflow.calibrate(table[PREDICTORS], table[["y0", "kind"]], test=test, **QUICK)


def test_arrays_give_the_summary_of_their_file(tmp_path):
    table = TABLE.assign(set=np.where(np.arange(40) < 32, "train", "test"))
    table.loc[3, "y1"] = table.loc[5, "x2"] = np.nan
    table.to_csv(tmp_path / "table.csv", index=False)
    names, test = ["y0", "kind", "y1"], {"column": "set", "value": "test"}
    of_file = plsflow.calibrate(
        tmp_path / "table.csv", responses=names, group="batch", test=test, **QUICK
    )
    table = table.set_index("sample")
    of_arrays = plsflow.calibrate(
        table[PREDICTORS], table[names], groups=table.batch, test=table.set == "test", **QUICK
    )
    assert without_notes(of_arrays.summary) == without_notes(of_file.summary)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("response", ["y0", "y1", "kind"])
@pytest.mark.parametrize("group", [None, "batch"])
def test_cross_validate_makes_the_folds_of_a_run(tmp_path, ids, response, group):
    table = TABLE.sample(frac=1, random_state=0).reset_index(drop=True)
    table.loc[[4, 17], "y1"] = np.nan
    table.loc[9, PREDICTORS] = table.loc[30, PREDICTORS]
    table.iloc[:, 0 if ids else 1 :].to_csv(file := tmp_path / "table.csv", index=False)
    keys = {"responses": response, "predictors": PREDICTORS, "group": group, "id": ids and "sample"}
    folds = plsflow.calibrate(file, seed=3, **keys, **QUICK).splits.partitions[0]
    data, table = plsflow.read(file, **keys), table.set_index("sample") if ids else table
    for given in (
        {"X": data.X, "Y": data.Y},
        {"X": table[PREDICTORS], "Y": table[response], "groups": table.get(group)},
    ):
        found = plsflow.cross_validate(**given, seed=3).fold.values
        assert np.array_equal(found[folds >= 0], folds[folds >= 0])


def test_tecator_without_ids_has_one_rmsecv(tecator_file, tmp_path):
    table = pd.read_csv(tecator_file).drop(columns=["sample", "set", "moisture", "protein"])
    table.to_csv(tmp_path / "table.csv", index=False)
    keys = {"recipes": {"snv": ["snv"]}, "methods": "pls", "components": 10}
    run = plsflow.calibrate(tmp_path / "table.csv", responses="fat", **keys).summary
    cv = plsflow.cross_validate(
        table.values[:, 1:], table.fat.values, components=10, recipe=["snv"]
    )
    assert run["responses"]["fat"]["rmsecv"] == pytest.approx(cv.rmse[-1].item())


def test_its_model_has_the_limits_and_diagnostics_of_the_same_fit():
    keys = {"recipes": {"own": ["autoscale"]}, "methods": "pls1", "components": 3}
    result = plsflow.calibrate(X, Y, **keys, **QUICK)
    fitted = plsflow.fit(X, Y, "pls1", 3, ["autoscale"])
    for function in (plsflow.diagnose, plsflow.jackknife, lambda own: plsflow.predict(own, X)):
        found, expected = function(result.model), function(fitted)
        assert set(found) == set(expected)
        for name in set(expected) - {"status"}:
            assert_allclose(found[name], expected[name], atol=1e-12, err_msg=name)


def test_responses_with_different_variables_are_diagnosed_together():
    X, y = spectra(np.arange(1000.0, 1040))
    Y = pd.DataFrame({"left": X[1003.0], "right": X[1036.0]}) + 0.001 * y.values[::-1, None]
    recipes = {"own": [{"crop": [1000, 1010]}], "other": [{"crop": [1030, 1039]}]}
    found = plsflow.diagnose(
        plsflow.calibrate(X, Y, recipes=recipes, methods="pls1", **QUICK).model
    )
    assert found.vip.notnull().sum("variable").values.tolist() == [11, 10]
    assert found.vip.sel(response="right").dropna("variable")["variable"].min() == 1030


@pytest.mark.parametrize("labelled", [True, False])
def test_spectra_in_an_array_are_seen_to_be_spectra(labelled):
    X, y = spectra(np.arange(1000.0, 1100))
    found = plsflow.calibrate(X if labelled else X.values, y.values, **QUICK)
    assert any("savgol" in steps for steps in found.candidates.steps)
    assert set(plsflow.calibrate(*linear(30, 25), **QUICK).candidates.steps) == {
        "none",
        "autoscale",
    }


def test_write_saves_what_the_result_holds(result, tmp_path):
    result.write(tmp_path / "out")
    assert json.loads((tmp_path / "out" / "summary.json").read_text()) == result.summary
    for name in ("candidates", "predictions"):
        saved = pd.read_csv(tmp_path / "out" / f"{name}.csv")
        assert list(saved) == list(getattr(result, name))
        assert len(saved) == len(getattr(result, name))
    found = plsflow.predict(tmp_path / "out" / "model.nc", TABLE).predicted[:, 0]
    assert_allclose(found, result.response("y0").predictions.predicted)
    assert "training_x" not in str(plsflow.load(tmp_path / "out" / "model.nc"))


def test_the_results_come_back_from_netcdf_and_from_a_pickle(result, tmp_path):
    save(result.results, tmp_path / "results.nc")
    pairs = zip(
        Results.load(tmp_path / "results.nc").to_groups(), result.results.to_groups(), strict=True
    )
    assert all(loaded[1].identical(own[1]) for loaded, own in pairs)
    assert "vip" in plsflow.diagnose(pickle.loads(pickle.dumps(result)).model)


def test_it_shows_itself_as_a_short_table_in_which_names_stay_text():
    result = plsflow.calibrate(X, pd.Series(Y[:, 0], name="<b>fat"), **QUICK)
    assert "&lt;b&gt;fat" in result._repr_html_()
    assert "<b>fat" in repr(result)
    assert len(repr(result).splitlines()) < 15


def test_files_to_predict_are_predicted(tmp_path):
    TABLE[:30].to_csv(tmp_path / "old.csv", index=False)
    TABLE[30:].to_csv(tmp_path / "new.csv", index=False)
    keys = {"responses": "y0", "predictors": PREDICTORS, "predict": tmp_path / "new.csv"}
    result = plsflow.calibrate(tmp_path / "old.csv", **keys, **QUICK)
    result.write(tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out" / "new_samples" / "new.csv")
    assert_allclose(saved.predicted, plsflow.predict(result.model, TABLE[30:]).predicted[:, 0])


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ((X, Y), {"method": "pls"}, 'Did you mean "methods"'),
        ((X, Y), {"test": ["test"] * 40}, "True or False for each row"),
        ((X, Y), {"test": [True] * 3}, "X has 40 samples and test has 3"),
        ((X, Y[:5]), {}, "X has 40 samples and Y has 5"),
        (("table.csv", Y), {}, "name what to predict"),
    ],
)
def test_a_faulty_call_is_refused_with_its_mend(arguments, keys, message):
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.calibrate(*arguments, **keys)
