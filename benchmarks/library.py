"""The library's functions beside ikpls and scikit-learn."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from measuring import cpu_time, disagreement, duration, peak_megabytes, row, spectra, table, timed
from sklearn.cross_decomposition import PLSRegression

import plsflow
from plsflow.analysis.options import FoldOptions, ModelOptions
from plsflow.calibration.arrays import dataset_of
from plsflow.stages.decompose import decompose_variants
from plsflow.stages.ingest import prepare
from plsflow.stages.permute import permute
from plsflow.stages.preprocess import preprocess
from plsflow.stages.split import split
from plsflow.stages.validate import validate
from plsflow.storage import as_tree
from plsflow.validation.shuffling import shuffled_response

TECATOR = Path(__file__).parents[1] / "examples" / "tecator" / "tecator.csv"
# Samples, variables, responses, components and folds. No folds means leave-one-out.
SHAPES = [
    (60, 401, 1, 10, None),
    (200, 1000, 1, 20, 10),
    (500, 1000, 1, 20, None),
    (200, 20_000, 1, 15, 10),
    (2000, 500, 1, 20, None),
    (10_000, 500, 1, 30, 10),
    (100_000, 200, 1, 20, 10),
    (1000, 700, 5, 20, 100),
]
SHUFFLES = 999
OTHER_SHAPES = [
    (40, 12, 1, 5, 10),
    (120, 3000, 3, 12, 5),
    (260, 1400, 1, 15, 7),
    (3000, 1500, 1, 15, 5),
    (30_000, 40, 2, 10, 20),
]
TABLES = [
    ("gasoline", ["octane"], 10, None),
    ("corn_m5", ["moisture", "oil", "protein", "starch"], 20, 10),
    ("tablets", ["assay"], 15, 10),
    ("qsar_logs", ["logS"], 20, 10),
]


def _name(X, Y, components, folds):
    responses = f", {Y.shape[1]} responses" if Y.shape[1] > 1 else ""
    scheme = f"{folds} folds" if folds else "leave-one-out"
    return f"{len(X):,} x {X.shape[1]:,}{responses}, {components} components, {scheme}"


def _against_ikpls(title, cases):
    peers.start_ikpls_workers()
    table(
        title,
        "case",
        "scaling",
        "plsflow",
        "ikpls",
        "its setting",
        "ratio",
        "difference",
        "peak MB",
    )
    ratios = []
    for label, X, Y, components, folds in cases:
        labels = np.arange(len(X)) % (folds or len(X))
        for autoscale in (False, True):
            recipe = ["autoscale"] * autoscale
            ours = partial(plsflow.cross_validate, X, Y, "pls", components, labels, recipe=recipe)
            seconds, found = timed(ours)
            theirs, setting, predicted = peers.fastest_ikpls(X, Y, components, labels, autoscale)
            ratios.append(theirs / seconds)
            row(
                label + _name(X, Y, components, folds),
                "autoscaled" if autoscale else "centred",
                duration(seconds),
                duration(theirs),
                setting,
                f"{ratios[-1]:.1f}",
                # ikpls loses digits in its last components on the hard tables.
                disagreement(found["predicted"].values[:10], predicted[:10], Y, strict=not label),
                f"{peak_megabytes(ours):.0f}",
            )
    print(f"\nGeometric mean {np.exp(np.mean(np.log(ratios))):.1f}, lowest {min(ratios):.1f}.")


def _simulated(shapes):
    return (("", *spectra(*shape[:3]), *shape[3:]) for shape in shapes)


def pls_cross_validation():
    _against_ikpls("PLS cross-validation", _simulated(SHAPES))


def real_tables():
    """For each: its name, X, Y, and the components and folds to cross-validate with."""
    files = [(TECATOR, ["fat"], 20, 10), (TECATOR, ["fat"], 20, None)]
    if folder := os.environ.get("PLSFLOW_REFERENCE_DATA"):
        files += [(Path(folder, "tables", f"{name}.csv"), *rest) for name, *rest in TABLES]
    cases = []
    for file, responses, *settings in files:
        data = plsflow.read(file, responses=responses)
        cases.append((f"{file.stem}: ", data["X"].values, data["Y"].values, *settings))
    return cases


def other_tables():
    _against_ikpls("Real tables and other shapes", [*real_tables(), *_simulated(OTHER_SHAPES)])


def floor_of_products():
    """Few folds need two products with X for each component, or else one Gram matrix."""
    columns = "case", "plsflow", "the products alone", "X'X or XX' alone", "ikpls", "ratio"
    table("Autoscaled PLS beside its matrix products (CPU time, one thread)", *columns)
    for _, X, Y, components, folds in _simulated(OTHER_SHAPES[2:4]):
        labels, short = np.arange(len(X)) % folds, min(X, X.T, key=len)
        calls = (
            partial(plsflow.cross_validate, X, Y, "pls", components, labels, recipe=["autoscale"]),
            partial(_thin_products, X, folds, components),
            partial(np.matmul, short, short.T),
            partial(
                peers.ikpls_settings(np.inf)["loop, algorithm 1"],
                *(X, Y, components, labels, True, np.inf),
            ),
        )
        ours, products, gram, theirs = (cpu_time(call, fewest=3)[0] for call in calls)
        # No XX' serves two folds, since each scales the columns in its own way.
        gram *= folds if short is X else 1
        times = map(duration, (ours, products, gram, theirs))
        row(_name(X, Y, components, folds), *times, f"{theirs / ours:.1f}")


def _thin_products(X, folds, components):
    scores, weights = (np.ones((length, folds)) for length in X.shape)
    return [(X.T @ scores, X @ weights) for _ in range(components)]


def pcr_and_mlr():
    table(
        "PCR and MLR cross-validation",
        "method",
        "case",
        "scaling",
        "plsflow",
        "scikit-learn",
        "its solver",
        "ratio",
        "difference",
    )
    for method in ("pcr", "mlr"):
        for shape in ((500, 1000), (2000, 500)):
            X, Y = spectra(*shape)
            for folds, autoscale in ((None, False), (10, False), (10, True)):
                labels, recipe = np.arange(len(X)) % (folds or len(X)), ["autoscale"] * autoscale
                seconds, found = timed(
                    partial(plsflow.cross_validate, X, Y, method, 20, labels, recipe=recipe)
                )
                theirs, solver, by_fold = peers.fastest_sklearn(method, X, Y, 20, labels, autoscale)
                ours = np.hstack([found["predicted"].values[:, labels == k] for k in by_fold])
                row(
                    method.upper(),
                    _name(X, Y, 20, folds).replace(", 20 components", ""),
                    "autoscaled" if autoscale else "centred",
                    duration(seconds),
                    duration(theirs),
                    solver,
                    f"{theirs / seconds:.1f}",
                    disagreement(ours, np.hstack(list(by_fold.values())), Y),
                )


def _staged(X, Y):
    """The data, the splits and the preprocessed data of a run with no recipe."""
    data = prepare(*dataset_of(X, Y, groups=None, test=None, weights=None))
    return data, split(data, FoldOptions()), as_tree(preprocess(data, []))


def nesting_and_permutations():
    """Through the workflow's stages, the SVD included."""
    X, Y = spectra(200, 1000)
    data, splits, preprocessed = _staged(X, Y)
    models, folds = (
        ModelOptions(methods=["pls"], max_components=20, average=False),
        splits.partitions,
    )

    def ours(stage, *more):
        return stage(
            data, splits, preprocessed, as_tree(decompose_variants(preprocessed)), models, *more
        )

    peers.start_ikpls_workers()
    best = peers.ikpls_settings(1000)[peers.fastest_ikpls(X, Y, 20, folds[0], False)[1]]

    def press(rows, y, labels, components=20):
        predicted = best(X[rows], y[rows], components, labels[rows], False, np.inf)
        return np.sum((predicted - y[rows]) ** 2, axis=(1, 2))

    def shuffled(number):
        y = shuffled_response(Y[:, 0], splits.units, 0, number, is_class=False)
        return press(slice(None), y[:, None], folds[0], components=10).min()

    table(
        "Nested validation and permutations, 200 x 1,000",
        "work",
        "plsflow",
        "looped over ikpls",
        "ratio",
        "difference",
    )
    seconds, losses = timed(partial(ours, validate))
    theirs, expected = timed(lambda: np.array([press(own >= 0, Y, own) for own in folds]))
    difference = np.abs(losses.press[1:, 0].T / expected - 1).max()
    row(
        "10 x 9 nested folds",
        duration(seconds),
        duration(theirs),
        f"{theirs / seconds:.1f}",
        f"{difference:.0e}",
    )
    svd = as_tree(decompose_variants(preprocessed))
    seconds = timed(partial(validate, data, splits, preprocessed, svd, models))[0]
    row(
        "the same, given the SVD",
        duration(seconds),
        duration(theirs),
        f"{theirs / seconds:.1f}",
        "",
    )
    # The loop does only the PLS part of the statistic, so the answers are not compared.
    seconds = timed(partial(ours, permute, 0, range(SHUFFLES)))[0]
    theirs = timed(lambda: [shuffled(number) for number in range(SHUFFLES)])[0]
    row("999 permutations", duration(seconds), duration(theirs), f"{theirs / seconds:.1f}", "")


def one_fit():
    table(
        "One PLS fit, 20 components",
        "case",
        "plsflow",
        "ikpls",
        "ratio",
        "scikit-learn",
        "ratio",
        "difference",
    )
    for shape in (
        (100, 1000),
        (1000, 100),
        (500, 1000),
        (200, 20_000),
        (10_000, 500),
        (100_000, 200),
    ):
        X, Y = spectra(*shape)
        seconds, model = timed(partial(plsflow.fit, X, Y, "pls", 20))
        algorithms = (1, 2) if shape[1] <= peers.WIDEST_GRAM else (1,)
        rivals = [peers.ikpls_model(algorithm, autoscale=False) for algorithm in algorithms]
        ikpls = min(timed(partial(rival.fit, X, Y, 20))[0] for rival in rivals)
        sklearn = timed(partial(PLSRegression(20, scale=False).fit, X, Y))[0]
        ours = X @ model["coefficients"].values[-1] + model["intercept"].values[-1]
        row(
            f"{shape[0]:,} x {shape[1]:,}",
            duration(seconds),
            duration(ikpls),
            f"{ikpls / seconds:.2f}",
            duration(sklearn),
            f"{sklearn / seconds:.1f}",
            disagreement(ours, rivals[0].predict(X, n_components=20), Y),
        )


def prediction():
    table(
        "Predicting 100,000 spectra, with diagnostics",
        "case",
        "plsflow",
        "the scores' product",
        "times as long",
        "peak MB",
    )
    for variables, components in ((100, 10), (700, 10), (700, 20)):
        X, Y = spectra(100_500, variables)
        model = plsflow.fit(X[:500], Y[:500], "pls", components)
        predict = partial(plsflow.predict, model, X[500:])
        seconds = timed(predict, 2)[0]
        product = timed(partial(np.matmul, X[500:], model["x_rotations"].values))[0]
        case = f"{variables} variables, {components} components"
        row(
            case,
            duration(seconds),
            duration(product),
            f"{seconds / product:.1f}",
            f"{peak_megabytes(predict):.0f}",
        )
    _one_sample()


def _one_sample():
    table("Predicting one spectrum with a loaded model", "model", "array", "DataFrame", "Series")
    frame = pd.read_csv(Path(__file__).parents[1] / "examples/tecator/tecator.csv", index_col=0)
    X, y = frame.iloc[:, 4:], frame["fat"]
    calibrated = plsflow.calibrate(X, y, validation={"permutations": 0})
    models = {
        "no preprocessing": plsflow.fit(X, y),
        "SNV": plsflow.fit(X, y, recipe=["snv"]),
        "the chosen model": calibrated.model,
        "the average": calibrated.average,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, model in models.items():
            plsflow.save(model, Path(folder, "model.nc"))
            predict = partial(plsflow.predict, plsflow.load(Path(folder, "model.nc")))
            samples = (X.to_numpy()[0], X.iloc[:1], X.iloc[0])
            row(name, *(duration(timed(partial(predict, own))[0]) for own in samples))


def many_folds_and_shuffles():
    table("Ten times the folds or shuffles", "work", "time", "peak MB")
    for samples in (2000, 20_000):
        X, Y = spectra(samples, 200)
        work = partial(plsflow.cross_validate, X, Y, "pls", 20, "loo", recipe=["autoscale"])
        row(f"autoscaled leave-one-out, {samples:,} x 200", *_cost(work))
    data, splits, preprocessed = _staged(*spectra(200, 1000))
    svd = as_tree(decompose_variants(preprocessed))
    for shuffles in (999, 9999):
        work = partial(permute, data, splits, preprocessed, svd, ModelOptions(), 0, range(shuffles))
        row(f"{shuffles:,} shuffles, 200 x 1,000", *_cost(work))


def _cost(work):
    return duration(timed(work)[0]), f"{peak_megabytes(work):.0f}"
