"""Choose each response's model across the recipes, and finalise it."""

from pathlib import Path

from plsflow.analysis.losses import HeldOutLosses, RecipeScores, ShuffledLosses, TrainingErrors
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.splits import Splits
from plsflow.running.job import Job
from plsflow.stages.select import select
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
        shards = [
            ShuffledLosses.load(shard) for shard in shuffled if shard.parent == svd[at].parent
        ]
        recipes[name] = RecipeScores(
            load_tree(svd[at]),
            TrainingErrors.load(calibration[at]),
            HeldOutLosses.load(losses[at]),
            shards,
        )
    models = ModelOptions.parse(job.settings["models"])
    found, chosen, average = select(
        load(data),
        Splits.load(splits),
        recipes,
        models,
        job.settings["choice"],
        job.seed,
        job.settings["specification"],
    )
    job.save(found, results)
    job.save(chosen, model)
    if average is not None:
        job.save(average, model.with_name("average.nc"))
