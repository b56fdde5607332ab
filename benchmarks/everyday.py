"""What a whole run with the defaults costs: CPU time, memory and disk.

PLSFLOW_BASELINE may name the `plsflow` command of another version, to run beside this one.
"""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import PLSFLOW
from measuring import row, spectra, table


def _made_up(samples, variables, responses=1, classes=0):
    X, amounts = spectra(samples, variables, responses=12)
    mixing = np.random.default_rng(2).normal(size=(12, max(responses, classes)))
    Y = (amounts - 0.5) @ mixing
    if classes:
        Y = np.char.add("kind", (Y / Y.std(axis=0)).argmax(axis=1).astype(str))[:, None]
    names = [f"y{number}" for number in range(responses)]
    X = pd.DataFrame(X, columns=1000 + 2 * np.arange(variables))
    return pd.concat([pd.DataFrame(Y, columns=names), X], axis=1), names


def _public(name, missing=0.0):
    file = Path(os.environ["PLSFLOW_REFERENCE_DATA"], "spectra", f"{name}.csv")
    frame = pd.read_csv(file, index_col=0)
    names = [name for name in frame if not name[0].isdigit()]
    frame[names] = frame[names].mask(np.random.default_rng(0).random(frame[names].shape) < missing)
    return frame, names


def cases():
    if "PLSFLOW_REFERENCE_DATA" in os.environ:
        yield "soil_geeves, 4 responses with gaps", *_public("soil_geeves", missing=0.2)
        yield "milk_mir, 5 responses", *_public("milk_mir")
    yield "1,000 x 1,000", *_made_up(1000, 1000)
    yield "10,000 x 500", *_made_up(10_000, 500)
    yield "300 x 300, 30 responses", *_made_up(300, 300, responses=30)
    yield "300 x 300, 30 classes", *_made_up(300, 300, classes=30)


def cost(program, file, responses, out):
    """CPU seconds on one core, the largest process in MB, and the results over the input."""
    named = [word for name in responses for word in ("-y", name)]
    command = [program, "run", file, *named, "--out", out, "--cores", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"{program} failed on {file}.")
    written = sum(own.stat().st_size for own in out.rglob("*") if own.is_file())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, written / file.stat().st_size


def everyday_runs():
    programs = {"this": PLSFLOW, "baseline": os.environ.get("PLSFLOW_BASELINE")}
    table("Runs with the defaults", "case", "version", "CPU", "memory", "results / input")
    for name, frame, responses in cases():
        with TemporaryDirectory() as folder:
            file = Path(folder, "table.csv")
            frame.to_csv(file, index_label="sample", float_format="%.6f")
            for version, program in programs.items():
                if program:
                    seconds, memory, disk = cost(program, file, responses, Path(folder, version))
                    row(name, version, f"{seconds:.0f} s", f"{memory:,.0f} MB", f"{disk:.1f}")
