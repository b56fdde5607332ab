"""Choose each response's model across the recipes, and finalise it."""

from pathlib import Path

from plsflow.analysis.options import ModelOptions
from plsflow.analysis.select import Outcome, select
from plsflow.running.job import Job
from plsflow.storage import load, load_tree


def main(
    job: Job,
    data: Path,
    splits: Path,
    svd: list[Path],
    calibration: list[Path],
    losses: list[Path],
    shuffled: list[Path],
    results: Path,
    model: Path,
) -> None:
    recipes = {}
    for at, name in enumerate(job.settings["recipes"]):
        shards = [load(shard) for shard in shuffled if shard.parent == svd[at].parent]
        recipes[name] = Outcome(load_tree(svd[at]), load(calibration[at]), load(losses[at]), shards)
    models = ModelOptions.parse(job.settings["models"])
    found, chosen = select(
        load(data), load(splits), recipes, models, job.settings["choice"], job.seed
    )
    job.save(found, results)
    job.save(chosen, model)
