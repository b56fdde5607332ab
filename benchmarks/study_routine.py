"""Transfers between instruments, the false alarms of `check`, and the worth of `pick`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import gmean
from study_data import FOLDER

import plsflow
from plsflow.validation.sampling import kennard_stone

SPLITS, STANDARDS, CHECKED, PICKED, MOST_TRAINING = 10, 10, 20, 25, 200
CORN = ["moisture", "oil", "protein", "starch"]
INSTRUMENTS = {
    "corn, m5 to mp5": ("tables/corn_m5", "tables/corn_mp5", CORN),
    "corn, m5 to mp6": ("tables/corn_m5", "spectra/corn_mp6", CORN),
    "corn, mp5 to mp6": ("tables/corn_mp5", "spectra/corn_mp6", CORN),
    "tablets": ("spectra/idrc2002_1", "spectra/idrc2002_2", ["assay"]),
}
STATES = {
    "rice, kernels to powder": ("spectra/rice_kernel", "spectra/rice_powder", ["protein"]),
    "soil, two states": ("spectra/soil_epo0", "spectra/soil_epo1", ["carbon"]),
}
SETS = {
    "tecator": ("tables/tecator", ["moisture", "fat", "protein"]),
    "corn": ("tables/corn_mp5", CORN),
    "tablets": ("spectra/idrc2002_1", ["assay"]),
    "rice": ("spectra/rice_powder", ["protein"]),
    "soil": ("spectra/soil_epo0", ["carbon"]),
}
QUICK = {"average": False, "validation": {"permutations": 0}}
UNNESTED = {"average": False, "validation": {"permutations": 0, "nested": False}}
# The transfer was designed on seeds 0 to 39. Changing it for the fresh ones uses them up.
SEEDS = {"first": range(SPLITS), "fresh": range(1000, 1000 + SPLITS)}
WAYS = ("none", "lab values", "original spectra", "rule", "full recalibration")
TESTS = {"bias": "bias_significant", "slope": "slope_significant", "SEP": "sep_too_high"}


def read(name, responses):
    table = pd.read_csv(FOLDER / f"{name}.csv", index_col=0)
    table.index = pd.Index([f"s{name}" for name in table.index], name="sample")
    return table.filter(regex=r"^\d").rename(columns=float), table[responses]


def split(samples, seed):
    order = samples[np.random.default_rng(seed).permutation(len(samples))]
    count = min(MOST_TRAINING, int(0.75 * len(order)))
    return order[:count], order[count:]


def judged(model, X, Y):
    """Each response's RMSE, and the share of its values inside their intervals."""
    found, y = plsflow.predict(model, X), Y.to_numpy()
    covered = (found.lower.values <= y) & (y <= found.upper.values)
    return np.sqrt(np.mean((found.predicted.values - y) ** 2, axis=0)), covered.mean(axis=0)


def transfer_cases(pair, first, second, responses, seeds, folder):
    (A, Y), (B, _) = read(first, responses), read(second, responses)
    for seed in seeds:
        train, test = split(A.index, seed)
        standards = train[kennard_stone(A.loc[train].to_numpy())[:STANDARDS]]
        pd.concat([Y, A], axis=1).loc[train].to_csv(folder / "first.csv")
        new = B.loc[standards]
        new.to_csv(folder / "standards.csv")
        keys = QUICK | {"responses": responses, "transfer": {"b": folder / "standards.csv"}}
        run = plsflow.calibrate(folder / "first.csv", **keys)
        models = [
            run.model,
            plsflow.transfer(run.model, new, Y.loc[standards]).model,
            plsflow.transfer(run.model, new, original=A.loc[standards]).model,
            run.transfers["b"].model,
            plsflow.calibrate(B.loc[train], Y.loc[train], **UNNESTED).model,
        ]
        found = [judged(model, B.loc[test], Y.loc[test]) for model in models]
        untouched, full = found[0][0], found[-1][0]
        for way, (error, covered) in zip(WAYS, found, strict=True):
            figures = {"ratio": error / full, "to none": error / untouched, "covered": covered}
            yield pd.DataFrame({"pair": pair, "way": way, **figures})


def transfer_tables(title, seeds):
    with TemporaryDirectory() as folder:
        pairs = (INSTRUMENTS | STATES).items()
        cases = pd.concat(
            c for k, own in pairs for c in transfer_cases(k, *own, seeds, Path(folder))
        )
    groups = {pair: cases[cases.pair == pair] for pair in INSTRUMENTS}
    groups["**corn and tablets**"] = instruments = cases[cases.pair.isin(INSTRUMENTS)]
    groups |= {pair: cases[cases.pair == pair] for pair in STATES}
    rows = [
        {"": name} | {way: f"{gmean(own.ratio[own.way == way]):.2f}" for way in WAYS[:-1]}
        for name, own in groups.items()
    ]
    yield f"{title}: test error on the second instrument, over that of a full recalibration", rows
    rows = []
    for name, some in (
        ("corn and tablets", instruments),
        ("rice and soil", cases[cases.pair.isin(STATES)]),
    ):
        for way in WAYS[1:]:
            own = some[some.way == way]
            rows.append(
                {
                    "": f"{name}: {way}",
                    "worse than no transfer": f"{(own['to none'] > 1 + 1e-9).sum()} of {len(own)}",
                    "at worst": f"{own['to none'].max():.2f}",
                    "uncorrected": np.isclose(own["to none"], 1, rtol=0, atol=1e-9).sum(),
                    "covered": f"{own.covered.mean():.0%}",
                }
            )
    yield f"{title}: harm, and the coverage of the 95% intervals", rows


def check_cases(name, responses):
    X, Y = read(name, responses)
    for seed in range(SPLITS, 3 * SPLITS):
        train, test = split(X.index, seed)
        run = plsflow.calibrate(X.loc[train], Y.loc[train], **QUICK)
        seps = [run.summary["responses"][own]["figures"]["nested"]["sep"] for own in responses]
        for start in range(0, min(len(test) - CHECKED + 1, 4 * CHECKED), CHECKED):
            rows = test[start : start + CHECKED]
            plain, biased = (
                plsflow.check(run.model, X.loc[rows], Y.loc[rows] + shift).summary["responses"]
                for shift in (0, seps)
            )
            for own in responses:
                alarms = {label: plain[own][key] for label, key in TESTS.items()}
                yield alarms | {"planted bias found": biased[own]["bias_significant"]}


def check_table():
    cases = {name: pd.DataFrame(check_cases(*own)) for name, own in SETS.items()}
    cases["**all**"] = pd.concat(cases.values())
    rows = [
        {"": name, "checks": len(own)} | {key: f"{share:.1%}" for key, share in own.mean().items()}
        for name, own in cases.items()
    ]
    return f"False alarms in {CHECKED} unchanged samples, and finds of a bias of one SEP", rows


def pick_ratios(name, responses):
    X, Y = read(name, responses)
    for seed in range(SPLITS):
        pool, test = split(X.index, seed)
        picked, random = (
            judged(
                plsflow.calibrate(X.loc[r], Y.loc[r], **UNNESTED).model, X.loc[test], Y.loc[test]
            )
            for r in (plsflow.pick(X.loc[pool], PICKED)["sample"], pool[:PICKED])
        )
        yield from picked[0] / random[0]


def pick_table():
    means = {name: gmean([*pick_ratios(*own)]) for name, own in SETS.items()}
    row = {name: f"{mean:.2f}" for name, mean in means.items()}
    title = f"Test error from {PICKED} picked samples, over that from as many random ones"
    return title, [row | {"**all**": f"{gmean([*means.values()]):.2f}"}]


def tables():
    for name, seeds in SEEDS.items():
        yield from transfer_tables(f"The {name} seeds", seeds)
    yield check_table()
    yield pick_table()
