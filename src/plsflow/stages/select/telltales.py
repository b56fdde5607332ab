"""The sentences on single columns that tell a response: bookkeeping, or a predictor."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from plsflow.analysis.grouping import label_columns
from plsflow.analysis.samples import Samples, observed
from plsflow.analysis.splits import Splits
from plsflow.errors import listing
from plsflow.methods import method_named
from plsflow.methods.interface import Params
from plsflow.models.data import Data
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.recipes import one_chain
from plsflow.solvers.arrays import Array, Index
from plsflow.validation.giveaways import GIVES_AWAY, confounding, giveaways
from plsflow.validation.held_out import Search, by_row
from plsflow.validation.merit import regression_merit
from plsflow.validation.partitions import Partition

_MANY_LABELS = 10
_MOST_ROWS = 5000
_MOST_GIVEAWAYS = 2
_MOST_COMPONENTS = 15


def confounded(samples: Samples, splits: Splits, place: int) -> Iterator[str]:
    names, is_class = samples.facts.get("bookkeeping", []), bool(samples.set_of(place).classes)
    columns, rows = label_columns(samples.data) if names else {}, samples.train
    for name in names:
        if splits.drifting[place] and f'"{name}"' in samples.facts.get("time", ""):
            continue
        labels = columns[name][rows]
        units = pd.Series(samples.units).groupby(labels).nunique()
        if _MANY_LABELS <= len(units) <= len(rows) / 2 and units.max() == 1:
            continue  # It marks replicates, and the validation has allowed for them.
        if share := confounding(labels, samples.Y[:, place], is_class):
            yield (
                f'"{name}" is confounded with "{samples.names[place]}": it alone explains'
                f" {share:.0%} of it. It is not a predictor, but whatever else changed with it"
                " cannot be told from a real relation."
            )


def given_away(samples: Samples, splits: Splits, place: int) -> Iterator[str]:
    """One band of a spectrum may well give the response. One column of a table is suspect."""
    if samples.facts["spectral"] or not splits.validated:
        return
    y, is_class = samples.Y[:, place], bool(samples.set_of(place).classes)
    seen = observed(samples.data, samples.train[~np.isnan(y) & (splits.units >= 0)])
    rows = np.searchsorted(samples.train, np.sort(seen.index[:_MOST_ROWS]))
    table = samples.training_rows.subset(rows).whole()
    found = _giveaways(samples, table, y[rows], is_class)
    columns = sorted(column for own in found.values() for column in own)
    if not 0 < len(found) <= _MOST_GIVEAWAYS or len(columns) == len(table.axis):
        return
    gives, them = ("alone gives", "it") if len(found) == 1 else ("each give", "them")
    yield (
        f'{listing(found)} {gives} "{samples.names[place]}". Without {them}, PLS has a'
        f" cross-validated {_error_without(samples, splits, place, rows, table, columns)}. If new"
        f" samples will not have {them} before the response is known, list {them} under `ignore`."
    )


def _giveaways(samples: Samples, table: Table, y: Array, is_class: bool) -> dict[str, list[int]]:
    """The variables of each such column of the file. A column of text has several."""
    data, X = samples.data, table.values
    factors = data["factor"].values if "factor" in data.coords else np.full(X.shape[1], "")
    found = {samples.variable_name(k): [k] for k in giveaways(X, y, is_class) if not factors[k]}
    for name in sorted(set(factors) - {""}):
        own = np.flatnonzero(factors == name)
        levels = (X[:, own] @ np.arange(1, len(own) + 1)).astype(str)
        if (confounding(levels, y, is_class) or 0) >= GIVES_AWAY:
            found[str(name)] = own.tolist()
    return found


def _error_without(
    samples: Samples, splits: Splits, place: int, rows: Index, table: Table, columns: list[int]
) -> str:
    own, y = samples.set_of(place), samples.Y[rows, place]
    responses = own.responses(samples.Y[rows]).columns(own.columns(place))
    kept = np.delete(np.arange(len(table.axis)), columns)
    others = Table(table.values[:, kept], table.samples, table.axis.take(kept), table.gaps)
    weights = samples.weights[rows]
    chain = one_chain(["impute"] * table.gaps + ["autoscale"])
    grid = [Params(count, count) for count in range(1, min(len(kept), _MOST_COMPONENTS) + 1)]
    values, codes = by_row(
        Search(chain, {method_named("pls"): grid}),
        Data(others, responses, weights, samples.units[rows]),
        Partition(splits.outer_fold[rows], splits.forward),
    )
    if codes is not None:
        judged = weights * ~np.isnan(codes[0])
        return f"accuracy of {np.max((codes == y) @ judged) / judged.sum():.0%}"
    merits = filter(None, (regression_merit(y, own[0], weights) for own in values))
    best = min(merits, key=lambda merit: merit.rmse)
    return f"error of {best.rmse:.3g} (Q² = {best.r2 or 0:.2f})"
