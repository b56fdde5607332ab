"""What users pass, and what they are told when it cannot be used."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import least_squares, linear
from numpy.testing import assert_allclose

import plsflow

X, Y = (np.rint(10 * part) for part in linear())
y, IDS, NAMES = Y[:, 0], [f"s{row}" for row in range(len(X))], list("abcde")
TABLE, SERIES = pd.DataFrame(X, IDS, NAMES), pd.Series(y, IDS, name="fat")
ARRAY = xr.DataArray(X, {"sample": IDS, "variable": NAMES})

FORMS = {
    "lists": (X.tolist(), y.tolist()),
    "integers": (X.astype(np.int16), y.astype(int)),
    "single precision": (X.astype(np.float32), y.astype(np.float32)),
    "column order in memory": (np.asfortranarray(X), y),
    "y as a column": (X, y[:, None]),
    "pandas": (TABLE, SERIES),
    "nullable columns": (TABLE.convert_dtypes(), SERIES.convert_dtypes()),
    "numbers as text": (TABLE.astype(str), SERIES.astype(str)),
    "y in another order": (TABLE, SERIES.sample(frac=1, random_state=0)),
    "y with more samples": (TABLE, pd.concat([pd.Series({"other": 1.0}), SERIES])),
    "transposed xarray": (ARRAY.T, xr.DataArray([y], {"response": ["fat"], "sample": IDS})),
    "xarray with pandas": (ARRAY, SERIES[::-1]),
    "other dimension names": (ARRAY.rename(sample="run", variable="nm"), y),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_numbers_gives_the_same_model(form):
    model = plsflow.fit(*FORMS[form], components=5)
    assert_allclose(model.coefficients[-1, :, 0], least_squares(X, y)[0])


@pytest.mark.parametrize("response", [SERIES, xr.DataArray(y, {"sample": IDS}, name="fat")])
def test_labels_are_carried_to_the_result(response):
    model = plsflow.fit(TABLE, response)
    labels = [model[dim].values.tolist() for dim in ("sample", "variable", "response")]
    assert labels == [IDS, NAMES, ["fat"]]


@pytest.mark.parametrize("column", [X[:, 0], TABLE["a"], TABLE[["a"]], ARRAY.sel(variable="a")])
def test_a_single_predictor_gives_the_straight_line(column):
    predicted = plsflow.predict(plsflow.fit(column, y), column).predicted[:, 0]
    assert_allclose(predicted, np.polyval(np.polyfit(X[:, 0], y, 1), X[:, 0]))


def test_weights_are_joined_by_label():
    weights = pd.Series(np.arange(len(X)) >= 4, IDS)[::-1]
    model = plsflow.fit(TABLE, SERIES, "mlr", weights=weights)
    assert_allclose(model.coefficients[0, :, 0], least_squares(X[4:], y[4:])[0])


def test_masked_cells_count_as_missing():
    masked = np.ma.masked_equal(np.concatenate([[-999], y[1:]]), -999)
    model = plsflow.fit(X, masked, "mlr")
    assert_allclose(model.coefficients[0, :, 0], least_squares(X[1:], y[1:])[0])


def with_cell(value):
    table = TABLE.astype(object)
    table.loc["s3", "c"] = value
    return table


FAULTS = [
    ({"X": with_cell("n.d.")}, r'sample "s3", column "c": "n.d." is not a number. Correct'),
    ({"X": with_cell(np.inf)}, r'sample "s3", column "c" is infinite. Correct'),
    ({"X": with_cell(None)}, r'"s3" has no value for variable "c". Add "impute"'),
    ({"X": TABLE.rename(columns={"b": "a"})}, r'X repeats the columns "a". Rename'),
    ({"X": X[:0]}, r"X has shape \(0, 5\). Give"),
    ({"X": X[..., None]}, r"X has shape \(24, 5, 1\). Give"),
    ({"X": [[1, 2], [3]]}, r"rows of X differ in length. Fill"),
    ({"X": ARRAY.to_dataset(name="X")}, r"X is of type Dataset. Give"),
    ({"Y": "fat"}, r"Y is of type str. Give"),
    ({"Y": y[1:]}, r"X has 24 samples and Y has 23. Give"),
    ({"Y": SERIES.drop("s7")}, r'Y lacks the samples "s7". Label'),
    ({"Y": SERIES.rename({"s1": "s0"})}, r'Y repeats the samples "s0".* Put'),
    ({"Y": pd.DataFrame(Y, IDS, ["fat", "fat"])}, r'Y repeats the columns "fat". Rename'),
    ({"Y": SERIES * np.nan}, r'no values for "fat". Leave'),
    (
        {"Y": np.where(np.eye(2)[np.arange(24) % 2], Y, np.nan)},
        r"have the responses|every response",
    ),
    ({"method": "plsr"}, r'no method "plsr". Did you mean "pls"'),
    ({"components": 0}, r"components is 0. Give a whole number"),
    ({"components": 2.5}, r"components is 2.5. Give a whole number"),
    ({"weights": -np.ones(24)}, r"weights must be finite, at least 0"),
    ({"weights": np.ones(5)}, r"X has 24 samples and weights has 5"),
    ({"recipe": ["autoscal"]}, r'no step "autoscal". Did you mean "autoscale"'),
    ({"recipe": [{"detrend": {"order": [1, 2]}}]}, r"span 2 variants.* Give each option one"),
]


@pytest.mark.parametrize("function", ["fit", "cross_validate"])
@pytest.mark.parametrize(("change", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_refused_with_its_place_and_mend(function, change, message):
    with pytest.raises(plsflow.InputError, match=message):
        getattr(plsflow, function)(**{"X": TABLE, "Y": SERIES} | change)
