"""Matching new data to a model, and what comes with each prediction."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import LINEAR, dataset, fitted, frame, linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow import calibrate
from plsflow.stages.predict import predict_file, transform_files

AXIS = np.arange(1000.0, 1060, 2)
(X, y), (NEW, NEW_Y) = spectra(AXIS, 30), spectra(AXIS, 10, seed=1)
NAMED, NAMED_Y = linear()
NAMED = pd.DataFrame(NAMED, columns=["pH", "Brix", "acid", "salt", "ash"])
DERIVATIVE = {"savgol": {"window": 5, "derivative": 1}}
QUICK = {"folds": 3, "permutations": 0}


@pytest.fixture(scope="module")
def model():
    return plsflow.fit(X, y, components=3, recipe=[DERIVATIVE, "msc", "autoscale"])


@pytest.fixture(scope="module")
def named_model():
    return plsflow.fit(NAMED, NAMED_Y, components=2)


def assert_same_values(found, expected):
    assert set(found) == {"predicted", "lower", "upper", "t2", "q", "in_domain", "status"}
    assert np.array_equal(found.status, expected.status)
    for name, values in found.drop_vars("status").items():
        assert_allclose(values, expected[name], rtol=1e-9, err_msg=name)


SAME_SPECTRA = {
    "reversed": NEW.iloc[:, ::-1],
    "shuffled": NEW.sample(frac=1, axis=1, random_state=0),
    "extra columns": NEW.assign(operator="Kim", y=np.nan),
    "a longer, finer axis": NEW.reindex(columns=np.arange(990.0, 1070)),
    "labels as text": NEW.rename(columns=lambda label: f"{label:g}"),
    "labels rounded otherwise": NEW.rename(columns=lambda label: label + 0.004),
    "no labels": NEW.values,
    "lists": NEW.values.tolist(),
    "transposed xarray": xr.DataArray(NEW, dims=("sample", "nm")).T[::-1],
}


@pytest.mark.parametrize("form", SAME_SPECTRA)
def test_the_same_spectra_in_another_form_get_the_same_answers(model, form):
    assert_same_values(plsflow.predict(model, SAME_SPECTRA[form]), plsflow.predict(model, NEW))


@pytest.mark.parametrize(
    "row",
    [
        NEW.iloc[[4]],
        NEW.iloc[4, ::-1],
        NEW.values[4],
        xr.DataArray(NEW, dims=("sample", "variable"))[4, ::-1],
        xr.DataArray(NEW.values[4], {"nm": AXIS})[::-1],
    ],
    ids=["table", "series", "vector", "xarray", "xarray with its own dimension"],
)
def test_one_sample_alone_gets_what_it_gets_in_a_batch(model, row):
    assert_same_values(plsflow.predict(model, row), plsflow.predict(model, NEW).isel(sample=[4]))


def test_a_row_in_a_large_batch_gets_what_it_gets_in_a_small_one(model):
    large = plsflow.predict(model, np.tile(NEW.values, (2500, 1)))
    assert_same_values(large.isel(sample=slice(-10, None)), plsflow.predict(model, NEW))


@pytest.mark.parametrize(
    "table", [NAMED.iloc[:, ::-1].assign(note="x"), NAMED.rename(columns=lambda k: f" {k.upper()}")]
)
def test_named_variables_are_matched_in_any_order_and_case(named_model, table):
    assert_allclose(plsflow.predict(named_model, table).predicted, fitted(named_model, NAMED)[-1])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (NEW.drop(columns=[1010, 1012]), r'lack the variables "1010", "1012". The model needs all'),
        (NEW.iloc[:, :20], r'lack the variables "1040".* and 4 more'),
        (NEW.rename(columns=lambda k: k + 0.5), r"shifted: it has 1000.5 where .* 1000. Measure"),
        (NEW.rename(columns=lambda k: k + 2), r'lack the variables "1000"'),
        (NEW.add_prefix("band "), r"30 variables from 1000 to 1058, .* no such axis. Label"),
        (pd.concat([NEW, NEW[[1004]]], axis=1), r'repeat the variables "1004.0". Keep one'),
        (NEW.values[:, 1:], r"X has 29 variables and the model has 30. Give"),
        (NEW.values[0, 1:], r"X has 29 variables and the model has 30. Give"),
        (
            NEW.mask(np.eye(10, 30, -2, dtype=bool))[2:],
            r'"s002" has no value for variable "1000.0"',
        ),
    ],
)
def test_spectra_that_do_not_match_are_refused_with_place_and_mend(model, new, message):
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.predict(model, new)


def test_a_missing_named_variable_is_the_only_one_blamed(named_model):
    with pytest.raises(plsflow.InputError, match=r'lack the variables "acid". Add'):
        plsflow.predict(named_model, NAMED.drop(columns="acid").rename(columns=str.upper))


def test_a_missing_cell_that_the_recipe_crops_away_does_no_harm():
    model = plsflow.fit(X, y, components=2, recipe=[{"crop": [1010, 1050]}, "snv"])
    gappy = NEW.mask(np.broadcast_to(AXIS < 1010, NEW.shape))
    assert_same_values(plsflow.predict(model, gappy), plsflow.predict(model, NEW))


@pytest.mark.parametrize("options", [{"recipe": "impute"}, {"method": "nipals"}], ids=str)
def test_a_sample_with_no_values_gets_no_prediction(options):
    blank = NEW.copy()
    blank.loc["s003"] = np.nan
    found = plsflow.predict(plsflow.fit(X, y, components=2, **options), blank).squeeze()
    assert np.isnan(found.predicted).values.tolist() == [row == 3 for row in range(10)]
    assert found.status[3] == 'Sample "s003" has no value at all. Leave it out.'


def test_what_is_not_a_whole_model_is_refused(model):
    for wrong, components, message in [
        (NEW, None, "of type DataFrame, is not a model. Pass"),
        (plsflow.cross_validate(X, y), None, "is not a model. Pass"),
        (model.sel(component=2), None, "lost its component dimension. Pass it whole"),
        (model, 4, "components is 4, and this model holds 1 to 3"),
        (model, [1, 2], "this model holds 1 to 3"),
    ]:
        with pytest.raises(plsflow.InputError, match=message):
            plsflow.predict(wrong, NEW, components)


def test_the_equation_applies_to_the_transformed_data(model):
    expected = fitted(model, plsflow.transform(model, NEW))
    for count in (2, 3):
        assert_allclose(plsflow.predict(model, NEW, count).predicted, expected[count - 1])


def test_t2_and_q_of_new_samples_use_the_training_scores_spread():
    from sklearn.decomposition import PCA

    pca, found = PCA(3).fit(X.values), plsflow.predict(plsflow.fit(X, y, "pcr", 3), NEW)
    scores = pca.transform(NEW.values)
    assert_allclose(found.t2[:, 0], np.sum(scores**2 / pca.explained_variance_, axis=1))
    assert_allclose(found.q[:, 0], np.sum((NEW - pca.inverse_transform(scores)) ** 2, axis=1))


def test_a_far_sample_has_a_wider_interval_and_a_foreign_one_is_out_of_domain():
    centre = X.mean().values
    new = [centre, centre + 20 * (X.values[0] - centre), centre + 0.2 * (-1) ** np.arange(30)]
    found = plsflow.predict(plsflow.fit(X, y, components=4), new).isel(response=0)
    assert_allclose(found.upper - found.predicted, found.predicted - found.lower)
    assert (found.upper - found.lower).values.argmax() == 1
    assert found.in_domain.values.tolist() == [True, False, False]


@pytest.mark.parametrize("method", LINEAR)
def test_too_few_samples_to_hold_out_give_predictions_but_no_interval(method):
    found = plsflow.predict(plsflow.fit(X[:2], y[:2], method), X[:2])
    assert_allclose(found.predicted[:, 0], y[:2])
    assert found.lower.isnull().all()


@pytest.fixture
def calibrating(tmp_path):
    def calibrated(recipe):
        table = X.assign(y=y).reset_index(names="sample")
        done = calibrate(
            **dataset(table, tmp_path), recipes={"own": recipe}, validation=QUICK, max_components=4
        )
        plsflow.save(done.model, tmp_path / "model.nc")
        return done

    return calibrated


@pytest.mark.parametrize(
    "recipe",
    [[], ["autoscale"], [{"crop": [1004, 1050]}, DERIVATIVE, {"resample": {"step": 3}}, "pareto"]],
    ids=["none", "autoscale", "several"],
)
def test_a_linear_recipe_gives_an_equation_on_the_raw_data(calibrating, recipe):
    done = calibrating(recipe)
    found, predicted = done.response("y").equation, plsflow.predict(done.model, NEW).predicted
    assert_allclose(NEW.values @ found.raw.coefficients + found.intercept, predicted)


def test_any_other_recipe_gives_an_equation_on_the_exported_data(calibrating, tmp_path):
    done = calibrating(["snv", DERIVATIVE, "autoscale"])
    NEW.to_csv(tmp_path / "new.csv", index_label="sample")
    exported = transform_files(tmp_path / "model.nc", [tmp_path / "new.csv"])["y"].values
    found, predicted = done.response("y").equation, plsflow.predict(done.model, NEW).predicted
    assert found.raw is None
    assert_allclose(exported @ found.coefficients + found.intercept, predicted)


def test_a_file_is_predicted_as_a_table_is_and_its_errors_are_reported(calibrating, tmp_path):
    expected = plsflow.predict(calibrating(["msc"]).model, NEW)
    reference = NEW_Y.mask(NEW_Y.index == "s000")
    NEW.iloc[:, ::-1].assign(y=reference).to_csv(tmp_path / "new.csv", index_label="sample")
    found = predict_file(tmp_path / "model.nc", tmp_path / "new.csv")
    assert_same_values(found, expected)
    assert found["sample"].values.tolist() == list(NEW.index)
    residuals = reference - expected.predicted.values[:, 0]
    errors = f"RMSEP {np.sqrt((residuals**2).mean()):.4g}, bias {residuals.mean():.4g}"
    assert any(errors in note and "9 samples" in note for note in plsflow.notes(found))


def test_a_file_with_a_shifted_axis_is_refused_unless_the_tolerance_allows(calibrating, tmp_path):
    expected = plsflow.predict(calibrating([]).model, NEW)
    NEW.rename(columns=lambda k: k + 0.5).to_csv(tmp_path / "new.csv", index_label="sample")
    with pytest.raises(plsflow.InputError, match=r"new.csv: .*shifted"):
        predict_file(tmp_path / "model.nc", tmp_path / "new.csv")
    found = predict_file(tmp_path / "model.nc", tmp_path / "new.csv", {"axis_tolerance": 0.3})
    assert_same_values(found, expected)


def test_responses_with_different_recipes_are_transformed_by_name(tmp_path):
    raw = np.exp(linear(responses=1)[0] / 5)
    table = frame(raw, np.column_stack([raw.sum(axis=1), np.log(raw).sum(axis=1)]))
    model = calibrate(
        **dataset(table, tmp_path), recipes={"plain": [], "logs": ["log"]}, validation=QUICK
    ).model
    assert_allclose(plsflow.transform(model, table, response="y0"), raw)
    assert_allclose(plsflow.transform(model, table, response="y1"), np.log10(raw))
    with pytest.raises(plsflow.InputError, match=r"preprocessed differently. Name one"):
        plsflow.transform(model, table)
