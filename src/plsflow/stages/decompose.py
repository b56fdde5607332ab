"""The SVD of each variant of a recipe.

Its rank bounds the components worth trying, and its scores stand in for X in the later stages
wherever no step is learned per fold. Of a large table's later variants, only the leading components
are found. They serve the permutation test.
"""

from collections.abc import Iterator

import xarray as xr

from plsflow.analysis.training import unsupervised_set
from plsflow.analysis.variants import LEADING_COMPONENTS, Variant, imputing
from plsflow.metadata import annotate
from plsflow.models.decomposition import leading_components, principal_components

_SHOWN_COMPONENTS = 10
_LARGE_CELLS = 200_000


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
        svd, unweighted = None, not training.condensed and bool((weights == 1).all())
        brief = number > 0 and variant.rows.X.size > _LARGE_CELLS
        if brief and unweighted:
            svd = leading_components(data.table, tail, LEADING_COMPONENTS)
        whole = svd is None
        if svd is None:
            svd = principal_components(data.table, tail, data.weights, loadings=_SHOWN_COMPONENTS)
        if brief:
            svd = svd.isel(component=slice(LEADING_COMPONENTS))
        svd = svd.drop_vars(["sample", "scores"] if training.condensed else ["sample"])
        stands_in = unweighted and not (brief or tail.steps)
        known = {"recipe": variant.chain.spec(), "stands_in": stands_in, "whole_rank": whole}
        yield f"variant_{number}", annotate(svd, **known)
