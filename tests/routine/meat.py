"""Quick settings, and the Tecator spectra as another instrument would see them."""

import numpy as np

QUICK = {
    "recipes": {"scatter": ["snv"]},
    "methods": ["pls1"],
    "max_components": 12,
    "average": False,
    "validation": {"permutations": 0},
}


def spectra(table):
    return table.filter(regex=r"^\d").rename(columns=float)


def elsewhere(X, seed=0):
    """With a little more gain, a wavy background and some noise."""
    wave = 0.03 * np.sin(X.columns.to_numpy() / 20)
    return 1.02 * X + wave + np.random.default_rng(seed).normal(0, 1e-5, X.shape)
