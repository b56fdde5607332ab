"""The plan as the rules see it: functions from a job's wildcards to its files and needs."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plsflow.running import resources
from plsflow.running.layout import INDEX, ROOT
from plsflow.running.plan import DatasetPlan, Plan

Wildcards = Any
_PREPARING = ("ingest", "split", "preprocess", "decompose", "fit", "validate")
_SHARDED = ("permute", "bootstrap")


class Jobs:
    """Made once Snakemake is in its working directory, to which all paths are relative."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.output = Path(os.path.relpath(plan.output))

    def path(self, pattern: str) -> str:
        """A path in the output folder."""
        return str(self.output / pattern)

    def everywhere(self, pattern: str) -> list[str]:
        """The pattern's file for every dataset."""
        return [pattern.format(dataset=folder) for folder in self.plan.datasets]

    def each_file(self, step: str, pattern: str) -> list[str]:
        """The pattern's file for each file that any dataset lists for this step."""
        return [
            pattern.format(dataset=folder, file=file)
            for folder, dataset in self.plan.datasets.items()
            for (file,) in dataset.jobs(step)
        ]

    def gather(self, step: str, pattern: str, *names: str) -> Callable[[Wildcards], list[str]]:
        """The pattern's file for each of the dataset's jobs of a step with these wildcards."""
        return lambda wildcards: [
            pattern.format(dataset=wildcards.dataset, **dict(zip(names, values, strict=True)))
            for values in self._dataset(wildcards).jobs(step)
        ]

    def results(self, selected: str, with_intervals: str) -> Callable[[Wildcards], str]:
        """The last version of a dataset's results."""
        return lambda wildcards: (
            with_intervals if self._dataset(wildcards).jobs("intervals") else selected
        ).format(dataset=wildcards.dataset)

    def generated(self, wildcards: Wildcards) -> list[str]:
        """The inputs that must wait for a rule of the user's workflow."""
        return self._dataset(wildcards).generated

    def request(self, step: str) -> Callable[[Wildcards], str]:
        """The job's request file."""
        requests = Path(os.path.relpath(self.plan.state.requests("")))

        def path(wildcards: Wildcards) -> str:
            if step == "index":
                return str(requests / INDEX / self.plan.index_request)
            more = (wildcards.get(name) for name in ("recipe", "file", "shard"))
            job = "/".join([step, *filter(None, more)])
            return str(requests / wildcards.dataset / self._dataset(wildcards).requests[job])

        return path

    def command(self, step: str, *unnamed: str) -> Callable[..., list[str]]:
        """The words that run the step's script on the rule's files, but for the unnamed ones.

        Snakemake does not compare a parameter that is a function of `input`, so the place of the
        installation can change without anything being redone.
        """

        def words(wildcards: Wildcards, input: Any, output: Any) -> list[str]:
            named = [*input.items(), *output.items()]
            files = {name: given for name, given in named if name not in ("request", *unnamed)}
            script = ROOT / "scripts" / f"{step}.py"
            launcher = [sys.executable, "-P", "-m", "plsflow.running.job"]
            return [*launcher, str(script), input.request, json.dumps(files)]

        return words

    def threads(self, step: str) -> Callable[[Wildcards], int]:
        if step == "report" and len(self.plan.datasets) == 1:
            # Nothing else is left to run by then, and figures are drawn side by side.
            return lambda wildcards: resources.DRAWING_THREADS
        return lambda wildcards: resources.threads(step, self._dataset(wildcards).source_mb)

    def resources(self, step: str) -> dict[str, Callable[..., int]]:
        """Memory and time, from the dataset's files and, once they exist, the job's own inputs."""

        def asking(need: Callable[[str, float, float, int, int], int]) -> Callable[..., int]:
            def amount(wildcards: Wildcards, input: Any, attempt: int) -> int:
                own = None if step == "index" else self._dataset(wildcards)
                data_mb, responses = (own.source_mb, own.responses) if own else (0.0, 0)
                sizes = [path.stat().st_size / 1e6 for path in map(Path, input) if path.is_file()]
                return need(step, data_mb, max(sizes, default=0.0), attempt, responses)

            return amount

        return {"mem_mb": asking(resources.memory_mb), "runtime": asking(resources.minutes)}

    def group(self, step: str) -> Callable[[Wildcards], str | None]:
        """Which steps wait in a cluster's queue together. Shards always go on their own."""

        def name(wildcards: Wildcards) -> str | None:
            dataset = self._dataset(wildcards)
            if dataset.source_mb >= resources.SMALL_MB:
                return "read" if step in ("ingest", "split") else None
            if not any(job[-1] != "0" for sharded in _SHARDED for job in dataset.jobs(sharded)):
                return "dataset"
            if step in _SHARDED:
                return None
            # The bootstrap's shards come between `select` and the report.
            if step == "select" and dataset.jobs("bootstrap"):
                return None
            return "prepare" if step in _PREPARING else "finish"

        return name

    def _dataset(self, wildcards: Wildcards) -> DatasetPlan:
        return self.plan.datasets[wildcards.dataset]
