"""Time and memory of reading, against a bare pandas.read_csv.

Each measurement runs in a fresh process, after its imports. Times are the best CPU time of three.
Usage: python benchmarks/reading.py [--netcdf]   (--netcdf adds a 3.2 GB file)
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import write_netcdf

import plsflow

SHAPES = [(1_000, 2_000), (10_000, 2_000), (200, 50_000), (300_000, 8), (2_000_000, 8)]
TALL = (2_000_000, 200)
READERS = {"pandas": pd.read_csv, "plsflow": lambda path: plsflow.read(path, responses="y")}


def write_csv(path: Path, samples: int, variables: int) -> None:
    rng = np.random.default_rng(0)
    # Formatting is slow and parsers keep no cache, so a few distinct rows are enough.
    rows = [",".join(f"{value:.6f}" for value in rng.random(1 + variables)) for _ in range(20)]
    with path.open("w") as file:
        print("sample", "y", *range(1000, 1000 + variables), sep=",", file=file)
        file.writelines(f"s{row},{rows[row % len(rows)]}\n" for row in range(samples))


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, ru_maxrss starts from the parent's peak.
    return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])


def measure_here(reader: str, path: Path) -> None:
    READERS[reader](path.with_name("warm-up.csv"))
    before, start = peak_bytes(), time.process_time()
    READERS[reader](path)
    print(json.dumps([time.process_time() - start, peak_bytes() - before, peak_bytes()]))


def measure(reader: str, path: Path, repeats: int = 3) -> list[float]:
    """Seconds, the growth of the peak memory, and that peak."""
    command = [sys.executable, __file__, "--measure", reader, str(path)]
    return min(json.loads(subprocess.check_output(command)) for _ in range(repeats))


def main(folder: Path) -> None:
    write_csv(folder / "warm-up.csv", 10, 10)
    print("| CSV | pandas.read_csv | plsflow.read | time ratio | memory / array |")
    print("|---|---|---|---|---|")
    for samples, variables in SHAPES:
        path = folder / "table.csv"
        write_csv(path, samples, variables)
        bare, (seconds, memory, _) = measure("pandas", path)[0], measure("plsflow", path)
        print(
            f"| {samples:,} x {variables:,} | {bare:.2f} s | {seconds:.2f} s "
            f"| {seconds / bare:.2f} | {memory / (8 * samples * variables):.1f} |"
        )
    if "--netcdf" in sys.argv:
        write_netcdf(folder / "tall.nc", *TALL)
        seconds, _, peak = measure("plsflow", folder / "tall.nc", repeats=1)
        print(f"\nNetCDF, {TALL[0]:,} x {TALL[1]}: {seconds:.1f} s, peak {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure_here(sys.argv[2], Path(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
