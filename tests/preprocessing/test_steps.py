"""Each step against SciPy, pybaselines or its formula."""

import numpy as np
import pandas as pd
import pybaselines
import pytest
from made_up import linear, spectra
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy.signal import savgol_filter

import plsflow

EVEN = np.arange(1000.0, 1080, 2)
AXES = {
    "ascending": EVEN,
    "descending": EVEN[::-1],
    "uneven": 1e7 / np.linspace(10_000, 5000, 40),
    "gappy": np.concatenate([EVEN[:20], EVEN[20:] + 100]),
}
every_axis = pytest.mark.parametrize("axis", AXES.values(), ids=AXES)


def after(recipe, X, new=None):
    """New rows, or X itself, after a recipe that has learned from X."""
    model = plsflow.fit(X, np.arange(len(X)), components=1, recipe=recipe)
    return plsflow.transform(model, X if new is None else new)


def savgol(window=7, order=2, derivative=0):
    return {"savgol": {"window": window, "order": order, "derivative": derivative}}


def test_snv_standardises_each_row_with_n_minus_one():
    X = spectra(EVEN)[0]
    assert_allclose(after("snv", X), X.sub(X.mean(axis=1), axis=0).div(X.std(axis=1), axis=0))


@pytest.mark.parametrize("step", [2, -2])
@pytest.mark.parametrize("options", [(5, 2, 0), (7, 2, 1), (15, 3, 2), (9, 4, 3), (3, 0, 0)])
def test_savgol_equals_scipy_on_an_even_axis(options, step):
    X = spectra(1000 + step * np.arange(120.0))[0]
    expected = savgol_filter(X, *options, delta=step)
    assert_allclose(after(savgol(*options), X), expected, atol=1e-11)


@every_axis
def test_savgol_gives_a_parabolas_true_derivatives_everywhere(axis):
    X = pd.DataFrame([3 * axis + 1, (axis - 1000) ** 2], columns=axis)
    assert_allclose(after(savgol(derivative=1), X), [0 * axis + 3, 2 * (axis - 1000)], atol=1e-9)
    assert_allclose(after(savgol(derivative=2), X), [0 * axis, 0 * axis + 2], atol=1e-9)


def test_savgol_on_an_uneven_axis_is_the_local_least_squares_polynomial():
    X = spectra(axis := AXES["uneven"])[0]
    slopes = after(savgol(derivative=1), X).values[0]
    for point, start in [(0, 0), (2, 0), (20, 17), (39, 33)]:
        local = Polynomial.fit(axis[start : start + 7], X.values[0, start : start + 7], 2)
        assert slopes[point] == pytest.approx(local.deriv()(axis[point]))


def test_savgol_filters_each_cropped_range_alone():
    X = spectra(EVEN)[0]
    found = after([{"crop": [[1000, 1020], [1026, 1078]]}, savgol(derivative=1)], X)
    parts = [savgol_filter(part, 7, 2, 1, delta=2) for part in (X.loc[:, :1020], X.loc[:, 1026:])]
    assert_allclose(found, np.hstack(parts), atol=1e-12)


def test_savgol_takes_an_axis_with_rounded_labels_as_even():
    X = spectra(np.round(4000 - 1.92847 * np.arange(60), 2))[0]
    expected = savgol_filter(X, 7, 2, 1, delta=(X.columns[-1] - 4000) / 59)
    assert_allclose(after(savgol(derivative=1), X), expected, atol=1e-12)


@every_axis
@pytest.mark.parametrize("order", [0, 1, 3])
def test_detrend_subtracts_the_least_squares_polynomial(axis, order):
    X = spectra(axis, 3)[0]
    expected = [row - Polynomial.fit(axis, row, order)(axis) for row in X.values]
    assert_allclose(after({"detrend": {"order": order}}, X), expected, atol=1e-12)


@pytest.mark.parametrize("method", ["asls", "arpls", "airpls"])
def test_baseline_equals_pybaselines_in_each_range_and_direction(method):
    X = spectra(AXES["gappy"], 3)[0]
    smooth = getattr(pybaselines.Baseline(), method)
    expected = [
        [*(part - smooth(part, lam=50)[0] for part in np.split(row, 2))] for row in X.values
    ]
    expected, step = np.reshape(expected, X.shape), {"method": method, "smoothness": 50}
    assert_allclose(after({"baseline": step}, X), expected, atol=1e-9)
    assert_allclose(after({"baseline": step}, X.iloc[:, ::-1]), expected[:, ::-1], atol=1e-9)


def test_a_remembered_baseline_serves_only_its_own_spectrum_and_settings():
    X = spectra(np.arange(1000.0, 1040), 3)[0]
    for smoothness, rows in ((50, X), (5000, X), (50, X[::-1] ** 2), (50, X)):
        smooth = pybaselines.Baseline().arpls
        expected = [row - smooth(row, lam=smoothness)[0] for row in rows.values]
        assert_allclose(after({"baseline": {"smoothness": smoothness}}, rows), expected, atol=1e-9)


def test_baseline_removes_a_line_that_is_straight_on_an_uneven_axis():
    X = spectra(axis := AXES["uneven"], 3)[0]
    step = {"baseline": {"method": "asls"}}
    assert_allclose(after(step, X + 0.01 * axis), after(step, X), atol=1e-6)


@pytest.mark.parametrize(("by", "size"), [("length", 13), ("max", 12), ("sum", 19), ("area", 19.5)])
@pytest.mark.parametrize("direction", [1, -1])
def test_normalise_divides_by_the_named_size(by, size, direction):
    X = pd.DataFrame([[3, 4, -12]] * 2, columns=[10, 11, 13]).iloc[:, ::direction]
    assert_allclose(after({"normalise": {"by": by}}, X), X / size)


def test_the_area_does_not_bridge_a_gap():
    X = pd.DataFrame(np.ones((2, 40)), columns=AXES["gappy"])
    assert_allclose(after({"normalise": {"by": "area"}}, X), 1 / 76)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"from": 1010, "to": 1014}, [1010, 1012, 1014]),
        ({"from": 1015, "to": 1009}, [1010, 1012, 1014]),
        ([1010, 1014], [1010, 1012, 1014]),
        ({"ranges": [[1075, 2000], [0, 1001]]}, [1000, 1076, 1078]),
    ],
)
def test_crop_keeps_the_same_variables_in_either_direction(options, kept, direction):
    X = spectra(EVEN[::direction])[0]
    cropped = after({"crop": options}, X)
    assert cropped["variable"].values.tolist() == kept[::direction]
    assert_allclose(cropped, X[kept[::direction]])


@every_axis
def test_resample_interpolates_onto_an_even_grid_that_skips_gaps(axis):
    X = spectra(axis, 3)[0]
    found = after({"resample": {"step": 3}}, X)
    grid = np.arange(1000, axis.max() + 1e-9, 3)
    if axis is AXES["gappy"]:
        grid = grid[(grid <= 1038) | (grid >= 1140)]
    grid, rising = grid[:: 1 if axis[0] < axis[1] else -1], X.sort_index(axis=1)
    assert_allclose(found["variable"], grid)
    assert_allclose(found, [np.interp(grid, rising.columns, row) for row in rising.values])


@every_axis
def test_interpolate_fills_a_ramps_missing_cells_and_holds_the_ends(axis):
    X = pd.DataFrame([axis, 2 * axis], columns=axis)
    expected = X.values.copy()
    expected[1, 0] = expected[1, 1]
    X.iloc[0, [5, 6, 19]] = X.iloc[1, 0] = np.nan
    assert_allclose(after("interpolate", X), expected)


@pytest.mark.parametrize(
    ("step", "given", "expected"),
    [
        ("log", [1, 100], [0, 2]),
        ({"log": {"offset": 1}}, [0, 9], [0, 1]),
        ("absorbance", [1, 0.01], [0, 2]),
        ({"absorbance": {"percent": True}}, [100, 10], [0, 1]),
    ],
)
def test_logarithms_are_decadic(step, given, expected):
    assert_allclose(after(step, np.array([given, given]))[0], expected, atol=1e-15)


@every_axis
def test_msc_undoes_offset_and_slope_on_the_training_mean(axis):
    X, new = spectra(axis)[0], spectra(axis, 3, seed=1)[0]
    lines = [np.polyfit(X.mean(), row, 1) for row in new.values]
    expected = [(row - a) / b for row, (b, a) in zip(new.values, lines, strict=True)]
    assert_allclose(after("msc", X, new), expected)


@every_axis
def test_emsc_undoes_a_polynomial_and_a_slope_on_the_training_mean(axis):
    X, new = spectra(axis)[0], spectra(axis, 3, seed=1)[0]
    powers = np.vander((axis - axis.mean()) / 100, 3)
    terms = np.linalg.lstsq(np.column_stack([X.mean(), powers]), new.values.T)[0]
    assert_allclose(after("emsc", X, new), ((new.values.T - powers @ terms[1:]) / terms[0]).T)


@pytest.mark.parametrize(("step", "power"), [("autoscale", 1), ("pareto", 0.5)])
def test_scaling_equals_dividing_by_hand(step, power):
    X, Y = linear()
    divisor = X.std(axis=0, ddof=1) ** power
    model, by_hand = plsflow.fit(X, Y, "pls", 2, [step]), plsflow.fit(X / divisor, Y, "pls", 2)
    assert_allclose(model.x_scores, by_hand.x_scores)
    assert_allclose(model.coefficients, by_hand.coefficients / divisor[:, None])
    assert_allclose(plsflow.transform(model, X), X)


def test_scaling_before_a_row_step_uses_the_training_statistics():
    X, new = spectra(EVEN)[0], spectra(EVEN, 3, seed=1)[0]
    expected = savgol_filter((new - X.mean()) / X.std(), 7, 2)
    assert_allclose(after(["autoscale", savgol()], X, new), expected)


@pytest.mark.parametrize("by", ["mean", "median"])
def test_impute_fills_with_the_training_statistic(by):
    X = pd.DataFrame(linear()[0])
    X.iloc[0, 0] = X.iloc[[1, 2], 1] = np.nan
    new = (X.iloc[:3] + 100).mask(np.eye(3, 5, 2, dtype=bool))
    assert_allclose(after({"impute": {"by": by}}, X, new), new.fillna(X.agg(by)))


def _with_row(row):
    X = spectra(EVEN)[0]
    X.loc["s005"] = row
    return X


@pytest.mark.parametrize(
    ("recipe", "X", "message"),
    [
        ("snv", _with_row(0.1), r'sample "s005": its spectrum is flat. Exclude'),
        ("msc", _with_row(0.1), r'sample "s005": .* Exclude'),
        ("normalise", _with_row(0), r'sample "s005": all its values are zero. Exclude'),
        ("log", _with_row(-1), r'"s005": -1 at variable "1000.0" has no logarithm. Raise'),
        ("absorbance", _with_row(0), r'"s005": 0 at variable .* Crop'),
        (
            "snv",
            _with_row(np.nan),
            r'"s005" has no value .* "interpolate" or "impute" before "snv"',
        ),
        ("interpolate", _with_row(np.nan), r'"s005": it has no values at all. Exclude'),
        (savgol(41), _with_row(1), r"40 variables, fewer than the window of 41. Use a smaller"),
        ({"crop": [1, 2]}, _with_row(1), r"from 1 to 2. Choose .* from 1000 to 1078"),
        ({"resample": {"step": 99}}, _with_row(1), r"step of 99 .* Change the step"),
        ([{"crop": [1000, 1002]}, "baseline"], _with_row(1), r"1000 to 1002 is too short .* Crop"),
        ("savgol", _with_row(1).add_prefix("x"), r'numeric axis, and these start with "x1000.0"'),
        ("detrend", _with_row(1).sample(frac=1, axis=1, random_state=0), r"in order on a numeric"),
    ],
)
def test_data_that_a_step_cannot_treat_are_refused_with_place_and_mend(recipe, X, message):
    with pytest.raises(plsflow.InputError, match=message):
        after(recipe, X)
