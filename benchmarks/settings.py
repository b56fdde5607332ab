"""What each setting of a run costs, from Python and through the workflow."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import PLSFLOW
from everyday import cost
from measuring import cpu_time, duration, row, spectra, table

import plsflow

SIZES = [(70, 250), (450, 900)]
SETTINGS = {
    "the defaults": {},
    "three classes": {"responses": ["grade"]},
    "a paired design": {"responses": ["visit"], "within": "subject"},
    "groups and a test set": {"group": "subject", "test": {"kennard_stone": 0.25}},
    "PCA alone": {"responses": []},
    "a table that is no spectrum": {"spectral": False},
    "leave-one-out": {"validation": {"scheme": "loo"}},
    "forward in time": {"validation": {"scheme": "forward"}},
    "5 repeats": {"validation": {"repeats": 5}},
    "200 bootstrap draws": {"validation": {"bootstrap": 200}},
    **{name: {"methods": [name]} for name in ("kernel", "kernel_scores", "local")},
    **{
        step: {"recipes": {"own": [step]}}
        for step in ("baseline", "select_vip", "select_intervals", "select_backward")
    },
}


def _write(file, samples, variables):
    X, Y = spectra(samples, variables, responses=2, draw=1)
    visit = np.arange(samples) % 2
    facts = {
        "y": Y[:, 0],
        "grade": pd.qcut(Y[:, 1], 3, ["low", "middle", "high"]),
        "subject": [f"p{number // 2}" for number in range(samples)],
        "visit": np.array(["before", "after"])[visit],
    }
    frame = pd.DataFrame(X, columns=1000 + 2 * np.arange(variables))
    pd.concat([pd.DataFrame(facts), frame], axis=1).to_csv(file, index_label="sample")


def _times(file, keys):
    keys = {"responses": ["y"], "predictors": {"from": 1000, "to": 10_000}} | keys
    in_memory = cpu_time(partial(plsflow.calibrate, file, **keys), budget=0)[0]
    typed = {key: own if isinstance(own, str) else json.dumps(own) for key, own in keys.items()}
    more = [f"--set={key}={text}" for key, text in typed.items() if key != "responses"]
    with TemporaryDirectory() as out:
        return in_memory, cost(PLSFLOW, file, keys["responses"], Path(out), *more)[0]


def each_setting():
    ways = (f"{n} x {p}, {way}" for n, p in SIZES for way in ("`calibrate`", "`plsflow run`"))
    table("A whole analysis with each setting: CPU time", "setting", *ways)
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"table{samples}.csv") for samples, _ in SIZES]
        for file, size in zip(files, SIZES, strict=True):
            _write(file, *size)
        for name, keys in SETTINGS.items():
            row(name, *(duration(seconds) for file in files for seconds in _times(file, keys)))
