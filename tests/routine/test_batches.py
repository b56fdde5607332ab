import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from routine.meat import QUICK, elsewhere, spectra

import plsflow


def table(done):
    return pd.read_csv(io.StringIO(done.stdout))


def test_several_files_give_the_rows_of_each_with_its_name(command, meat):
    meat[:3].to_csv("monday.csv")
    meat[3:5].to_csv("tuesday.csv")
    both = table(command("predict model.nc monday.csv tuesday.csv"))
    apart = [table(command(f"predict model.nc {day}.csv")) for day in ("monday", "tuesday")]
    assert both.file.tolist() == ["monday.csv"] * 6 + ["tuesday.csv"] * 4
    assert both.predicted.tolist() == pd.concat(apart).predicted.tolist()
    assert both.columns[-1] == "status" and "file" not in apart[0]


def test_the_wide_table_has_units_rounded_values_and_the_models_id(command):
    long, wide = (table(command(f"predict model.nc new.csv {flag}")) for flag in ("", "--wide"))
    fat = long[long.response == "fat"]
    assert wide["fat (%)"].tolist() == fat.predicted.round(1).tolist()
    assert wide["fat +/- (%)"].tolist() == (fat.upper - fat.predicted).round(1).tolist()
    assert (wide.filter(like="/ limit")[wide.status == "ok"] <= 1).all(axis=None)
    assert f"Model {wide.model[0]}," in command("inspect model.nc").stdout


def test_strict_gives_status_3_only_for_a_doubt(command, meat):
    usual = spectra(meat).mean().to_frame("usual").T.rename_axis("sample")
    usual.to_csv("usual.csv")
    elsewhere(usual).to_csv("odd.csv")
    assert command("predict model.nc usual.csv --strict").exit_code == 0
    assert command("predict model.nc odd.csv").exit_code == 0
    done = command("predict model.nc usual.csv odd.csv --strict --wide")
    assert done.exit_code == 3
    assert (table(done)["fat Q / limit"] > 1).tolist() == [False, True]


@pytest.mark.parametrize("ids, how", [("aab", ""), (["a_1", "a_2", "b_1"], "--group {group}_*")])
def test_scans_are_averaged_and_a_faulty_one_is_told(command, meat, ids, how):
    scans = spectra(meat[:3]).set_axis(pd.Index(list(ids), name="sample"))
    scans.iloc[1] = elsewhere(scans).iloc[1]
    scans.to_csv("scans.csv")
    each = table(command("predict model.nc scans.csv")).query("response == 'fat'").predicted
    means = table(command(f"predict model.nc scans.csv --average-scans {how}"))
    fat = means[means.response == "fat"]
    assert (fat["sample"].tolist(), fat.scans.tolist()) == (["a", "b"], [2, 1])
    assert fat.predicted.tolist() == pytest.approx([each.iloc[:2].mean(), each.iloc[2]])
    assert fat.status.iloc[0].startswith("1 of 2 scans: ")


def test_the_errors_of_averaged_scans_are_those_of_their_means(command, meat):
    scans = meat[:6].set_axis(pd.Index(list("aabbcc"), name="sample"))
    scans.assign(fat=[20, 20, 30, np.nan, 10, 12]).to_csv("scans.csv")
    done = command("predict model.nc scans.csv --average-scans")
    residuals = [20, 30, 11] - table(done).query("response == 'fat'").predicted
    [said] = (line for line in done.stderr.splitlines() if line.startswith("fat: RMSEP"))
    assert f"RMSEP {np.sqrt(np.mean(residuals**2)):.4g}," in said and "on 3 samples" in said


@pytest.mark.parametrize("line", ["predict model.nc", "check model.nc"])
def test_an_id_that_is_asked_for_must_be_a_column(command, line):
    refused = command(f"{line} new.csv --set id=smaple")
    assert refused.exit_code == 2 and '"smaple"' in refused.stderr and '"sample"' in refused.stderr


@pytest.mark.parametrize("flag", ["", "--wide"])
def test_a_workbook_holds_numbers_and_keeps_text_as_text(command, meat, flag):
    meat[:2].set_axis(pd.Index(["=1+1", "{=2}"], name="sample")).to_csv("two.csv")
    assert command(f"predict model.nc two.csv -o out.xlsx {flag}").exit_code == 0
    _, first, *_, last = openpyxl.load_workbook("out.xlsx").active.rows
    assert [(row[0].value, row[0].data_type) for row in (first, last)] == [
        ("=1+1", "s"),
        ("{=2}", "s"),
    ]
    assert isinstance(first[2].value, float)


@pytest.mark.parametrize("out", ["out.xls", "new.csv", "model.nc"])
def test_an_output_of_another_kind_or_on_an_input_is_refused(command, out):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert command(f"predict model.nc new.csv -o {out}").exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_pca_model_screens_new_spectra(command, meat):
    X = spectra(meat)
    plsflow.save(plsflow.calibrate(X[::2], **QUICK).model, "pca.nc")
    pd.concat([X[1::2], elsewhere(X[:5] + np.linspace(0, 1, 100) ** 9)]).to_csv("mixed.csv")
    found = table(command("predict pca.nc mixed.csv --wide"))
    assert list(found) == ["sample", "status", "PCA T2 / limit", "PCA Q / limit", "model"]
    assert (found.status[:-5] == "ok").mean() > 0.9 and (found.status[-5:] != "ok").all()


def test_inspect_says_whether_a_file_holds_training_samples(command, calibration):
    plsflow.save(calibration.average, "average.nc")
    single, average = (command(f"inspect {name}.nc").stdout for name in ("model", "average"))
    assert "are not in this file" in single and "are in this file" in average
    fat = calibration.summary["responses"]["fat"]
    assert f"RMSE {fat['rmse_nested']:#.3g} %" in single
    assert f"RMSE {fat['average']['rmse_nested']:#.3g} %" in average


def test_scans_of_a_class_vote(meat, tmp_path):
    X, grade = spectra(meat), pd.Series(np.where(meat.fat > 20, "fat", "lean"), meat.index)
    model = plsflow.calibrate(X, grade, **QUICK).model
    lean, fat = (meat.fat - 8).abs().idxmin(), (meat.fat - 35).abs().idxmin()
    scans = X.loc[[lean, fat, fat, lean, lean]].set_axis(pd.Index(list("aaabb"), name="sample"))
    scans.to_csv(tmp_path / "scans.csv")
    found = plsflow.predict_files(model, tmp_path / "scans.csv", average_scans=True)
    assert found.predicted_class.values.ravel().tolist() == ["fat", "lean"]
    assert found.status.values.ravel().tolist() == ["the scans are of different classes", "ok"]


@pytest.mark.parametrize(
    "line",
    [
        "predict model.nc",
        "check model.nc",
        "transfer -o b.nc model.nc",
        "pick -n 3 --given model.nc",
    ],
)
@pytest.mark.parametrize("key", ["sheeet", "model"])
def test_a_key_that_says_nothing_of_the_layout_is_refused(command, line, key):
    refused = command(f"{line} new.csv --set {key}=2")
    assert refused.exit_code == 2 and f'unknown key "{key}"' in refused.stderr


@pytest.mark.parametrize("function", [plsflow.predict_files, plsflow.check, plsflow.transfer])
def test_python_refuses_a_misspelt_key_too(command, function):
    with pytest.raises(plsflow.InputError, match='"sheet"'):
        function("model.nc", "new.csv", sheeet=2)
