"""Real runs of Snakemake. Most start from a copy of one finished project."""

import csv
import hashlib
import io
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest
import xarray as xr
from workflow.projects import (
    AFTER_RECIPES,
    CHECKOUT,
    EVERY_STEP,
    PLSFLOW,
    call,
    checksums,
    run,
    steps_due,
    steps_run,
    write_config,
    write_project,
    write_table,
)

# One worker takes them all, so that the finished project is made once.
pytestmark = pytest.mark.xdist_group("snakemake")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("finished"))
    done = run(folder)
    assert steps_run(done) == Counter(EVERY_STEP)
    assert done.stdout.endswith("Report: results/tiny/report.html\n")
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def summary(folder):
    return json.loads((folder / "summary.json").read_text("utf-8"))


def test_the_saved_model_predicts_the_law_behind_the_data(finished, tmp_path):
    write_table(tmp_path / "new.csv", seed=5)
    done = call([*PLSFLOW, "predict", finished / "results/tiny/model.nc", "new.csv"], tmp_path)
    predicted = [float(row["predicted"]) for row in csv.DictReader(io.StringIO(done.stdout))]
    a, b = np.loadtxt(tmp_path / "new.csv", delimiter=",", skiprows=1, usecols=(1, 2)).T
    np.testing.assert_allclose(predicted, 2 * a - b + 5, atol=0.1)
    assert "RMSEP" in done.stderr


def test_every_netcdf_file_says_what_made_it_and_names_its_variables(finished):
    checksum = hashlib.sha256((finished / "tiny.csv").read_bytes()).hexdigest()
    files = list(finished.glob("results/tiny/**/*.nc"))
    assert len(files) == 10
    for file in files:
        with xr.open_datatree(file) as tree:
            provenance = json.loads(tree.attrs["provenance"])
            for node in tree.subtree:
                assert all("long_name" in array.attrs for array in node.data_vars.values()), file
        assert (provenance["inputs"], provenance["seed"]) == ({"tiny.csv": checksum}, 0)
        assert provenance["versions"]["numpy"] == np.__version__
        assert provenance["settings"]["data"]["responses"] == ["y"]


def test_plain_snakemake_on_one_core_in_another_folder_writes_the_same_bytes(finished, tmp_path):
    write_project(tmp_path)
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", CHECKOUT / "Snakefile"]
    done = call([*snakemake, "--cores", "1", "--configfile", "config.yaml"], tmp_path)
    assert checksums(tmp_path / "results") == checksums(finished / "results")
    assert "Report: results/tiny/report.html" in done.stdout
    assert not steps_due(tmp_path)


def test_a_moved_project_with_a_touched_input_has_nothing_to_do(project):
    os.utime(project / "tiny.csv")
    done = run(project)
    assert "Nothing to be done" in done.stderr and not steps_run(done)
    assert "report.html" in done.stdout


def test_an_input_changed_at_the_same_size_and_an_older_date_redoes_everything(project):
    before, results = (project / "tiny.csv").stat(), summary(project / "results/tiny")
    write_table(project / "tiny.csv", seed=1)
    os.utime(project / "tiny.csv", (before.st_mtime - 1000,) * 2)
    assert (project / "tiny.csv").stat().st_size == before.st_size
    assert steps_run(run(project)) == Counter(EVERY_STEP)
    assert summary(project / "results/tiny")["responses"] != results["responses"]


def test_two_options_that_swap_values_redo_the_steps_that_use_them(project):
    write_config(project, max_components=3, validation={"folds": 4, "permutations": 5})
    assert steps_due(project) == Counter(["split", "fit", "validate", "permute", *AFTER_RECIPES])


def test_an_edit_to_the_library_redoes_the_steps_that_it_can_affect(project, tmp_path):
    copy = tmp_path / "checkout"
    for name in ("src", "scripts", "workflow"):
        shutil.copytree(CHECKOUT / name, copy / name)
    shutil.copy(CHECKOUT / "Snakefile", copy)
    for edited, steps in [
        ("src/plsflow/cli/run.py", []),
        ("src/plsflow/report/overview.py", ["report", "index"]),
        ("scripts/validate.py", ["validate", *AFTER_RECIPES]),
        ("src/plsflow/metadata.py", EVERY_STEP),
    ]:
        with (copy / edited).open("a") as file:
            file.write("# edited\n")
        assert steps_due(project, PYTHONPATH=str(copy / "src")) == Counter(steps), edited


def test_losing_snakemakes_records_redoes_nothing_and_hides_no_change(project):
    shutil.rmtree(project / "results/.snakemake")
    assert not steps_due(project)
    write_config(project, validation={"folds": 3, "permutations": 7})
    assert steps_due(project) == Counter(["permute", *AFTER_RECIPES])


def test_losing_plsflows_records_redoes_nothing(project):
    shutil.rmtree(project / "results/.plsflow")
    assert not steps_due(project)


def test_a_report_option_refits_nothing_and_keeps_the_users_files(project):
    mine = [project / "results" / name for name in ("a.txt", "tiny/b.txt", "tiny/figures/c.png")]
    for file in mine:
        file.write_text("mine")
    write_config(project, report={"title": "Second thoughts"})
    assert steps_run(run(project)) == Counter(["report", "index"])
    assert "Second thoughts" in (project / "results/tiny/report.html").read_text("utf-8")
    assert [file.read_text() for file in mine] == ["mine"] * 3


def test_a_run_that_fails_on_new_data_says_why_once_and_sets_the_old_results_aside(project):
    before = checksums(project / "results/tiny")
    table = project / "tiny.csv"
    text = table.read_text()
    table.write_text(text.replace("s3,1.", "s3,x1."))
    fault, advice = run(project, status=2).stderr.splitlines()
    assert "tiny.csv" in fault and "x1." in fault
    assert advice.endswith("not current, are in results/tiny/not_current")
    aside = checksums(project / "results/tiny/not_current")
    assert len(aside) == len(checksums(project / "results")) and aside.pop("NOT_CURRENT.txt")
    assert aside == {name: known for name, known in before.items() if "steps" not in name}

    table.write_text(text)
    run(project)
    assert checksums(project / "results/tiny") == before
    assert not (project / "results/tiny/not_current").exists()


@pytest.mark.parametrize("typo", [{"responses": ["yy"]}, {"exclude": ["s333"]}])
def test_a_typo_is_refused_before_it_costs_any_result(project, typo):
    before = checksums(project / "results")
    write_config(project, datasets={"tiny": {"file": "tiny.csv", "responses": ["y"]} | typo})
    fault, advice = run(project, status=2).stderr.splitlines()
    assert "not current" in advice
    assert fault in (project / "results/tiny/NOT_CURRENT.txt").read_text("utf-8")
    assert checksums(project / "results").items() > before.items()

    write_config(project)
    assert "Nothing to be done" in run(project).stderr
    assert checksums(project / "results") == before


def test_a_forced_run_that_is_killed_leaves_the_last_good_model(project):
    model = (project / "results/tiny/model.nc").read_bytes()
    command = [*PLSFLOW, "run", "config.yaml", "--", "--forcerun", "select"]
    with subprocess.Popen(command, cwd=project, start_new_session=True) as process:
        while (project / "results/tiny/model.nc").exists() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert (project / "results/tiny/not_current/model.nc").read_bytes() == model


def test_spoilt_results_are_redone_and_an_edited_one_is_kept(project):
    folder = project / "results/tiny"
    before = checksums(folder)
    (folder / "model.nc").write_bytes(b"")
    (folder / "predictions.csv").write_text("my remarks")
    assert steps_due(project) == Counter(AFTER_RECIPES)
    assert not (folder / "kept").exists()

    assert "results/tiny/kept/predictions.csv" in run(project).stderr
    assert (folder / "kept/predictions.csv").read_text() == "my remarks"
    (folder / "kept/predictions.csv").unlink()
    assert checksums(folder) == before
    assert not steps_due(project)


@pytest.mark.parametrize("seed", range(3))
def test_a_killed_run_ends_as_an_undisturbed_one_when_started_again(finished, tmp_path, seed):
    rng = random.Random(seed)
    command = [*PLSFLOW, "run", "config.yaml"]
    with subprocess.Popen(
        command, cwd=write_project(tmp_path), stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        for _ in range(3 * seed + rng.randint(1, 2)):
            process.stderr.readline()
        time.sleep(rng.uniform(0, 0.4))
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    run(tmp_path)
    assert checksums(tmp_path / "results") == checksums(finished / "results")


def test_a_bad_dataset_stops_no_other_whatever_the_names(finished, tmp_path):
    file, name = "it's {a} $(touch x).csv", '../試料 "1"'
    write_table(tmp_path / file)
    good = {"file": file, "responses": "y", "predict": file}
    datasets = {"bad": {"file": file, "responses": "z"}, name: good}
    write_config(
        tmp_path,
        output="out {b} 'c'",
        datasets=datasets,
        recipes={"a/b": []},
        validation={"folds": 3, "permutations": 5, "bootstrap": 20},
    )
    done = run(tmp_path, status=2)
    output = tmp_path / "out {b} 'c'"
    [folder] = [page.parent for page in output.glob("*/report.html")]
    assert done.stderr.splitlines()[-1].startswith("bad: ") and '"z"' in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"config.yaml", file, output.name}
    assert len(list(folder.glob("new_samples/*.csv"))) == 1
    expected = summary(finished / "results/tiny")["responses"]["y"]["rmsecv"]
    assert summary(folder)["responses"]["y"]["rmsecv"] == expected
    assert "試料" in (output / "index.html").read_text("utf-8")

    write_config(tmp_path, output=output.name, datasets={"other": datasets["bad"]})
    run(tmp_path, status=2)
    assert not (output / "index.html").exists()


def test_shards_give_the_same_results_as_one_job(finished, project):
    write_config(project, shard_size=3)
    assert steps_run(run(project)) == Counter(["permute", "permute", *AFTER_RECIPES])
    whole, sharded = (
        xr.open_datatree(folder / "results/tiny/steps/results.nc") for folder in (finished, project)
    )
    with whole, sharded:
        assert any("shuffled" in name for node in whole.subtree for name in node.data_vars)
        for node in whole.subtree:
            xr.testing.assert_allclose(node.dataset, sharded[node.path].dataset, rtol=1e-12)


def test_the_lectures_two_samples_give_its_coefficients_and_cannot_be_validated(tmp_path):
    call([*PLSFLOW, "init", "--example", "lecture"], tmp_path)
    run(tmp_path)
    with xr.open_datatree(tmp_path / "results/erk/model.nc") as model:
        found = [node["coefficients"].squeeze() for node in model.subtree if "coefficients" in node]
        columns = np.column_stack([array.transpose("variable", ...) for array in found])
    np.testing.assert_allclose(columns, [[-0.25] * 2, [0] * 2, [0.25] * 2], atol=1e-12)
    told = summary(tmp_path / "results/erk")
    assert told["responses"]["c-Fos"]["rmsecv"] is None
    assert any("cross-validat" in note for note in told["notes"])
