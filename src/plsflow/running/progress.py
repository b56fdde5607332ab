"""A Snakemake logger plugin: a line for each finished job, and news from the slow ones."""

import logging
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_NEWS_SECONDS = 4
# A failed job is explained once, at the end of the run. Snakemake's own log keeps all of this.
_TOLD_LATER = (
    "RuleException",
    "Exiting because a job execution failed",
    "WorkflowError:\nAt least one job did not complete",
)


class LogHandler(LogHandlerBase):
    """Stands in for Snakemake's paragraph per job."""

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.total = self.finished = 0
        self.known: tuple[str, ...] = _TOLD_LATER
        self.running: dict[int, tuple[str, Path]] = {}
        self.closed = threading.Event()
        threading.Thread(target=self._relay_news, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        told: dict[str, Any] = vars(record)
        message = record.getMessage()
        match told.get("event"):
            case LogEvent.RUN_INFO:
                self.total = told["stats"]["total"] - told["stats"].get("all", 0)
            case LogEvent.JOB_INFO if told["log"]:
                label = _label(told["rule_name"], **told["wildcards"])
                self.running[told["jobid"]] = (label, Path(told["log"][0]).absolute())
            case LogEvent.JOB_FINISHED if told["job_id"] in self.running:
                self.finished += 1
                _say(f"[{self.finished}/{self.total}] {self.running.pop(told['job_id'])[0]}")
            case LogEvent.JOB_ERROR:
                self.running.pop(told["jobid"], None)
                # What the executor has to say, such as that sbatch refused the job.
                if told.get("rule_msg"):
                    _say(told["rule_msg"].strip())
            case LogEvent.GROUP_ERROR if told["aux_logs"]:
                _say(f"A job failed on the cluster. Its log: {told['aux_logs'][0]}")
            case LogEvent.GROUP_ERROR:
                # Snakemake drops the executor's own words when the job is a group.
                _say(
                    "The cluster refused a job. Check the partition, the account and their limits; "
                    "`-- --verbose` shows the command that was tried."
                )
            case _ if message.startswith("Nothing to be done"):
                _say("Nothing to be done: the results are up to date.")
            case _ if "submitted with SLURM jobid" in message:
                _say(f"Submitted SLURM job {message.partition('SLURM jobid ')[2].split()[0]}")
            case _ if record.levelno >= logging.WARNING and not message.startswith(self.known):
                # The executor repeats its warnings for every job.
                self.known += (message,)
                _say(message)

    def close(self) -> None:
        self.closed.set()
        super().close()

    def _relay_news(self) -> None:
        """Repeat the last line of each running job's log, when it has changed."""
        said: dict[str, str] = {}
        while not self.closed.wait(_NEWS_SECONDS):
            for label, log in list(self.running.values()):
                with suppress(OSError, IndexError):
                    line = log.read_text("utf-8", errors="replace").splitlines()[-1]
                    # The first sighting is silent, so that quick jobs stay at one line.
                    if label in said and line != said[label]:
                        _say(f"  {label}: {line}")
                    said[label] = line if label in said else ""


def _label(rule: str, dataset: str = "", **others: str) -> str:
    details = [f"{name} {value}" for name, value in others.items() if value != "0"]
    return ", ".join([f"{rule} {dataset}".strip(), *details])


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
