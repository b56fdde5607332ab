"""The SVD of each variant of a recipe.

Its rank bounds the components worth trying, and its scores stand in for X in the later stages
wherever no step is learned per fold.
"""

from collections.abc import Iterator

import xarray as xr

from plsflow.analysis.training import unsupervised_set
from plsflow.analysis.variants import Variant, imputing
from plsflow.metadata import annotate
from plsflow.models.decomposition import principal_components

_SHOWN_COMPONENTS = 10


def decompose_variants(preprocessed: xr.DataTree) -> Iterator[tuple[str, xr.Dataset]]:
    weights = preprocessed.dataset["weight"].values
    yield (
        "/",
        xr.Dataset(coords={"sample": preprocessed["sample"].variable}, attrs=preprocessed.attrs),
    )
    for number, variant in enumerate(Variant.all_in(preprocessed)):
        tail = (imputing(variant.chain) if variant.rows.gaps else variant.chain).tail
        training = unsupervised_set(variant.rows, tail, weights)
        data = training.data
        svd = principal_components(data.table, tail, data.weights, loadings=_SHOWN_COMPONENTS)
        stands_in = not (tail.steps or training.condensed) and bool((weights == 1).all())
        svd = svd.drop_vars(["sample"] if stands_in else ["sample", "scores"])
        yield f"variant_{number}", annotate(svd, recipe=variant.chain.spec())
