"""The labelled SVD, and what follows from it."""

from typing import Any

import numpy as np
import xarray as xr

from plsflow.errors import InputError, counted
from plsflow.labelling import labelled
from plsflow.metadata import attributes
from plsflow.models.inputs import Given
from plsflow.models.responses import Responses
from plsflow.preprocessing.chain import Chain, Table
from plsflow.preprocessing.recipes import Written, one_chain
from plsflow.solvers.arrays import RANK_TOLERANCE, Array, fixed_signs, reciprocal
from plsflow.solvers.centring import Training, centre, rounding
from plsflow.solvers.svd import leading_svd, null_basis, numerical_rank, sparse_basis, thin_svd

_GAP_MEND = 'Fill it in, or add "impute" to the recipe.'
_LARGEST_BASIS = 20_000


def decompose(X: Any, recipe: Written = (), center: bool = True) -> xr.Dataset:
    """The SVD of X after the recipe. Centred, it is principal component analysis."""
    chain = one_chain(recipe)
    table = Given.of(X, "X").table()
    return principal_components(chain.head.apply(table), chain.tail, center=center)


def principal_components(
    table: Table,
    chain: Chain,
    weights: Array | None = None,
    center: bool = True,
    loadings: int | None = None,
) -> xr.Dataset:
    """Selection steps are passed over, since there is no y to select by.

    `loadings` keeps only so many, over `leading`: all of them are as large as wide data.
    """
    weights = np.ones(len(table.values)) if weights is None else weights
    table, Z, noise = _centred_and_scaled(table, chain, weights, center)
    rooted = Z if (weights == 1).all() else Z * np.sqrt(weights)[:, None]
    if loadings and rooted is Z:
        values, Vt, scores = leading_svd(Z, loadings)
    else:
        values, Vt, scores = *thin_svd(rooted, left=False)[1:], None
    rank = numerical_rank(values, Vt, len(Z), noise)
    signs = fixed_signs(Vt)
    Vt *= signs[:, None]
    if scores is None:
        scores = Z @ Vt.T
    else:
        scores[:, : len(signs)] *= signs
    explained = values**2 / (values @ values or 1)
    # Centring itself takes one dimension from the rows, which is no fault of the data.
    full = min(len(Z) - center, Z.shape[1])
    condition = values[0] / values[rank - 1] if rank >= max(full, 1) else np.inf
    variables = {
        "singular_values": (("component",), values),
        "scores": (("sample", "component"), scores),
        "loadings": (("variable", "leading" if loadings else "component"), Vt[:loadings].T),
        "explained": (("component",), explained),
        "cumulative": (("component",), np.cumsum(explained)),
        "rank": ((), rank),
        "condition_number": ((), condition),
    }
    return labelled(
        variables,
        attributes(recipe=chain.spec(), center=bool(center)),
        component=np.arange(1, len(values) + 1),
        sample=table.samples,
        variable=table.axis,
    )


def _centred_and_scaled(
    table: Table, chain: Chain, weights: Array, center: bool = True
) -> tuple[Table, Array, Array]:
    """The table after the learned steps, Z, and the rounding of Z's columns."""
    table = chain.learn(table, weights)[0]
    table.refuse_gaps(_GAP_MEND)
    columns, rescale = centre(table.values, weights), chain.rescale(table.axis)
    Z = columns.values if center else table.values
    noise = rounding(columns.mean, columns.count)
    if rescale:
        multipliers = rescale(columns.sd)
        Z, noise = np.multiply(Z, multipliers, out=columns.values), noise * multipliers
    return table, Z, noise


def leading_components(table: Table, chain: Chain, count: int) -> xr.Dataset | None:
    """The first singular values and scores, from the smaller Gram matrix, which is much quicker.

    `rank` counts only those. None if the last would lose its digits that way.
    """
    from scipy.linalg import eigh

    Z = _centred_and_scaled(table, chain, np.ones(len(table.values)))[1]
    size, wide = min(Z.shape), len(Z) < Z.shape[1]
    if size <= count + 1:
        return None
    squares, vectors = eigh(Z @ Z.T if wide else Z.T @ Z, subset_by_index=(size - count, size - 1))
    if not squares[0] > 1e-12 * squares[-1]:
        return None
    values, vectors = np.sqrt(squares[::-1]), vectors[:, ::-1]
    scores = vectors * values if wide else Z @ vectors
    variables = {
        "singular_values": (("component",), values),
        "scores": (("sample", "component"), scores * fixed_signs(scores.T)),
        "rank": ((), count),
    }
    return labelled(
        variables, attributes(), component=np.arange(1, count + 1), sample=table.samples
    )


def _truncated_svd(A: Any) -> tuple[Table, Array, Array, Array]:
    table = Given.of(A, "A").table("A")
    table.refuse_gaps("Fill it in.")
    U, values, Vt = thin_svd(table.values)
    rank = numerical_rank(values, Vt, len(U))
    return table, U[:, :rank], values[:rank], Vt[:rank]


def _null_basis(row_basis: Array) -> Array:
    if row_basis.shape[1] > _LARGEST_BASIS:
        raise InputError(
            f"A null space of {row_basis.shape[1]:,} dimensions is past the limit of"
            f" {_LARGEST_BASIS:,}. Use `decompose` for the rank and the row space."
        )
    basis = null_basis(row_basis)
    return basis * fixed_signs(basis.T)


def pseudoinverse(A: Any) -> xr.DataArray:
    """The Moore-Penrose inverse of A, uncentred, as (variable, sample)."""
    table, U, values, Vt = _truncated_svd(A)
    coordinates = [("variable", table.axis.labels), ("sample", table.samples)]
    return xr.DataArray(Vt.T / values @ U.T, coordinates, name="pseudoinverse")


def null_space(A: Any) -> xr.DataArray:
    """Orthonormal columns K (variable, component) with A K = 0: a network's steady-state fluxes."""
    table, _, _, Vt = _truncated_svd(A)
    K = _null_basis(Vt)
    coordinates = [("variable", table.axis.labels), ("component", np.arange(1, K.shape[1] + 1))]
    return xr.DataArray(K, coordinates, name="null_space")


def left_null_space(A: Any) -> xr.DataArray:
    """Orthonormal rows G (component, sample) with G A = 0: a network's conserved totals."""
    table, U, _, _ = _truncated_svd(A)
    G = _null_basis(U.T).T
    coordinates = [("component", np.arange(1, len(G) + 1)), ("sample", table.samples)]
    return xr.DataArray(G, coordinates, name="left_null_space")


def cross_covariance(X: Any, Y: Any, recipe: Written = (), scale_y: bool = False) -> xr.Dataset:
    """The SVD of centred X'Y: pairs of directions in X and Y, by falling covariance."""
    given, chain = Given.of(X, "X"), one_chain(recipe)
    responses, weights = Responses.of(Y, given), np.ones(len(given.values))
    weights *= ~np.isnan(responses.values).any(axis=1)
    if weights.sum() < 2:
        raise InputError("Fewer than two samples have every response. Give fewer responses.")
    table = chain.learn(given.table(), weights)[0]
    table.refuse_gaps(_GAP_MEND)
    Y = np.nan_to_num(responses.values)
    training = Training.of(table.values, Y, weights, chain.rescale(table.axis), scale_y)
    W, values, Ct = thin_svd((training.Z.T * weights) @ training.Y)
    signs = fixed_signs(W.T)
    W, C = W * signs, Ct.T * signs
    y_scores = np.where(weights[:, None] > 0, training.Y @ C, np.nan)
    variables = {
        "singular_values": (("component",), values),
        "covariance": (("component",), values / (weights.sum() - 1)),
        "explained": (("component",), values**2 / (values @ values or 1)),
        "x_weights": (("variable", "component"), W),
        "y_weights": (("response", "component"), C),
        "x_scores": (("sample", "component"), training.Z @ W),
        "y_scores": (("sample", "component"), y_scores),
    }
    lacking = int(len(weights) - weights.sum())
    note = f"{counted(lacking, 'sample lacks', 'samples lack')} a response, and cannot count."
    return labelled(
        variables,
        attributes([note] if lacking else []),
        component=np.arange(1, len(values) + 1),
        sample=table.samples,
        variable=table.axis,
        response=responses.names,
    )


def dependencies(table: Table, most: int = 10) -> list[str]:
    """Exact linear relations among the variables, written out, such as "x1 + x2 = 1".

    With no more samples than variables, such relations always exist and say nothing.
    """
    complete = ~np.isnan(table.values).any(axis=1)
    if complete.sum() <= len(table.axis):
        return []
    columns = centre(table.values[complete], np.ones(complete.sum()))
    varying = np.flatnonzero(columns.squares)
    equalise = reciprocal(np.sqrt(columns.squares[varying]))
    mean, names = columns.mean[varying], table.axis.labels[varying]
    if len(np.unique(table.values[complete][:5000], axis=0)) <= len(varying) or not len(varying):
        return []
    _, values, Vt = thin_svd(columns.values[:, varying] * equalise, left=False)
    noise = rounding(mean, columns.count) * equalise
    rank = numerical_rank(values, Vt, int(complete.sum()), noise, RANK_TOLERANCE)
    relations = sparse_basis(null_basis(Vt[:rank])).T * equalise
    simplest = sorted(relations, key=np.count_nonzero)[:most]
    return [_equation(relation, names, mean) for relation in simplest]


def _equation(relation: Array, names: Any, mean: Array) -> str:
    used = np.flatnonzero(relation)
    relation = relation / relation[used[0]]
    total = relation @ mean
    total = 0 if abs(total) < 1e-9 * (np.abs(relation) @ np.abs(mean)) else total
    terms = []
    for column in used[:12]:
        size = f"{abs(relation[column]):.6g} "
        name = f"[{names[column]:g}]" if names.dtype.kind == "f" else names[column]
        terms.append(f"{'-' if relation[column] < 0 else '+'} {'' if size == '1 ' else size}{name}")
    more = f" + {len(used) - 12} more terms" if len(used) > 12 else ""
    return f"{' '.join(terms)[2:]}{more} = {total:.6g}"
