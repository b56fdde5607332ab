"""Variable selection: whether it is honest, whether it helps, and what it costs.

Usage: python benchmarks/selection.py [--times]   (--times leaves out the studies)
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from library import real_tables
from measuring import cpu_time, duration, row, spectra, table
from peers import ikpls_settings
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow.preprocessing.recipes import STEPS
from plsflow.sklearn import PLS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plsflow import calibrate

SELECTIONS = [name for name in STEPS if name.startswith("select_")]
INTERVAL_SHAPES = [
    *((60, 401), (200, 1000), (1000, 400), (5000, 200)),
    *((100, 3000), (200, 5000), (500, 2000), (1000, 4000)),
]


def analysed(X, y, recipe, permutations):
    """The summary of the workflow's stages, with their default methods and nested validation."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(file, index=False)
        dataset = {"file": file, "responses": "y"}
        return calibrate(
            **dataset, recipes={"only": recipe}, validation={"permutations": permutations}
        ).summary["responses"]["y"]


def on_noise(draws=20):
    table(
        f"Mean Q2 on {draws} draws of noise, 50 x 401",
        *("step", "nested", "highest nested", "selected before cross-validation"),
    )
    for step in SELECTIONS:
        nested, leaked = [], []
        for seed in range(draws):
            generator = np.random.default_rng(seed)
            X, y = generator.normal(size=(50, 401)), generator.normal(size=50)
            nested.append(analysed(X, y, [step], 0)["q2_nested"])
            kept = plsflow.fit(X, y, recipe=[step]).selected.values
            leaked.append(plsflow.cross_validate(X[:, kept], y).q2.max().item())
        row(step, *(f"{q2:.2f}" for q2 in (np.mean(nested), max(nested), np.mean(leaked))))


def on_sparse_data(draws=20):
    table(
        f"5 real predictors among 200: {draws} draws of 100 samples, with noise of 1",
        *("step", "draws that keep all 5", "median kept", "mean test RMSE"),
    )
    for recipe in [[], *([step] for step in SELECTIONS)]:
        whole, sizes, errors = 0, [], []
        for seed in range(draws):
            generator = np.random.default_rng(seed)
            X, real = generator.normal(size=(1100, 200)), generator.choice(200, 5, replace=False)
            y = X[:, real].sum(axis=1) + generator.normal(size=len(X))
            count = plsflow.cross_validate(X[:100], y[:100], recipe=recipe).rmse.values.argmin() + 1
            model = plsflow.fit(X[:100], y[:100], components=count, recipe=recipe)
            slopes, intercept = model.coefficients.values[-1, :, 0], model.intercept.values[-1]
            whole += slopes[real].all()
            sizes.append(np.count_nonzero(slopes))
            errors.append(np.sqrt(np.mean((y[100:] - X[100:] @ slopes - intercept) ** 2)))
        row(*recipe or ["none"], whole, f"{np.median(sizes):g}", f"{np.mean(errors):.2f}")


def intervals_by_ikpls(cross_validate, X, y, folds):
    """The default `select_intervals`, with one cross-validation by ikpls for each trial."""
    interval = np.arange(X.shape[1]) * 20 // X.shape[1]

    def press(chosen):
        columns = X[:, np.isin(interval, chosen)]
        predicted = cross_validate(columns, y, min(10, columns.shape[1]), folds, False, np.inf)
        return ((predicted - y) ** 2).sum(axis=(1, 2)).min()

    chosen, lowest = [], np.inf
    while errors := {new: press([*chosen, new]) for new in range(20) if new not in chosen}:
        best = min(errors, key=errors.get)
        if errors[best] >= 0.99 * lowest:
            break
        chosen, lowest = [*chosen, best], errors[best]
    return np.isin(interval, chosen)


def time_intervals(shapes=INTERVAL_SHAPES):
    table(
        "Interval PLS against the same search over ikpls (CPU time, one thread)",
        *("samples x variables", "intervals kept", "plsflow", "ikpls", "its best setting", "ratio"),
    )
    cases = [("", *spectra(*shape)) for shape in shapes]
    cases += {name: (name, X, Y[:, :1]) for name, X, Y, *_ in real_tables()}.values()
    ratios, warm_time = [], partial(cpu_time, fewest=3)
    for table_name, X, y in cases:
        samples, variables = X.shape
        ours, model = warm_time(partial(plsflow.fit, X, y, recipe=["select_intervals"]))
        folds, theirs = model.training_units.values % 5, {}
        for name, setting in ikpls_settings(variables).items():
            if "2 jobs" not in name:
                theirs[name], kept = warm_time(partial(intervals_by_ikpls, setting, X, y, folds))
                if not np.array_equal(kept, model.selected):
                    raise SystemExit(f'ikpls, as "{name}", keeps other intervals.')
        best = min(theirs, key=theirs.get)
        ratios.append(theirs[best] / ours)
        times = duration(ours), duration(theirs[best]), best, f"{ratios[-1]:.1f}x"
        row(f"{table_name}{samples:,} x {variables:,}", round(20 * kept.mean()), *times)
    print(f"\nGeometric mean of the ratios: {np.exp(np.mean(np.log(ratios))):.1f}")


def time_features():
    table(
        "Selection, classes and blocks at 60 x 401 (CPU time, one thread)",
        *("feature", "fit", "10-fold cross-validation", "nested, with 99 permutations"),
    )
    X, Y = spectra(60, 401)
    y = Y[:, 0]
    grades = np.array(["low", "middle", "high"])[y.argsort().argsort() // 20]
    blocks = xr.DataArray(X, {"block": ("variable", np.arange(401) // 300)}, ("sample", "variable"))
    features = {step: (X, y, {"recipe": [step]}) for step in SELECTIONS} | {
        "no selection": (X, y, {"recipe": []}),
        "three classes": (X, grades, {"recipe": []}),
        "OPLS-DA": (X, np.where(y > np.median(y), "high", "low"), {"method": "opls"}),
        "block_scale": (blocks, y, {"recipe": ["autoscale", "block_scale"]}),
        "in_block": (blocks, y, {"recipe": [{"in_block": {0: ["snv", "savgol"], 1: ["pareto"]}}]}),
    }
    for name, (predictors, response, options) in features.items():
        calls = [
            partial(call, predictors, response, **options)
            for call in (plsflow.fit, plsflow.cross_validate)
        ]
        if predictors is X and "recipe" in options:
            calls.append(partial(analysed, X, response, options["recipe"], 99))
        times = [duration(cpu_time(call, 0.2)[0]) for call in calls]
        row(name, *times, *[""] * (3 - len(times)))


def time_long_tables(shapes=((24, 19, 13), (500, 50, 20))):
    table(
        "Reading time courses, with peak, mean and area (CPU time, one thread)",
        *("conditions x signals x times", "plsflow", "pandas, unfolding alone"),
    )
    for shape in shapes:
        names = ["condition", "signal", "time"]
        rows = pd.MultiIndex.from_product([*map(range, shape)], names=names).to_frame(index=False)
        rows["value"] = np.random.default_rng(0).lognormal(size=len(rows)).round(4)
        rows["signal"] = "protein " + rows["signal"].astype(str)
        with tempfile.TemporaryDirectory() as folder:
            rows.to_csv(file := Path(folder) / "long.csv", index=False)
            calls = (
                partial(plsflow.read, file, derive=["peak", "mean", "area"]),
                lambda file=file, names=names: (
                    pd.read_csv(file).set_index(names).unstack(names[1:])
                ),
            )
            row(" x ".join(map(str, shape)), *(duration(cpu_time(call)[0]) for call in calls))


def time_estimators(shapes=((60, 401), (2000, 500))):
    table(
        "plsflow.sklearn.PLS with 10 components, fit and predict (CPU time, one thread)",
        *("samples x variables", "plsflow", "PLSRegression", "ratio"),
    )
    for samples, variables in shapes:
        X, Y = spectra(samples, variables)
        ours, theirs = (
            cpu_time(lambda own=own, X=X, Y=Y: own.fit(X, Y).predict(X))[0]
            for own in (PLS(10), PLSRegression(10, scale=False))
        )
        row(
            f"{samples:,} x {variables:,}",
            duration(ours),
            duration(theirs),
            f"{theirs / ours:.1f}x",
        )


def times():
    time_features()
    time_long_tables()
    time_estimators()
    time_intervals()


if __name__ == "__main__":
    if "--times" not in sys.argv:
        on_noise()
        on_sparse_data()
    times()
