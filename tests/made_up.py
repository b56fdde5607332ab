"""Small seeded datasets, and plain least squares to judge models of them by."""

import numpy as np
import pandas as pd

from plsflow.methods import METHODS
from plsflow.methods.linear import LinearMethod

LINEAR = {name: own for name, own in METHODS.items() if isinstance(own, LinearMethod)}


def linear(samples=24, variables=5, responses=2, seed=0, noise=0.3):
    """Correlated columns of unequal size and level, and responses that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(samples, variables)) + 0.7 * rng.normal(size=(samples, 1))
    Y = X @ rng.normal(size=(variables, responses)) + noise * rng.normal(size=(samples, responses))
    return X * rng.uniform(0.5, 3, variables) + rng.uniform(-5, 5, variables), Y + 10


def spectra(axis, samples=24, seed=0):
    """Positive spectra of three peaks with scatter, and the height of the first peak."""
    rng = np.random.default_rng(seed)
    place = (axis - np.min(axis)) / np.ptp(axis)
    peaks = np.exp(-(((place - np.array([[0.2], [0.5], [0.8]])) / 0.12) ** 2))
    heights = rng.uniform(0.5, 1.5, (samples, 3))
    X = heights @ peaks * rng.uniform(0.8, 1.2, (samples, 1)) + rng.uniform(1, 2, (samples, 1))
    X += 0.01 * rng.normal(size=X.shape)
    ids = [f"s{row:03}" for row in range(samples)]
    return pd.DataFrame(X, ids, axis), pd.Series(heights[:, 0], ids, name="y")


def frame(X, Y, **columns):
    """A table with ids, responses y0.., predictors x0.. and any further columns."""
    table = {"sample": [f"s{row:03}" for row in range(len(X))]}
    table |= {f"y{i}": y for i, y in enumerate(Y.T)} | {f"x{i}": x for i, x in enumerate(X.T)}
    return pd.DataFrame(table | columns)


def dataset(table, folder, **options):
    """Write the table, and return its entry in a config."""
    table.to_csv(file := folder / "table.csv", index=False)
    responses = [name for name in table if str(name).startswith("y")]
    return {"file": file, "responses": responses, "id": "sample"} | options


def least_squares(X, Y):
    """Coefficients and intercept, of minimum norm where they are not unique."""
    coefficients = np.linalg.lstsq(X - X.mean(axis=0), Y - Y.mean(axis=0), rcond=1e-10)[0]
    return coefficients, Y.mean(axis=0) - X.mean(axis=0) @ coefficients


def fitted(model, X):
    """The stored equation's predictions, as (component, sample, response)."""
    return np.asarray(X) @ model.coefficients.values + model.intercept.values[:, None]
