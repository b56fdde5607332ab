"""What sets each method apart."""

import numpy as np
import pandas as pd
import pytest
from made_up import fitted, least_squares, linear
from numpy.testing import assert_allclose
from scipy import stats

import plsflow


def centred(A):
    return A - np.nanmean(A, axis=0)


def test_mlr_statistics_follow_the_textbook():
    X, Y = linear(noise=3)
    model = plsflow.fit(X, Y, "mlr", recipe=["autoscale"], scale_y=True)
    design, freedom = np.column_stack([np.ones(len(X)), X]), len(X) - 6
    inverse = np.linalg.inv(design.T @ design)
    B = inverse @ design.T @ Y
    variance = np.sum((Y - design @ B) ** 2, axis=0) / freedom
    errors = np.sqrt(np.outer(np.diag(inverse), variance))
    f_value = np.sum(centred(design @ B) ** 2, axis=0) / 5 / variance
    assert_allclose(np.vstack([model.intercept_standard_error, model.standard_error]), errors)
    assert_allclose(model.t_value, (B / errors)[1:])
    assert_allclose(model.p_value, 2 * stats.t.sf(np.abs(B / errors)[1:], freedom))
    assert_allclose(model.f_value, f_value)
    assert_allclose(model.f_p_value, stats.f.sf(f_value, 5, freedom))
    assert_allclose(model.vif, np.diag(np.linalg.inv(np.corrcoef(X.T))))


def test_collinear_mlr_has_the_least_norm_in_the_recipes_units_and_no_statistics():
    X, Y = linear()
    X = np.column_stack([X, 100 * X[:, 0] - X[:, 1]])
    model = plsflow.fit(X, Y, "mlr")
    assert_allclose(model.coefficients[0], least_squares(X, Y)[0], atol=1e-10)
    assert "standard_error" not in model
    assert "rank 5" in plsflow.notes(model)[0]
    sd = X.std(axis=0)
    scaled = plsflow.fit(X, Y, "mlr", recipe=["autoscale"])
    assert_allclose(scaled.coefficients[0], least_squares(X / sd, Y)[0] / sd[:, None], atol=1e-10)


def test_mlr_does_not_take_a_tiny_column_for_a_dependent_one():
    X, Y = linear()
    units = np.array([1e-12, 1, 1e12, 1, 1])
    model = plsflow.fit(X * units, Y, "mlr")
    assert_allclose(model.coefficients[0] * units[:, None], least_squares(X, Y)[0])


def test_pcr_regresses_on_the_leading_principal_scores():
    X, Y = linear()
    P = np.linalg.svd(centred(X))[2][:3].T
    expected = P @ np.linalg.pinv(centred(X) @ P) @ centred(Y)
    assert_allclose(plsflow.fit(X, Y, "pcr", components=3).coefficients[-1], expected)


@pytest.mark.parametrize("shape", [(60, 5), (12, 25)])
@pytest.mark.parametrize("method", ["pls", "nipals"])
def test_the_matrices_equal_those_of_scikit_learn(method, shape):
    from sklearn.cross_decomposition import PLSRegression

    X, Y = linear(*shape, responses=3)
    theirs = PLSRegression(3, scale=False, tol=1e-26, max_iter=5000).fit(X, Y)
    model = plsflow.fit(X, Y, method, components=3)
    for name in ("x_weights", "x_rotations", "x_loadings", "y_loadings", "x_scores", "y_scores"):
        assert_allclose(model[name], getattr(theirs, f"{name}_"), atol=1e-8, err_msg=name)
    assert_allclose(model.coefficients[-1], theirs.coef_.T, atol=1e-9)


def test_nipals_gives_wolds_rotations_residuals_and_coefficients():
    X, Y = linear(responses=3)
    model = plsflow.fit(X, Y, "nipals", components=3)
    W, P, C, T = (model[k].values for k in ("x_weights", "x_loadings", "y_loadings", "x_scores"))
    rotations = W @ np.linalg.inv(P.T @ W)
    assert_allclose(model.x_rotations, rotations)
    assert_allclose(model.coefficients[-1], rotations @ C.T)
    assert_allclose(model.x_residuals, centred(X) - T @ P.T)
    assert_allclose(model.y_residuals, centred(Y) - T @ C.T)


def _slope(values, on):
    known = ~np.isnan(values)
    return values[known] @ on[known] / (on[known] @ on[known])


def _wold(X, Y, new, components):
    """Wold's iteration cell by cell. Returns the training scores and the new rows' predictions."""
    E, F, G = centred(X), centred(Y), new - np.nanmean(X, axis=0)
    scores, predicted = [], np.nanmean(Y, axis=0)
    for _ in range(components):
        u = np.nan_to_num(F[:, 0])
        for _ in range(60):
            w = np.array([_slope(column, u) for column in E.T])
            w /= np.linalg.norm(w)
            t = np.array([_slope(row, w) for row in E])
            c = np.array([_slope(column, t) for column in F.T])
            u = np.array([_slope(row, c) for row in F])
        p = np.array([_slope(column, t) for column in E.T])
        t_new = np.array([_slope(row, w) for row in G])
        E, F, G = E - np.outer(t, p), F - np.outer(t, c), G - np.outer(t_new, p)
        scores.append(t)
        predicted = predicted + np.outer(t_new, c)
    return np.transpose(scores), predicted


def test_nipals_skips_missing_cells_in_fitting_and_in_prediction():
    X, Y = linear(30, 6)
    X[[1, 4, 9, 15, 26, 27, 27], [0, 2, 5, 1, 3, 0, 4]] = Y[[2, 7], [0, 1]] = np.nan
    scores, predicted = _wold(X[:25], Y[:25], X[25:], 2)
    model = plsflow.fit(X[:25], Y[:25], "nipals", components=2)
    assert_allclose(np.abs(model.x_scores), np.abs(scores), atol=1e-8)
    new = plsflow.predict(model, X[25:])
    assert_allclose(new.predicted, predicted, atol=1e-8)
    assert all(np.isfinite(own).all() for own in new.drop_vars("status").values())
    assert (np.isnan(model.x_residuals) == np.isnan(X[:25])).all()


def _nearly_tied(gap):
    """X'Y has the singular values 1 + gap and 1, and the first column of X leads."""
    X = np.linalg.qr(centred(np.random.default_rng(0).normal(size=(20, 4))))[0]
    return X, X[:, :2] * [1 + gap, 1] @ np.array([[0.8, 0.6], [-0.6, 0.8]])


def test_pls_finds_the_leading_direction_of_a_near_tie():
    model = plsflow.fit(*_nearly_tied(1e-5), "pls", components=1)
    assert_allclose(model.x_weights[:, 0], [1, 0, 0, 0], atol=1e-9)


def test_nipals_names_the_component_on_which_it_did_not_converge():
    slow, quick = (plsflow.fit(*_nearly_tied(gap), "nipals", 1) for gap in (1e-5, 0.1))
    assert "did not converge on component 1" in plsflow.notes(slow)[0]
    assert plsflow.notes(quick) == []
    assert_allclose(quick.x_weights[:, 0], [1, 0, 0, 0], atol=1e-9)


def test_canonical_scores_equal_those_of_scikit_learn_up_to_length_and_sign():
    from sklearn.cross_decomposition import PLSCanonical

    X, Y = linear(responses=3)
    theirs = PLSCanonical(3, scale=False, algorithm="svd").fit(X, Y).transform(X, Y)
    model = plsflow.fit(X, Y, "pls_canonical", components=3)
    for ours, scores in zip((model.x_scores, model.y_scores), theirs, strict=True):
        cosines = np.sum(ours.values * scores, axis=0) / np.linalg.norm(scores, axis=0)
        assert_allclose(np.abs(cosines), 1)
        assert_allclose(np.linalg.norm(ours, axis=0), 1)


def test_canonical_coefficients_follow_the_lectures_formula():
    X, Y = linear(responses=3)
    model = plsflow.fit(X, Y, "pls_canonical", components=2)
    T, U = model.x_scores.values, model.y_scores.values
    P, Q, b = centred(X).T @ T, centred(Y).T @ U, np.sum(T * U, axis=0)
    assert_allclose(model.inner_coefficients, b)
    assert_allclose(model.coefficients[-1], np.linalg.pinv(P.T) @ np.diag(b) @ Q.T)


def test_canonical_pls_stops_at_the_rank_of_y():
    X, Y = linear()
    model = plsflow.fit(X, np.column_stack([Y, Y.sum(axis=1)]), "pls_canonical", components=4)
    assert model["rank"] == 2
    assert (model.coefficients[3] == model.coefficients[1]).all()


def test_the_lectures_two_growth_factors_give_its_coefficients():
    X, Y = [[4, 4, 2], [2, 4, 4]], [[0, 1], [1, 2]]
    model = plsflow.fit(X, Y, "pls_canonical", components=1)
    assert model.inner_coefficients.item() == pytest.approx(1)
    assert_allclose(model.coefficients[0].T, [[-0.25, 0, 0.25]] * 2, atol=1e-15)
    assert_allclose(plsflow.predict(model, X).predicted, Y, atol=1e-15)


def test_pls1_equals_one_pls_model_for_each_response_and_differs_from_the_joint_one():
    X, Y = linear()
    separate = plsflow.fit(X, Y, "pls1", components=2).coefficients.values
    for column in range(2):
        alone = plsflow.fit(X, Y[:, column], "pls", components=2)
        assert_allclose(separate[..., [column]], alone.coefficients)
    assert np.abs(separate - plsflow.fit(X, Y, "pls", components=2).coefficients).max() > 0.01


def test_simpls_equals_pls_for_one_response():
    X, Y = linear(responses=1)
    simpls, pls = (plsflow.fit(X, Y, method, components=4) for method in ("simpls", "pls"))
    assert_allclose(simpls.coefficients, pls.coefficients)


def test_scale_y_equals_standardising_the_responses_by_hand():
    X, Y = linear()
    Y *= [1, 100]
    sd = Y.std(axis=0)
    by_hand = fitted(plsflow.fit(X, Y / sd, components=2), X) * sd
    assert_allclose(fitted(plsflow.fit(X, Y, components=2, scale_y=True), X), by_hand)
    assert not np.allclose(fitted(plsflow.fit(X, Y, components=2), X), by_hand)


def test_fractional_weights_give_weighted_least_squares():
    X, Y = linear()
    weights = np.random.default_rng(0).uniform(0.1, 3, len(X))
    root = np.sqrt(weights)[:, None]
    expected = np.linalg.lstsq(np.column_stack([root, X * root]), Y * root)[0]
    model = plsflow.fit(X, Y, components=5, weights=weights)
    assert_allclose(np.vstack([model.intercept[-1], model.coefficients[-1]]), expected)


def test_equal_weights_that_sum_to_one_give_the_unweighted_statistics_and_intervals():
    X, Y = linear()
    shares, plain = (plsflow.fit(X, Y, "mlr", weights=w) for w in (np.full(24, 1 / 24), None))
    assert_allclose(shares.p_value, plain.p_value)
    assert_allclose(plsflow.predict(shares, X).upper, plsflow.predict(plain, X).upper)


def test_nipals_predicts_a_real_process_with_missing_cells(reference):
    table = pd.read_csv(reference / "tables" / "kamyr.csv", index_col=0)
    y = table.pop("Y-Kappa").values
    model = plsflow.fit(table.values, y, "nipals", components=3, recipe=["autoscale"])
    _, expected = _wold(*(Z := table.values / table.std().values, y[:, None]), Z, 3)
    assert_allclose(plsflow.predict(model, table.values).predicted, expected)
