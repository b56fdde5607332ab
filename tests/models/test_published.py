"""Other tools' answers and certified values."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import TECATOR
from made_up import fitted
from numpy.testing import assert_allclose

import plsflow

# From R's pls 2.8-1 on all 215 rows: mvr(Y ~ X, ncomp = 25, scale = scale_x, validation = "CV"),
# by "kernelpls", "simpls" or "svdpc". Row i, from 0, is in fold i mod 10, or alone for "loo".
TECATOR_BY_R = Path(__file__).with_name("tecator_by_r.csv")


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("method", ["pls", "pcr", "simpls"])
@pytest.mark.parametrize("name", ["tecator", "gasoline", "oliveoil"])
def test_errors_fitted_values_and_shares_equal_those_of_r(request, name, method, scale):
    answers, file = TECATOR_BY_R, TECATOR
    if name != "tecator":
        reference = request.getfixturevalue("reference")
        answers, file = (reference / folder / f"{name}.csv" for folder in ("expected", "tables"))
    expected = pd.read_csv(answers)
    expected = expected[(expected.method == method) & (expected.scale_x == scale)]
    responses = list(expected.response.unique())
    table = pd.read_csv(file, index_col=0)
    X, Y = table.drop(columns=[*responses, "set"], errors="ignore").values, table[responses].values
    options = {"method": method, "components": expected.components.max()}
    options["recipe"] = ["autoscale"] if scale else []
    model = plsflow.fit(X, Y, **options)
    estimates = fitted(model, X)

    for scheme, folds in {"interleaved10": np.arange(len(X)) % 10, "loo": "loo"}.items():
        found = {
            "rmsec": np.sqrt(np.mean((estimates - Y) ** 2, axis=1)),
            "rmsecv": plsflow.cross_validate(X, Y, folds=folds, **options).rmse.values,
            "first_row_fitted": estimates[:, 0],
            "x_explained": np.outer(model.x_explained.cumsum(), np.ones(len(responses))),
        }
        for figure, values in found.items():
            wanted = expected[expected.cv == scheme].pivot(
                index="components", columns="response", values=figure
            )[responses]
            assert_allclose(values[:15], wanted[:15], rtol=1e-6, err_msg=figure)
            # R's SIMPLS drifts past 15 components. At 25, its leave-one-out error on unscaled
            # Tecator is itself more than 1e-4 from a refit in extended precision.
            drifts = method == "simpls"
            late = slice(15, 24 if drifts and scheme == "loo" and not scale else None)
            assert_allclose(values[late], wanted[late], 1e-4 if drifts else 1e-6, err_msg=figure)


def test_tecator_fat_by_ten_principal_components_has_the_published_error(tecator):
    test, fat = tecator.test.values, tecator.Y.sel(response="fat")
    model = plsflow.fit(tecator.X[~test], fat[~test], method="pcr", components=10)
    residuals = plsflow.predict(model, tecator.X[test]).predicted.sel(response="fat") - fat[test]
    assert np.sqrt(np.mean(residuals.values**2)) == pytest.approx(2.7785, abs=5e-5)


def _nist(folder, name):
    lines = (folder / "nist" / f"{name}.dat").read_text().splitlines()
    certified = np.array([row.split()[1:] for row in lines if re.match(r"\s*B\d+\s", row)], float)
    data = np.loadtxt(lines[60:])
    X = data[:, 1:] if data.shape[1] > 2 else data[:, 1:] ** np.arange(1, len(certified))
    return plsflow.fit(X, data[:, 0], method="mlr"), certified


NIST_DIGITS = {"Filip": 6, "Wampler4": 6, "Wampler5": 5} | dict.fromkeys(
    ["Norris", "Pontius", "Longley", "Wampler1", "Wampler2", "Wampler3"], 8
)


@pytest.mark.parametrize(("name", "digits"), NIST_DIGITS.items())
def test_mlr_has_the_promised_digits_on_nist_data(reference, name, digits):
    model, certified = _nist(reference, name)
    assert model["rank"] == len(certified) - 1
    estimates = np.append(model.intercept, model.coefficients)
    assert_allclose(estimates, certified[:, 0], rtol=10.0**-digits)


@pytest.mark.parametrize("name", ["Norris", "Pontius", "Longley", "Filip", "Wampler3"])
def test_standard_errors_equal_those_certified_by_nist(reference, name):
    model, certified = _nist(reference, name)
    errors = np.append(model.intercept_standard_error, model.standard_error)
    assert_allclose(errors, certified[:, 1], rtol=10.0 ** -NIST_DIGITS[name])


@pytest.mark.parametrize("method", ["pls", "nipals"])
def test_the_wine_example_of_abdi_and_williams_is_reproduced(reference, method):
    printed = json.loads((reference / "expected" / "abdi_wine36.json").read_text())
    table = pd.read_csv(reference / "tables" / "abdi_wine36.csv")
    X, Y = table[printed["x"]], table[printed["y"]]
    model = plsflow.fit(X, Y, method, components=2, recipe=["autoscale"], scale_y=True)
    signs = np.sign(np.sum(model.x_weights.values * printed["W"], axis=0))
    scores = model.x_scores.values / np.linalg.norm(model.x_scores, axis=0)
    standardised = model.coefficients.values[-1] * np.outer(X.std(), 1 / Y.std())
    assert_allclose(model.x_weights * signs, printed["W"], atol=1e-4)
    assert_allclose(scores * signs, printed["T"], atol=1e-4)
    # One coefficient is misprinted with its last digit doubled.
    coefficients = np.array(printed["B_PLS"])
    coefficients[2, 5] = np.trunc(1e4 * coefficients[2, 5]) / 1e4
    assert_allclose(standardised, coefficients, atol=1e-4)
    assert_allclose(fitted(model, X)[-1], printed["Yhat"], atol=1e-4)
