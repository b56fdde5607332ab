"""The SVD of each variant of a recipe.

Its rank bounds the components worth trying, and its scores stand in for X in the later stages
wherever no step is learned per fold. Of a large table's later variants, only the leading components
that the permutation test uses are found.
"""

from collections.abc import Iterator

import xarray as xr

from plsflow.analysis.training import unsupervised_set
from plsflow.analysis.variants import LARGE_CELLS, LEADING_COMPONENTS, Variant, imputing, probed
from plsflow.metadata import annotate
from plsflow.models.decomposition import leading_components, principal_components
from plsflow.solvers.arrays import Array

_SHOWN_COMPONENTS = 10


def decompose_variants(preprocessed: xr.DataTree) -> Iterator[tuple[str, xr.Dataset]]:
    weights = preprocessed.dataset["weight"].values
    yield (
        "/",
        xr.Dataset(coords={"sample": preprocessed["sample"].variable}, attrs=preprocessed.attrs),
    )
    variants = Variant.all_in(preprocessed)
    tested = probed(variants)
    for number, variant in enumerate(variants):
        brief = number > 0 and variant.rows.X.size > LARGE_CELLS
        if brief and number not in tested:
            svd = annotate(xr.Dataset(), stands_in=False, whole_rank=False)
        else:
            svd = _decomposed(variant, weights, brief)
        yield f"variant_{number}", annotate(svd, recipe=variant.chain.spec())


def _decomposed(variant: Variant, weights: Array, brief: bool) -> xr.Dataset:
    tail = (imputing(variant.chain) if variant.rows.gaps else variant.chain).tail
    training = unsupervised_set(variant.rows, tail, weights)
    data = training.data
    svd, unweighted = None, not training.condensed and bool((weights == 1).all())
    if brief and unweighted:
        svd = leading_components(data.table, tail, LEADING_COMPONENTS)
    whole = svd is None
    if svd is None:
        svd = principal_components(data.table, tail, data.weights, loadings=_SHOWN_COMPONENTS)
    if brief:
        svd = svd.isel(component=slice(LEADING_COMPONENTS))
    svd = svd.drop_vars(["sample", "scores"] if training.condensed else ["sample"])
    return annotate(svd, stands_in=unweighted and not (brief or tail.steps), whole_rank=whole)
