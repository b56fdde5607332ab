"""Every release must read this file of format 1 alike. Never write it anew: add one for format 2.

Its four models were fitted to every fifth channel of Tecator's training set, with most kinds of
step. Of the new samples, m176 lacks a cell and m177 has a zigzag added. The notice in
examples/tecator applies.
"""

from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from plsflow.stages.predict import predict_file

FOLDER = Path(__file__).parent / "format_1"
EXPECTED = pd.read_csv(FOLDER / "expected.csv", index_col=["sample", "response"])


def test_a_file_of_format_1_gives_the_answers_it_gave_when_written():
    found = predict_file(FOLDER / "model.nc", FOLDER / "new.csv")
    found = found.drop_dims("class").to_dataframe().loc[EXPECTED.index]
    for name in ("predicted", "lower", "upper", "t2", "q", "in_domain"):
        assert_allclose(found[name], EXPECTED[name], rtol=1e-8, err_msg=name)
    assert list(found["predicted_class"]) == list(EXPECTED["predicted_class"].fillna(""))


def test_the_documented_formulas_give_those_answers_without_plsflow():
    x = pd.read_csv(FOLDER / "new.csv", index_col=0).loc["m177"].values
    with netCDF4.Dataset(FOLDER / "model.nc") as file:
        own = {name: np.asarray(v[...]).squeeze() for name, v in file["model_2"].variables.items()}
    predicted = x @ own["coefficients"] + own["intercept"]
    z = (x - own["x_mean"]) * own["x_multipliers"]
    t = own["projection"] @ z
    t2, q = np.sum((t / own["score_sd"]) ** 2), np.sum((z - t @ own["reconstruction"]) ** 2)
    half = own["margin"] * np.sqrt(1 + 1 / own["samples"] + t2 / (own["samples"] - 1))
    expected = EXPECTED.loc["m177", "protein"]
    assert [predicted, predicted + half, t2, q] == pytest.approx(
        list(expected[["predicted", "upper", "t2", "q"]]), rel=1e-8
    )
    assert (t2 / own["t2_scale"] + q / own["q_scale"] <= own["domain_limit"]) == expected.in_domain
