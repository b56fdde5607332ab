"""Predict the rows that `exclude` left out, with models that are already final."""

from contextlib import suppress

import numpy as np

from plsflow.analysis.samples import Samples
from plsflow.errors import InputError
from plsflow.prediction.model import Model
from plsflow.prediction.predicting import predict_table
from plsflow.preprocessing.chain import Table
from plsflow.results.excluded import Excluded
from plsflow.solvers.arrays import Array

_COLUMNS = ("predicted", "lower", "upper", "t2", "q", "in_domain")


def excluded_from(samples: Samples, model: Model, average: Model) -> Excluded | None:
    name = model.response
    rows = [own for own in samples.facts.get("exclusions", []) if name in own["reasons"]]
    if not rows:
        return None
    names, stays = (np.array([own[key] for own in rows]) for key in ("sample", "stays"))
    X = np.full((len(rows), len(model.input_axis)), np.nan)
    # Rows as measured mean nothing to a within-subject model.
    if "excluded_X" in samples.data and "within" not in samples.facts:
        X[~stays] = samples.data["excluded_X"].values
    table = Table(X, names, model.input_axis, gaps=bool(np.isnan(X).any()))
    return Excluded(
        samples=names,
        reasons=np.array([own["reasons"][name] for own in rows]),
        reference=np.array([own["references"][name] for own in rows]),
        stays=stays,
        **_predicted(model, table),
        average=_predicted(average, table)["predicted"],
    )


def _predicted(model: Model, table: Table) -> dict[str, Array]:
    with suppress(InputError):  # It can take none of the rows.
        found = predict_table([model], table)
        known = ~np.isnan(found["predicted"].values[:, 0])
        return {name: np.where(known, found[name].values[:, 0], np.nan) for name in _COLUMNS}
    return dict.fromkeys(_COLUMNS, np.full(len(table.values), np.nan))
