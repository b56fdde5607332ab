"""Choose each response's model, and work out all that the report and prediction need."""

from collections.abc import Mapping

import xarray as xr

from plsflow.analysis.losses import RecipeScores
from plsflow.analysis.options import ModelOptions, Rule
from plsflow.analysis.ranking import CandidateTable
from plsflow.analysis.samples import Samples
from plsflow.analysis.splits import Splits
from plsflow.analysis.training import TrainingSets
from plsflow.prediction.model_file import model_tree
from plsflow.results import Results
from plsflow.stages.select import cautions, overview
from plsflow.stages.select.choosing import choose_model
from plsflow.stages.select.response import finalise


def select(
    data: xr.Dataset,
    splits: Splits,
    recipes: Mapping[str, RecipeScores],
    options: ModelOptions,
    rule: Rule,
    seed: int = 0,
) -> tuple[Results, xr.DataTree]:
    """The results and the model. The test rows are looked at only after the choice."""
    samples, table = Samples(data), CandidateTable(recipes)
    models, responses = {}, {}
    for response_set in samples.response_sets:
        sets = TrainingSets(samples, response_set, splits)
        for place in response_set.places:
            choice = choose_model(table, sets, place, options, rule, seed)
            models[place], responses[place] = finalise(choice, sets)
    results = Results(
        samples=samples.all_rows.samples,
        test=samples.test,
        group=data["group"].values if "group" in data.coords else None,
        data=overview.data_as_read(samples),
        pca=overview.principal_components(samples, recipes, options),
        responses=[responses[place] for place in sorted(responses)],
        tried=overview.tried(recipes),
        choice=rule,
        validation=splits.description,
        checks=cautions.checks(samples, splits),
        notes=overview.dataset_notes(samples, splits, recipes) + cautions.wild_rows(samples),
    )
    return results, model_tree(
        [models[place] for place in sorted(models)], samples.facts["reading"]
    )
