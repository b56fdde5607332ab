"""One gross error does not ruin a model, and a long tail is not taken for one."""

import numpy as np
import pandas as pd
import pytest
from made_up import dataset, frame, linear, spectra

from plsflow import calibrate
from plsflow.analysis.options import FoldOptions, ModelOptions
from plsflow.errors import InputError
from plsflow.readers import ReadOptions
from plsflow.stages.decompose import decompose_variants
from plsflow.stages.ingest import ingest
from plsflow.stages.preprocess import preprocess
from plsflow.stages.split import split
from plsflow.stages.validate import validate
from plsflow.storage import as_tree

QUICK = {"methods": "pls", "max_components": 6, "validation": {"permutations": 0}}
AXIS = np.arange(1000, 1080, 2)
TEST = np.arange(60) >= 45


def run(X, y, **keys):
    return calibrate(X, y, **QUICK | {"recipes": {"scatter": ["snv"]}} | keys)


def attention(result, name="y"):
    return " ".join(result.summary["responses"][name]["attention"])


def spoiled(fault, row="s007"):
    X, y = spectra(AXIS, samples=60)
    if fault == "tenfold":
        y[row] *= 10
    elif fault == "code":
        y[row] = -999
    elif fault == "cell":
        X.loc[row, 1010] = -999
    else:
        X.loc[row] *= {"dead": 0, "scale": 100}[fault]
    return X, y


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("tenfold", "where its predictors suggest"),
        ("code", '"y" is -999'),
        ("cell", '"1010" is -999'),
        ("dead", "its spectrum is flat"),
        ("scale", "out of all scale"),
    ],
)
def test_a_gross_error_is_named_and_gives_the_model_without_its_row(fault, words):
    X, y = spoiled(fault)
    result, kept = run(X, y, test=TEST), y.index != "s007"
    without = run(X[kept], y[kept], test=TEST[kept])
    assert '"s007" (' in attention(result)
    assert words in attention(result)
    found, expected = (own.response("y").predictions.predicted[-15:] for own in (result, without))
    np.testing.assert_allclose(found, expected)
    found, expected = (own.summary["responses"]["y"]["rmse_nested"] for own in (result, without))
    assert found == pytest.approx(expected)
    flags = result.predictions.set_index("sample")["flags"]
    assert list(flags.index[flags.str.contains("gross_error")]) == ["s007"]


@pytest.mark.parametrize("fault", ["tenfold", "cell"])
def test_the_error_is_given_without_and_with_it(fault):
    X, y = spoiled(fault)
    result = run(X, y)
    found = result.response("y").predictions
    squares = (y.to_numpy() - np.where(np.isnan(found.nested), found.predicted, found.nested)) ** 2
    without, including = np.sqrt([np.delete(squares, 7).mean(), squares.mean()])
    assert result.summary["responses"]["y"]["rmse_nested"] == pytest.approx(without)
    assert f"{without:.3g} without it, and {including:.3g} with it" in attention(result)


def test_a_dead_spectrum_neither_stops_snv_nor_spoils_the_report(tmp_path):
    result = run(*spoiled("dead"))
    result.write(tmp_path)
    assert "The recipe cannot take it" in attention(result)
    assert "the screen set aside 1 sample" in (tmp_path / "report.html").read_text("utf-8")


def test_the_figures_keep_their_scale():
    assert run(*spoiled("code")).plot("predicted").get_xlim()[0] > 0
    assert (
        np.abs(run(*spoiled("scale"), recipes={"plain": []}).plot("scores").get_xlim()).max() < 20
    )


def test_a_test_row_is_flagged_and_kept():
    result = run(*spoiled("tenfold", "s050"), test=TEST)
    figures = result.summary["responses"]["y"]["figures"]
    assert (figures["test"]["samples"], figures["test_without_gross_errors"]["samples"]) == (15, 14)
    assert 'The test set has a gross error: "s050"' in attention(result)


def test_a_test_set_that_is_off_as_a_whole_is_not_excused():
    X, y = spectra(AXIS, samples=60)
    result = run(X, y * np.where(TEST, 10, 1), test=TEST)
    assert not result.response("y").predictions.gross_error.any()


def test_screen_false_keeps_everything():
    result = run(*spoiled("code"), screen=False)
    assert result.summary["responses"]["y"]["figures"]["nested"]["samples"] == 60
    assert "gross" not in attention(result)


def test_an_outer_folds_rows_have_no_say_in_its_screen(tmp_path):
    """Row 1 ends a long tail, and is an error only where the rest of that tail is held out."""
    X, Y = linear(samples=40, responses=1, noise=3)
    Y[:, 0] = np.random.default_rng(1).uniform(-1, 1, 40)
    Y[[0, 5, 1], 0] = 1.6, 2.6, 4
    table = frame(X, Y, part=np.arange(40) % 5)
    result = calibrate(**dataset(table, tmp_path, fold="part"), **QUICK)
    splits = result.splits
    refused = splits.screens[splits.screen_of_level][:, 1, 0]
    assert list(refused) == [False, True, False, False, False, False]

    inside = table[(table["part"] != 0) & (table.index != 1)]
    new = table[table["part"] == 0].assign(part=1)
    table = pd.concat([inside.assign(set="train"), new.assign(set="test")])
    keys = dataset(table, tmp_path, fold="part", test={"column": "set", "value": "test"})
    expected = calibrate(**keys, **QUICK, screen=False).response("y0").predictions.predicted[-8:]
    np.testing.assert_allclose(result.response("y0").predictions.nested[::5], expected)


@pytest.mark.parametrize("methods", [["pls1"], ["pls"]])
def test_a_folds_own_screen_of_one_response_is_as_if_that_value_were_missing(tmp_path, methods):
    """For that fold's choice. Alone, the other response keeps the value's row; jointly, not."""
    X, Y = linear(samples=40, responses=2, noise=3)
    Y[:, 1] = np.random.default_rng(1).uniform(-1, 1, 40)
    Y[[0, 5, 1], 1] = 1.6, 2.6, 4
    gappy = Y.copy()
    gappy[1, 1] = np.nan

    def losses(values, screen):
        keys = dataset(frame(X, values, part=np.arange(40) % 5), tmp_path, fold="part")
        data = ingest(ReadOptions.parse(keys), screen=screen)
        variants = as_tree(preprocess(data, []))
        svd, options = as_tree(decompose_variants(variants)), ModelOptions(methods=methods)
        return validate(data, split(data, FoldOptions(), 0), variants, svd, options)

    screened, without, whole = losses(Y, True), losses(gappy, False), losses(Y, False)
    assert not np.allclose(without.press[..., 1], whole.press[..., 1])
    for level, expected in enumerate([whole, without, whole, whole, whole, whole]):
        cells, rows = screened.cells(level), np.arange(40) % 5 == level - 1
        np.testing.assert_allclose(screened.press[..., level], expected.press[..., level])
        np.testing.assert_allclose(screened.loss[..., cells], expected.loss[..., cells])
        np.testing.assert_array_equal(screened.count[:, cells], expected.count[:, cells])
        ours, theirs = (own.families.blended[..., rows] for own in (screened, expected))
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_scans_of_one_sample_do_not_vouch_for_its_mistyped_value():
    X, y = spoiled("tenfold")
    X, y = X.iloc[np.arange(60).repeat(3)], y.repeat(3)
    X += np.random.default_rng(0).normal(0, 1e-4, X.shape)
    found = run(X, y).response("y").predictions.gross_error
    assert list(np.flatnonzero(found)) == [21, 22, 23]


def test_an_error_in_one_response_leaves_the_rows_other_responses(tmp_path):
    X, Y = linear(samples=40)
    Y[3, 1] = -999
    found = calibrate(**dataset(frame(X, Y), tmp_path), **QUICK).summary["responses"]
    assert [own["figures"]["nested"]["samples"] for own in found.values()] == [40, 39]


@pytest.mark.parametrize("seed", range(3))
def test_long_tails_are_no_errors(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.lognormal(0, 1.5, (60, 100)), rng.random((60, 5)) < 0.03]
    result = calibrate(X, rng.lognormal(0, 1, 60), **QUICK)
    assert not result.response("y").predictions.gross_error.any()


def test_the_far_end_of_a_curved_relation_is_no_error():
    rng = np.random.default_rng(0)
    level = np.r_[rng.normal(size=28), 4.5, 5.5]
    X = np.outer(level, rng.normal(size=6)) + 0.1 * rng.normal(size=(30, 6))
    y = level + np.maximum(level - 2, 0) ** 2 + 0.3 * rng.normal(size=30)
    assert not calibrate(X, y, **QUICK).response("y").predictions.gross_error.any()


def test_many_skewed_columns_of_few_rows_are_no_errors():
    rng = np.random.default_rng(0)
    result = calibrate(rng.lognormal(0, 1, (12, 500)), rng.normal(size=12), **QUICK)
    assert not result.response("y").predictions.gross_error.any()


def test_a_code_in_most_rows_is_refused_with_advice():
    X, Y = linear(samples=20)
    X[:15, 2] = -999
    with pytest.raises(InputError, match=r"15 samples.* -999 in sample.*`missing`"):
        calibrate(X, Y)


def test_a_strong_standard_whose_response_matches_is_no_error():
    X, Y = linear(samples=30, responses=1, noise=0)
    X[0], Y[0] = X[1] + 100 * (X[2] - X[1]), Y[1] + 100 * (Y[2] - Y[1])
    assert not calibrate(X, Y, **QUICK).results.responses[0].predictions.gross_error.any()


def test_a_blank_that_is_predicted_below_zero_is_no_error():
    X = np.random.default_rng(0).uniform(0.2, 1, (40, 3))
    y = 100 * X[:, 0]
    X[7, 0], y[7] = -0.4, 0
    assert not run(X, y, recipes={"plain": []}).response("y").predictions.gross_error.any()


def test_tecators_tenfold_fat_value_changes_nothing_but_the_verdicts_words(tecator):
    keys = QUICK | {"test": tecator.test.values, "recipes": {"scatter": ["snv"]}}
    y = tecator.Y.sel(response=["fat"]).copy()
    clean = calibrate(tecator.X, y, **keys)
    y[9] *= 10
    result = calibrate(tecator.X, y, **keys)
    rmsep = [own.summary["responses"]["fat"]["rmsep"] for own in (result, clean)]
    assert rmsep[0] == pytest.approx(rmsep[1], rel=0.05)
    assert '"m010"' in attention(result, "fat")
    assert "gross" not in attention(clean, "fat")


def test_a_pca_names_the_row_that_it_leaves_out():
    summary = calibrate(spoiled("scale")[0], recipes={"plain": []}).summary
    assert any('Left out of the PCA, as a gross error: "s007"' in own for own in summary["notes"])
    assert summary["pca"]["explained"][0] < 0.99


def test_a_class_of_one_sample_does_not_spoil_the_others():
    kinds = np.array(["c", *["a"] * 15, *["b"] * 14])
    X = np.random.default_rng(0).normal(size=(30, 10))
    X[:, :3] += 8 * (kinds != "b")[:, None]
    result = calibrate(X, kinds, **QUICK)
    assert result.summary["responses"]["y"]["accuracy_nested"] == 1
    assert 'only one training sample: "c"' in attention(result)
