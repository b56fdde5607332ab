"""Predicting files, and runs on awkward little tables."""

import numpy as np
import pandas as pd
import pytest

import plsflow
from plsflow import calibrate
from plsflow.stages.predict import predict_file

QUICK = {"validation": {"permutations": 0}, "recipes": {"plain": []}}


@pytest.fixture
def spectra():
    random = np.random.default_rng(0)
    amounts, axis = random.uniform(1, 9, 24), np.arange(20, 81)
    X = np.outer(amounts, np.exp(-(((axis - 50) / 9) ** 2))) + random.normal(0, 1e-3, (24, 61))
    table = pd.DataFrame(X, [f"s{i}" for i in range(24)], axis).rename_axis("sample")
    return table.assign(y=amounts, kind=np.where(amounts > 5, "High", "Low"))


def calibrated(folder, table, **dataset):
    table.to_csv(folder / "train.csv")
    done = calibrate(**{"file": folder / "train.csv", "responses": "y"} | dataset, **QUICK)
    plsflow.save(done.model, folder / "model.nc")
    return folder / "model.nc"


def test_a_headerless_file_of_the_models_width_is_taken_in_order(tmp_path, spectra):
    model = calibrated(tmp_path, spectra)
    spectra.iloc[:, :61].to_csv(tmp_path / "new.csv", header=False, index=False)
    predicted = predict_file(model, tmp_path / "new.csv")["predicted"].values[:, 0]
    np.testing.assert_allclose(predicted, spectra["y"], atol=0.01)


def test_column_numbers_of_a_headerless_file_never_pass_for_wavelengths(tmp_path, spectra):
    model = calibrated(tmp_path, spectra, predictors={"from": 30, "to": 55})
    spectra.iloc[:, :61].to_csv(tmp_path / "new.csv", header=False, index=False)
    with pytest.raises(plsflow.InputError, match=r"no header.*model's 26 variables"):
        predict_file(model, tmp_path / "new.csv")


def test_a_file_with_none_of_the_variables_is_refused(tmp_path, spectra):
    model = calibrated(tmp_path, spectra)
    (tmp_path / "new.csv").write_text("sample,pH,salt\na,1,2\nb,3,5\n")
    with pytest.raises(plsflow.InputError, match=r"new\.csv.*variables"):
        predict_file(model, tmp_path / "new.csv")


def test_words_in_place_of_lab_values_give_no_error_figures(tmp_path, spectra):
    model = calibrated(tmp_path, spectra)
    spectra.assign(y="pending").to_csv(tmp_path / "new.csv")
    assert "RMSEP" not in predict_file(model, tmp_path / "new.csv").attrs["notes"]


def test_classes_match_between_files_in_any_letter_case(tmp_path, spectra):
    clear = spectra[abs(spectra["y"] - 5) > 1]
    clear.assign(kind=clear["kind"].str.lower()).to_csv(tmp_path / "new.csv")
    model = calibrated(tmp_path, clear, responses="kind")
    assert (
        f"{len(clear)} of {len(clear)}" in predict_file(model, tmp_path / "new.csv").attrs["notes"]
    )
    data = plsflow.read(
        tmp_path / "train.csv", responses="kind", test={"file": tmp_path / "new.csv"}
    )
    assert np.unique(data["Y"]).tolist() == [0, 1]


def test_leave_one_out_pcr_of_classes_equals_refitting(spectra):
    X, kind = spectra.iloc[:, :61], spectra["kind"]
    cv = plsflow.cross_validate(X, kind, "pcr", 2, "loo")
    refit = plsflow.predict(plsflow.fit(X[1:], kind[1:], "pcr", 2), X[:1])
    assert cv["predicted"].values[-1, 0, 0] == pytest.approx(refit["class_score"].values[0, 1])


def test_a_sample_with_no_predictors_at_all_is_named(tmp_path, spectra):
    table = spectra[[40, 50, 60, "y"]].set_axis([*"abcy"], axis=1)
    table.iloc[3, :3] = np.nan
    with pytest.raises(plsflow.InputError, match=r'no predictor values at all: "s3".*exclude'):
        calibrated(tmp_path, table)


def test_a_response_too_sparse_for_the_folds_is_named(tmp_path, spectra):
    table = spectra.assign(rare=[1, 2] + [np.nan] * 22)
    with pytest.raises(plsflow.InputError, match='"rare" is known for 2 training samples'):
        calibrated(tmp_path, table, responses=["y", "rare"])
