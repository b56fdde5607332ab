import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from sklearn.neighbors import NearestCentroid

import plsflow
from plsflow import calibrate, storage

LABELS = np.array(["ash", "beech", "cedar"])


def clouds(sizes, gap=1.5, seed=0):
    """Each class is shifted along a variable of its own."""
    codes = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).normal(size=(len(codes), 8))
    X[np.arange(len(codes)), codes] += gap
    return pd.DataFrame(X, columns=list("abcdefgh")), pd.Series(LABELS[codes], name="tree")


@pytest.fixture
def analyse(tmp_path):
    def analyse(X, y, keys=None, validation=None, **options):
        X.assign(tree=y).to_csv(tmp_path / "trees.csv", index=False)
        entry = {"file": tmp_path / "trees.csv", "responses": "tree", **(keys or {})}
        return calibrate(**entry, validation={"permutations": 0, **(validation or {})}, **options)

    return analyse


def by_sklearn(X, y, new, count):
    model = PLSRegression(count, scale=False, tol=1e-20, max_iter=5000)
    model.fit(X, pd.get_dummies(y) * 1.0)
    return NearestCentroid().fit(model.predict(X), y).predict(model.predict(new))


@pytest.mark.parametrize("sizes", [(30, 12), (30, 20, 9)])
def test_a_sample_gets_the_class_of_the_nearest_centroid(sizes):
    (X, y), (new, _) = clouds(sizes), clouds(sizes, seed=1)
    found = plsflow.predict(plsflow.fit(X, y, components=2), new)
    assert found.predicted_class.values[:, 0].tolist() == by_sklearn(X, y, new, 2).tolist()
    np.testing.assert_allclose(found.class_score.sum("class"), 1)


@pytest.mark.parametrize("sizes", [(30, 12), (30, 20, 9)])
def test_held_out_classes_equal_refits_without_each_fold(sizes):
    X, y = clouds(sizes)
    cv = plsflow.cross_validate(X, y, components=2, folds=4)
    expected = y.copy()
    for out in (cv.fold.values == fold for fold in range(4)):
        expected[out] = by_sklearn(X[~out], y[~out], X[out], 2)
    assert cv.predicted_class[-1].values.tolist() == expected.tolist()
    assert cv.balanced_error[-1] == pytest.approx(1 - metrics.balanced_accuracy_score(y, expected))


@pytest.mark.parametrize("method", ["mlr", "pcr", "pls", "pls1", "simpls"])
@pytest.mark.parametrize("recipe", [[], ["select_vip"]])
def test_three_classes_are_validated_with_the_model_that_is_fitted(method, recipe):
    X, y = clouds((20, 15, 9))
    out = np.arange(len(y)) % 3 == 0
    cv = plsflow.cross_validate(X, y, method, 2, folds=out, recipe=recipe)
    found = plsflow.predict(plsflow.fit(X, y, method, 2, recipe, weights=~out * 1.0), X[out])
    np.testing.assert_allclose(cv.predicted[-1, out], found.class_score, atol=1e-9)


def test_a_class_of_one_in_twenty_is_not_outvoted():
    model = plsflow.fit(*clouds((380, 20)), components=1)
    new, truth = clouds((500, 500), seed=1)
    found = plsflow.predict(model, new).predicted_class.values[:, 0]
    # The best possible rule finds 86% of either class.
    assert metrics.recall_score(truth, found, average=None).min() > 0.75


def test_folds_share_out_each_class_and_keep_groups_whole(analyse):
    X, y = clouds((60, 20, 10))
    pairs = np.arange(90) // 2
    result = analyse(X.assign(plot=pairs), y, {"group": "plot"}, {"folds": 5})
    folds = result.splits.partitions[0]
    assert pd.crosstab(folds, y).to_numpy().tolist() == [[12, 4, 2]] * 5
    assert np.array_equal(folds[::2], folds[1::2])


@pytest.mark.parametrize("scheme", ["kfold", "loo", "forward"])
def test_the_choice_is_by_the_balanced_error_of_the_held_out_classes(analyse, scheme):
    X, y = (own.sample(frac=1, random_state=0) for own in clouds((30, 20, 12)))
    result = analyse(X, y, validation={"scheme": scheme})
    held_out = result.response("tree").predictions.cross_validated
    judged = ~np.isnan(held_out)
    accuracy = metrics.balanced_accuracy_score(y[judged], LABELS[held_out[judged].astype(int)])
    assert result.summary["responses"]["tree"]["balanced_error_cv"] == pytest.approx(1 - accuracy)


def test_confusion_sensitivity_and_roc_come_from_held_out_predictions(analyse):
    X, y = clouds((40, 15))
    result = analyse(X, y, recipes={"plain": []}, methods="pls", components=2)
    cv = plsflow.cross_validate(X, y, components=2, folds=result.splits.partitions[0])
    found, scores = cv.predicted_class.values[-1], cv.predicted.values[-1, :, 0]
    figures = result.summary["responses"]["tree"]["figures"]["nested"]
    assert figures["confusion"] == metrics.confusion_matrix(y, found).tolist()
    assert figures["sensitivity"] == pytest.approx(metrics.recall_score(y, found, average=None))
    assert figures["specificity"] == pytest.approx(figures["sensitivity"][::-1])
    assert figures["auc"][1] == pytest.approx(metrics.roc_auc_score(y, scores))


def test_declared_numbers_are_classes_and_the_model_file_names_them(analyse, tmp_path):
    X, y = clouds((15, 15, 15), gap=9)
    grades = y.map({"ash": 10, "beech": 2, "cedar": 7})
    storage.save(analyse(X, grades, {"classes": ["tree"]}).model, tmp_path / "model.nc")
    for model in (tmp_path / "model.nc", plsflow.fit(X, grades.astype("category"))):
        found = plsflow.predict(model, X).predicted_class.values[:, 0]
        assert found.tolist() == grades.astype(str).tolist()


def test_a_stray_word_among_numbers_is_an_error_and_not_a_class(analyse):
    X, _ = clouds((6, 6))
    y = pd.Series([*map(str, range(11)), "lost"])
    for attempt in (plsflow.fit, analyse):
        with pytest.raises(plsflow.InputError, match='"lost"'):
            attempt(X, y)


def test_a_misspelt_label_is_named_in_a_note(analyse):
    X, y = clouds((15, 15))
    y[3] = "ashh"
    notes = analyse(X, y).response("tree").notes
    assert any("only one training sample" in note and "ashh" in note for note in notes)


def test_classes_without_a_difference_are_called_predictive_only_as_chance_allows(analyse):
    draws = (clouds((30, 20, 10), gap=0, seed=seed) for seed in range(8))
    found = [analyse(*own, validation={"permutations": 19}, methods="pls") for own in draws]
    # At the 5% level, two or more of eight happen one time in eighteen.
    assert [own.response("tree").verdict.outcome for own in found].count("predictive") <= 1


def test_a_response_that_one_component_uses_up_leaves_finite_coefficients():
    X = np.array([[3, 0, 0, 1, 1, 2, 0, 1, 2, 4, 2, 3], [0, 1, 2, 1, 2, 1, 3, 0, 0, 4, 3, 2]]).T
    y = np.tile(np.repeat([0.0, 1.0], 3), 2)
    expected = np.linalg.lstsq(X - X.mean(axis=0), y)[0]
    np.testing.assert_allclose(plsflow.fit(X, y, components=2).coefficients[-1, :, 0], expected)


def test_opls_refuses_three_classes(analyse):
    X, y = clouds((8, 8, 8))
    with pytest.raises(plsflow.InputError, match="two classes"):
        plsflow.fit(X, y, "opls")
    with pytest.raises(plsflow.InputError, match="two classes"):
        analyse(X, y, methods=["pls", "opls"])


@pytest.mark.parametrize("way", ["random", "kennard_stone"])
@pytest.mark.parametrize("seed", range(3))
def test_a_drawn_test_set_takes_its_share_of_each_class(analyse, way, seed):
    X, y = clouds((40, 12, 4), seed=seed)
    test = analyse(X, y, {"test": {way: 0.25}}, methods="pls", seed=seed).results.test
    assert y[test].value_counts().tolist() == [10, 3, 1]


def test_each_of_three_classes_has_its_own_jackknife(analyse):
    X, y = clouds((12, 10, 8))
    folds = np.arange(30) % 5
    slopes = [
        PLSRegression(2, scale=False, tol=1e-20, max_iter=5000)
        .fit(X[folds != fold], pd.get_dummies(y)[folds != fold] * 1.0)
        .coef_.T
        for fold in range(5)
    ]
    expected = np.sqrt(4 * np.var(slopes, axis=0))
    in_python = plsflow.jackknife(plsflow.fit(X, y, components=2), folds=folds)
    assert in_python.response.values.tolist() == [f"tree: {label}" for label in LABELS]
    options = {"recipes": {"plain": []}, "methods": "pls", "components": 2, "scale_y": False}
    in_a_run = analyse(X.assign(part=folds), y, {"fold": "part"}, **options).response("tree")
    for found in (in_python.jackknife_error, in_a_run.equation.jackknife.error):
        np.testing.assert_allclose(found, expected, rtol=1e-6)
