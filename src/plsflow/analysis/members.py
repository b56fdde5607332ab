"""The models that only the average uses: kernels, and local PLS."""

import xarray as xr

from plsflow.analysis.candidates import VariantGrid
from plsflow.analysis.options import ModelOptions
from plsflow.analysis.samples import Samples
from plsflow.analysis.training import is_streamed
from plsflow.analysis.variants import Variant, imputing, spread_out
from plsflow.methods.interface import Method, Params, Size
from plsflow.methods.kernel import KERNEL, params_of
from plsflow.methods.local import LOCAL
from plsflow.solvers import kernel

# Past these sizes the further members cost more time than a run can spare.
_MOST_ROWS_FOR_ALL_KERNELS = 600
_MOST_ROWS_FOR_ALL_WIDTHS = 2000
_MOST_VALUES_FOR_LOCAL = 3000
_FEW_KERNELS = 3


def is_averaged(samples: Samples, options: ModelOptions) -> bool:
    """The blocks in which a very tall table is streamed give no prediction of single rows."""
    return options.average and not is_streamed(samples)


def member_grids(
    samples: Samples, preprocessed: xr.DataTree, searched: list[VariantGrid]
) -> list[VariantGrid]:
    """Beside the `searched` grids, whose candidates are members too."""
    count, kernels = len(samples.train), Variant.for_kernels(preprocessed)
    plain = [own for own in Variant.all_in(preprocessed) if not own.chain.selects]
    if not kernels:
        widths = kernel.GAMMAS if count <= _MOST_ROWS_FOR_ALL_WIDTHS else kernel.AVERAGED_GAMMAS
        kernels = [(variant, widths) for variant in spread_out(plain, _FEW_KERNELS)]
    else:
        affordable = len(kernels) * (_MOST_ROWS_FOR_ALL_KERNELS / count) ** 2
        kernels = kernels[: max(_FEW_KERNELS, round(affordable))]

    offered: list[tuple[Variant, Method, list[Params]]] = [
        (variant, KERNEL, params_of(kernel.grid(count, widths, bool(variant.chain.tail.steps))))
        for variant, widths in kernels
    ]
    if plain and not samples.facts["spectral"] and samples.Y.size <= _MOST_VALUES_FOR_LOCAL:
        size = Size(count, len(plain[0].rows.axis), responses=1, components=1)
        offered.append((plain[0], LOCAL, LOCAL.grid(size)))
    taken, grids = {(own.chain, method) for own in searched for method in own.grids}, []
    for variant, method, grid in offered:
        chain = imputing(variant.chain) if variant.rows.gaps else variant.chain
        if (chain, method) not in taken:
            grids.append(VariantGrid(chain, variant, {method: grid}, None))
    return grids
