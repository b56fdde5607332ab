"""The whole analysis in memory, through the stages that the workflow's rules call."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from plsflow.analysis.losses import RecipeScores
from plsflow.analysis.samples import Samples
from plsflow.analysis.training import with_training_data
from plsflow.calibration.arrays import dataset_of
from plsflow.calibration.result import Calibration
from plsflow.config.model import Analysis, Dataset
from plsflow.errors import InputError
from plsflow.routine.checking import check
from plsflow.routine.transfer import transfer_with_training_data
from plsflow.running.fingerprints import input_checksum
from plsflow.stages.bootstrap import bootstrap
from plsflow.stages.decompose import decompose_variants
from plsflow.stages.fit import fit
from plsflow.stages.ingest import ingest, prepare
from plsflow.stages.intervals import add_intervals
from plsflow.stages.permute import permute
from plsflow.stages.predict import predict_file
from plsflow.stages.preprocess import preprocess
from plsflow.stages.select import select
from plsflow.stages.split import split
from plsflow.stages.validate import validate
from plsflow.storage import as_tree


def calibrate(X: Any = None, Y: Any = None, **keys: Any) -> Calibration:
    """Choose, validate and describe each response's model, as a run does, but write nothing.

    `calibrate(path, responses=[...], ...)` takes the keys of a dataset in the config.
    `calibrate(X, Y, groups=None, test=None, weights=None, ...)` takes arrays as `fit` does, with a
    boolean `test` for each row. Both take the config's keys for the analysis, such as `methods`.
    """
    keys = {key: value for key, value in keys.items() if value is not None}
    X = keys.pop("file", None) if X is None else X
    first = X[0] if isinstance(X, list | tuple) and X else X
    if not isinstance(first, str | PathLike):
        by_row = {key: keys.pop(key, None) for key in ("groups", "test", "weights")}
        analysis = Analysis.parse(keys)
        data = prepare(*dataset_of(X, Y, **by_row), analysis.seed, analysis.screen)
        return _analyse(data, analysis, "Calibration", analysis.as_config(), {})
    if Y is not None:
        raise InputError('With a file, name what to predict: calibrate(path, responses=["fat"]).')

    dataset = Dataset.parse({"responses": [], **keys, "file": X})
    found, name = dataset.resolved(Path.cwd()), dataset.file.stem
    data = ingest(found, dataset.seed, dataset.screen)
    inputs = {str(path): input_checksum(path.expanduser()) for path in dataset.named_paths()}
    result = _analyse(data, dataset, name, dataset.config_as(name), inputs)
    for new in found.predict:
        result.new_samples[new.file.stem] = predict_file(result.model, new.file, new.layout())
    for new in found.check:
        result.checks[new.file.stem] = check(result.model, new.file, **new.layout())
    for instrument, new in found.transfer.items():
        result.transfers[instrument] = transfer_with_training_data(
            result.model, data, result.results.tried, new.file, new.layout(), result.average
        )
    return result


def _analyse(
    data: xr.Dataset, analysis: Analysis, name: str, config: dict[str, Any], inputs: dict[str, str]
) -> Calibration:
    validation, seed = analysis.validation, analysis.seed
    splits, scores = split(data, validation, seed), {}
    for label, recipe in analysis.recipes.items():
        preprocessed = as_tree(preprocess(data, recipe))
        svd = as_tree(decompose_variants(preprocessed))
        shuffles = range(validation.permutations)
        scores[label] = RecipeScores(
            svd,
            fit(data, preprocessed, svd, analysis),
            validate(data, splits, preprocessed, svd, analysis),
            [permute(data, splits, preprocessed, svd, analysis, seed, shuffles)],
        )
    results, model, average = select(
        data, splits, scores, analysis, analysis.choice, seed, analysis.specification()
    )
    if validation.bootstrap and results.responses:
        draws = bootstrap(data, splits, model, seed, range(validation.bootstrap))
        results = add_intervals(results, [draws])
    model.encoding["trained"] = partial(with_training_data, Samples(data), model)
    return Calibration(results, model, average, splits, name, config, inputs, analysis.report)
