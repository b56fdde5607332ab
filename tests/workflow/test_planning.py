"""Which jobs a change reaches, and what a run refuses, all without starting Snakemake."""

import errno
import json
import os
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import xarray as xr
from workflow.projects import RECIPE_STEPS, tiny_keys, write_table

from plsflow.config.project import build_project
from plsflow.errors import InputError
from plsflow.running import fingerprints, resources
from plsflow.running.layout import folder_name
from plsflow.running.planning import start_run
from plsflow.running.rules import Jobs

TINY = tiny_keys()["datasets"]["tiny"]
FOLDS = {"folds": 3, "permutations": 5}


@pytest.fixture
def plan(tmp_path):
    write_table(tmp_path / "tiny.csv")

    def planned(**changes):
        fingerprints._file_checksum.cache_clear()
        return start_run(build_project(tiny_keys(**changes), tmp_path, "config.yaml"))

    return planned


def changed_jobs(before, after):
    old, new = (plan.datasets["tiny"].requests for plan in (before, after))
    return {job for job in new if new[job] != old.get(job)}


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({"choice": "minimum"}, "select report"),
        ({"max_components": 3}, "fit/plain validate/plain permute/plain/0 select report"),
        (
            {"validation": FOLDS | {"folds": 4}},
            "split validate/plain permute/plain/0 select report",
        ),
        ({"validation": FOLDS | {"permutations": 9}}, "permute/plain/0 select report"),
        ({"validation": FOLDS | {"bootstrap": 9}}, "bootstrap/0 intervals report"),
        ({"datasets": {"tiny": TINY | {"predict": "new.csv"}}}, "predict/new"),
        ({"datasets": {"other": TINY, "tiny": TINY}}, ""),
        (
            {"recipes": {"plain": [], "b": ["snv"]}},
            "preprocess/b decompose/b fit/b validate/b permute/b/0 select report",
        ),
    ],
)
def test_a_changed_option_reaches_only_the_jobs_that_depend_on_it(plan, change, jobs):
    assert changed_jobs(plan(), plan(**change)) == set(jobs.split())


def test_a_file_added_to_a_folder_of_spectra_reaches_every_job(plan, tmp_path):
    datasets = {"tiny": TINY | {"file": "spectra"}}
    write_table(tmp_path / "spectra/a.csv")
    before = plan(datasets=datasets)
    write_table(tmp_path / "spectra/b.csv")
    assert changed_jobs(before, plan(datasets=datasets)) == set(before.datasets["tiny"].requests)


def test_shards_cover_each_shuffle_once(plan):
    planned = plan(validation={"permutations": 999}, shard_size=100)
    files = planned.state.requests("tiny").glob("permute-*.json")
    spans = [range(*json.loads(file.read_text())["settings"]["shuffles"]) for file in files]
    assert sorted(shuffle for span in spans for shuffle in span) == list(range(999))
    assert (len(spans), max(map(len, spans))) == (10, 100)


@pytest.mark.parametrize("file", ["results/tiny/predictions.csv", "results/tiny", "results"])
def test_an_input_that_results_would_overwrite_or_join_is_refused(plan, file):
    with pytest.raises(InputError, match="lies where results will be written"):
        plan(datasets={"tiny": TINY | {"file": file}})


@pytest.mark.parametrize(
    "file",
    ["index.html", "tiny/predictions.csv", "tiny", "tiny/steps/data.nc", "tiny/logs/split.log"],
)
def test_a_file_of_the_user_with_the_name_of_a_result_is_never_replaced(plan, tmp_path, file):
    write_table(tmp_path / "results" / file)
    for _ in range(2):
        with pytest.raises(InputError, match="plsflow did not write this"):
            plan()


@pytest.mark.parametrize("step", ["steps/1 weigh.txt", "steps/data.nc"])
@pytest.mark.parametrize("file", ["tiny/report.html", "index.html"])
def test_a_users_folder_is_not_ours_for_having_steps(plan, tmp_path, step, file):
    write_table(tmp_path / "results" / file)
    (tmp_path / "results/other/steps").mkdir(parents=True)
    (tmp_path / "results/tiny/steps").mkdir(parents=True)
    owner = "tiny" if file.startswith("tiny") else "other"
    xr.Dataset({"X": ("sample", [1.0])}).to_netcdf(tmp_path / "results" / owner / step)
    with pytest.raises(InputError, match=f"{file}: plsflow did not write this"):
        plan()


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_with_what_to_do(plan, monkeypatch, code):
    monkeypatch.setattr("fcntl.lockf", Mock(side_effect=OSError(code, os.strerror(code))))
    with pytest.raises(InputError, match=r"results: this file system cannot lock files.*--out"):
        plan()


@pytest.mark.parametrize("name", ["meat", "my data (2)", "試料1", "v1.2_b-c"])
def test_an_ordinary_name_is_its_own_folder(name):
    assert folder_name(name) == name


def test_awkward_names_get_distinct_folders_that_no_shell_or_path_interprets():
    names = ["..", "../up", "a/b", "a\\b", "a_b", "", " ", "-x", "{a}", "$(a)", "it's", "a\nb"]
    names += [".plsflow", "index.html", "長" * 200, "長" * 201]
    folders = [folder_name(name) for name in names]
    assert len(set(folders)) == len(names)
    for folder in folders:
        assert not set(folder) & set("/\\{}$'\n")
        assert folder[0] not in ".- " and folder != "index.html" and len(folder.encode()) < 120


def test_names_that_differ_only_in_letter_case_are_refused(plan):
    with pytest.raises(InputError, match='"tiny" and "Tiny"'):
        plan(datasets={"tiny": TINY, "Tiny": TINY})


@pytest.mark.parametrize("need", [resources.memory_mb, resources.minutes])
def test_a_job_asks_for_more_with_more_data_and_twice_as_much_on_a_retry(need):
    assert need("validate", 300, 900, 1) > need("validate", 300, 0, 1) > need("validate", 1, 0, 1)
    assert need("select", 1, 0, 1, responses=300) > 2 * need("select", 1, 0, 1, responses=1)
    first, second, third = (need("validate", 300, 0, attempt) for attempt in (1, 2, 3))
    assert third == 2 * second == 4 * first


def test_a_small_dataset_queues_once_but_shards_and_large_steps_queue_alone(plan, tmp_path):
    tiny = SimpleNamespace(dataset="tiny")

    def groups(**changes):
        jobs = Jobs(plan(**changes))
        return [jobs.group(step)(tiny) for step in ("ingest", *RECIPE_STEPS, "report")]

    assert set(groups()) == {"dataset"}
    assert groups(shard_size=2) == [*["prepare"] * 5, None, "finish"]
    assert Jobs(plan()).threads("validate")(tiny) == 1
    os.truncate(tmp_path / "tiny.csv", 50_000_000)
    assert groups() == ["read", *[None] * 6]
    assert Jobs(plan()).threads("validate")(tiny) == 8
