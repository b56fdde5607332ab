"""The defaults on spectra and responses that are pure noise."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from plsflow import calibrate

_DATASETS, _SAMPLES, _VARIABLES = 100, 30, 100


def _summary(seed, copies, file):
    """The file has no ids, so only their values tell that rows are copies."""
    values = np.random.default_rng(seed).normal(size=(_SAMPLES, 1 + _VARIABLES))
    columns = ["y", *range(1000, 1000 + 2 * _VARIABLES, 2)]
    pd.DataFrame(values.repeat(copies, axis=0), columns=columns).to_csv(file, index=False)
    return calibrate(file, responses="y", seed=seed).summary["responses"]["y"]


def tables():
    rows = []
    for label, copies in {"each once": 1, "each three times": 3}.items():
        with TemporaryDirectory() as folder:
            file = Path(folder) / "noise.csv"
            found = pd.DataFrame([_summary(seed, copies, file) for seed in range(_DATASETS)])
        rows.append(
            {
                "rows": label,
                "mean nested Q2": f"{found['q2_nested'].mean():.3f}",
                "the average's": f"{found['average'].str['q2_nested'].mean():.3f}",
                "p <= 0.05": (found["permutation_p"] <= 0.05).sum(),
                "any verdict of a model": (found["verdict"] != "no predictive model").sum(),
            }
        )
    yield f"{_DATASETS} datasets of noise, {_SAMPLES} x {_VARIABLES}", rows
