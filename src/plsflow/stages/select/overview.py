"""The parts of the results that belong to the dataset rather than to one response."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from plsflow.analysis.losses import RecipeScores
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.splits import Splits
from plsflow.analysis.training import is_streamed, unsupervised_set
from plsflow.analysis.variants import imputing
from plsflow.diagnostics.samples import sample_diagnostics
from plsflow.errors import counted
from plsflow.labels import Labels, plain
from plsflow.metadata import facts, notes
from plsflow.methods.space import LatentSpace
from plsflow.models.decomposition import dependencies
from plsflow.models.pipeline import Projector
from plsflow.preprocessing.chain import Chain
from plsflow.preprocessing.recipes import one_chain
from plsflow.results import DataAsRead, Pca, SpareColumns, TriedRecipe
from plsflow.solvers.arrays import Array, Index, reciprocal
from plsflow.solvers.centring import Training, centre
from plsflow.stages.select import space

_HELD_CELLS = 1_000_000
_MOST_LEVELS = 1000
_WELL_CONDITIONED = 1e8
_PCA_SHARE = 0.95
_MOST_PCA_COMPONENTS = 20


def dataset_notes(
    samples: Samples, splits: Splits, recipes: Mapping[str, RecipeScores]
) -> list[str]:
    sentences = notes(samples.data) + splits.notes
    sentences += [note for own in recipes.values() for note in notes(own.svd.to_dataset())]
    if repeats := int(samples.data["repeats_training"].values.sum()):
        sentences.append(
            f"{counted(repeats, 'test sample repeats', 'test samples repeat')} a training sample's"
            " predictors, id or group. The test error is also given without such repeats."
        )
    rows = samples.training_rows
    # Centring takes one degree of freedom from each subject.
    means = len(np.unique(samples.units)) if "within" in samples.facts else 0
    if len(rows.index) - means > len(rows.axis) and not _shown_independent(samples, recipes):
        table = unsupervised_set(rows, Chain(), np.ones(len(rows.index))).data.table
        sentences += [
            f"The predictors are exactly dependent: {own}." for own in dependencies(table)
        ]
    return list(dict.fromkeys(sentences))


def _first_svd(recipes: Mapping[str, RecipeScores]) -> xr.Dataset:
    return next(iter(recipes.values())).svd.children["variant_0"].to_dataset(inherit=False)


def _shown_independent(samples: Samples, recipes: Mapping[str, RecipeScores]) -> bool:
    """Whether an SVD of the predictors, at most scaled, leaves no room for an exact relation."""
    svd = _first_svd(recipes)
    changed = one_chain(facts(svd)["recipe"]).changing or samples.training_rows.gaps
    whole = svd["rank"].values == len(samples.training_rows.axis)
    return bool(whole and svd["condition_number"].values < _WELL_CONDITIONED and not changed)


def on_the_average(samples: Samples, options: ModelOptions) -> list[str]:
    if not (options.average and samples.names and is_streamed(samples)):
        return []
    return ["A table this tall is read in blocks, so average.nc holds the single model alone."]


def tried(recipes: Mapping[str, RecipeScores]) -> list[TriedRecipe]:
    return [
        TriedRecipe(name, [one_chain(steps) for _, steps in facts(own.svd.dataset)["variants"]])
        for name, own in recipes.items()
    ]


def shared_ids(samples: Samples) -> Labels | None:
    ids = plain(samples.data["id"].values)
    return None if np.array_equal(ids, samples.all_rows.samples) else ids


def spare_columns(samples: Samples) -> SpareColumns | None:
    """As numbers where every cell is one. Free text, with very many levels, is left out."""
    names, columns, levels = [], [], []
    for name in samples.data["fact"].values if "sample_facts" in samples.data else ():
        cells = samples.data["sample_facts"].sel(fact=name).values
        codes, texts = pd.factorize(pd.Series(cells).where(cells != ""), sort=True)
        numbers = np.asarray(pd.to_numeric(pd.Series(texts), errors="coerce"), float)
        numeric = np.isfinite(numbers).all()
        if len(texts) and (numeric or len(texts) <= _MOST_LEVELS):
            names.append(str(name))
            columns.append(np.append(numbers if numeric else range(len(texts)), np.nan)[codes])
            levels.append([] if numeric else [str(text) for text in texts])
    return SpareColumns(names, np.column_stack(columns), levels) if names else None


def data_as_read(samples: Samples, unusual: Index) -> DataAsRead:
    """The `unusual` rows come worst first."""
    everyone, most = samples.all_rows, max(8, _HELD_CELLS // len(samples.all_rows.axis))
    held = (
        np.arange(len(everyone.index)) if len(everyone.index) <= most else np.sort(unusual[:most])
    )
    rows, known = samples.training_rows, samples.facts
    shown = space.shown_rows(rows)
    raw = rows.subset(shown).whole().values
    return DataAsRead(
        axis=rows.axis,
        raw=raw,
        shown_row=samples.train[shown],
        held=everyone.subset(held).whole().values,
        held_row=held,
        file=known["file"],
        layout=known["layout"],
        spectral=known["spectral"],
        variable_facts=known.get("variable_facts", {}),
    )


def principal_components(
    samples: Samples, recipes: Mapping[str, RecipeScores], options: ModelOptions
) -> Pca:
    """Of the first recipe's first variant."""
    svd = _first_svd(recipes)
    chain = one_chain(facts(svd)["recipe"]).without_selection()
    chain = imputing(chain) if samples.training_rows.gaps else chain
    rank, cumulative = int(svd["rank"].values), svd["cumulative"].values
    enough = max(2, int(np.searchsorted(cumulative, _PCA_SHARE)) + 1)
    count = max(
        1,
        min(
            options.count_for_all or min(enough, options.max_components or _MOST_PCA_COMPONENTS),
            rank,
        ),
    )

    rows = unsupervised_set(samples.training_rows, chain, samples.weights)
    data, rescale = rows.data, chain.rescale(chain.axis_after(samples.training_rows.axis))
    table, states = chain.tail.learn(data.table, data.weights)
    training = Training.of(table.values, data.responses.values, data.weights, rescale, False)
    known = svd["singular_values"].values, svd["loadings"].values.T
    projector = Projector(chain.tail, states, LatentSpace.principal(training, count, known))
    # With no response this is the run's result, so every component is kept for export.
    alone = not samples.names
    measures = space.measure_all(
        samples, projector, chain, count if alone else space.DRAWN_COMPONENTS
    )
    diagnostics = sample_diagnostics(projector, data, measures.rows(samples.train), samples.weights)
    condition = float(svd["condition_number"].values)
    return Pca(
        steps=chain,
        components=count,
        rank=rank,
        condition_number=condition if np.isfinite(condition) else None,
        singular_values=svd["singular_values"].values,
        explained=svd["explained"].values,
        cumulative=cumulative,
        space=space.view(samples, projector, chain, measures, diagnostics),
        cross_covariance=None if rows.condensed else _cross_covariance(samples, training.Z),
        scores=measures.scores if alone else None,
        loadings=projector.space.reconstruction.T if alone else None,
    )


def _cross_covariance(samples: Samples, Z: Array) -> Array | None:
    """The singular values of X'Y, as covariances with autoscaled responses."""
    if not samples.numeric_responses.size:
        return None
    y, weights = centre(samples.numeric_responses, samples.weights), samples.weights
    cross = (np.nan_to_num(y.values).T * weights) @ Z * reciprocal(y.sd)[:, None]
    return np.asarray(np.linalg.svd(cross, compute_uv=False) / max(weights.sum() - 1, 1))
