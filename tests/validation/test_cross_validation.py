import numpy as np
import pandas as pd
import pytest
import xarray as xr
from made_up import LINEAR, fitted, least_squares, linear
from numpy.testing import assert_allclose

import plsflow

FOLDS = np.arange(24) % 4


def fold_counts(cv, by):
    """How many folds each label of `by` is spread over."""
    return pd.Series(cv.fold.values).groupby(np.asarray(by)).nunique()


def test_leave_one_out_pools_the_squares_of_the_closed_form_residuals():
    X, Y = linear()
    design = np.column_stack([np.ones(len(X)), X])
    hat = design @ np.linalg.pinv(design)
    residuals = (Y - hat @ Y) / (1 - np.diag(hat))[:, None]
    cv = plsflow.cross_validate(X, Y, "mlr", folds="loo")
    assert cv.predicted.dims == ("component", "sample", "response")
    assert_allclose(cv.predicted[0], Y - residuals)
    assert_allclose(cv.rmse[0], np.sqrt(np.mean(residuals**2, axis=0)))
    assert_allclose(cv.q2[0], 1 - np.mean(residuals**2, axis=0) / Y.var(axis=0))


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("pls", [11.44138, 3.127744, 2.732543, 2.548884]),
        ("pcr", [11.46418, 3.427056, 2.93126, 2.54737]),
    ],
)
def test_tecator_fat_has_the_errors_that_r_reports(tecator, method, expected):
    fat, folds = tecator.Y.sel(response="fat"), np.arange(215) % 10
    rmse = plsflow.cross_validate(tecator.X, fat, method, folds=folds).rmse
    assert_allclose(rmse.sel(component=[1, 5, 10, 20], response="fat"), expected, rtol=1e-6)


@pytest.mark.parametrize("method", LINEAR)
def test_weights_and_missing_responses_act_in_each_fold_as_in_a_fit(method):
    X, Y = linear()
    Y[[0, 5], 0] = Y[[5, 6], 1] = np.nan
    weights = np.resize([1, 2, 0, 0.5, 1.5], len(X))
    options = {"method": method, "components": 2, "recipe": ["autoscale"], "scale_y": True}
    cv = plsflow.cross_validate(X, Y, folds=FOLDS, weights=weights, **options)
    for out in np.arange(4)[:, None] == FOLDS:
        model = plsflow.fit(X[~out], Y[~out], weights=weights[~out], **options)
        assert_allclose(cv.predicted[:, out], fitted(model, X[out]), atol=1e-7)
    squares = np.ma.masked_invalid((cv.predicted.values[-1] - Y) ** 2)
    assert_allclose(cv.rmse[-1] ** 2, np.ma.average(squares, axis=0, weights=weights))


def test_nipals_is_validated_on_rows_with_missing_cells():
    X, Y = linear()
    X[[0, 1, 6], [2, 0, 4]] = np.nan
    cv = plsflow.cross_validate(X, Y, "nipals", 2, folds=FOLDS)
    model = plsflow.fit(X[FOLDS != 0], Y[FOLDS != 0], "nipals", 2)
    assert_allclose(cv.predicted[-1, FOLDS == 0], plsflow.predict(model, X[FOLDS == 0]).predicted)


@pytest.mark.parametrize("recipe", [[], ["autoscale"]])
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls", "simpls"])
def test_a_column_that_is_constant_in_one_fold_is_ignored_there(method, recipe):
    X, Y = linear()
    widened = np.column_stack([X, np.where(np.arange(24) == 0, 1e4, 0.1)])
    cv = plsflow.cross_validate(widened, Y, method, 8, folds="loo", recipe=recipe)
    coefficients, intercept = least_squares(X[1:], Y[1:])
    assert_allclose(cv.predicted[-1, 0], X[0] @ coefficients + intercept)
    assert 'constant in a training set get no coefficient there: "5"' in plsflow.notes(cv)[0]


def test_a_constant_response_has_no_error_and_a_q2_of_zero():
    cv = plsflow.cross_validate(linear()[0], np.full(24, 0.1), components=2)
    assert_allclose([cv.rmse, cv.q2], 0, atol=1e-15)
    assert "Constant responses" in plsflow.notes(cv)[0]


def test_the_default_is_ten_even_folds_that_the_seed_shuffles():
    X, Y = linear(25)
    first, again, other = (plsflow.cross_validate(X, Y, seed=seed).fold for seed in (0, 0, 1))
    assert sorted(np.bincount(first)) == [2] * 5 + [3] * 5
    assert first.equals(again)
    assert not first.equals(other)


def test_eight_samples_get_leave_one_out_with_a_note():
    cv = plsflow.cross_validate(*linear(8), components=2)
    assert sorted(cv.fold.values) == [*range(8)]
    assert plsflow.notes(cv) == ["The data have only 8 samples, so validation is leave-one-out."]


def test_labelled_samples_get_the_same_folds_in_any_row_order():
    X, Y = (pd.DataFrame(part, [f"s{row}" for row in range(24)]) for part in linear())
    shuffled = plsflow.cross_validate(X.sample(frac=1, random_state=0), Y)
    xr.testing.assert_allclose(shuffled.sel(sample=list(X.index)), plsflow.cross_validate(X, Y))


def test_groups_ids_and_identical_rows_each_share_a_fold():
    X, Y = linear(36)
    triples = np.arange(36) // 3
    with_ids = xr.DataArray(X, {"id": ("sample", triples)}, ("sample", "variable"))
    for cv in (
        plsflow.cross_validate(X, Y, groups=[f"batch {n}" for n in triples]),
        plsflow.cross_validate(pd.DataFrame(X, triples), Y),
        plsflow.cross_validate(with_ids, Y),
        plsflow.cross_validate(with_ids.rename(id="group").T, Y),
        plsflow.cross_validate(X[triples], Y),
    ):
        assert (fold_counts(cv, triples) == 1).all()
        assert len(np.unique(cv.fold)) == 10


def test_loo_and_given_labels_are_taken_literally():
    X, Y = (np.repeat(part, 2, axis=0) for part in linear(6))
    assert list(plsflow.cross_validate(X, Y, folds="loo").fold) == [*range(12)]
    assert list(plsflow.cross_validate(X, Y, folds=["a", "b"] * 6).fold) == [0, 1] * 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"folds": 10},
            r"10 folds were asked for, but the data have only 8 samples. Ask for at most 8",
        ),
        ({"folds": 5, "groups": np.arange(8) // 2}, r"only 4 sets of samples .* at most 4"),
        ({"folds": 0}, r"Use two or more"),
        ({"folds": 1}, r"Use two or more"),
        ({"folds": "kfold"}, r'Give a count, "loo", or one label per sample'),
        ({"folds": [0, 1]}, r"X has 8 samples and folds has 2"),
        ({"folds": [0, 1, None, 1, 0, 1, 0, 1]}, r"no label for row 2. Give"),
    ],
)
def test_impossible_folds_are_refused_with_the_mend(options, message):
    with pytest.raises(plsflow.InputError, match=message):
        plsflow.cross_validate(*linear(8), **options)
