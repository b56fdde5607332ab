"""Each recipe step, method and diagnostic from Python, on a small table and a large one."""

from functools import partial

import numpy as np
from measuring import duration, row, spectra, table, timed

import plsflow
from plsflow.methods import METHODS
from plsflow.preprocessing.recipes import STEPS

SIZES = [(100, 200), (2000, 1000)]
_OPTIONS = {"crop": {"from": 20, "to": 150}, "resample": {"step": 2.5}, "savgol": {"derivative": 1}}


def _work(samples, variables):
    X, Y = spectra(samples, variables, responses=12)
    y, validate = Y[:, :1], partial(plsflow.cross_validate, components=10, folds=10)
    gappy, lacking = X.copy(), Y[:, :3].copy()
    gappy[np.random.default_rng(0).random(X.shape) < 0.01] = np.nan
    lacking[::7, 0] = lacking[::5, 1] = np.nan
    model = plsflow.fit(X, y)
    work = {"no recipe": partial(validate, X, y)}
    for name, step in STEPS.items():
        if name != "block_scale":
            source = gappy if name in ("impute", "interpolate") else X
            work[f"step {step.name}"] = partial(
                validate, source, y, recipe=[{name: _OPTIONS.get(name)}]
            )
    work |= {
        f"method {name}, 3 responses": partial(validate, X, Y[:, :3], name) for name in METHODS
    }
    return work | {
        "pls, 12 responses": partial(validate, X, Y),
        "pls1, missing responses": partial(validate, X, lacking, "pls1"),
        "nipals, missing predictors": partial(validate, gappy, y, "nipals"),
        "three classes": partial(validate, X, np.array([*"abc"])[(y[:, 0] * 2.9).astype(int) % 3]),
        "`decompose`": partial(plsflow.decompose, X),
        "`fit` and the first `predict`": lambda: plsflow.predict(plsflow.fit(X, y), X),
        "`diagnose`": partial(plsflow.diagnose, model),
        "`jackknife`": partial(plsflow.jackknife, model),
        "`bootstrap`, 200 draws": partial(plsflow.bootstrap, model, draws=200),
    }


def each_feature():
    table(
        "Each feature: 10 folds and 10 components", "feature", *(f"{n:,} x {p:,}" for n, p in SIZES)
    )
    by_size = [_work(*size) for size in SIZES]
    for name in by_size[0]:
        row(name, *(duration(timed(work[name], 0.2)[0]) for work in by_size))
