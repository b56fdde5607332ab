"""The workflow's stages, chained in memory so that tests need not start Snakemake."""

from dataclasses import dataclass

import xarray as xr
from plsflow.analysis.calibrate import calibrate
from plsflow.analysis.decompose import decompose_variants
from plsflow.analysis.ingest import ingest
from plsflow.analysis.permute import permute
from plsflow.analysis.preprocess import preprocess
from plsflow.analysis.select import Outcome, select
from plsflow.analysis.split import split
from plsflow.analysis.validate import validate

from plsflow.analysis.options import ModelOptions, ValidationOptions
from plsflow.metadata import facts
from plsflow.readers.options import ReadOptions
from plsflow.storage import as_tree


@dataclass
class Run:
    data: xr.Dataset
    splits: xr.Dataset
    outcomes: dict
    results: xr.DataTree
    model: xr.DataTree

    def response(self, name):
        place = facts(self.results.to_dataset())["responses"].index(name)
        return self.results[f"response_{place}"].to_dataset()

    def summary(self, name):
        return facts(self.response(name))["summary"]


def run(dataset, recipes=None, validation=None, choice="simplest", seed=0, **models):
    """`dataset` is a dataset's config, and the others are the config's keys of those names."""
    models, validation = ModelOptions.parse(models), ValidationOptions.parse(validation or {})
    data = ingest(ReadOptions.parse(dataset), seed)
    splits, outcomes = split(data, validation.folding(), seed), {}
    for name, recipe in (recipes or {"auto": "auto"}).items():
        preprocessed = as_tree(preprocess(data, recipe))
        svd = as_tree(decompose_variants(preprocessed))
        shuffles = range(validation.permutations)
        outcomes[name] = Outcome(
            svd,
            calibrate(data, preprocessed, svd, models),
            validate(data, splits, preprocessed, svd, models),
            [permute(data, splits, preprocessed, svd, models, seed, shuffles)],
        )
    return Run(data, splits, outcomes, *select(data, splits, outcomes, models, choice, seed))
