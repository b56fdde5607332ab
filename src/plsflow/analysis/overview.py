"""The parts of the results that belong to the dataset rather than to one response."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from plsflow.analysis import portrait
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.preprocess import imputing
from plsflow.analysis.ranking import Outcome
from plsflow.analysis.rows import training_rows
from plsflow.analysis.split import Splits
from plsflow.analysis.study import Study, Task
from plsflow.analysis.workbench import Workbench
from plsflow.diagnostics.predictor import Target
from plsflow.errors import counted
from plsflow.metadata import attributes, facts, notes
from plsflow.models.decomposition import dependencies
from plsflow.models.labelling import Variables, labelled
from plsflow.models.solving import Plan
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.recipes import one_chain
from plsflow.solvers.arrays import Mask, reciprocal
from plsflow.solvers.centring import centre

_PCA_SHARE = 0.95


def root(
    study: Study, splits: xr.Dataset, recipes: Mapping[str, Outcome], choice: str
) -> xr.Dataset:
    """Facts and notes, with the `sample` coordinate that all groups share."""
    sentences = notes(study.data) + notes(splits)
    tried = {}
    for name, outcome in recipes.items():
        svd = outcome.svd.to_dataset()
        sentences += notes(svd)
        tried[name] = [one_chain(steps).label() for _, steps in facts(svd)["variants"]]
    if repeats := int(splits["repeats_training"].values.sum()):
        sentences.append(
            f"{counted(repeats, 'test sample repeats', 'test samples repeat')} a training sample's"
            " predictors, id or group. The test error is also given without such repeats."
        )
    relations = _dependencies(study)
    sentences += [f"The predictors are exactly dependent: {relation}." for relation in relations]
    attrs = attributes(
        sentences,
        samples={"train": len(study.train), "test": int(study.test.sum())},
        variables=study.data.sizes["variable"],
        responses=study.names,
        tried=tried,
        choice=choice,
        validation=facts(splits),
        dependencies=relations,
        **{key: study.facts.get(key) for key in ("file", "layout", "spectral")},
    )
    return xr.Dataset(coords={"sample": study.data["sample"].variable}, attrs=attrs)


def _dependencies(study: Study) -> list[str]:
    source = study.training
    if len(source.index) <= len(source.axis):
        return []
    rows = training_rows(source, Chain(), study.Y[:, :0], np.ones(len(study.Y)), [])
    return dependencies(rows.table)


def data_as_read(study: Study, repeats: Mask) -> xr.Dataset:
    shown = portrait.shown_rows(study.training)
    variables: Variables = {
        "raw": (("shown", "variable"), study.training.subset(shown).whole().values),
        "shown_row": (("shown",), study.train[shown]),
        "Y": (("sample", "response"), study.all_y),
        "test": (("sample",), study.test),
        "repeats_training": (("sample",), repeats),
    }
    if "group" in study.data.coords:
        variables["group"] = (("sample",), study.data["group"].values)
    return labelled(
        variables, {}, variable=study.everything.axis, response=np.array(study.names, dtype=str)
    )


def principal_plane(
    study: Study, splits: Splits, recipes: Mapping[str, Outcome], options: ModelOptions
) -> xr.Dataset:
    """PCA of the first recipe's first variant, and the SVD of its X'Y."""
    svd = next(iter(recipes.values())).svd.children["variant_0"].to_dataset(inherit=False)
    chain = one_chain(facts(svd)["recipe"]).without_selection()
    chain = imputing(chain) if study.training.gaps else chain
    rank, cumulative = int(svd["rank"].values), svd["cumulative"].values
    enough = max(2, int(np.searchsorted(cumulative, _PCA_SHARE)) + 1)
    count = max(1, min(options.components or min(enough, options.max_components), rank))

    # PCA is the X side of PCR, whatever y is.
    bench = Workbench(study, splits, Task([], ["none"], []))
    bench.responses = replace(bench.responses, values=np.zeros((len(study.train), 1)))
    target = Target(Plan(chain, "pcr", count), slice(0, 1), 0)
    data = bench.data(target.plan)
    fit = target.fit(data)
    predictor = target.predictor(data, fit)
    measures = bench.measure(target.plan, predictor, study.everything)
    variables, labels = portrait.latent_space(
        bench, predictor, chain, data, measures, bench.responses.values[:, 0]
    )
    for name in ("studentised", "residual_flag", "residual_limit"):
        del variables[name]
    variables |= {
        k: (("component",), svd[k].values) for k in ("singular_values", "explained", "cumulative")
    }
    if not study.tasks:
        # With no response these are the run's result, so every component is kept for export.
        parts = [predictor.measure(rows, chain.head).scores for rows in study.everything.blocks()]
        variables["pca_scores"] = (("sample", "kept"), np.vstack(parts))
        variables["pca_loadings"] = (("variable", "kept"), predictor.reconstruction.T)
    numeric = [task.places for task in study.tasks if not task.labels]
    if numeric and len(data.weights) == len(study.Y):
        y = centre(study.Y[:, numeric[0]], study.weights)
        cross = (
            (np.nan_to_num(y.values).T * study.weights)
            @ fit[0].training.Z
            * reciprocal(y.sd)[:, None]
        )
        covariance = np.linalg.svd(cross, compute_uv=False) / max(study.weights.sum() - 1, 1)
        variables["cross_covariance"] = (("pair",), covariance)
    condition = float(svd["condition_number"].values)
    attrs = attributes(
        steps=chain.label(),
        components=count,
        rank=rank,
        condition_number=condition if np.isfinite(condition) else None,
    )
    return labelled(
        variables, attrs, variable=fit[0].axis, component=svd["component"].values, **labels
    )
