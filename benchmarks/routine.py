"""A model in use: each command's CPU time from Python, from the command line and as a rule."""

import json
import resource
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import PLSFLOW
from measuring import cpu_time, duration, job_costs, row, spectra, table

import plsflow

# Training samples, variables, new samples, standards.
SIZES = [(60, 100, 20, 10), (300, 1000, 5000, 200)]
MODEL, AVERAGE = "results/a/model.nc", "results/a/average.nc"
WORK = {
    f"predict {MODEL} new.csv": lambda: plsflow.predict_files(MODEL, "new.csv"),
    f"predict {AVERAGE} new.csv": lambda: plsflow.predict_files(AVERAGE, "new.csv"),
    f"predict {MODEL} new.csv --wide --average-scans": lambda: plsflow.wide_table(
        plsflow.predict_files(MODEL, "new.csv", average_scans=True)
    ),
    f"check {MODEL} new.csv": lambda: plsflow.check(MODEL, "new.csv").write("."),
    f"transfer {MODEL} b.csv -o b.nc": lambda: plsflow.transfer(MODEL, "b.csv"),
    f"transfer {MODEL} b.csv --original a.csv -o b.nc": lambda: plsflow.transfer(
        MODEL, "b.csv", original="a.csv"
    ),
    f"transfer {AVERAGE} b.csv --original a.csv -o b.nc": lambda: plsflow.transfer(
        AVERAGE, "b.csv", original="a.csv"
    ),
    "pick new.csv -n 15": lambda: plsflow.pick("new.csv", 15),
    f"pick new.csv -n 15 --given {MODEL}": lambda: plsflow.pick("new.csv", 15, MODEL),
    "compare results/a results/a": lambda: plsflow.compare("results/a", "results/a"),
    f"export {MODEL} -o a.onnx": lambda: plsflow.export(MODEL, "a.onnx"),
}


def _calibrate(samples, variables, new, standards):
    """Run the workflow in this folder, with one file for each of its three later rules."""
    X, y = spectra(samples + new, variables)
    names = [f"s{number}" for number in range(len(X))]
    frame = pd.DataFrame(X, names, 1000 + 2 * np.arange(variables))
    other = frame[:standards] * 1.05 + 0.02 * np.cos(frame.columns.to_numpy() / 40)
    for name, own in {"a": frame[:samples], "new": frame[samples:], "b": other}.items():
        own = own.assign(y=pd.Series(y[:, 0], names))
        own.to_csv(f"{name}.csv", index_label="sample", float_format="%.6f")
    later = {"predict": ["new.csv"], "check": ["new.csv"], "transfer": {"b": "b.csv"}}
    config = {"datasets": {"a": {"file": "a.csv", "responses": ["y"]} | later}}
    Path("config.yaml").write_text(json.dumps(config | {"validation": {"permutations": 0}}))
    _command_time("run config.yaml --cores 1")


def _command_time(line):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([PLSFLOW, *line.split()], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _rule_time(rule):
    [seconds] = (own for job, own, _ in job_costs(Path("results")) if job.startswith(f"{rule}-"))
    return seconds


def each_command():
    for size in SIZES:
        title = "A model of {:,} x {:,}, {:,} new samples and {:,} standards".format(*size)
        table(title, "work", "Python", "command or rule")
        with TemporaryDirectory() as folder, chdir(folder):
            _calibrate(*size)
            reading = cpu_time(lambda: pd.read_csv("new.csv"))[0]
            row("pandas reads new.csv", duration(reading), "")
            for line, work in WORK.items():
                times = cpu_time(work, 0.2, fewest=2)[0], _command_time(line)
                row(f"`{line.replace('results/a/', '')}`", *map(duration, times))
            for rule in ("predict", "check", "transfer"):
                row(f"the rule `{rule}`", "", duration(_rule_time(rule)))
