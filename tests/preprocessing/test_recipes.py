"""Recipes as they are written, and the grids that their lists span."""

import numpy as np
import pytest
from made_up import dataset, frame, linear, spectra

import plsflow
from plsflow import calibrate
from plsflow.preprocessing.recipes import one_chain, variants


def test_lists_span_every_combination_across_steps():
    chains = variants(
        [{"savgol": {"window": [11, 21], "derivative": [1, 2]}}, "snv", {"emsc": {"order": [1, 2]}}]
    )
    points = [(c.steps[0].window, c.steps[0].derivative, c.steps[2].order) for c in chains]
    assert points == [(w, d, order) for w in (11, 21) for d in (1, 2) for order in (1, 2)]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ([[1, 2], [5, 6]], ["crop(1 to 2, 5 to 6)"]),
        ({"ranges": [[[1, 2]], [[1, 2], [5, 6]]]}, ["crop(1 to 2)", "crop(1 to 2, 5 to 6)"]),
        ({"from": [1, 2], "to": 6}, ["crop(1 to 6)", "crop(2 to 6)"]),
    ],
)
def test_a_list_of_ranges_is_one_crop_and_a_list_of_such_lists_a_grid(options, labels):
    chains = variants({"crop": options})
    assert [chain.label() for chain in chains] == labels
    assert [one_chain(chain.spec()) for chain in chains] == chains


@pytest.mark.parametrize("written", ["snv", "SNV", ("snv",), {"snv": None}, [{"snv": {}}]])
def test_a_single_step_may_be_written_in_several_ways(written):
    assert one_chain(written).spec() == [{"snv": {}}]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("savgoll", r'no step "savgoll". Did you mean "savgol"'),
        ({"savgol": {"windw": 5}}, r'savgol: unknown key "windw". Did you mean "window"'),
        ({"savgol": {"window": 10}}, r"savgol: the window must be odd. Use 11"),
        ({"savgol": {"derivative": 3}}, r"savgol: .*derivative <= order < window. Raise"),
        ({"savgol": 11}, r"savgol: options go in braces"),
        ({"savgol": {"window": []}}, r"span 0 variants.* Change the lists"),
        ({"savgol": {"window": [*range(3, 1200, 2)]}}, r"span 599 variants"),
        ({"snv": {"by": "row"}}, r'snv: unknown key "by". This takes no options'),
        ({"normalise": {"by": "norm"}}, r"normalise, by: 'norm' does not fit.*'length'"),
        ("crop", r"crop: write \{from: 1000, to: 1200\}"),
        ("resample", r"resample, step: this key is required. Add it"),
        ([{"snv": None, "msc": None}], r"is not a step. Write a name"),
    ],
)
def test_a_miswritten_recipe_is_refused_with_its_step_and_mend(written, message):
    with pytest.raises(plsflow.InputError, match=message):
        variants(written)


@pytest.mark.parametrize(("spectral", "filler"), [(True, "interpolate"), (False, "impute")])
def test_a_run_fills_missing_cells_and_drops_no_sample(tmp_path, spectral, filler):
    if spectral:
        X, y = spectra(np.arange(1000, 1060, 2))
        table = X.assign(y=y).reset_index(names="sample")
    else:
        table = frame(*linear(responses=1))
    table.iloc[[2, 9], [4, 5]] = np.nan
    recipes = {"own": ["snv"] if spectral else ["autoscale"]}
    done = calibrate(
        **dataset(table, tmp_path),
        recipes=recipes,
        validation={"permutations": 0},
        max_components=3,
    )
    [name] = done.summary["responses"]
    assert done.summary["responses"][name]["steps"].startswith(filler)
    assert np.isfinite(done.response(name).predictions.nested).sum() == 24
