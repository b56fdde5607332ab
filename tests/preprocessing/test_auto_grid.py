"""The recipe `auto` takes any valid spectra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from plsflow.preprocessing.auto import spectrum_variants
from plsflow.preprocessing.axis import Axis
from plsflow.preprocessing.chain import Table
from plsflow.preprocessing.recipes import one_chain

EVEN = 1000 + 2.0 * np.arange(240)
AXES = {
    **{f"{count} points": EVEN[:count] for count in (1, 2, 5, 14, 15, 16, 199, 240)},
    "descending": EVEN[::-1],
    "uneven": 1e7 / EVEN,
    "gaps": np.r_[EVEN[:6], EVEN[20:]],
    "stray points": np.r_[500, EVEN, 3000, 3002],
    "out of order": np.roll(EVEN, 50),
}


@pytest.mark.parametrize("name", AXES)
def test_every_variant_takes_a_flat_spectrum_and_a_ramp_on_any_axis(name):
    axis = Axis(AXES[name])
    X = np.array([np.sin(axis.labels), np.full(len(axis), 3.0), axis.labels])
    for chain in spectrum_variants(axis, 100):
        assert np.isfinite(chain.apply(Table(X, np.arange(3), axis)).values).all()
        assert one_chain(chain.spec()) == chain


def test_stray_points_cost_no_variant():
    assert len(spectrum_variants(Axis(AXES["stray points"]), 100)) == len(
        spectrum_variants(Axis(EVEN), 100)
    )


def test_tolerant_snv_zeroes_only_the_flat_rows():
    X = np.array([[1.0, 2, 3], [7, 7, 7], [9, 5, 1]])
    found = one_chain("snv_or_zero").apply(Table(X, np.arange(3), Axis(EVEN[:3])))
    assert_allclose(found.values, [[-1, 0, 1], [0, 0, 0], [1, 0, -1]])


def test_very_many_spectra_keep_only_one_filter_that_they_could_learn_themselves():
    labels = [chain.label() for chain in spectrum_variants(Axis(np.arange(500.0)), 5000)]
    assert len(labels) == 5
    assert sum("snv" not in label.lower() for label in labels) == 2
    assert len(spectrum_variants(Axis(np.arange(501.0)), 5000)) == 19
