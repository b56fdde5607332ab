"""The jobs of a run, fixed at its start. Jobs on a cluster read this, and never the config."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from plsflow.running.ledger import Ledger
from plsflow.running.state import State, read_json

# The plan file doubles as Snakemake's config file, with this as its only key.
PLAN_KEY = "plsflow_plan"


@dataclass(frozen=True)
class DatasetPlan:
    """One dataset's jobs."""

    name: str
    requests: dict[str, str]
    """The file name of each job's request, by the job's step and wildcards."""
    source_mb: float
    """The size of the input files."""
    responses: int
    generated: list[str]
    """Input files that a rule of the user's own workflow makes."""

    def jobs(self, step: str) -> list[list[str]]:
        """The wildcards, after the dataset's, of each of a step's jobs."""
        return [parts[1:] for job in self.requests if (parts := job.split("/"))[0] == step]


@dataclass(frozen=True)
class Plan:
    """The datasets by folder, and the request for the page that compares them."""

    output: Path
    datasets: dict[str, DatasetPlan]
    index_request: str

    @property
    def state(self) -> State:
        return State(self.output)

    def ledger(self, folder: str) -> Ledger:
        return Ledger(self.output, self.state.requests(folder))

    def delivered(self, folder: str, step: str) -> bool:
        """Whether all of a dataset's jobs of this step have their files in place."""
        ledger = self.ledger(folder)
        return all(
            ledger.delivered(ledger.folder / request)
            for job, request in self.datasets[folder].requests.items()
            if job.partition("/")[0] == step
        )

    @classmethod
    def load(cls, output: Path) -> Self:
        return cls.from_config(read_json(State(output).plan_file))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        stored = config[PLAN_KEY]
        datasets = {folder: DatasetPlan(**known) for folder, known in stored["datasets"].items()}
        return cls(Path(stored["output"]), datasets, stored["index_request"])
