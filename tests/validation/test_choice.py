"""The choice rules, and the figures that must stay honest in spite of the choice."""

from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame, linear, spectra
from numpy.testing import assert_allclose

import plsflow
from plsflow import calibrate
from plsflow.validation.choice import RULES, Losses, choose
from plsflow.validation.shuffling import shuffled_response

PLAIN = {"plain": []}
AS_IN_R = {"scheme": "interleaved", "together": False, "nested": False, "permutations": 0}
FIGURES_OF_A_RUN = [
    "candidates.standings.error",
    "equation.coefficients",
    "equation.jackknife.error",
    "significance.shuffled_error",
]
QUICK = {"folds": 4, "permutations": 0}


@pytest.fixture
def gasoline(reference, tmp_path):
    table = pd.read_csv(reference / "tables" / "gasoline.csv")
    table = table.join(pd.Series(["train"] * 50 + ["test"] * 10, name="set"))
    return dataset(table, tmp_path, responses=["octane"], test={"column": "set", "value": "test"})


@pytest.mark.parametrize(
    ("recipe", "minimum", "onesigma", "rmsecv", "rmsep"),
    [
        ([], 6, 3, 0.2269155, 0.2703175),
        (["snv"], 5, 3, 0.2314612, 0.2469189),
        (["msc"], 7, 3, 0.2304568, 0.3788380),
        ([{"savgol": {"window": 15, "order": 2, "derivative": 1}}], 6, 5, 0.2118637, 0.3134363),
    ],
)
def test_the_gasoline_table_is_reproduced(gasoline, recipe, minimum, onesigma, rmsecv, rmsep):
    lowest, simpler = (
        calibrate(
            **gasoline, recipes={"own": recipe}, validation=AS_IN_R, choice=rule, methods=["pls"]
        ).summary["responses"]["octane"]
        for rule in ("minimum", "onesigma")
    )
    assert (lowest["components"], simpler["components"]) == (minimum, onesigma)
    assert (lowest["rmsecv"], lowest["rmsep"]) == pytest.approx((rmsecv, rmsep), abs=5e-8)


def test_the_gasoline_diagnostics_are_reproduced(gasoline):
    done = calibrate(**gasoline, recipes=PLAIN, validation=AS_IN_R, methods=["pls"], components=6)
    found, figures = plsflow.diagnose(done.model), done.summary["responses"]["octane"]["figures"]
    assert figures["cross_validated"]["r2"] == pytest.approx(0.97754, abs=5e-6)
    assert figures["test"]["r2"] == pytest.approx(0.96801, abs=5e-6)
    assert figures["test"]["sep"] == pytest.approx(0.2849, abs=5e-5)
    assert ((found.vip > 1).sum(), (found.selectivity_ratio > 1).sum()) == (77, 16)
    assert found.selectivity_ratio.max() == pytest.approx(4.06763, abs=5e-6)
    limits = [found[name].sel(level=0.95).item() for name in ("t2_limit", "t2_limit_new")]
    assert limits == pytest.approx([11.738, 15.766], abs=5e-4)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("minimum", [(18, 13, 15)]),
        ("onesigma", [(17, 12, 12)]),
        # R gives either, by the luck of its random signs.
        ("randomisation", [(8, 13, 12), (9, 13, 12)]),
    ],
)
def test_tecators_counts_are_those_that_r_selects(tecator_file, rule, expected):
    names = ["moisture", "fat", "protein"]
    config = {"file": tecator_file, "responses": names}
    done = calibrate(**config, recipes=PLAIN, validation=AS_IN_R, choice=rule, methods=["pls1"])
    assert tuple(done.summary["responses"][name]["components"] for name in names) in expected


def test_wolds_rule_stops_at_the_first_component_that_does_not_pay(tmp_path):
    X, Y = linear(40, 8, responses=1, noise=1)
    E, f = X - X.mean(axis=0), Y[:, 0] - Y.mean()

    def component(rows):
        t = E @ (f[rows] @ E[rows])
        return t, t * (t[rows] @ f[rows]) / (t[rows] @ t[rows])

    # As in SIMCA, each component is validated on what the earlier ones leave of all rows.
    folds, expected = np.arange(10)[:, None] == np.arange(40) % 10, 0
    while sum(np.sum((f - component(~out)[1])[out] ** 2) for out in folds) < 0.9 * f @ f:
        t, explained = component(slice(None))
        E, f, expected = E - np.outer(t, t @ E / (t @ t)), f - explained, expected + 1
    done = calibrate(
        **dataset(frame(X, Y), tmp_path),
        recipes=PLAIN,
        validation=AS_IN_R,
        choice="wold_q2",
        methods=["pls"],
    )
    assert 1 < done.summary["responses"]["y0"]["components"] == expected


def test_each_response_gets_its_own_recipe_and_count(tmp_path):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(30, 3)))
    Y = np.column_stack([X.sum(axis=1), np.log(X).sum(axis=1), np.full(30, 2.0)])
    done = calibrate(
        **dataset(frame(X, Y), tmp_path), recipes=PLAIN | {"logs": ["log"]}, validation=QUICK
    )
    summaries = [done.summary["responses"][f"y{column}"] for column in range(3)]
    assert [own["recipe"] for own in summaries] == ["plain", "logs", "none"]
    assert summaries[2]["components"] == 0
    assert_allclose(plsflow.predict(done.model, 2 * X).predicted, Y * [2, 1, 1] + [0, np.log(8), 0])


def test_candidates_that_predict_alike_are_shown_as_ties(tmp_path):
    config = dataset(frame(*linear(30, 3, responses=1, noise=0.001)), tmp_path)
    found = calibrate(**config, recipes=PLAIN, validation=QUICK).response("y0")
    full = found.candidates.standings.tie
    assert found.candidates.method[full].tolist() == ["mlr", "pls", "pcr"]
    assert found.candidates.components[full].tolist() == [-1, 3, 3]
    assert (found.candidates.standings.place[full] == 1).all()


@pytest.mark.parametrize(("most", "falling"), [(2, True), (20, False)])
def test_an_error_that_still_falls_at_the_limit_is_pointed_out(tmp_path, most, falling):
    config = dataset(frame(*linear(40, 8, responses=1, noise=0.01)), tmp_path)
    summary = calibrate(
        **config, recipes=PLAIN, validation=QUICK, methods=["pls"], max_components=most
    ).summary["responses"]["y0"]
    assert any("still falling" in sentence for sentence in summary["attention"]) == falling


# The randomisation test draws other signs for another set of rows, so it may choose otherwise.
@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "randomisation"])
@pytest.mark.parametrize("scheme", ["interleaved", "forward"])
def test_a_nested_prediction_equals_a_whole_run_without_that_fold(tmp_path, scheme, rule):
    X, Y = linear(36, 8, responses=1, noise=1.5)
    forward = scheme == "forward"
    fold = np.arange(36) // 6 if forward else np.arange(36) % 6
    recipes, last = PLAIN | {"scaled": ["autoscale"]}, fold == 5
    validation = {"scheme": scheme, "folds": 6 - forward, "permutations": 0}
    done = calibrate(
        **dataset(frame(X, Y), tmp_path), recipes=recipes, validation=validation, choice=rule
    )
    without = dataset(frame(X[~last], Y[~last]), tmp_path)
    inner = calibrate(
        **without,
        recipes=recipes,
        validation=validation | {"folds": 5 - forward, "nested": False},
        choice=rule,
    )
    nested = done.response("y0").predictions.nested
    assert_allclose(nested[last], plsflow.predict(inner.model, X[last]).predicted[:, 0])
    assert np.array_equal(np.isnan(nested), forward & (fold == 0))
    error = np.sqrt(np.nanmean((nested - Y[:, 0]) ** 2))
    assert done.summary["responses"]["y0"]["rmse_nested"] == pytest.approx(error)


def test_a_folds_own_responses_do_not_reach_its_nested_predictions(tmp_path):
    X, Y = linear(32, 8, noise=1)
    own, validation = np.arange(32) % 4 == 1, {"scheme": "interleaved"} | QUICK
    before, after = (
        calibrate(
            **dataset(frame(X, y), tmp_path),
            recipes={"own": ["msc", "autoscale"]} | PLAIN,
            validation=validation,
        )
        .response("y0")
        .predictions.nested
        for y in (Y, np.where(own[:, None], -5 * Y, Y))
    )
    assert_allclose(after[own], before[own])
    assert np.abs(after - before)[~own].min() > 0.01


def test_the_test_set_changes_neither_the_choice_nor_the_model(tmp_path):
    X, Y = linear(32)
    test = np.arange(32) % 4 == 0
    runs = []
    for factor in (1, -30):
        scale = np.where(test, factor, 1)[:, None]
        table = frame(X * scale, Y * scale, set=np.where(test, "test", "train"))
        config = dataset(table, tmp_path, test={"column": "set", "value": "test"})
        runs.append(calibrate(**config, validation={"folds": 4, "permutations": 5}))
    # The verdict, which the test set may change, is an attribute.
    assert runs[0].model.equals(runs[1].model)
    before, after = (own.summary["responses"]["y0"] for own in runs)
    assert after["rmsep"] > 10 * before["rmsep"]
    for figure in ("rmsecv", "rmse_nested", "permutation_p"):
        assert before[figure] == after[figure]


def test_the_test_error_is_also_given_without_repeats_of_training_rows(tmp_path):
    X, Y = linear(30, responses=1)
    X[24], Y[24] = X[0], Y[0]
    table = frame(X, Y, set=["train"] * 24 + ["test"] * 6)
    done = calibrate(
        **dataset(table, tmp_path, test={"column": "set", "value": "test"}),
        recipes=PLAIN,
        validation=QUICK,
    )
    squares = (plsflow.predict(done.model, X).predicted.values - Y) ** 2
    found = [
        done.summary["responses"]["y0"][name]
        for name in ("rmsec", "rmsep", "rmsep_without_repeats")
    ]
    assert_allclose(
        np.square(found), [squares[:24].mean(), squares[24:].mean(), squares[25:].mean()]
    )
    assert any("repeat" in note for note in done.summary["notes"])


@pytest.mark.parametrize("groups", [False, True])
def test_the_row_order_changes_no_figure(tmp_path, groups):
    columns = {"batch": np.arange(30) // 3} if groups else {}
    table, options = frame(*linear(30, noise=3), **columns), {"group": "batch"} if groups else {}
    plain, shuffled = (
        calibrate(
            **dataset(own, tmp_path, **options), validation={"folds": 5, "permutations": 9}
        ).response("y0")
        for own in (table, table.sample(frac=1, random_state=0))
    )
    for field in FIGURES_OF_A_RUN:
        assert_allclose(attrgetter(field)(shuffled), attrgetter(field)(plain), err_msg=field)
    assert_allclose(np.sort(shuffled.predictions.nested), np.sort(plain.predictions.nested))


def test_noise_gets_no_predictive_model_and_a_finished_run(tmp_path):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(30, 200)), rng.normal(size=(30, 1))
    done = calibrate(**dataset(frame(X, Y), tmp_path), validation={"permutations": 19})
    assert done.summary["responses"]["y0"]["verdict"] == "no predictive model"
    assert np.isfinite(plsflow.predict(done.model, X).upper).all()


def test_noise_with_missing_cells_gets_the_mean_when_only_nipals_is_tried(tmp_path):
    rng = np.random.default_rng(0)
    X, Y = np.where(np.eye(30, 8), np.nan, rng.normal(size=(30, 8))), rng.normal(size=(30, 1))
    done = calibrate(
        **dataset(frame(X, Y), tmp_path), recipes=PLAIN, validation=QUICK, methods=["nipals"]
    )
    assert_allclose(plsflow.predict(done.model, X).predicted, Y.mean())


def test_p_counts_the_shuffles_whose_statistic_is_as_low_as_the_real_one():
    """With a selection, the statistic is the lowest error of the mean and of all candidates."""
    X, Y = linear(24, responses=1, noise=6)
    recipe, validation = [{"select_vip": {"top": 3}}], {"folds": 4, "permutations": 9}
    done = calibrate(X, Y, recipes={"own": recipe}, validation=validation, methods=["pcr", "pls"])
    folds, units = done.splits.partitions[0], done.splits.units

    def lowest(y):
        mean = np.array([y[folds != fold].mean() for fold in folds])
        error = plsflow.cross_validate(X, y, "pls", 5, folds, recipe=recipe).rmse.min()
        return min(np.sqrt(np.mean((y - mean) ** 2)), error)

    shuffled = np.array([lowest(shuffled_response(Y[:, 0], units, 0, n, False)) for n in range(9)])
    found = done.response("y").significance
    assert_allclose(found.shuffled_error, shuffled)
    assert found.permutation_p == (1 + np.sum(shuffled <= lowest(Y[:, 0]))) / 10


def test_a_shuffle_gets_the_statistic_that_it_would_get_as_the_real_response():
    """That is what makes the test exact."""
    X, y = spectra(np.arange(1000.0, 1060), 30)
    keys = {"validation": {"permutations": 2, "nested": False}, "average": False}
    real = calibrate(X, y.values, **keys)
    shuffled = calibrate(X, shuffled_response(y.values, real.splits.units, 0, 1, False), **keys)
    found, expected = (own.response("y").significance for own in (real, shuffled))
    assert found.shuffled_error[1] == pytest.approx(expected.real_error)
    assert found.real_error < found.shuffled_error.min() / 2


def test_the_lectures_two_samples_are_fitted_but_not_validated(tmp_path):
    X, Y = np.array([[4, 4, 2], [2, 4, 4]]), np.array([[0, 1], [1, 2]])
    done = calibrate(
        **dataset(frame(X, Y), tmp_path), recipes=PLAIN, methods=["pls_canonical"], components=1
    )
    assert "cannot be cross-validated" in " ".join(done.summary["notes"])
    for name in done.summary["responses"]:
        assert_allclose(
            done.response(name).equation.coefficients[:, 0], [-0.25, 0, 0.25], atol=1e-15
        )
        assert done.summary["responses"][name]["rmsecv"] is None


@pytest.mark.parametrize(("gain", "winner"), [(0.15, 1), (0.25, 2)])
def test_a_narrow_crop_must_gain_two_over_the_root_of_the_samples(gain, winner):
    loss, score = np.outer([9, 1, 1], np.ones(100)), np.array([9, 1, np.exp(-gain)])
    shared = (np.ones(100), loss.sum(axis=1), np.zeros(3), np.arange(3), np.ones(3, bool), None)
    keys = {"score": score, "complexity": np.array([0.0, 3, 3]), "independent": 100}
    losses = Losses(loss, *shared, **keys, departures=np.array([0, 0, 1]))
    assert choose(losses, "penalised") == winner
