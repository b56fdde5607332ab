"""Each diagnostic against its definition."""

import numpy as np
import pandas as pd
import pytest
from made_up import LINEAR, dataset, fitted, frame, linear
from numpy.testing import assert_allclose
from scipy import stats

import plsflow
from plsflow import calibrate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
FLAGS = ["t2_flag", "q_flag", "residual_flag"]
X, Y = linear(30, 6)
Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


@pytest.fixture(scope="module")
def theirs():
    from sklearn.cross_decomposition import PLSRegression

    return PLSRegression(3, scale=False, tol=1e-26, max_iter=5000).fit(Z, Y)


@pytest.fixture(scope="module")
def ours():
    return plsflow.diagnose(plsflow.fit(X, Y, components=5, recipe=["autoscale"]), components=3)


def test_vip_weighs_the_squared_unit_weights_by_the_y_that_they_explain(ours, theirs):
    explained = np.sum(theirs.x_scores_**2, axis=0)[:, None] * theirs.y_loadings_.T**2
    squares = 6 * theirs.x_weights_**2 @ explained
    assert_allclose(ours.vip**2, squares / explained.sum(axis=0))
    assert_allclose(ours.vip_overall[:, 0] ** 2, squares.sum(axis=1) / explained.sum())


def test_the_selectivity_ratio_comes_from_the_target_projection(ours, theirs):
    for response, coefficients in enumerate(theirs.coef_):
        t = Z @ coefficients
        explained = np.outer(t, t @ Z / (t @ t))
        expected = np.sum(explained**2, axis=0) / np.sum((Z - explained) ** 2, axis=0)
        assert_allclose(ours.selectivity_ratio[:, response], expected)


def test_distances_and_contributions_follow_from_scores_and_residuals(ours, theirs):
    T, own = theirs.x_scores_, ours.isel(response=0)
    E = Z - T @ theirs.x_loadings_.T
    q = np.sum(E**2, axis=1)
    assert_allclose(own.t2, np.sum(T @ np.linalg.inv(np.cov(T.T)) * T, axis=1))
    assert_allclose(own.leverage, 1 / 30 + np.diag(T @ np.linalg.pinv(T)))
    assert_allclose(own.q, q)
    assert_allclose(own.dmodx, np.sqrt(q / (6 - 3)) / np.sqrt(q.mean() / (6 - 3)))
    assert_allclose(own.variable_explained, 1 - np.sum(E**2, axis=0) / 29)
    assert_allclose(own.q_contribution, E**2, atol=1e-9)
    assert_allclose(own.t2_contribution.sum("variable"), own.t2)


def test_the_limits_of_t2_are_beta_for_training_rows_and_f_for_new_ones(ours):
    levels = ours.level.values
    assert_allclose(ours.t2_limit[:, 0], 29**2 / 30 * stats.beta.ppf(levels, 1.5, 13))
    assert_allclose(ours.t2_limit_new[:, 0], 3 * 899 / (30 * 27) * stats.f.ppf(levels, 3, 27))


def test_a_studentised_residual_is_judged_by_the_fit_without_its_row():
    found = plsflow.diagnose(plsflow.fit(X, Y, "mlr")).isel(response=1)
    design, y, expected = np.column_stack([np.ones(30), X]), Y[:, 1], []
    for row in range(30):
        others = np.delete(design, row, axis=0)
        coefficients, [error] = np.linalg.lstsq(others, np.delete(y, row))[:2]
        spread = 1 + design[row] @ np.linalg.solve(others.T @ others, design[row])
        expected.append((y[row] - design[row] @ coefficients) / np.sqrt(error / 22 * spread))
    assert_allclose(found.studentised, expected)
    assert_allclose(found.residual_limit, stats.t.ppf([0.975, 0.995], 22))


def test_mlr_keeps_every_direction_of_columns_of_very_different_size():
    found = plsflow.diagnose(plsflow.fit(X * [1e9, 1, 1, 1e-9, 1, 1], Y, "mlr"))
    assert_allclose(found.leverage[:, 0], 1 / 30 + np.diag(Z @ np.linalg.pinv(Z)))


def test_a_joint_model_is_judged_by_the_samples_that_shaped_it(tmp_path):
    gappy, options = Y.copy(), {"components": 2, "scale_y": True}
    gappy[:8, 1] = np.nan
    config, validation = dataset(frame(X, gappy), tmp_path), {"folds": 3, "permutations": 0}
    in_a_run = calibrate(
        **config, recipes={"plain": []}, validation=validation, methods=["pls"], **options
    )
    direct = plsflow.diagnose(plsflow.fit(X, gappy, **options)).isel(response=0)
    expected = plsflow.diagnose(plsflow.fit(X[8:], Y[8:], **options)).isel(response=0)
    reported = in_a_run.response("y0").space.diagnostics
    assert_allclose(reported.studentised[8:], expected.studentised)
    of_its_model = plsflow.diagnose(in_a_run.model).isel(response=0)
    for found in (own.isel(sample=slice(8, None)) for own in (direct, of_its_model)):
        for name in ("leverage", "studentised", "dmodx", "t2_limit", "q_limit", "t2_limit_new"):
            assert_allclose(found[name], expected[name], err_msg=name)


@pytest.mark.parametrize("method", LINEAR)
def test_every_method_has_finite_diagnostics_with_the_usual_totals(method):
    model = plsflow.fit(X, Y, method, components=2, recipe=["autoscale"])
    found = plsflow.diagnose(model)
    assert all(np.isfinite(own).all() for own in found.values())
    assert_allclose(found.t2.sum("sample"), 29 * (2 if "vip" in found else 6))
    assert (np.sign(found.studentised) == np.sign(Y - fitted(model, X)[-1])).all()
    if LINEAR[method].has_components:
        assert_allclose((found.vip**2).mean("variable"), 1)


def test_a_flagged_samples_largest_contribution_is_the_faulty_variable():
    table, y = linear(60, 20, responses=1)
    table[7, 13] += 12 * table[:, 13].std()
    found = plsflow.diagnose(plsflow.fit(table, y, components=1)).isel(response=0, sample=7)
    assert found.q_flag
    assert found.q_contribution.argmax("variable") == 13


@pytest.mark.parametrize("scale", [1e-5, 1e5])
def test_the_unit_of_x_changes_no_flag(tecator, scale):
    spectra, fat = tecator.X, tecator.Y.sel(response="fat")
    models = [plsflow.fit(spectra * factor, fat, components=8) for factor in (1, scale)]
    plain, scaled = (plsflow.diagnose(model)[FLAGS] for model in models)
    assert plain.equals(scaled)
    assert all(0 < plain[flag].sum() < 20 for flag in FLAGS)
    inside = plsflow.predict(models[0], spectra).in_domain
    assert inside.equals(plsflow.predict(models[1], spectra * scale).in_domain)


@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("method", ["mlr", "pcr", "pls", "nipals"])
def test_with_as_many_components_as_predictors_q_is_zero_and_flags_nothing(method, offset):
    model = plsflow.fit(X + offset, Y, method, components=6)
    found, new = plsflow.diagnose(model), plsflow.predict(model, 0.5 * X + X.mean(0) / 2 + offset)
    assert not (found.q.any() or found.q_flag.any() or found.dmodx.any() or new.q.any())
    assert new.in_domain.all()


def test_an_exact_fit_flags_no_residual():
    assert not plsflow.diagnose(plsflow.fit(X, X.sum(axis=1), "mlr")).residual_flag.any()


@pytest.fixture
def gasoline(reference):
    table = pd.read_csv(reference / "tables" / "gasoline.csv", index_col=0)
    return table.drop(columns="octane"), table["octane"]


@pytest.mark.parametrize("change", [-5, 5])
def test_a_wrong_octane_value_is_flagged_in_either_direction(gasoline, change):
    spectra, octane = gasoline
    octane = octane + change * (octane.index == "g20")
    flags = plsflow.diagnose(plsflow.fit(spectra, octane, components=4)).residual_flag
    assert flags["sample"][flags.values[:, 0]].values.tolist() == ["g20"]


@pytest.mark.parametrize("components", [3, 6])
def test_gasolines_drifted_rows_are_mostly_out_of_domain(gasoline, components):
    spectra, octane = gasoline
    model = plsflow.fit(spectra[:50], octane[:50], components=components)
    inside = plsflow.predict(model, spectra).in_domain
    assert inside[50:].sum() < 5
    assert inside[:50].sum() >= 46
    assert plsflow.diagnose(model).q_flag.sum() <= 4
