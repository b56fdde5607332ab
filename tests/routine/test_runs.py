"""Comparing runs, repeating a run's choice, and updating with more files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from routine.meat import QUICK, spectra
from workflow.projects import run, steps_due, write_project, write_table

import plsflow
from plsflow.config.project import build_project
from plsflow.config.text import read_yaml
from plsflow.report.chosen import write_chosen

TEST = {"column": "set", "value": "test"}


def test_compare_names_what_differs_and_which_run_is_better(command, tecator_file):
    runs = {}
    for name, count in {"poor": 2, "good": 10}.items():
        runs[name] = plsflow.calibrate(tecator_file, responses="fat", components=count, **QUICK)
        runs[name].write(name)
    found = plsflow.compare("poor", runs["good"]).summary
    paired = found["responses"]["fat"]["paired"]
    assert found["differences"] == {"components": [2, 10]}
    nested = [own.summary["responses"]["fat"]["rmse_nested"] for own in runs.values()]
    assert paired["errors"] == pytest.approx(nested) and paired["better"] == "B"
    assert "B is better" in command("compare poor good").stdout
    assert "Chance can explain that (p = 1)" in command("compare good good").stdout
    assert command("compare good nowhere").exit_code == 2


def test_runs_on_other_samples_get_no_paired_test(meat):
    halves = (meat[:100], meat[100:])
    runs = [plsflow.calibrate(spectra(own).to_numpy(), own.fat.values, **QUICK) for own in halves]
    [found] = plsflow.compare(*runs).summary["responses"].values()
    assert found["paired"]["p"] is None


def test_components_and_the_logarithm_can_be_fixed_by_response(meat):
    X, Y = spectra(meat), meat[["fat", "protein"]]
    keys = QUICK | {"components": {"fat": 3, "protein": 14}, "log": ["fat"], "screen": False}
    found = plsflow.predict(plsflow.calibrate(X, Y, **keys).model, X).predicted
    fat, protein = (
        plsflow.predict(plsflow.fit(X, y, components=count, recipe=["snv"]), X).predicted[:, 0]
        for y, count in ((np.log(Y.fat), 3), (Y.protein, 14))
    )
    usual = (fat < np.log(Y.fat.max())).values
    assert found[usual, 0].values == pytest.approx(np.exp(fat[usual].values))
    assert found[:, 1].values == pytest.approx(protein.values)
    with pytest.raises(plsflow.InputError, match='Did you mean "fat"'):
        plsflow.calibrate(X, Y, components={"fatt": 3}, **QUICK)


@pytest.mark.parametrize("search", [{"recipes": "auto", "methods": None}, {"methods": ["pls"]}])
def test_the_chosen_config_makes_the_same_models_again(command, meat, search):
    meat.to_csv("meat.csv")
    names = ["moisture", "fat", "protein"]
    first = plsflow.calibrate("meat.csv", responses=names, test=TEST, **QUICK | search)
    (home := Path("results/meat")).mkdir(parents=True)
    write_chosen(first.results, first.config, Path(), home, home / "chosen.yaml")
    project = build_project(read_yaml(home / "chosen.yaml"), home.absolute(), "chosen.yaml")
    before, again = plsflow.predict(first.model, spectra(meat)).predicted, []
    for dataset in project.datasets.values():
        model = plsflow.calibrate(**dataset.resolved(project.base).model_dump(mode="json")).model
        after = plsflow.predict(model, spectra(meat)).predicted
        for name in dataset.components:
            assert after.sel(response=name).values == pytest.approx(before.sel(response=name))
            again.append(name)
    assert sorted(again) == sorted(names)


def test_stacked_files_each_get_their_error_and_colour(command, meat):
    meat[:150].to_csv("2025.csv")
    meat[150:].assign(fat=meat.fat[150:] + 2).to_csv("2026.csv")
    result = plsflow.calibrate(file=["2025.csv", "2026.csv"], responses=["fat"], **QUICK)
    table = result.predictions
    residuals = (table.reference - table.nested)[150:]
    later = result.summary["responses"]["fat"]["by_file"]["2026.csv"]
    assert [later["bias"], later["rmse"]] == pytest.approx(
        [residuals.mean(), np.sqrt((residuals**2).mean())]
    )
    legend = result.plot("scores").get_legend().get_texts()
    assert {"2025.csv", "2026.csv"} <= {key.get_text() for key in legend}
    result.write("out")
    assert "<h4>By file</h4>" in Path("out/report.html").read_text()


@pytest.mark.xdist_group("snakemake")
def test_the_workflow_checks_and_transfers_and_redoes_only_what_a_file_concerns(tmp_path):
    later = {"check": [{"file": "new.csv", "response_file": "lab.csv"}], "transfer": {"b": "b.csv"}}
    tiny = {"file": "tiny.csv", "responses": ["y"], "accept": {"y": {"rmse": 1}}} | later
    write_project(tmp_path, datasets={"tiny": tiny}, average=True, max_components=6)
    write_table(tmp_path / "new.csv", seed=1)
    old, new = (pd.read_csv(tmp_path / name, index_col=0) for name in ("tiny.csv", "new.csv"))
    new.pop("y").to_csv(tmp_path / "lab.csv")
    new.to_csv(tmp_path / "new.csv")
    (old.drop(columns="y")[:8] + 0.5).to_csv(tmp_path / "b.csv")
    run(tmp_path)

    folder = tmp_path / "results" / "tiny"
    found = json.loads((folder / "checks/new/check.json").read_text())["responses"]["y"]
    assert found["samples"] == 24 and found["accept"]["rmse"]["met"]
    for name in ("model.nc", "average.nc"):
        moved = plsflow.predict(folder / "transfers/b" / name, new + 0.5).predicted.values[:, 0]
        assert moved == pytest.approx(2 * new.a - new.b + 5, abs=0.05)
    chosen = yaml.safe_load((folder / "chosen.yaml").read_text())["datasets"]["tiny"]
    assert chosen["file"] == "../../tiny.csv"
    in_memory = plsflow.calibrate(tmp_path / "tiny.csv", responses="y", seed=1, average=False)
    assert "seed" in plsflow.compare(folder, in_memory).summary["differences"]

    (old.drop(columns="y")[:8] + 0.6).to_csv(tmp_path / "b.csv")
    assert steps_due(tmp_path) == {"transfer": 1}
