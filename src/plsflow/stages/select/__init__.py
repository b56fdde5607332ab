"""Choose each response's model, and work out all that the report and prediction need."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import xarray as xr

from plsflow.analysis.losses import RecipeScores
from plsflow.analysis.options import ModelOptions, Rule
from plsflow.analysis.ranking import CandidateTable
from plsflow.analysis.samples import Samples
from plsflow.analysis.splits import Splits
from plsflow.analysis.training import TrainingSets, is_streamed
from plsflow.methods.average import KeptSamples
from plsflow.prediction.model import Model
from plsflow.prediction.model_file import model_id, model_tree, with_facts
from plsflow.preprocessing.within import Within
from plsflow.results import Results, unusual_in
from plsflow.results.unusual import in_turn
from plsflow.stages.select import cautions, overview
from plsflow.stages.select.averaging import families_of
from plsflow.stages.select.choosing import choose_model
from plsflow.stages.select.excluded import excluded_from
from plsflow.stages.select.response import finalise
from plsflow.stages.select.screening_model import screening_model


def select(
    data: xr.Dataset,
    splits: Splits,
    recipes: Mapping[str, RecipeScores],
    options: ModelOptions,
    rule: Rule,
    seed: int = 0,
    specification: Mapping[str, Any] | None = None,
) -> tuple[Results, xr.DataTree, xr.DataTree | None]:
    """The results, the model and any average. The test rows are looked at only after the choice.

    The `specification` is what the model files are to say of their responses.
    """
    samples, table = Samples(data), cache(partial(CandidateTable, recipes))
    families, kept, rows = families_of(recipes), None, samples.training_rows
    if families:
        kept = KeptSamples(rows.axis, np.arange(len(rows.index)), rows.whole().values)
    models, averages, responses = {}, {}, {}
    for response_set in samples.response_sets:
        sets = TrainingSets(samples, response_set, splits)
        for place in response_set.places:
            name = samples.names[place]
            log, count = name in options.log, options.counts_by_response.get(name)
            candidates = table(samples.skewed[place] or log, log, count)
            choice = choose_model(candidates, sets, place, options, rule, seed)
            models[place], averages[place], responses[place] = finalise(
                choice, sets, families, kept
            )
            excluded = excluded_from(samples, models[place], averages[place])
            responses[place] = replace(responses[place], excluded=excluded)
    pca = overview.principal_components(samples, recipes, options)

    def as_file(by_place: dict[int, Model]) -> xr.DataTree:
        within = Within(**samples.facts["within"]) if "within" in samples.facts else None
        placed = [replace(by_place[place], within=within) for place in sorted(by_place)]
        return with_facts(model_tree(placed, samples.facts["reading"]), **specification or {})

    files = {"model.nc": as_file(models or {0: screening_model(samples, pca)})}
    if models and options.average:
        files["average.nc"] = as_file(averages)
    in_order = [responses[place] for place in sorted(responses)]
    unusual = in_turn(own.worst for own in unusual_in(samples.test, pca, in_order))
    results = Results(
        samples=samples.all_rows.samples,
        test=samples.test,
        group=data["group"].values if "group" in data.coords else None,
        source=samples.source_files,
        ids=overview.shared_ids(samples),
        spare=overview.spare_columns(samples),
        data=overview.data_as_read(samples, unusual),
        pca=pca,
        responses=in_order,
        tried=overview.tried(recipes),
        choice=rule,
        averaged=options.average,
        streamed=is_streamed(samples),
        validation=splits.description,
        checks=cautions.checks(samples, splits),
        notes=overview.dataset_notes(samples, splits, recipes)
        + cautions.wild_rows(samples)
        + overview.on_the_average(samples, options),
        model_files={
            name: {"id": model_id(tree), "checksum": tree.attrs["checksum"]}
            for name, tree in files.items()
        },
    )
    return results, files["model.nc"], files.get("average.nc")
