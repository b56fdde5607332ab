"""Choose each response's model, and work out all that the report and prediction need."""

from collections.abc import Mapping

import xarray as xr

from plsflow.analysis import overview
from plsflow.analysis.decision import Decision
from plsflow.analysis.finalise import Finaliser
from plsflow.analysis.options import Choice, ModelOptions
from plsflow.analysis.ranking import Field, Outcome
from plsflow.analysis.split import Splits
from plsflow.analysis.study import Study
from plsflow.analysis.workbench import Workbench
from plsflow.prediction.model_file import model_tree

__all__ = ["Outcome", "select"]


def select(
    data: xr.Dataset,
    splits: xr.Dataset,
    recipes: Mapping[str, Outcome],
    models: ModelOptions,
    choice: Choice,
    seed: int = 0,
) -> tuple[xr.DataTree, xr.DataTree]:
    """The results and the model. The test rows are looked at only after the choice."""
    study = Study(data)
    plan = Splits.of(splits, study.train)
    repeats = splits["repeats_training"].values
    root = overview.root(study, splits, recipes, choice)
    pca = overview.principal_plane(study, plan, recipes, models)
    finished, groups = {}, {}
    if study.tasks:
        field = Field(recipes, models)
        for task in study.tasks:
            bench = Workbench(study, plan, task)
            for place in task.places:
                finaliser = Finaliser(Decision(bench, field, place, choice, seed))
                finished[place], groups[place] = finaliser.finish(repeats)
    tree = {
        "/": root,
        "data": overview.data_as_read(study, repeats),
        "pca": pca,
        **{f"response_{place}": groups[place] for place in sorted(groups)},
    }
    model = model_tree([finished[place] for place in sorted(finished)], study.facts["reading"])
    return xr.DataTree.from_dict(tree), model
