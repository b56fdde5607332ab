"""The command line, up to the point where it starts Snakemake."""

import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from workflow.projects import CHECKOUT, call, run, write_project, write_table

from plsflow.cli import main
from plsflow.config.project import build_project
from plsflow.config.text import read_yaml
from plsflow.running.state import State


@pytest.fixture
def plsflow(tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path))
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def launched(monkeypatch):
    calls = []
    monkeypatch.setattr("plsflow.running.launch.launch", lambda *given: calls.append(given))
    return calls


def test_help_imports_no_library(tmp_path):
    done = call([sys.executable, "-X", "importtime", "-m", "plsflow", "--help"], tmp_path)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pydantic", "snakemake", "yaml"}


def test_planning_imports_neither_xarray_nor_scipy(tmp_path):
    code = "import sys, plsflow.running.launch; print(*sys.modules)"
    imported = set(call([sys.executable, "-c", code], tmp_path).stdout.split())
    assert not imported & {"xarray", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run tini.csv -y y", 'tini.csv: no such file. Did you mean "tiny.csv"?'),
        ("run missing.yaml", "missing.yaml: No such file"),
        ("run config.yaml -y y", "`responses` belongs under its dataset"),
        ("run config.yaml --set sead=1", 'Did you mean "seed"?'),
        ("run config.yaml --profile pbs", 'no profile "pbs"'),
        ("run config.yaml --out config.yaml", "cannot write results here"),
        ("run config.yaml -- --config seed=1", "Use --set KEY=VALUE"),
        ("run tiny.csv -y y --test set", "as in --test set=test"),
        ("inspect tiny.csv -y yy", '"yy"'),
        ("predict model.nc tiny.csv", "model.nc"),
        ("predict model.nc tiny.csv -o tiny.csv", "already uses that file"),
        ("predict model.nc tiny.csv -o no/a.csv", "in a folder that exists"),
        ("init", "config.yaml already exists"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(plsflow, command, message):
    result = plsflow(*command.split())
    assert result.exit_code == 2
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert not Path("results").exists()


def test_flags_become_the_keys_of_a_dataset_named_after_the_file(plsflow, launched, tmp_path):
    write_table(tmp_path / "in/my data.csv")
    flags = "-y a -y b --response-file tiny.csv --ignore c --group d --test e=x=1 --out o --cores 3"
    settings = ["--set", "validation.folds=5", "--set", "decimal=,", "--set", "methods=[pcr]"]
    plsflow("run", "in/my data.csv", *flags.split(), *settings, "--", "-n", "--quiet")
    [(project, cores, profile, more)] = launched
    dataset = project.datasets["my data"]
    assert (project.output, cores, profile, more) == (tmp_path / "o", 3, None, ["-n", "--quiet"])
    inputs = [file.resolve() for file in dataset.resolved(project.base).input_files()]
    assert set(inputs) == {tmp_path / "in/my data.csv", tmp_path / "tiny.csv"}
    assert (dataset.responses, dataset.ignore, dataset.group) == (["a", "b"], ["c"], "d")
    assert (dataset.test.column, dataset.test.value) == ("e", ["x=1"])
    assert (dataset.validation.folds, dataset.decimal, dataset.methods) == (5, ",", ["pcr"])


def test_paths_in_a_config_start_at_the_config(plsflow, launched, tmp_path):
    write_project(tmp_path / "study")
    plsflow("run", "study/config.yaml")
    [(project, *_)] = launched
    assert (project.base, project.output) == (tmp_path / "study", tmp_path / "study/results")


def test_inspect_tells_the_size_and_the_response(plsflow):
    told = plsflow("inspect", "tiny.csv", "-y", "y", "--ignore", "f").stdout
    assert "24 samples x 5 predictors" in told and "y: 24 values" in told


def test_init_writes_a_project_that_needs_nothing_outside_its_folder(plsflow, tmp_path):
    folder = tmp_path / "new study"
    assert plsflow("init", str(folder)).exit_code == 0
    project = build_project(read_yaml(folder / "config.yaml"), folder, "")
    [table] = project.datasets["meat"].resolved(folder).input_files()
    assert (table.parent, project.output) == (folder, folder / "results")
    assert table.read_bytes() == (CHECKOUT / "examples/tecator/tecator.csv").read_bytes()
    assert (folder / "tecator.NOTICE").exists()


def test_a_second_run_on_the_same_output_is_refused(tmp_path):
    State(tmp_path / "results").lock()
    assert "another run is using this folder" in run(write_project(tmp_path), status=2).stderr
