"""What a whole run with the defaults costs: CPU time, memory and disk.

PLSFLOW_BASELINE may name the `plsflow` command of another version, to compare with. This version
then runs both before and after it, against changes in the machine's speed.
"""

import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import PLSFLOW
from measuring import job_costs, row, spectra, table
from peers import ikpls_model

from plsflow import storage
from plsflow.analysis.splits import Splits
from plsflow.analysis.variants import Variant
from plsflow.methods.logarithm import is_skewed
from plsflow.running import resources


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


def _real_cases():
    if "PLSFLOW_REFERENCE_DATA" in os.environ:
        yield "soil_geeves, 4 responses with gaps", *_public("soil_geeves", missing=0.2)
        yield "milk_mir, 5 responses", *_public("milk_mir")


def cases():
    yield from _real_cases()
    yield "1,000 x 1,000", *_made_up(1000, 1000)
    yield "10,000 x 500", *_made_up(10_000, 500)
    yield "300 x 300, 30 responses", *_made_up(300, 300, responses=30)
    yield "300 x 300, 30 classes", *_made_up(300, 300, classes=30)


def cost(program, file, responses, out, *more):
    """CPU seconds on one core, the largest process in MB, and the results over the input."""
    named = [word for name in responses for word in ("-y", name)]
    command = [program, "run", file, *named, "--out", out, "--cores", "1", *more]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"{program} failed on {file}.")
    written = sum(own.stat().st_size for own in out.rglob("*") if own.is_file())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, written / file.stat().st_size


def _tightest_request(file, responses, out):
    """The job that came nearest to the least that its rule asks for, in memory or in time."""
    job, shares = (file.stat().st_size / 1e6, 0, 1, len(responses)), []
    for name, seconds, mb in job_costs(out / file.stem):
        step = name.partition("-")[0]
        shares.append((mb / resources.memory_mb(step, *job), f"{step}'s memory"))
        shares.append((seconds / 60 / resources.minutes(step, *job), f"{step}'s time"))
    return "{:.0%} of {}".format(*max(shares))


def _runs(title, tables, baseline=None):
    columns = "CPU", "memory", "results / input", "tightest request"
    table(title, "case", *columns, *["baseline's CPU", "CPU afterwards", "ratio"] * bool(baseline))
    for name, frame, responses in tables:
        with TemporaryDirectory() as folder:
            file, compared = Path(folder, "table.csv"), []
            frame.to_csv(file, index_label="sample", float_format="%.6f")
            seconds, memory, disk = cost(PLSFLOW, file, responses, out := Path(folder, "first"))
            if baseline:
                theirs = cost(baseline, file, responses, Path(folder, "baseline"))[0]
                again = cost(PLSFLOW, file, responses, Path(folder, "again"))[0]
                compared = (
                    f"{theirs:.1f} s",
                    f"{again:.1f} s",
                    f"{(seconds + again) / 2 / theirs:.3f}",
                )
            figures = f"{seconds:.1f} s", f"{memory:,.0f} MB", f"{disk:.1f}"
            row(name, *figures, _tightest_request(file, responses, out), *compared)


def everyday_runs():
    _runs("Runs with the defaults", cases(), os.environ.get("PLSFLOW_BASELINE"))


def growth():
    """A small job, and then ten times its samples, variables, responses or classes."""
    sizes = [(300, 300, 3, 0), (3000, 300, 3, 0), (300, 3000, 3, 0), (300, 300, 30, 0)]
    sizes += [(300, 300, 300, 0), (300, 300, 1, 3), (300, 300, 1, 30)]
    label = "{:,} x {:,}, {} responses, {} classes".format
    _runs("Growth", ((label(*own), *_made_up(*own)) for own in sizes))


def _looped(X, y, folds, autoscale, components=40):
    """CPU seconds for 10 fits and 90 nested ones, by the quicker algorithm."""

    def seconds(algorithm, pairs):
        start = time.process_time()
        for outer, inner in pairs:
            train = (folds != outer) & (folds != inner) & ~np.isnan(y)
            model = ikpls_model(algorithm, autoscale)
            model.fit(X[train], y[train], components)
            model.predict(X[folds == inner])
        return time.process_time() - start

    algorithm = min((1, 2), key=lambda own: seconds(own, [(0, 1), (1, 2)]))
    return seconds(algorithm, np.ndindex(10, 10))


def whole_search():
    """A whole run, beside ikpls on its recipes and logarithms: PLS1 alone, with no shuffles."""
    columns = "a whole run", "PLS1 looped over ikpls", "ratio", "ratio without the logarithms"
    table("The whole search", "case", *columns)
    for name, frame, responses in _real_cases():
        with TemporaryDirectory() as folder:
            file, steps = Path(folder, "table.csv"), Path(folder, "out", "table", "steps")
            frame.to_csv(file, index_label="sample", float_format="%.6f")
            ours = cost(PLSFLOW, file, responses, Path(folder, "out"))[0]
            folds, theirs = Splits.load(steps / "splits.nc").outer_fold, np.zeros(2)
            Y = frame[responses].to_numpy().T
            logarithms = [np.log(y) for y in Y if is_skewed(y[~np.isnan(y)])]
            for variant in Variant.all_in(
                storage.load_tree(steps / "recipes/auto/preprocessed.nc")
            ):
                X, autoscale = variant.rows.whole().values, bool(variant.chain.tail.steps)
                theirs += [
                    sum(_looped(X, y, folds, autoscale) for y in own) for own in (Y, logarithms)
                ]
            ratios = f"{theirs.sum() / ours:.1f}", f"{theirs[0] / ours:.1f}"
            row(name, f"{ours:.1f} s", f"{theirs.sum():.1f} s", *ratios)
