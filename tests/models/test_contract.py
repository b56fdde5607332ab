"""What every linear method must do."""

import numpy as np
import pytest
from made_up import LINEAR, fitted, least_squares, linear
from numpy.testing import assert_allclose

import plsflow

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_method = pytest.mark.parametrize("method", LINEAR)
seeds = pytest.mark.parametrize("seed", range(3))
shapes = pytest.mark.parametrize("shape", [(30, 5), (12, 25)], ids=["tall", "wide"])
WITH_SCORES = [name for name, method in LINEAR.items() if method.has_components]
# Canonical PLS deflates Y by its own scores, so it never reaches least squares.
REGRESSIONS = [name for name in LINEAR if name != "pls_canonical"]


def first_model(model):
    """Of a method that gives each response its own scores, those of the first."""
    return model.isel(response=0) if "response" in model.x_scores.dims else model


@every_method
def test_the_equation_has_the_documented_dimensions_and_gives_the_predictions(method):
    X, Y = linear()
    model = plsflow.fit(X[:20], Y[:20], method, components=2, recipe=["pareto"], scale_y=True)
    assert model.coefficients.dims == ("component", "variable", "response")
    assert model.intercept.dims == ("component", "response")
    assert list(model.component) == ([1, 2] if LINEAR[method].has_components else [1])
    for count, expected in enumerate(fitted(model, X[20:]), start=1):
        assert_allclose(plsflow.predict(model, X[20:], count).predicted, expected)


@every_method
def test_each_count_equals_a_fit_that_stops_there(method):
    X, Y = linear(responses=3)
    few, many = (plsflow.fit(X, Y, method, components=count) for count in (2, 4))
    assert_allclose(many.coefficients[:2], few.coefficients, atol=1e-12)


@seeds
@shapes
@pytest.mark.parametrize("method", WITH_SCORES)
def test_scores_are_orthogonal_and_equal_x_times_the_rotations(method, shape, seed):
    X, Y = linear(*shape, responses=3, seed=seed)
    model = first_model(plsflow.fit(X, Y, method, components=3, recipe=["autoscale"]))
    Z, T = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), model.x_scores.values
    assert_allclose(np.corrcoef(T.T), np.eye(3), atol=1e-10)
    assert_allclose(Z @ model.x_rotations.values, T, atol=1e-10)
    assert_allclose(model.x_loadings, Z.T @ T / np.sum(T**2, axis=0), atol=1e-10)
    assert_allclose(np.linalg.norm(model.x_weights, axis=0), 1)


@pytest.mark.parametrize("method", WITH_SCORES)
def test_the_largest_weight_of_each_component_is_positive(method):
    X, Y = linear(responses=3)
    for sign in (1, -1):
        W = first_model(plsflow.fit(X, sign * Y, method, components=3)).x_weights.values
        assert (W.max(axis=0) > -W.min(axis=0)).all()


@seeds
@shapes
@pytest.mark.parametrize("method", REGRESSIONS)
def test_at_full_rank_the_model_is_least_squares(method, shape, seed):
    X, Y = linear(*shape, seed=seed)
    model = plsflow.fit(X, Y, method, components=min(shape))
    coefficients, intercept = least_squares(X, Y)
    assert_allclose(model.coefficients[-1], coefficients, atol=1e-9)
    assert_allclose(model.intercept[-1], intercept, atol=1e-8)


@seeds
@shapes
@every_method
def test_weights_of_zero_and_two_equal_dropping_and_repeating_rows(method, shape, seed):
    X, Y = linear(*shape, seed=seed)
    weights = np.resize([0, 2, 1, 1], len(X))
    rows = np.repeat(np.arange(len(X)), weights)
    options = {"method": method, "components": 3, "recipe": ["autoscale"], "scale_y": True}
    weighted = plsflow.fit(X, Y, weights=weights, **options)
    repeated = plsflow.fit(X[rows], Y[rows], **options)
    for name in {"coefficients", "intercept", "x_loadings", "x_explained", "p_value"} & {*repeated}:
        assert_allclose(weighted[name], repeated[name], atol=1e-9, err_msg=name)


@seeds
@shapes
@every_method
def test_the_order_of_rows_and_columns_does_not_matter(method, shape, seed):
    X, Y = linear(*shape, seed=seed)
    rows, columns = (np.random.default_rng(seed).permutation(size) for size in shape)
    model = plsflow.fit(X, Y, method, components=3)
    shuffled = plsflow.fit(X[rows][:, columns], Y[rows, ::-1], method, components=3)
    assert_allclose(shuffled.coefficients, model.coefficients[:, columns, ::-1], atol=1e-9)


@seeds
@shapes
@every_method
def test_units_do_not_matter_when_autoscaled(method, shape, seed):
    X, Y = linear(*shape, seed=seed)
    x_units, y_units = 10.0 ** np.random.default_rng(seed).uniform(-8, 8, shape[1]), [1e-6, 1e5]
    options = {"method": method, "components": 3, "recipe": ["autoscale"], "scale_y": True}
    converted = fitted(plsflow.fit(X * x_units, Y * y_units, **options), X * x_units)
    assert_allclose(converted / y_units, fitted(plsflow.fit(X, Y, **options), X), rtol=1e-9)


@every_method
def test_the_inputs_are_neither_changed_nor_shared(method):
    X, Y = linear()
    model = plsflow.fit(X, Y, method, components=2, recipe=["autoscale"])
    assert_allclose(np.hstack([X, Y]), np.hstack(linear()), rtol=0)
    assert not any(
        np.shares_memory(own.values, given) for own in model.values() for given in (X, Y)
    )


@pytest.mark.parametrize("method", REGRESSIONS)
def test_autoscaled_coefficients_are_in_raw_units(method):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 3)) * [1, 10, 1000], rng.normal(size=(20, 1))
    model = plsflow.fit(X, y, method, components=3, recipe=["autoscale"])
    assert_allclose(model.coefficients[-1], least_squares(X, y)[0], rtol=1e-9)


@pytest.mark.parametrize("method", REGRESSIONS)
def test_the_stored_intercept_is_the_prediction_at_zero(method):
    x = np.random.default_rng(0).normal(100, 1, 20)
    model = plsflow.fit(x, 2 * x + 5, method, components=1, recipe=["autoscale"])
    assert model.intercept.item() == pytest.approx(5, abs=1e-10)


@pytest.mark.parametrize("level", [0, 0.1])
@every_method
def test_a_constant_response_is_predicted_and_named_and_spares_the_others(method, level):
    X, Y = linear()
    options = {"method": method, "components": 2, "scale_y": True}
    model = plsflow.fit(X, np.column_stack([np.full(len(X), level), Y]), **options)
    assert_allclose(fitted(model, X)[..., 0], level, atol=1e-15)
    assert_allclose(fitted(model, X)[..., 1:], fitted(plsflow.fit(X, Y, **options), X))
    assert any("Constant responses" in note and '"y1"' in note for note in plsflow.notes(model))


@pytest.mark.parametrize("recipe", [[], ["autoscale"]])
@every_method
def test_a_constant_column_gets_no_coefficient_and_a_note(method, recipe):
    X, Y = linear()
    model = plsflow.fit(np.insert(X, 2, 0.1, axis=1), Y, method, components=2, recipe=recipe)
    without = plsflow.fit(X, Y, method, components=2, recipe=recipe).coefficients.values
    assert_allclose(model.coefficients, np.insert(without, 2, 0, axis=1), atol=1e-10)
    assert any("Constant variables" in note and '"2"' in note for note in plsflow.notes(model))


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("method", WITH_SCORES)
def test_components_past_the_rank_change_nothing_and_get_a_note(method, offset):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(20, 3)) @ rng.normal(size=(3, 10)) + offset, rng.normal(size=(20, 4))
    model = plsflow.fit(X, Y, method, components=8)
    assert (model.coefficients[3:] == model.coefficients[2]).all()
    assert np.abs(model.coefficients).max() < 10
    assert any("only 3 components" in note for note in plsflow.notes(model))
    assert all(np.isfinite(own).all() for own in model.values())


@pytest.mark.parametrize("method", [name for name in WITH_SCORES if name in REGRESSIONS])
def test_the_x_shares_sum_to_one_and_the_y_shares_to_r2(method):
    X, Y = linear(20, 4)
    model = plsflow.fit(X, Y, method, components=4)
    coefficients, intercept = least_squares(X, Y)
    r2 = 1 - np.var(Y - X @ coefficients - intercept, axis=0) / np.var(Y, axis=0)
    assert_allclose(model.x_explained.sum("component"), 1)
    assert_allclose(model.y_explained.sum("component"), r2)


@every_method
def test_one_sample_or_constant_predictors_give_the_mean(method):
    X, Y = linear()
    assert_allclose(fitted(plsflow.fit(X[:1], Y[:1], method), X)[-1], np.tile(Y[0], (len(X), 1)))
    assert_allclose(plsflow.fit(X * 0 + 0.3, Y, method).intercept[-1], Y.mean(axis=0))


@pytest.mark.parametrize("method", [name for name in LINEAR if not LINEAR[name].joint])
def test_a_sample_that_lacks_one_response_still_serves_the_others(method):
    X, Y = linear()
    Y[:5, 0] = np.nan
    model = plsflow.fit(X, Y, method, components=2, recipe=["autoscale"])
    for column, rows in enumerate([slice(5, None), slice(None)]):
        alone = plsflow.fit(X[rows], Y[rows, column], method, components=2, recipe=["autoscale"])
        assert_allclose(fitted(model, X)[..., [column]], fitted(alone, X))
    assert any("5 samples lack" in note for note in plsflow.notes(model))


@pytest.mark.parametrize("method", [k for k, own in LINEAR.items() if own.joint > own.takes_gaps])
def test_a_joint_model_trains_on_the_samples_with_every_response(method):
    X, Y = linear()
    Y[:3, 0] = Y[2:5, 1] = np.nan
    model, complete = (plsflow.fit(X[n:], Y[n:], method, components=2) for n in (0, 5))
    assert_allclose(fitted(model, X), fitted(complete, X))
    assert any("5 samples lack" in note for note in plsflow.notes(model))
