"""From predicted indicator columns to classes."""

import numpy as np

from plsflow.errors import InputError, listing
from plsflow.methods.interface import Method
from plsflow.solvers.arrays import Array, Index, reciprocal

# Indicators are of size 1, so squared distances this close differ by rounding alone.
TIE = 1e-13


def refuse_too_many(method: Method, indicators: int) -> None:
    if method.two_classes_only and indicators > 1:
        raise InputError(
            f"{method.name} separates two classes, and the response has {indicators}. Use the"
            ' method "pls", or compare two classes at a time.'
        )


def scarcity_notes(indicators: Array, weights: Array, labels: list[str]) -> list[str]:
    """A misspelt label is a class of its own, and would otherwise only show as a poor model."""
    sizes = (weights > 0) @ np.nan_to_num(memberships(indicators))
    causes = {0: "no training sample, and are never predicted", 1: "only one training sample"}
    return [
        f"These classes have {cause}: {listing(np.array(labels)[sizes == size])}. Check the labels."
        for size, cause in causes.items()
        if (sizes == size).any()
    ]


def memberships(indicators: Array) -> Array:
    """A column (last axis) for every class, where two classes had one."""
    if indicators.shape[-1] > 1:
        return indicators
    return np.concatenate([1 - indicators, indicators], axis=-1)


def centroids(fitted: Array, indicators: Array, weights: Array) -> Array:
    """Each class's mean fitted values (..., class, column), from (..., sample, column).

    They are NaN for a class with no training rows.
    """
    members = np.nan_to_num(memberships(indicators)).mT * weights
    sizes = members.sum(axis=-1, keepdims=True)
    centres: Array = np.where(sizes > 0, members @ fitted * reciprocal(sizes), np.nan)
    return centres


def shifted_priors(indicators: Array, weights: Array) -> Array:
    """Centroids by which a sample gets the class whose score most exceeds that class's share.

    They need no fitted values, which a kernel would flatter.
    """
    members = np.nan_to_num(memberships(indicators))
    shares = weights @ members / (weights @ members).sum()
    centres = np.where(shares[:, None] > 0, shares + np.eye(len(shares)) - 1 / len(shares), np.nan)
    of_indicators: Array = centres[:, -indicators.shape[1] :]
    return of_indicators


def nearest(predicted: Array, centres: Array) -> Index:
    """The class whose centroid is nearest, which gives a large class no advantage."""
    distances = np.vecdot(centres, centres)[..., None, :] - 2 * predicted @ centres.mT
    distances[np.isnan(distances)] = np.inf
    # A model without components has all centroids in one place. It names the first class.
    codes: Index = np.argmax(distances <= distances.min(axis=-1, keepdims=True) + TIE, axis=-1)
    return codes


def balanced_weights(indicators: Array, weights: Array, counted: Array | None = None) -> Array:
    """Row weights (..., sample) with the same total, in which every class counts equally.

    `counted` are the weights that give the classes' sizes, if not all rows do.
    """
    members = np.nan_to_num(memberships(indicators))
    sizes = np.vecmat(weights if counted is None else counted, members)
    share = sizes.sum(axis=-1, keepdims=True) / np.count_nonzero(sizes, axis=-1, keepdims=True)
    balanced: Array = np.matvec(members, share * reciprocal(sizes)) * weights
    return balanced
