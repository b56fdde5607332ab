"""What holds for every selection step, through cross-validation and the stages."""

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, fitted, frame, linear

import plsflow
from plsflow import calibrate, storage
from plsflow.preprocessing.recipes import STEPS
from plsflow.preprocessing.steps import SelectionStep
from plsflow.validation.shuffling import shuffled_response

SELECTIONS = [name for name, kind in STEPS.items() if issubclass(kind, SelectionStep)]
every_step = pytest.mark.parametrize("step", SELECTIONS)


def noise(seed, samples=50, variables=401):
    generator = np.random.default_rng(seed)
    return generator.normal(size=(samples, variables)), generator.normal(size=(samples, 1))


@pytest.mark.parametrize(
    ("step", "variables"),
    [*((step, 24) for step in SELECTIONS), ("select_intervals", 170), ("select_intervals", 410)],
)
@pytest.mark.parametrize(
    ("method", "before"), [("pls", []), ("pls1", ["autoscale"]), ("pcr", ["msc"]), ("mlr", [])]
)
def test_a_fold_equals_a_fit_in_which_its_rows_are_wild_and_have_no_weight(
    step, variables, method, before
):
    X, Y = linear(samples=31, variables=variables, noise=1)
    X, folds, recipe = X + np.arange(variables), np.arange(31) % 3, [*before, step]
    cv = plsflow.cross_validate(X, Y, method, components=6, folds=folds, recipe=recipe)
    for fold in range(3):
        out = folds == fold
        wild_x, wild_y = (np.where(out[:, None], 50 * own[::-1] + 9, own) for own in (X, Y))
        model = plsflow.fit(wild_x, wild_y, method, 2, recipe, weights=~out * 1.0)
        expected = fitted(model, plsflow.transform(model, X[out]))
        np.testing.assert_allclose(cv.predicted[: len(expected), out], expected, atol=1e-7)


@every_step
def test_noise_has_no_nested_q2(step, tmp_path):
    found = [
        calibrate(
            **dataset(frame(*noise(seed)), tmp_path),
            recipes={"a": [step]},
            validation={"permutations": 0},
            methods="pls",
        )
        for seed in range(4)
    ]
    assert np.mean([own.summary["responses"]["y0"]["q2_nested"] for own in found]) <= 0.05


def test_selecting_before_cross_validation_finds_a_model_in_the_same_noise():
    X, y = noise(0)
    kept = plsflow.fit(X, y, recipe=["select_vip"]).selected.values
    assert plsflow.cross_validate(X[:, kept], y).q2.max() > 0.6


@every_step
def test_a_weight_of_two_selects_as_a_repeated_row_and_replicates_stay_together(step):
    X, y = noise(1, 30, 40)
    rows = np.r_[:30, :12]
    weighted = plsflow.fit(X, y, recipe=[step], weights=np.bincount(rows))
    repeated = plsflow.fit(X[rows], y[rows], recipe=[step])
    assert np.array_equal(weighted.selected, repeated.selected)


@every_step
def test_near_copies_in_one_group_select_as_their_originals(step):
    X, y = noise(2, 30, 40)
    copies = np.vstack([X, X + 1e-9]), np.vstack([y, y])
    grouped = plsflow.fit(*copies, recipe=[step], groups=np.tile(np.arange(30), 2))
    assert np.array_equal(grouped.selected, plsflow.fit(X, y, recipe=[step]).selected)


@every_step
def test_nipals_selects_for_each_response_on_the_rows_that_have_it(step):
    X, Y = linear(samples=30, variables=25, noise=1)
    Y[::4, 0] = np.nan
    alone = plsflow.fit(X, Y, "pls1", 2, [step]).selected
    together = plsflow.fit(X, Y, "nipals", 2, [step]).selected
    assert np.array_equal(together, alone.any("response"))


@every_step
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "case", ["two rows", "three rows", "one column", "flat y", "flat X", "exact y"]
)
def test_degenerate_data_keep_a_variable_and_give_finite_predictions(step, case):
    X, y = noise(3, 12, 6)
    X, y = {
        "two rows": (X[:2], y[:2]),
        "three rows": (X[:3], y[:3]),
        "one column": (X[:, :1], y),
        "flat y": (X, 0 * y + 0.1),
        "flat X": (0 * X + 0.1, y),
        "exact y": (X, X[:, :1]),
    }[case]
    model = plsflow.fit(X, y, components=2, recipe=["autoscale", step])
    cv = plsflow.cross_validate(X, y, components=2, folds="loo", recipe=["autoscale", step])
    assert model.selected.any()
    assert np.isfinite(fitted(model, X)).all() and np.isfinite(cv.predicted).all()


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    X, y = noise(4, 60, 30)
    table = frame(X, X[:, [4]] - X[:, [11]] + 0.2 * y)
    recipes = {"all": [], "few": [{"select_vip": {"top": [2, 10]}}]}
    entry = dataset(table, tmp_path_factory.mktemp("sparse"))
    return table, calibrate(**entry, recipes=recipes, validation={"permutations": 0}, methods="pls")


def test_results_say_what_the_winner_of_a_grid_kept_and_how_often(sparse):
    result, summary = sparse[1].response("y0"), sparse[1].summary["responses"]["y0"]
    expected = np.isin(result.space.axis.labels, ["x4", "x11"])
    assert summary["recipe"] == "few: select_vip(top 2)"
    assert np.array_equal(result.selection.kept, expected)
    assert np.array_equal(result.selection.frequency, expected)
    assert summary["rmsecv"] == pytest.approx(summary["figures"]["cross_validated"]["rmse"])


def test_a_shuffle_s_error_is_that_of_the_same_analysis_of_the_shuffled_response(tmp_path):
    X, y = noise(5, 30, 20)
    options = {"recipes": {"a": ["select_vip"]}, "methods": "pls", "components": 2}
    real = calibrate(**dataset(frame(X, y), tmp_path), validation={"permutations": 2}, **options)
    shuffled = shuffled_response(y[:, 0], real.splits.units, 0, 1, False)
    entry = dataset(frame(X, shuffled[:, None]), tmp_path)
    again = calibrate(**entry, validation={"permutations": 0}, **options).summary["responses"]["y0"]
    assert real.response("y0").significance.shuffled_error[1] == pytest.approx(again["rmsecv"])


def test_shuffles_of_many_samples_select_in_three_folds_and_find_what_plain_pls_misses():
    X, y = noise(0, 180, 1500)
    y = X[:, 7] + 0.7 * y[:, 0]
    keys = {"methods": "pls", "components": 1, "average": False, "screen": False}
    keys["validation"] = {"permutations": 19, "nested": False}
    step = {"select_vip": {"top": 1, "components": 1}}
    result = calibrate(X, y, recipes={"a": [step]}, **keys)
    folds, found = result.splits.unstratified[0] % 3, result.response("y").significance
    expected = plsflow.cross_validate(X, y, components=1, folds=folds, recipe=[step])
    assert found.real_error == pytest.approx(expected["rmse"].item())
    assert found.permutation_p == 1 / 20
    assert calibrate(X, y, recipes={"a": []}, **keys).response("y").significance.q2 < 0.1


def test_a_saved_model_ignores_the_variables_that_it_dropped(sparse, tmp_path):
    table, result = sparse
    storage.save(result.model, tmp_path / "model.nc")
    X = table.filter(like="x")
    blanked = pd.DataFrame(0.0, X.index, X.columns).assign(x4=X.x4, x11=X.x11)
    predicted = plsflow.predict(tmp_path / "model.nc", blanked).predicted[:, 0]
    np.testing.assert_allclose(predicted, result.response("y0").predictions.predicted, atol=1e-12)
