"""Installations, a real SLURM cluster, a full disk and large plans."""

import json
import shutil
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from workflow.projects import (
    CHECKOUT,
    EVERY_STEP,
    PLSFLOW,
    call,
    checksums,
    run,
    steps_due,
    write_config,
    write_project,
    write_table,
)

pytestmark = pytest.mark.system
UV = CHECKOUT / ".tools/bin/uv"

PARENT_SNAKEFILE = """
from plsflow.running.layout import SNAKEFILE

rule all:
    input: "models/made/report.html"
    default_target: True

rule table:
    output: "made.csv"
    shell: "cp tiny.csv {output}"

module plsflow:
    snakefile: SNAKEFILE
    config: {"output": "models", "datasets": {"made": {"file": "made.csv", "responses": ["y"]}}}

use rule * from plsflow exclude all as plsflow_*
"""


def install_lowest(environment, *extras):
    """The checkout, with the oldest release that it allows of each dependency."""
    call([UV, "venv", "--python", sys.executable, environment], CHECKOUT)
    install = [UV, "pip", "install", "--compile-bytecode", "--python", environment]
    lowest = ["--resolution", "lowest-direct", "--requirements", "pyproject.toml"]
    call([*install, *lowest, *(f"--extra={extra}" for extra in extras), "."], CHECKOUT)


def test_the_example_runs_on_the_lowest_versions_and_gives_the_same_errors(tmp_path):
    install_lowest(tmp_path / "lowest", "instruments", "matlab", "parquet", "sklearn")
    listed = call([UV, "pip", "list", "--python", "lowest", "--format", "json"], tmp_path).stdout
    versions = {package["name"]: package["version"] for package in json.loads(listed)}
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        [bound] = [clause.version for clause in needed.specifier if clause.operator == ">="]
        assert f"{versions[needed.name]}.".startswith(f"{bound}."), needed

    errors = {}
    for name, command in {"old": [tmp_path / "lowest/bin/plsflow"], "locked": PLSFLOW}.items():
        call([*command, "run", CHECKOUT / "config/config.yaml", "--out", name], tmp_path)
        responses = json.loads((tmp_path / name / "meat/summary.json").read_text())["responses"]
        errors[name] = {response: found["rmsep"] for response, found in responses.items()}
    assert errors["old"] == pytest.approx(errors["locked"], rel=1e-6)


@pytest.mark.parametrize(("source", "python"), [("wheel", "3.15"), ("git", "3.14")])
def test_an_installation_outside_the_checkout_does_the_main_job(tmp_path, source, python):
    requirement = f"plsflow @ git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        call([UV, "build", "--out-dir", tmp_path], CHECKOUT)
        [requirement] = tmp_path.glob("*.whl")
    programs = tmp_path / "my tools/bin"
    call([UV, "venv", "--python", python, programs.parent], tmp_path)
    install = [UV, "pip", "install", "--compile-bytecode", "--python", programs / "python"]
    call([*install, requirement], tmp_path)

    call([programs / "plsflow", "init", "my study"], tmp_path)
    call([programs / "plsflow", "run", "my study/config.yaml"], tmp_path)
    summary = json.loads((tmp_path / "my study/results/meat/summary.json").read_text())
    assert summary["samples"] == {"train": 172, "test": 43}
    # The published error of PCR, the simplest of the candidates.
    assert summary["responses"]["fat"]["rmsep"] < 2.78

    parent = write_project(tmp_path / "parent")
    (parent / "Snakefile").write_text(PARENT_SNAKEFILE)
    call([programs / "snakemake", "--cores", "all"], parent)
    assert (parent / "models/made/report.html").exists()
    assert "Nothing to be done" in call([programs / "snakemake", "--cores", "all"], parent).stderr


@pytest.mark.parametrize("versions", ["locked", "lowest"])
def test_slurm_gives_the_local_results_without_a_network_or_a_home(tmp_path, versions):
    environment = tmp_path / "environment"
    if versions == "lowest":
        install_lowest(environment, "slurm")
    else:
        sync = [UV, "sync", "--locked", "--no-dev", "--extra", "slurm", "--python", sys.executable]
        call([*sync, "--compile-bytecode"], CHECKOUT, UV_PROJECT_ENVIRONMENT=str(environment))
    folder = tmp_path / "my study"
    write_table(folder / "second.csv", seed=1)
    sharded = {"shard_size": 10, "validation": {"permutations": 19, "bootstrap": 20}}
    datasets = {
        "tiny": {"file": "tiny.csv", "responses": "y"},
        "試料 (2)": {"file": "second.csv", "responses": "y", **sharded},
    }
    write_project(folder, datasets=datasets)
    command = [environment / "bin/plsflow", "run", "config.yaml"]
    call([*command, "--out", "local"], folder)

    sandbox = ["bash", Path(__file__).with_name("slurm-sandbox.sh"), "timeout", "-k", "5", "900"]
    on_cluster = [*command, "--out", "cluster", "--profile", "slurm"]
    done = call([*sandbox, *on_cluster], folder, HOME="/proc/no-home")
    assert checksums(folder / "cluster") == checksums(folder / "local")
    # One job for `tiny`. For the other: prepare, two shards, select, two shards, finish.
    assert done.stderr.count("Submitted SLURM job") == 1 + 7


def test_after_a_full_disk_the_same_command_gives_the_results_of_an_undisturbed_run(tmp_path):
    # As deep as the other, since chosen.yaml gives the way from there to the data.
    run(write_project(tmp_path), "--out", "clean/out")
    script = """
        mkdir disk && mount -t tmpfs -o size=64k none disk
        for size in 128k 256k 384k 512k 768k; do
            "$@" 2>>said; echo $?
            mount -o remount,size=$size disk
        done
        mount -o remount,size=100m disk && "$@" >/dev/null && cp -r disk/out recovered
    """
    command = [*PLSFLOW, "run", "config.yaml", "--out", "disk/out"]
    done = call(["unshare", "--mount", "bash", "-c", script, "-", *command], tmp_path)
    assert done.stdout.split() == ["1"] * 5
    assert "No space left" in (tmp_path / "said").read_text()
    assert checksums(tmp_path / "recovered") == checksums(tmp_path / "clean/out")


def test_a_disk_too_full_for_a_copy_leaves_the_last_good_results_in_place(tmp_path):
    run(write_project(tmp_path), "--out", "before")
    write_table(tmp_path / "tiny.csv", seed=1)
    script = """
        mkdir disk && mount -t tmpfs none disk && cp -a before/. disk
        mount -o remount,size=$(($(du -sk disk | cut -f1) + 150))k disk
        "$@" >&2; echo $?
        cp -r disk after
    """
    command = [*PLSFLOW, "run", "config.yaml", "--out", "disk"]
    done = call(["unshare", "--mount", "bash", "-c", script, "-", *command], tmp_path)
    assert done.stdout == "1\n" and "No space left" in done.stderr
    assert checksums(tmp_path / "after") == checksums(tmp_path / "before")


def test_ncdump_and_snakemakes_own_report_take_the_results(tmp_path):
    run(write_project(tmp_path))
    for file in tmp_path.glob("results/tiny/**/*.nc"):
        assert ":provenance = " in call(["ncdump", "-h", file], tmp_path).stdout
    run(tmp_path, "--", "--report", tmp_path / "workflow.html")
    assert "report.html" in (tmp_path / "workflow.html").read_text("utf-8")


def test_500_datasets_from_a_glob_are_planned(tmp_path):
    write_table(tmp_path / "data/0.csv")
    for number in range(1, 500):
        shutil.copy(tmp_path / "data/0.csv", tmp_path / f"data/{number}.csv")
    write_config(tmp_path, datasets={"all": {"each_file": "data/*.csv", "responses": "y"}})
    assert steps_due(tmp_path) == Counter(dict.fromkeys(EVERY_STEP, 500) | {"index": 1})
