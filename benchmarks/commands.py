"""Whole runs, as a user starts them."""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from measuring import duration, job_costs, row, spectra, table, timed, write_netcdf

ROOT = Path(__file__).parents[1]
PLSFLOW = Path(sys.executable).with_name("plsflow")


def _seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def _shortest(*command):
    return timed(lambda: _seconds(*command), 3)[0]


def _peak_job(output):
    job, _, mb = max(job_costs(output), key=lambda costs: costs[2])
    return f"{mb:,} MB ({job})"


def _csv(folder, samples, variables):
    X, Y = spectra(samples, variables)
    frame = pd.DataFrame(X, columns=1000 + 2 * np.arange(variables)).assign(y=Y)
    frame.to_csv(file := folder / f"{samples}.csv", index_label="sample", float_format="%.6f")
    return file


def whole_runs():
    table("Commands", "command", "time", "as a multiple", "largest job")
    importing = _shortest(sys.executable, "-c", "import xarray, netCDF4")
    row('`python -c "import xarray, netCDF4"`', duration(importing), "", "")
    helping = _shortest(PLSFLOW, "--help")
    row("`plsflow --help`", duration(helping), f"{helping / importing:.2f} imports", "")
    with TemporaryDirectory() as name:
        folder, config = Path(name), ROOT / "config" / "config.yaml"
        example = min(_seconds(PLSFLOW, "run", config, "--out", folder / run) for run in "abc")
        row(
            "the example",
            duration(example),
            f"{example / importing:.1f} imports",
            _peak_job(folder / "a"),
        )
        again = _shortest(PLSFLOW, "run", config, "--out", folder / "a")
        row(
            "the example again, with nothing to do",
            duration(again),
            f"{again / importing:.1f} imports",
            "",
        )
        model, new = (
            folder / "a" / "meat" / "model.nc",
            ROOT / "examples" / "tecator" / "tecator.csv",
        )
        predicting = _shortest(PLSFLOW, "predict", model, new)
        row(
            "`plsflow predict` on the example",
            duration(predicting),
            f"{predicting / importing:.1f} imports",
            "",
        )
        for shape in ((1000, 1000), (10_000, 500)):
            out = folder / str(shape[0])
            seconds = _seconds(PLSFLOW, "run", _csv(folder, *shape), "-y", "y", "--out", out)
            row(
                "{:,} x {:,} spectra, defaults".format(*shape),
                duration(seconds),
                f"{seconds / example:.1f} examples",
                _peak_job(out),
            )


def large_runs():
    table("Large data through the workflow, one recipe", "table", "its size", "time", "largest job")
    for samples, variables in ((200_000, 200), (2_000_000, 200), (500, 200_000)):
        with TemporaryDirectory() as name:
            folder = Path(name)
            write_netcdf(folder / "large.nc", samples, variables)
            config = {
                "datasets": {"large": {"file": "large.nc", "responses": ["y"]}},
                "recipes": {"snv": ["snv"]},
            }
            (folder / "config.yaml").write_text(json.dumps(config))
            seconds = _seconds(PLSFLOW, "run", folder / "config.yaml")
            size = f"{samples * variables * 8 / 1e6:,.0f} MB"
            row(
                f"{samples:,} x {variables:,}",
                size,
                duration(seconds),
                _peak_job(folder / "results"),
            )
