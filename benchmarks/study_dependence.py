"""The verdicts on rows that are not independent: replicates, and random walks."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from plsflow import calibrate

_DRAWS = 40
_FIRST_SEED = 1000


def _names(count):
    return [f"m_{chr(97 + k // 26)}{chr(97 + k % 26)}" for k in range(count)]


def replicates(rng, related, label, classes):
    """26 to 30 samples, each measured 3 or 4 times. One table in four holds spectra."""
    samples, scans = rng.integers(26, 31), rng.integers(3, 5)
    truth = rng.normal(size=samples)
    y = np.where(truth > np.median(truth), "case", "control") if classes else truth.round(2)
    signal = related * (4.0 * (y == "case") if classes else 2 * truth)
    if rng.random() < 0.25:
        columns = np.arange(1000, 1120, 2)
        shapes = np.exp(-(((columns - rng.uniform(1000, 1120, (12, 1))) / 6) ** 2))
        X = np.c_[signal + 0.3 * rng.normal(size=samples), rng.normal(size=(samples, 11))] @ shapes
        X = X.repeat(scans, axis=0) + rng.normal(0, 0.2, (samples * scans, 1))
    else:
        columns = _names(40)
        X = rng.normal(size=(samples, 40)) + np.outer(signal, rng.normal(0, 0.5, 40))
        X = X.repeat(scans, axis=0)
    X += rng.normal(0, rng.uniform(0.05, 0.3), X.shape)
    sample, scan = np.divmod(np.arange(len(X)), scans)
    table = {"sample": [f"r{number}" for number in rng.permutation(len(X))], "y": y[sample]}
    if label == "suffix":
        table["sample"] = [f"S{a}_{'abcd'[b]}" for a, b in zip(sample, scan, strict=True)]
    elif label == "column":
        table["animal"] = [f"A{number}" for number in sample]
    return pd.DataFrame(table).join(pd.DataFrame(X, columns=columns))


def walks(rng, related):
    """100 to 200 hours of ten process variables."""
    hours = rng.integers(100, 201)
    X = rng.normal(size=(hours, 10)).cumsum(axis=0)
    y = rng.normal(size=hours).cumsum()
    if related:
        y = X[:, :3] @ [1, -0.7, 0.5] + 0.2 * y + rng.normal(0, 0.5, hours)
    times = pd.date_range("2024-03-01", periods=hours, freq="h")
    return pd.DataFrame({"Timestamp": times, "y": y}).join(pd.DataFrame(X, columns=_names(10)))


_KINDS = {
    f"{'classes' if classes else 'numbers'}, {words}": partial(
        replicates, label=label, classes=classes
    )
    for classes in (False, True)
    for label, words in (("suffix", "by suffix"), ("column", "by column"), (None, "unlabelled"))
} | {"random walks": walks}


def _verdict(make, seed, related, file):
    """The average is left out, since the verdict is on the single model."""
    rng = np.random.default_rng(seed)
    make(rng, related).sample(frac=1, random_state=seed).to_csv(file, index=False)
    return calibrate(file, responses="y", average=False).response("y").verdict.outcome


def tables():
    rows = []
    with TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for number, (kind, make) in enumerate(_KINDS.items()):
            seeds = _FIRST_SEED + number * _DRAWS + np.arange(_DRAWS)
            noise, real = (
                [_verdict(make, seed, related, file) for seed in seeds] for related in (False, True)
            )
            rows.append(
                {
                    "rows": kind,
                    'noise: not "no predictive model"': _DRAWS - noise.count("no predictive model"),
                    'a real relation: "predictive"': real.count("predictive"),
                }
            )
    yield f"Verdicts in {_DRAWS} draws, with the rows in random order", rows
