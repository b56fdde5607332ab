"""What becomes of earlier results. Stand-ins for the jobs write the files, without Snakemake."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from workflow.projects import tiny_keys, write_table

from plsflow.config.project import build_project
from plsflow.errors import InputError
from plsflow.running import fingerprints
from plsflow.running.job import Job
from plsflow.running.planning import start_run
from plsflow.running.replacing import (
    drop_replaced,
    make_way,
    protect_without_handlers,
    refuse_misread,
)

FILES = {
    "ingest": ["steps/data.nc"],
    "select": ["model.nc"],
    "report": ["report.html", "scores.csv", "figures/a.png"],
}
RESULTS = [*FILES["select"], *FILES["report"]]
DUE = [Path("tiny/model.nc"), Path("tiny/report.html")]


def project(base, file="tiny.csv", config=None, **changes):
    fingerprints._file_checksum.cache_clear()
    keys = tiny_keys(**{"datasets": {"tiny": {"file": file, "responses": "y"}}} | changes)
    return replace(build_project(keys, base, ""), config=config and base / config)


def request(plan, step):
    return plan.state.requests("tiny") / plan.datasets["tiny"].requests[step]


def deliver(plan, text, steps=FILES):
    for step in steps:
        with Job(request(plan, step)).delivering(plan.output / "tiny") as scratch:
            for name in FILES[step]:
                (scratch / name).parent.mkdir(exist_ok=True)
                (scratch / name).write_text(text)


def contents(folder):
    files = (file for file in folder.rglob("*.*") if file.name != "NOT_CURRENT.txt")
    return {str(file.relative_to(folder)): file.read_text() for file in files}


@pytest.fixture
def first(tmp_path):
    write_table(tmp_path / "tiny.csv")
    write_table(tmp_path / "feb/tiny.csv", seed=1)
    plan = start_run(project(tmp_path, config="config.yaml"))
    deliver(plan, "first")
    return plan


@pytest.fixture
def folder(first):
    return first.output / "tiny"


@pytest.fixture
def begin(first, tmp_path):
    def begun(**changes):
        plan = start_run(project(tmp_path, **changes))
        make_way(plan, DUE)
        return plan

    return begun


def test_only_files_made_under_a_withdrawn_request_leave_their_place(begin, folder):
    (folder / "figures/mine.png").write_text("mine")
    begin(max_components=3)
    aside = {f"not_current/{name}": "first" for name in RESULTS}
    assert contents(folder) == {"steps/data.nc": "first", "figures/mine.png": "mine"} | aside
    assert "NOT CURRENT" in (folder / "not_current/NOT_CURRENT.txt").read_text()


def test_the_last_good_results_stay_one_whole_set_through_several_failures(begin, folder):
    begin(report={"title": "Fails in the report"})
    for seed in (1, 2):
        plan = begin(seed=seed)
        deliver(plan, "half", ["ingest", "select"])
        drop_replaced(plan)
        assert contents(folder / "not_current") == dict.fromkeys(RESULTS, "first")


def test_a_forced_run_that_lost_the_model_does_not_replace_the_copy(begin, folder):
    plan = begin()
    (folder / "model.nc").unlink()
    drop_replaced(plan)
    begin()
    assert contents(folder / "not_current") == dict.fromkeys(RESULTS, "first")


def test_success_removes_the_copy_but_for_the_users_work_in_it(begin, folder):
    plan = begin(seed=1)
    (folder / "not_current/notes.txt").write_text("notes")
    (folder / "not_current/scores.csv").write_text("edited")
    deliver(plan, "second")
    drop_replaced(plan)
    assert contents(folder / "not_current") == {"notes.txt": "notes", "kept/scores.csv": "edited"}


def test_a_module_copies_the_last_good_results_and_removes_nothing(first, folder, tmp_path):
    before = contents(folder)
    protect_without_handlers(first)
    assert contents(folder) == before
    protect_without_handlers(start_run(project(tmp_path, seed=1)))
    assert contents(folder) == before | {f"not_current/{name}": "first" for name in RESULTS}


@pytest.mark.parametrize("text", ["", "FIRST"])
@pytest.mark.parametrize(("step", "name"), [(step, name) for step in FILES for name in FILES[step]])
def test_a_changed_file_is_damaged_whatever_its_size_and_date(first, folder, step, name, text):
    assert first.ledger("tiny").damaged() == []
    (folder / name).write_text(text)
    os.utime(folder / name, (0, 0))
    assert first.ledger("tiny").damaged() == [request(first, step)]


def test_a_deleted_figure_is_damage_and_a_deleted_step_is_not(first, folder):
    shutil.rmtree(folder / "steps")
    shutil.rmtree(folder / "figures")
    assert first.ledger("tiny").damaged() == [request(first, "report")]


def test_each_edited_version_is_kept_once(begin, folder):
    for seed, text in enumerate(["one", "two", "two", ""]):
        (folder / "scores.csv").write_text(text)
        deliver(begin(seed=seed), "new")
    assert contents(folder / "kept") == {"scores.csv": "one", "scores-2.csv": "two"}


def test_a_users_file_where_a_new_result_goes_is_kept(begin, folder):
    plan = begin(seed=1)
    (folder / "figures/a.png").write_text("mine")
    deliver(plan, "new")
    assert contents(folder / "figures") == {"a.png": "new", "kept/a.png": "mine"}


def test_results_that_were_listed_without_checksums_are_kept(first, begin, folder):
    request(first, "select").with_suffix(".written").write_text(json.dumps(["tiny/model.nc"]))
    begin(seed=1)
    assert contents(folder / "kept") == {"model.nc": "first"}


@pytest.mark.parametrize("config", [None, "other.yaml"])
def test_other_data_of_the_same_name_are_refused_until_the_results_go(folder, tmp_path, config):
    february = project(tmp_path, "feb/tiny.csv", config)
    for _ in range(2):
        with pytest.raises(InputError, match=r"results of \S*/tiny.csv, .*feb/tiny.csv.*--out"):
            start_run(february)
    shutil.rmtree(folder)
    start_run(february)


def test_an_edited_config_a_moved_file_or_an_edited_file_is_the_same_dataset(first, tmp_path):
    start_run(project(tmp_path, "feb/tiny.csv", "config.yaml"))
    (tmp_path / "feb").rename(tmp_path / "february")
    moved = start_run(project(tmp_path, "february/tiny.csv"))
    write_table(tmp_path / "february/tiny.csv", seed=2)
    assert request(start_run(project(tmp_path, "february/tiny.csv")), "ingest") != request(
        moved, "ingest"
    )


def test_only_the_misread_dataset_is_refused_and_a_dry_run_leaves_no_notice(folder, tmp_path):
    datasets = {"tiny": {"file": "tiny.csv", "responses": "yy"}}
    datasets["new"] = {"file": "tiny.csv", "responses": "y"}
    assert list(refuse_misread(project(tmp_path, datasets=datasets), False)) == ["tiny"]
    assert not (folder / "NOT_CURRENT.txt").exists()
