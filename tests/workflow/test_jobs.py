"""What a job does about a run that has moved on without it."""

import pytest
from workflow.projects import tiny_keys, write_table

from plsflow.config.project import build_project
from plsflow.errors import InputError
from plsflow.running import fingerprints
from plsflow.running.job import Job
from plsflow.running.planning import start_run


@pytest.fixture
def job(tmp_path):
    write_table(tmp_path / "tiny.csv")
    plan = start_run(build_project(tiny_keys(), tmp_path, ""))
    return Job(plan.state.requests("tiny") / plan.datasets["tiny"].requests["ingest"])


def test_an_input_that_changes_while_its_job_waits_is_refused(job, tmp_path):
    write_table(tmp_path / "tiny.csv", seed=1)
    fingerprints._file_checksum.cache_clear()
    with pytest.raises(InputError, match="changed during the run"):
        job.check_unchanged(["tiny.csv"])


def test_a_job_of_a_killed_run_cannot_deliver_into_a_run_with_other_settings(job, tmp_path):
    destination = tmp_path / "results/tiny"
    with pytest.raises(RuntimeError, match="outlived"), job.delivering(destination) as scratch:
        (scratch / "old.txt").touch()
        start_run(build_project(tiny_keys(seed=1), tmp_path, ""))
    assert not destination.exists()


def test_a_job_that_fails_half_way_delivers_nothing(job, tmp_path):
    destination = tmp_path / "results/tiny"
    with pytest.raises(OSError, match="No space"), job.delivering(destination) as scratch:
        (scratch / "first.txt").touch()
        raise OSError("No space left on device")
    assert not destination.exists()
    assert not list(job.state.scratch.iterdir())
